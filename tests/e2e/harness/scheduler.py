"""The real kube-scheduler, run as a second scheduler with a service account's token."""
import json

from .objects import DRA, READ, THE_THREE, read_rules, rule
from .programs import Servers, wait_for

# What its caches list and watch.
SCHEDULER_READS = {
    "": ("namespaces", "nodes", "persistentvolumeclaims", "persistentvolumes", "pods",
         "replicationcontrollers", "services"),
    "apps": ("replicasets", "statefulsets"),
    "policy": ("poddisruptionbudgets",),
    "storage.k8s.io": ("csidrivers", "csinodes", "csistoragecapacities", "storageclasses",
                       "volumeattachments"),
    DRA: THE_THREE,
}


def scheduler_rules(without=()):
    """What it needs to bind a pod that has no claim, less the reads of the resources `without`."""
    return [*read_rules(SCHEDULER_READS, without),
            rule(["pods/binding"], ["create"], ""), rule(["pods/status"], ["patch"], ""),
            rule(["events"], ["create", "patch"], "events.k8s.io"),
            rule(["events"], ["create"], ""),
            rule(["leases"], [*READ, "create", "update"], "coordination.k8s.io")]


class Scheduler:
    """Runs from construction until close(), which also removes all that it made.

    The account must exist. `lease` is a (namespace, name) to lead by; without it there is no
    election. `flags` are added to the command line.
    """

    def __init__(self, cluster, namespace, account, *flags, lease=None):
        self._cluster, self._namespace, self._account = cluster, namespace, account
        self._created, self._claims = [], []
        self._servers = Servers()
        try:
            kubeconfig = cluster.write_kubeconfig(
                {"token": cluster.account_token(namespace, account)})
            election = {"leaderElect": bool(lease)}
            if lease:
                election.update(resourceNamespace=lease[0], resourceName=lease[1])
                self._created.append(
                    f"/apis/coordination.k8s.io/v1/namespaces/{lease[0]}/leases/{lease[1]}")
            configuration = self._servers.folder / "configuration.json"
            configuration.write_text(json.dumps({
                "apiVersion": "kubescheduler.config.k8s.io/v1",
                "kind": "KubeSchedulerConfiguration", "leaderElection": election,
                "clientConnection": {"kubeconfig": str(kubeconfig)},
                "profiles": [{"schedulerName": account}]}))
            self.node = f"{account}-node"
            room = {"cpu": "4", "memory": "8Gi", "pods": "100"}
            self._create("/api/v1/nodes", self.node, status={"capacity": room, "allocatable": room})
            self._servers.start("kube-scheduler", f"--config={configuration}", "--secure-port=0",
                                *flags)
        except BaseException:
            self.close()
            raise
        self.log = self._servers.folder / "kube-scheduler.log"

    def _create(self, collection, name, **fields):
        self._cluster.api.call("POST", collection, {"metadata": {"name": name}, **fields})
        self._created.append(f"{collection}/{name}")
        return self._created[-1]

    def add_pod(self, name, **spec):
        """Creates a pod for this scheduler, and returns its path."""
        return self._create(f"/api/v1/namespaces/{self._namespace}/pods", name, spec={
            "schedulerName": self._account, "serviceAccountName": self._account,
            "tolerations": [{"operator": "Exists"}],
            "containers": [{"name": "main", "image": "registry.example/pause"}], **spec})

    def add_claim(self, name):
        """Gives the node one device, and claims it. Returns what a pod's spec needs to use it."""
        api, driver = f"/apis/{DRA}/v1", "gpu.example.com"
        self._create(f"{api}/deviceclasses", name, spec={})
        self._create(f"{api}/resourceslices", name, spec={
            "driver": driver, "nodeName": self.node, "devices": [{"name": name}],
            "pool": {"name": name, "generation": 1, "resourceSliceCount": 1}})
        self._claims.append(self._create(
            f"{api}/namespaces/{self._namespace}/resourceclaims", name, spec={"devices": {
                "requests": [{"name": "device", "exactly": {"deviceClassName": name}}]}}))
        return {"resourceClaims": [{"name": "device", "resourceClaimName": name}]}

    def node_of(self, pod):
        """The node that the pod at this path is bound to, or None."""
        self._servers.assert_running()
        return self._cluster.api.call("GET", pod)["spec"].get("nodeName")

    def await_binding(self, pod):
        return wait_for(lambda: self.node_of(pod), "the pod to be bound", seconds=120, pause=0.1)

    def await_output(self, words):
        def has_said():
            self._servers.assert_running()
            return words in self.log.read_text(errors="replace")
        wait_for(has_said, f"kube-scheduler to log {words!r}", pause=0.05)

    def await_refusal(self, verb, resource):
        def is_refused():
            self._servers.assert_running()
            # Some lines are quoted, and some are not.
            said = self.log.read_text(errors="replace").replace("\\", "")
            return f'cannot {verb} resource "{resource}"' in said
        wait_for(is_refused, f"kube-scheduler to be refused {verb} on {resource}", pause=0.05)

    def close(self):
        self._servers.close()
        # No controller runs here to take the scheduler's finalizer off.
        while self._claims:
            self._cluster.api.call("PATCH", self._claims.pop(), {"metadata": {"finalizers": None}},
                                   {"Content-Type": "application/merge-patch+json"})
        while self._created:
            self._cluster.api.request("DELETE", self._created.pop() + "?gracePeriodSeconds=0")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
