"""The objects of a big cluster: applications that have nothing to do with autoscaling."""
import concurrent.futures
import contextlib
import random

import yaml

from harness.api import path_of
from harness.objects import account_subject, grant, rule, workload

NAMESPACES = 50
# Makes a Deployment about 5 KB as served, managedFields included.
SETTINGS = 27
WRITERS = 4


def application(number):
    """A Deployment, a ClusterRole and a ClusterRoleBinding."""
    chance = random.Random(number)
    name, namespace = f"app-{number:05}", f"team-{number % NAMESPACES}"
    settings = [{"name": f"SETTING_{index}", "value": chance.randbytes(16).hex()}
                for index in range(SETTINGS)]
    return [workload(name, namespace, f"registry.example/{name}:1.0", name, env=settings),
            *grant(name, [rule(["configmaps", "endpoints"], group="")],
                   account_subject(namespace, name))]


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


def write_dump(path, megabytes, last):
    """A List as `kubectl get -o yaml` prints it, of applications and then the objects `last`."""
    first = yaml.safe_dump(application(0))
    with open(path, "w") as dump:
        dump.write("apiVersion: v1\nitems:\n")
        for number in range(int(megabytes * 1e6) // len(first)):
            dump.write(first.replace("app-00000", f"app-{number:05}"))
        dump.write(yaml.safe_dump(list(last)) + "kind: List\n")
