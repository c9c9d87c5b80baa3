"""The descheduler, by release and policy, and CronJobs as workloads."""
import pytest

from harness.components import ALL, mount_config, program
from harness.denials import denial, klog
from harness.kubelet import stand_in_kubelet
from harness.objects import REVIEW, SEARCH, cluster_autoscaler, pod_template, rule, workload
from harness.withholding import gaps, parse, warned

BUDGETS = "list,watch poddisruptionbudgets.policy"
CLAIMS = "list,watch persistentvolumeclaims"
CLASSES = "list,watch priorityclasses.scheduling.k8s.io"
NAMESPACES = "list,watch namespaces"
ALWAYS = ("list,watch nodes", "list,watch pods", "create pods/eviction",
          "create events.events.k8s.io")
# What upstream's chart grants by default, and the release that added to it.
CHART_0_32_0 = (*ALWAYS, NAMESPACES, CLASSES)
CHART_0_32_2 = (*CHART_0_32_0, BUDGETS)
CHART_0_35_1 = (*CHART_0_32_2, CLAIMS)


def parse_all(texts):
    return set().union(*map(parse, texts))


def descheduler(version="0.36.0", holds=(*ALWAYS, CLAIMS), policy=None, kind="CronJob", **options):
    """Its objects, with the ConfigMap of its policy."""
    rules = [rule([resource], [verb], group) for group, resource, verb in sorted(parse_all(holds))]
    install = program(f"descheduler/descheduler:v{version}", rules, kind=kind, **options)
    return [install, mount_config(install, "policy-config-file", policy or {})]


def by_name(result):
    return {found["workload"]["name"]: found for found in result.autoscalers}


def profiles(*arguments, **plugins):
    return {"profiles": [{"plugins": plugins, "pluginConfig": [{"args": each}]}
                         for each in arguments]}


def test_the_charts_that_lacked_a_read_fail_and_their_successors_pass(either):
    cases = {"a": ("0.32.0", CHART_0_32_0, [BUDGETS]), "b": ("0.32.2", CHART_0_32_2, []),
             "c": ("0.35.0", CHART_0_32_2, [CLAIMS]), "d": ("0.35.1", CHART_0_35_1, []),
             "e": ("0.31.0", ALWAYS, [NAMESPACES, CLASSES])}
    found = by_name(either([descheduler(version, holds, name=name)
                            for name, (version, holds, _) in cases.items()]).check(ALL))
    assert {name: (each["workload"]["kind"], each["verdict"], gaps(each))
            for name, each in found.items()} == {
        name: ("CronJob", "gaps" if lacks else "ok", parse_all(lacks))
        for name, (*_, lacks) in cases.items()}


METRICS = ["get nodes.metrics.k8s.io", "get pods.metrics.k8s.io"]
PROVIDER = {"metricsProviders": [{"source": "KubernetesMetrics"}]}
BY_METRICS = {"metricsUtilization": {"source": "KubernetesMetrics"}}
BY_EXPRESSION = {"namespaceLabelSelector": {"matchExpressions": [{"key": "team"}]}}
# How it is set up; what it then lacks; what it is warned of.
SETTINGS = {
    "plain": ({"kind": "Deployment"}, [], []),
    "dry-run": ({"args": ["--dry-run"], "holds": ALWAYS[:2]},
                [NAMESPACES, CLASSES, BUDGETS, CLAIMS], []),
    "leader": ({"args": ["--leader-elect"]}, ["get,update,create leases.coordination.k8s.io"], []),
    "labels": ({"policy": profiles({}, {"namespaceLabelSelector": {"matchLabels": {"a": ""}}})},
               [NAMESPACES], []),
    "no-labels": ({"policy": profiles({"namespaceLabelSelector": {"matchLabels": {}}})}, [], []),
    "expressions": ({"policy": profiles(BY_EXPRESSION)}, [NAMESPACES], []),
    "ignored-expressions": ({"policy": profiles(BY_EXPRESSION), "version": "0.35.1"}, [], []),
    "protection": ({"policy": profiles({"podProtections": {"extraEnabled": ["PodsWithoutPDB"]}})},
                   [], [BUDGETS]),
    "other-protection": (
        {"policy": profiles({"podProtections": {"extraEnabled": ["PodsWithPVC"]}})}, [], []),
    "one-profile-of-two": ({"policy": profiles({"ignorePodsWithoutPDB": True},
                                               {"ignorePodsWithoutPDB": False})}, [], [BUDGETS]),
    "threshold": ({"policy": profiles({"priorityThreshold": {"name": "high"}})},
                  ["get priorityclasses.scheduling.k8s.io"], []),
    "threshold-value": ({"policy": profiles({"priorityThreshold": {"value": 9}})}, [], []),
    "idle-metrics": ({"policy": PROVIDER | profiles(BY_METRICS)}, [], METRICS[:1]),
    "used-metrics": ({"policy": PROVIDER | profiles(
        BY_METRICS, balance={"enabled": ["LowNodeUtilization"]})}, METRICS, []),
    "token": ({"policy": {"metricsProviders": [{"source": "Prometheus", "prometheus": {
        "authToken": {"secretReference": {"name": "token", "namespace": "watch"}}}}]}},
        ["list,watch secrets"], []),
}


