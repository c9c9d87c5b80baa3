"""Cluster API's kinds on the real server, its node groups, and an autoscaler that scales them."""
import contextlib

from .cluster import BUILT_IN
from .objects import cluster_autoscaler, definition, flatten, rule
from .programs import wait_for

GROUP = "cluster.x-k8s.io"
INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io"
SCALABLE = ("MachineDeployment", "MachinePool", "MachineSet")
CACHES = ("machinedeployments", "machinepools", "machines", "machinesets")
TEMPLATES = "dockermachinetemplates"


def node_group(name="workers", namespace="fleet", kind="MachineDeployment", group=GROUP,
               template=("DockerMachineTemplate", f"{INFRASTRUCTURE}/v1beta1"), **metadata):
    """`template` is the kind and the apiVersion of its infrastructureRef."""
    sizes = {f"{group}/cluster-api-autoscaler-node-group-{end}-size": size
             for end, size in (("min", "0"), ("max", "5"))}
    reference = {"kind": template[0], "apiVersion": template[1], "name": name}
    return {"apiVersion": f"{group}/v1", "kind": kind,
            "metadata": {"name": name, "namespace": namespace, "annotations": sizes, **metadata},
            "spec": {"clusterName": "guest",
                     "template": {"spec": {"infrastructureRef": reference}}}}


def management_rules(group=GROUP):
    """What it needs where its node groups are MachineDeployments of Docker machines."""
    return [rule(CACHES, ["list", "watch"], group), rule(["machines"], ["get", "update"], group),
            rule(["machinedeployments/scale"], ["get", "patch", "update"], group),
            rule([TEMPLATES], ["list", "watch"], INFRASTRUCTURE)]


def scaler(*flags, version="1.35.0", rules=None, **options):
    """A working Cluster Autoscaler in Cluster API mode, unless `rules` holds less."""
    return cluster_autoscaler(
        version, args=["--cloud-provider=clusterapi", *flags],
        rules=[rule(), *(management_rules() if rules is None else rules)], **options)


class ClusterApi:
    """The kinds outlive Cluster.reset(), since defining them is slow."""

    def __init__(self, cluster):
        self._cluster, self._created = cluster, []

    def apply(self, *items):
        """As Cluster.apply(), for any mix of its objects and node groups."""
        items = list(flatten(items))
        self._cluster.apply([item for item in items if item["kind"] not in SCALABLE])
        for item in (item for item in items if item["kind"] in SCALABLE):
            namespace = item["metadata"]["namespace"]
            path = f"/apis/{item['apiVersion']}/namespaces/{namespace}/{item['kind'].lower()}s"
            self._cluster.ensure_namespace(namespace)
            self._cluster.api.call("POST", path, item)
            self._created.append(f"{path}/{item['metadata']['name']}")

    def reset(self):
        while self._created:
            self._cluster.api.call("DELETE", self._created.pop())


@contextlib.contextmanager
def cluster_api_served(cluster):
    """Gives a ClusterApi for a server that has the kinds until the block ends."""
    kinds = [*((GROUP, kind) for kind in (*SCALABLE, "Machine")),
             (INFRASTRUCTURE, "DockerMachineTemplate"), (INFRASTRUCTURE, "OtherMachineTemplate")]
    definitions = [definition(group, kind.lower() + "s", kind, scope="Namespaced")
                   for group, kind in kinds]
    for item in definitions:
        item["metadata"]["labels"] = {BUILT_IN: "harness"}
    plurals = [item["spec"]["names"]["plural"] for item in definitions]
    cluster.apply(definitions)
    wait_for(lambda: all(map(cluster.serves, plurals)), "Cluster API to be served")
    try:
        yield ClusterApi(cluster)
    finally:
        cluster.delete(definitions)
        wait_for(lambda: not any(map(cluster.serves, plurals)), "Cluster API to go")
