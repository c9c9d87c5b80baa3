"""Checks of a live cluster."""
import json

from harness.api import path_of
from harness.objects import rule

import crowd
from cases import FAILING, PASSING, autoscalers
from measure import Row, at_most, costs, duration, faster, medians, size, under, within
from relay import DelayRelay
from replay import ReplayServer

ROUND_TRIP = 0.1
CONTEXTS = 50
CONTEXTS_OF_ONE_USER = 20
AUTOSCALERS = 200
APPLICATIONS = 5000


def can_i(bench, verb, resource, group, subresource="", namespace=None, name=None,
          decision="allowed", **_):
    """The question that a permission in the report stands for."""
    kind = f"{resource}.{group}".rstrip(".")
    return bench.kubectl("auth", "can-i", verb, f"{kind}/{name}" if name else kind,
                         f"--namespace={namespace}" if namespace else "--all-namespaces",
                         f"--subresource={subresource}", f"--as={PASSING.user}",
                         codes=[0 if decision == "allowed" else 1])


def context_names(count):
    return [f"cluster-{number}" for number in range(count)]


def expect_cause(command):
    [found] = autoscalers(command)
    assert "no-rule" in {remark["code"] for remark in found["remarks"]}, "the cause was not found"


def decisions(command):
    """Every question of a check with `-o json`, with its answer, for each context."""
    return [[(each["verb"], each["resource"], each["decision"])
             for found in cluster["autoscalers"] for each in found["permissions"]]
            for cluster in json.loads(command.output())["clusters"]]


def cost_and_share(bench, runs, command, target):
    """The command's median Cost, and the row that sets its CPU time beside the server's."""
    before = bench.server_cpu()
    [cost] = costs(runs, command)
    server = (bench.server_cpu() - before) / runs
    return cost, within("The same, CPU", cost.cpu, "the API server's, to answer it", server, target)


def single(bench):
    ours, one = medians(31, bench.check(),
                        can_i(bench, "list", "resourceclaims", "resource.k8s.io"))
    yield within("One autoscaler, whole `check`", ours, "one `kubectl auth can-i --as`", one, 0.6)
    yield cost_and_share(bench, 31, bench.check(), 0.75)[1]
    [found] = autoscalers(bench.check("-o", "json"))
    questions = found["permissions"]
    loop = sum(can_i(bench, **question).seconds() for question in questions)
    yield faster("The same, time", ours, f"`can-i` for each of its {len(questions)} questions",
                 loop, 60)


def latency(bench):
    with DelayRelay(bench.cluster.port, ROUND_TRIP) as relay:
        check = bench.check(kubeconfig=bench.write_kubeconfig(relay.url))
        check.seconds()
        connections = relay.connections
        [ours] = medians(7, check)
    yield within("One autoscaler at 100 ms round trip", ours, "the round trip", ROUND_TRIP, 7)
    yield Row("The same, connections", str(connections), "", "", *at_most(connections, 1))


def fleet(bench):
    names = context_names(CONTEXTS)

    def check_all(relay, *words):
        return bench.check("--all-contexts", *words,
                           kubeconfig=bench.write_kubeconfig(relay.url, names))

    with DelayRelay(bench.cluster.port, ROUND_TRIP) as relay:
        crowded, share = cost_and_share(bench, 3, check_all(relay), 0.5)
        real_decisions = decisions(check_all(relay, "-o", "json"))
    with ReplayServer(bench.cluster, bench.cluster.tokens["alice"]) as servers, \
            DelayRelay(servers.port, ROUND_TRIP) as relay:
        assert decisions(check_all(relay, "-o", "json")) == real_decisions, "the replay differs"
        [together] = medians(5, check_all(relay))
        path = bench.write_kubeconfig(relay.url, names)
        in_turn = sum(bench.check("--context", name, kubeconfig=path).seconds() for name in names)
    yield faster(f"{CONTEXTS} contexts at 100 ms round trip, answers replayed", together,
                 "one after another", in_turn, 15)
    yield share._replace(case="The same on one real server, which takes "
                              f"{duration(crowded.seconds)} for all; CPU")


def logins(bench):
    names, log = context_names(CONTEXTS_OF_ONE_USER), bench.cluster.folder / "logins.log"
    version = {"apiVersion": "client.authentication.k8s.io/v1"}
    output = {**version, "kind": "ExecCredential",
              "status": {"token": bench.cluster.tokens["alice"]}}
    path = bench.write_kubeconfig(bench.cluster.url, names, {"exec": {
        **version, "interactiveMode": "Never", "command": "sh",
        "args": ["-c", 'echo >>"$0"; echo "$1"', str(log), json.dumps(output)]}})

    def plugin_runs(*commands):
        log.write_text("")
        for command in commands:
            command.output()
        return len(log.read_text())

    together = plugin_runs(bench.check("--all-contexts", kubeconfig=path))
    in_turn = plugin_runs(*(bench.check("--context", name, kubeconfig=path) for name in names))
    yield under(f"{len(names)} contexts that share a user: runs of its login plugin", together,
                "one after another", in_turn, 1, str)


def many(bench):
    [alone] = costs(3, bench.check())
    bench.cluster.apply(FAILING)
    one_gap = ("--service-account", FAILING.id)
    with DelayRelay(bench.cluster.port, ROUND_TRIP) as relay:
        distant = bench.check(*one_gap, kubeconfig=bench.write_kubeconfig(relay.url), code=1)
        [gap_alone] = medians(3, distant)
        bench.cluster.apply(crowd.autoscalers(AUTOSCALERS - 1, rules=[rule()]))
        [gap_among_all] = medians(3, distant)
    expect_cause(bench.check(*one_gap, "-o", "json", code=1))
    yield under(f"One gap among {AUTOSCALERS} accounts of the same name, at 100 ms round trip",
                gap_among_all, "with no namesake", gap_alone, 3)
    yield under(f"{AUTOSCALERS} autoscalers in one cluster, memory",
                bench.check(code=1).megabytes(), "one", alone.megabytes, 64, size)
    bench.reset()


def big(bench):
    """Leaves the cluster crowded, so it comes last."""
    cluster, tenth = bench.cluster, APPLICATIONS // 10
    passing, failing = bench.check(), bench.check(code=1)
    cluster.apply(FAILING)
    crowd.populate(cluster, range(tenth))
    [small] = costs(7, failing)

    crowd.populate(cluster, range(tenth, APPLICATIONS))
    expect_cause(bench.check("-o", "json", code=1))
    [listing] = costs(3, bench.kubectl("get", "deploy", "-A", "-o", "json"))
    [gaps] = costs(7, failing)
    cluster.apply(PASSING)
    passed, share = cost_and_share(bench, 7, passing, 0.5)

    served = len(cluster.api.request("GET", path_of("Deployment", "app-00000", "team-0"))[1])
    yield faster(f"{APPLICATIONS:,} Deployments of {served / 1000:.1f} KB, all searched",
                 passed.seconds, "`kubectl get deploy -A -o json`", listing.seconds, 7)
    yield share
    yield under("The same, memory", passed.megabytes, "kubectl's", listing.megabytes, 25, size)
    yield within("The same with gaps, and their cause among as many bindings", gaps.seconds,
                 "a tenth of the objects", small.seconds, 10)
    yield under("The same, memory", gaps.megabytes, "a tenth of the objects", small.megabytes, 25,
                size)
