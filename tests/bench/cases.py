"""What the cases share. A case is a function that takes a Bench and yields rows."""
import json
import re

from harness.objects import cluster_autoscaler, rule
from harness.plugin import example
from harness.programs import BINARY, tool

from measure import Command

PASSING, FAILING = cluster_autoscaler(rules=[rule()]), cluster_autoscaler()


class Bench:
    """A cluster with one passing autoscaler, and a caller who is no administrator.

    The caller has the published role, and may impersonate so that `kubectl auth can-i` works.
    """

    def __init__(self, cluster):
        self.cluster = cluster
        self.reset()

    def reset(self):
        self.cluster.reset()
        self.cluster.apply(PASSING)
        self.kubeconfig = self.cluster.token_user(*example("role.yaml")[0]["rules"],
                                                  rule(["serviceaccounts"], ["impersonate"], ""))

    def check(self, *words, kubeconfig=None, code=0):
        return Command(self.cluster.folder, BINARY, "check", *words,
                       f"--kubeconfig={kubeconfig or self.kubeconfig}", codes=[code])

    def kubectl(self, *words, kubeconfig=None, codes=(0,)):
        return Command(self.cluster.folder, tool("kubectl"),
                       f"--kubeconfig={kubeconfig or self.kubeconfig}", *words, codes=codes)

    def server_cpu(self):
        """The CPU seconds that the API server has used so far."""
        metrics = self.cluster.api.request("GET", "/metrics")[1]
        return float(re.search(rb"^process_cpu_seconds_total (.*)", metrics, re.MULTILINE)[1])

    def write_kubeconfig(self, server, contexts=("distant",), user=None):
        """The caller's kubeconfig, with contexts that all lead to `server`."""
        config = json.loads(self.kubeconfig.read_text())
        config["clusters"][0]["cluster"]["server"] = server
        config["contexts"] = [{**config["contexts"][0], "name": name} for name in contexts]
        if user:
            config["users"][0]["user"] = user
        path = self.cluster.folder / "bench-kubeconfig"
        path.write_text(json.dumps({**config, "current-context": contexts[0]}))
        return path


def autoscalers(command):
    """The findings of a check with `-o json`."""
    return json.loads(command.output())["clusters"][0]["autoscalers"]
