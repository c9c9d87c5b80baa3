"""Checks of Terraform plans."""
import json

from harness.plans import Sensitive, plan, release, resource, typed

import crowd
from cases import FAILING
from files import LINEAR
from measure import costs, size, under, within


def of_a_cloud(number):
    values = {"name": f"role-{number}", "tags": {f"tag-{each}": "a" * 20 for each in range(10)},
              "policy": json.dumps([{"Action": f"ec2:Describe{each}"} for each in range(30)])}
    return [resource(f"module.m{number % 50}.aws_iam_role.r{number}", values, values, ["no-op"])]


def of_a_cluster(number):
    """Every one of these is kept, as any may bear on the verdict."""
    items = [*crowd.application(number), *crowd.settings(number), *crowd.grants(number)]
    values = {f"key{each}": {"size": each, "text": f"{number}-{each}"} for each in range(40)}
    return [*(typed(item, f"r{number}_{index}") for index, item in enumerate(items)),
            release("https://charts.example", [values], f"helm_release.r{number}", chart="shop",
                    name=f"shop-{number}", set={"token": Sensitive(f"token-{number}")})]


def write_plan(path, megabytes, shape):
    count = megabytes * 10**6 * 100 // len(plan(*(each for n in range(100) for each in shape(n))))
    path.write_text(plan(*(each for number in range(count) for each in shape(number)),
                         *map(typed, FAILING)))
    return path


def plans(bench):
    for kinds, shape in (("a cloud's resources", of_a_cloud),
                         ("Kubernetes objects and Helm releases", of_a_cluster)):
        small, large = costs(3, *(
            bench.check("-f", write_plan(bench.cluster.folder / f"plan-{each}.json", each, shape),
                        code=1) for each in (10, 100)))
        yield within(f"A 100 MB plan of {kinds}, CPU", large.cpu, "10 MB", small.cpu, LINEAR)
        yield under("The same, memory", large.megabytes, "10 MB", small.megabytes, 150, size)
