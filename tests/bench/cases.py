"""Each case yields its rows. Cases leave the cluster fit for those after them in CASES."""
import json

from harness.api import path_of
from harness.objects import cluster_autoscaler, rule
from harness.plugin import example
from harness.programs import BINARY, tool

import crowd
from measure import Command, Row, faster, medians, resident, size, within
from relay import DelayRelay

ROUND_TRIP = 0.1
CONTEXTS = 50
APPLICATIONS = 5000
PASSING, FAILING = cluster_autoscaler(rules=[rule()]), cluster_autoscaler()


class Bench:
    """A cluster with one passing autoscaler, and a caller who is no administrator.

    The caller has the published role, and may impersonate so that `kubectl auth can-i` works.
    """

    def __init__(self, cluster):
        self.cluster = cluster
        cluster.apply(PASSING)
        self.kubeconfig = cluster.token_user(*example("role.yaml")[0]["rules"],
                                             rule(["serviceaccounts"], ["impersonate"], ""))

    def check(self, *words, kubeconfig=None, code=0):
        return Command(self.cluster.folder, BINARY, "check", *words,
                       f"--kubeconfig={kubeconfig or self.kubeconfig}", codes=[code])

    def kubectl(self, *words, codes=(0,)):
        return Command(self.cluster.folder, tool("kubectl"), f"--kubeconfig={self.kubeconfig}",
                       *words, codes=codes)

    def can_i(self, verb, resource, group, subresource="", decision="allowed", **_):
        return self.kubectl("auth", "can-i", verb, f"{resource}.{group}".rstrip("."), "-A",
                            f"--subresource={subresource}", f"--as={PASSING.user}",
                            codes=[0 if decision == "allowed" else 1])

    def distant(self, relay, names):
        """A kubeconfig whose contexts all lead through the relay."""
        config = json.loads(self.kubeconfig.read_text())
        config["clusters"][0]["cluster"]["server"] = relay.url
        config["contexts"] = [{**config["contexts"][0], "name": name} for name in names]
        path = self.cluster.folder / "distant-kubeconfig"
        path.write_text(json.dumps({**config, "current-context": names[0]}))
        return path


def only_autoscaler(command):
    [autoscaler] = json.loads(command.output())["clusters"][0]["autoscalers"]
    return autoscaler


def single(bench):
    ours, one = medians(21, bench.check(), bench.can_i("list", "resourceclaims", "resource.k8s.io"))
    yield within("One autoscaler, whole `check`", ours, "one `kubectl auth can-i --as`", one, 1.0)
    questions = only_autoscaler(bench.check("-o", "json"))["permissions"]
    loop = sum(bench.can_i(**question).seconds() for question in questions)
    yield faster("The same", ours, f"`can-i` for each of its {len(questions)} questions", loop, 60)


def latency(bench):
    with DelayRelay(bench.cluster.port, ROUND_TRIP) as relay:
        check = bench.check(kubeconfig=bench.distant(relay, ["distant"]))
        check.seconds()
        connections = relay.connections
        [ours] = medians(5, check)
    yield within("One autoscaler at 100 ms round trip", ours, "the round trip", ROUND_TRIP, 9)
    yield Row("The same, connections", str(connections), "", str(connections), "1",
              connections == 1)


def fleet(bench):
    names = [f"cluster-{number}" for number in range(CONTEXTS)]
    with DelayRelay(bench.cluster.port, ROUND_TRIP) as relay:
        path = bench.distant(relay, names)
        [together] = medians(3, bench.check("--all-contexts", kubeconfig=path))
        in_turn = sum(bench.check("--context", name, kubeconfig=path).seconds() for name in names)
    yield faster(f"{CONTEXTS} contexts at 100 ms round trip", together, "one after another",
                 in_turn, 8)


def big(bench):
    cluster, tenth = bench.cluster, APPLICATIONS // 10
    passing, failing = bench.check(), bench.check(code=1)
    listing = bench.kubectl("get", "deploy", "-A", "-o", "json")
    cluster.apply(FAILING)
    crowd.populate(cluster, range(tenth))
    [tenth_seconds], tenth_memory = medians(7, failing), failing.megabytes()

    crowd.populate(cluster, range(tenth, APPLICATIONS))
    remarks = only_autoscaler(bench.check("-o", "json", code=1))["remarks"]
    assert "no-rule" in {remark["code"] for remark in remarks}, "the cause was not found"
    [baseline] = medians(3, listing)
    [gaps_seconds], gaps_memory = medians(7, failing), failing.megabytes()
    cluster.apply(PASSING)
    [pass_seconds] = medians(7, passing)

    served = len(cluster.api.request("GET", path_of("Deployment", "app-00000", "team-0"))[1])
    yield faster(f"{APPLICATIONS:,} each of Deployments ({served / 1000:.1f} KB), ClusterRoles and "
                 "ClusterRoleBindings; passing", pass_seconds, "`kubectl get deploy -A -o json`",
                 baseline, 10)
    yield resident(passing.megabytes(), 40)
    yield faster("The same, with gaps and their cause", gaps_seconds, "the same", baseline, 4)
    yield resident(gaps_memory, 60)
    yield within("The same", gaps_seconds, "a tenth of the objects", tenth_seconds, 10)
    yield within("The same, resident", gaps_memory, "a tenth of the objects", tenth_memory, 2, size)

    # With no Karpenter to find, the cheap search is followed by the full one.
    fruitless = bench.check("--component=karpenter", code=2)
    [full_seconds] = medians(3, fruitless)
    yield faster("The same 5,000, all read whole", full_seconds, "the same listing", baseline, 1)
    yield resident(fruitless.megabytes(), 40)


def files(bench):
    def check(megabytes):
        path = bench.cluster.folder / f"dump-{megabytes}.yaml"
        crowd.write_dump(path, megabytes, FAILING)
        return bench.check("-f", path, code=1)

    small, large = check(5), check(50)
    small_seconds, large_seconds = medians(5, small, large)
    yield within("`check -f` on a 50 MB YAML dump", large_seconds, "5 MB", small_seconds, 10)
    yield within("The same, resident", large.megabytes(), "5 MB", small.megabytes(), 10, size)


CASES = {case.__name__: case for case in (single, latency, fleet, files, big)}
