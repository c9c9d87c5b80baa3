"""The objects of big clusters and big files."""
import concurrent.futures
import contextlib
import json
import random

import yaml

from harness.api import path_of
from harness.objects import (account_subject, binding, cluster_autoscaler, flatten, grant, new,
                             role, rule, workload)

NAMESPACES = 50
# Makes a Deployment about 5 KB as served, managedFields included.
SETTINGS = 27
WRITERS = 4


def name_and_namespace(number):
    return f"app-{number:05}", f"team-{number % NAMESPACES}"


def variables(number):
    chance = random.Random(number)
    return {f"SETTING_{index}": chance.randbytes(16).hex() for index in range(SETTINGS)}


def grants(number):
    name, namespace = name_and_namespace(number)
    return grant(name, [rule(["configmaps", "endpoints"], group="")],
                 account_subject(namespace, name))


def settings(number):
    return [new("ConfigMap", *name_and_namespace(number), data=variables(number))]


def application(number):
    """A Deployment, a ClusterRole and a ClusterRoleBinding, with nothing to do with autoscaling."""
    name, namespace = name_and_namespace(number)
    env = [{"name": key, "value": value} for key, value in variables(number).items()]
    return [workload(name, namespace, f"registry.example/{name}:1.0", name, env=env),
            *grants(number)]


def autoscalers(count, **options):
    """Installs of one name, each in a namespace of its own."""
    return [cluster_autoscaler(namespace=f"tenant-{number}", **options) for number in range(count)]


def labelled_role(name, label, rules=(), selects=None):
    item = role(name, rules)
    item["metadata"]["labels"] = {"aggregate-to": label}
    if selects:
        item["aggregationRule"] = {
            "clusterRoleSelectors": [{"matchLabels": {"aggregate-to": selects}}]}
    return item


def aggregated_roles(count, subject):
    """Each selects a role of its own, and is selected by the one role that `subject` holds."""
    return [binding("all", "all", [subject]), labelled_role("all", "none", selects="all"),
            *([labelled_role(f"sum-{number}", "all", selects=f"sum-{number}"),
               labelled_role(f"part-{number}", f"sum-{number}", [rule([f"kind{number}s"])])]
              for number in range(count)),
            labelled_role("dra", f"sum-{count - 1}", [rule()])]


def mutual_roles(count, subject):
    """Each selects all the others."""
    return [binding("ring", "ring-0", [subject]),
            *(labelled_role(f"ring-{number}", "ring", [rule([f"kind{number}s"])], "ring")
              for number in range(count)),
            labelled_role("dra", "ring", [rule()])]


def populate(cluster, numbers):
    def create(share):
        with contextlib.closing(cluster.client(cluster.tokens["admin"])) as api:
            for item in (item for number in share for item in application(number)):
                api.call("POST", path_of(item["kind"], None, item["metadata"].get("namespace")),
                         item)

    for index in range(NAMESPACES):
        cluster.ensure_namespace(f"team-{index}")
    with concurrent.futures.ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(create, [numbers[start::WRITERS] for start in range(WRITERS)]))
    cluster.settle()


def write_list(path, items):
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(flatten(items))}))


def write_dump(path, megabytes, shape, last):
    """A List in the order of `kubectl get`: shape(0) under many names, and then `last`."""
    if path.suffix == ".json":
        start = '{"apiVersion": "v1", "items": ['
        end = json.dumps(list(last))[1:] + ', "kind": "List"}'
        first = json.dumps(shape(0))[1:-1] + ","
    else:
        start, end = "apiVersion: v1\nitems:\n", yaml.safe_dump(list(last)) + "kind: List\n"
        first = yaml.safe_dump(shape(0))
    with open(path, "w") as dump:
        dump.write(start)
        for number in range(int(megabytes * 1e6) // len(first)):
            dump.write(first.replace("app-00000", f"app-{number:05}"))
        dump.write(end)