def test_its_needs_follow_its_flags_and_its_policy(drarbac):
    found = by_name(drarbac.reading([descheduler(name=name, **options)
                                     for name, (options, *_) in SETTINGS.items()]).check(ALL))
    assert {name: (gaps(each), warned(each)) for name, each in found.items()} == {
        name: (parse_all(lacks), parse_all(warns)) for name, (_, lacks, warns) in SETTINGS.items()}
    assert {cell["namespace"] for cell in found["token"].cells(resource="secrets")} == {"watch"}
    assert [cell["name"] for cell in found["threshold"].cells(resource="priorityclasses")] == [
        "high"]


def test_a_policy_that_is_not_seen_is_no_pass(drarbac):
    install, _ = descheduler(holds=CHART_0_35_1)
    assert drarbac.reading(install).check(ALL).autoscaler["verdict"] == "unknown"


def test_without_all_components_it_is_only_mentioned(either):
    restarter = workload("cluster-autoscaler-restart", "batch", "kubectl:1", kind="CronJob")
    restarter["metadata"]["labels"] = {"app": "cluster-autoscaler"}
    pod_template(restarter)["spec"]["containers"][0]["name"] = "cluster-autoscaler"
    run = either(cluster_autoscaler(rules=[rule()]), descheduler(holds=ALWAYS), restarter)
    assert "descheduler" in run.check().expect(0).cluster.said("note", "other-components")


def test_a_caller_who_may_not_list_cronjobs_keeps_the_autoscalers_verdict(live, cluster, drarbac):
    live(cluster_autoscaler(rules=[rule()]), descheduler(holds=ALWAYS))
    caller = drarbac.using(cluster.token_user(SEARCH, REVIEW))
    assert not caller.check().expect(0).cluster.remarks(code="search-incomplete")
    everything = caller.check(ALL).expect(2)
    assert everything.autoscaler["verdict"] == "ok"
    assert "cronjobs" in everything.cluster.said("unknown", "search-incomplete")


@pytest.mark.parametrize("job, is_own", [("main-29000000", True), ("main-b-29000000", False)])
def test_the_logs_of_a_cronjob_are_those_of_its_own_jobs(live, cluster, job, is_own):
    install, policy = descheduler()
    admin = live(install, policy)
    with stand_in_kubelet(cluster) as kubelet:
        kubelet.run(install.workload, "run", [klog(denial(install.user, "list", "services", ""))],
                    status={"state": {"terminated": {"exitCode": 0}}}, phase="Succeeded",
                    labels={"job-name": job})
        found = admin.check(ALL, "--logs").autoscaler
    assert (found["verdict"] == "gaps", bool(found.remarks(code="log-unread"))) == (
        is_own, not is_own)
