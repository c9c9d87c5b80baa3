"""`--logs`, through the real API server to a stand-in kubelet."""
import pytest

from harness.denials import denial, klog, observed
from harness.kubelet import CRASH_LOOP, RESTARTED, Stalled, stand_in_kubelet
from harness.objects import REVIEW, SEARCH, cluster_autoscaler, rule

INSTALL = cluster_autoscaler(rules=[rule()])
FILLER = "routine " * 64
MEBIBYTE = 2**20 // len(FILLER)


def refused(resource):
    return klog(denial(INSTALL.user, "list", resource, "future.example"))


def lists(found):
    return {resource for verb, resource, *_ in observed(found) if verb == "list"}


def evidence(found):
    return " ".join(remark["message"] for remark in found.remarks(code="observed"))


@pytest.fixture
def kubelet(cluster):
    cluster.apply(INSTALL)
    with stand_in_kubelet(cluster) as started:
        yield started


def test_it_reads_every_running_pod_and_each_run_before_a_crash(admin, kubelet):
    kubelet.run(INSTALL.workload, "leader", [refused("leads")])
    kubelet.run(INSTALL.workload, "restarted", [refused("runs")], [refused("crashes")], RESTARTED)
    kubelet.run(INSTALL.workload, "looping", [refused("loops")], [refused("loops")], CRASH_LOOP)
    kubelet.run(INSTALL.workload, "evicted", [refused("ends")], phase="Failed")
    kubelet.run(INSTALL.workload, "stranger", [refused("strays")], labels={"pod": "other"})
    admin.check().expect(0)
    assert not kubelet.requests

    found = admin.check("--logs").expect(1).autoscaler
    assert lists(found) == {"leads", "runs", "crashes", "loops"}
    assert len(kubelet.requests) == 4 and not found.remarks(code="log-unread")
    admin("fix", "--yes", "--logs", "--service-account", INSTALL.id).expect(0)
    admin.check("--logs").expect(0)


def test_it_follows_match_expressions_and_reads_only_the_autoscalers_container(
        admin, cluster, kubelet):
    install = cluster_autoscaler(rules=[rule()])
    install.pod["containers"].insert(0, {"name": "sidecar", "image": "registry.example/sidecar"})
    install.workload["spec"]["template"]["metadata"]["labels"] = labels = {"a": "1", "b": "1"}
    install.workload["spec"]["selector"] = {"matchExpressions": [
        {"key": "a", "operator": "In", "values": ["1", "2"]}, {"key": "b", "operator": "Exists"},
        {"key": "c", "operator": "NotIn", "values": ["1"]},
        {"key": "d", "operator": "DoesNotExist"}]}
    cluster.delete(INSTALL.workload)
    cluster.apply(install)
    others = [{**labels, "a": "3"}, {"a": "1"}, {**labels, "c": "1"}, {**labels, "d": "1"}]
    for number, each in enumerate([labels, *others]):
        kubelet.run(install.workload, f"pod-{number}", [FILLER], labels=each)
    admin.check("--logs").expect(0)
    assert [(each["pod"], each["container"]) for each in kubelet.requests] == [("pod-0", "main")]


def test_of_a_huge_log_it_keeps_the_start_and_the_end(admin, kubelet):
    kubelet.run(INSTALL.workload, "huge", [
        refused("starts"), *[FILLER] * 17 * MEBIBYTE, refused("middles"), *[FILLER] * 5000,
        refused("ends")])
    found = admin.check("--logs").autoscaler
    assert lists(found) == {"starts", "ends"}
    assert "only its start and its end" in found.said("unknown", "log-unread")


def test_where_start_and_end_overlap_a_denial_counts_once(admin, kubelet):
    line = refused("gadgets").ljust(len(FILLER))
    kubelet.run(INSTALL.workload, "long", [*[FILLER] * 14 * MEBIBYTE, *[line] * 4000])
    found = admin.check("--logs").autoscaler
    assert "tailLines" in kubelet.requests[-1]
    assert "4000 times" in evidence(found) and not found.remarks(code="log-unread")


def test_a_slow_or_absent_log_costs_only_its_own_evidence(admin, kubelet):
    kubelet.run(INSTALL.workload, "good", [refused("goods")])
    kubelet.run(INSTALL.workload, "gone")
    kubelet.run(INSTALL.workload, "silent", Stalled())
    kubelet.run(INSTALL.workload, "stalled", Stalled([refused("stalls"), *[FILLER] * 64]))
    kubelet.run(INSTALL.workload, "endless", [refused("firsts"), "x" * 5 * 2**20])
    found = admin.check("--logs", "--request-timeout=3s").expect(1).autoscaler
    assert lists(found) == {"goods", "stalls", "firsts"}
    said = found.said("unknown", "log-unread")
    assert all(words in said for words in ("pod gone", "pod silent", "pod endless", "4 MiB"))


@pytest.mark.parametrize("log", [
    400, 401, 403, 404, 500, Stalled(), ["x" * 5 * 2**20]],
    ids=["400", "401", "403", "404", "500", "silent", "endless-line"])
def test_a_log_that_fails_spoils_a_pass_and_hides_no_gap(admin, cluster, kubelet, log):
    lacking = cluster_autoscaler(namespace="other")
    cluster.apply(lacking)
    for install in (INSTALL, lacking):
        kubelet.run(install.workload, "faulty", log)
    found = admin.check("--logs", "--request-timeout=2s").expect(2).autoscalers
    assert [each["verdict"] for each in found] == ["unknown", "gaps"]
    assert all("pod faulty" in each.said("unknown", "log-unread") for each in found)


@pytest.mark.parametrize("rules, words", [
    ([], "may not list pods"), ([rule(["pods"], ["list"], "")], "may not get pods/log")])
def test_a_forbidden_log_is_unknown(drarbac, cluster, kubelet, rules, words):
    kubelet.run(INSTALL.workload, "hidden", [refused("gadgets")])
    caller = drarbac.using(cluster.token_user(SEARCH, REVIEW, *rules))
    assert words in caller.check("--logs").expect(2).autoscaler.said("unknown", "log-unread")


def test_no_pod_and_too_many_pods_are_both_said(admin, kubelet):
    assert "no running pod" in admin.check("--logs").autoscaler.said("unknown", "log-unread")
    for number in range(21):
        kubelet.run(INSTALL.workload, f"pod-{number}", [refused("gadgets")])
    found = admin.check("--logs").autoscaler
    assert "first 20 pods" in found.said("unknown", "log-unread")
    assert "20 times" in evidence(found)
