"""Writes that race, lose their answer, or meet a second authorizer. No grant is lost, no
outcome is misreported."""
import json

import pytest

from harness.api import RBAC
from harness.cluster import Cluster, Webhook
from harness.faulty import JSON, Answer, Upstream, front
from harness.loopback import webhook
from harness.objects import (DRA, REVIEW, SEARCH, account_subject, cluster_autoscaler, grant,
                             granted_by, new, rule)
from harness.runner import Runner
from harness.withholding import withhold

INSTALL = withhold(cluster_autoscaler(), "get,update leases.coordination.k8s.io")
NAME = INSTALL.patch_name
FIX = ("fix", "--yes", "--service-account", INSTALL.id, "--allow-writes")
KINDS = ("clusterroles", "clusterrolebindings", "roles", "rolebindings")
LOST = Answer(ending="reset-stream")
SPOILED = {
    "lost": LOST,
    "sign-in page": Answer(200, b"<html>Please sign in</html>", {"content-type": "text/html"}),
    "empty object": Answer(200, b"{}", JSON),
    "a gateway's 404": Answer(404, b'{"message": "no route"}', JSON),
}


def is_write(request, kind):
    return (request.method in ("PATCH", "DELETE") and f"/{kind}/" in request.path
            and "dryRun" not in request.path + request.body.decode())


def ours(cluster):
    return {kind for kind, _, name in cluster.versions() if name == NAME}


def prose(result):
    return " ".join((result.stdout + result.stderr).split())


@pytest.fixture
def through(admin, cluster):
    """`through(handle, ARGUMENT...)` runs behind a front that calls handle(request, upstream)."""
    upstream = Upstream(cluster)

    def run(handle, *arguments):
        with front(upstream, lambda request: handle(request, upstream)) as served:
            return admin(*arguments, f"--server={served.url}")
    return run


def before_write(kind, action):
    """Holds the first write of that kind back until `action` has run."""
    pending = [action]

    def handle(request, upstream):
        if pending and is_write(request, kind):
            pending.pop()()
        return upstream(request)
    return handle


def spoil_writes(kind, answer, stored):
    def handle(request, upstream):
        if not is_write(request, kind):
            return upstream(request)
        if stored:
            upstream(request)
        return answer
    return handle


@pytest.mark.parametrize("earlier", [[], ["--target-version=1.34"]], ids=["create", "update"])
def test_the_slower_of_two_runs_takes_nothing_away(live, through, earlier):
    admin = live(cluster_autoscaler(without=["volumeattachments", "csinodes"]))
    if earlier:
        admin("fix", "--yes", *earlier).expect(0)
    live(cluster_autoscaler(without=["volumeattachments", "csinodes", "jobs"]))
    slower = through(before_write("clusterroles", lambda: admin("fix", "--yes").expect(0)),
                     "fix", "--yes", "--dra-only")
    assert "has changed since it was read" in prose(slower.expect(2))
    admin.check().expect(0)


@pytest.mark.plain
@pytest.mark.parametrize("kind", KINDS)
def test_two_runs_that_want_the_same_both_succeed(live, through, kind):
    admin = live(INSTALL)
    through(before_write(kind, lambda: admin(*FIX).expect(0)), *FIX).expect(0)
    admin.check().expect(0)


def test_a_role_deleted_under_an_update_is_not_brought_back(live, cluster, through):
    live(cluster_autoscaler(without=["jobs"]))("fix", "--yes", "--dra-only").expect(0)
    result = through(before_write("clusterroles", lambda: cluster.delete(
        cluster.api.get("ClusterRole", NAME))), "fix", "--yes")
    assert "has changed since it was read" in prose(result.expect(2))
    assert ours(cluster) == {"ClusterRoleBinding"}


def test_prune_spares_a_patch_that_has_just_been_extended(live, cluster, through):
    admin = live(cluster_autoscaler())
    admin("fix", "--yes").expect(0)
    cluster.apply(cluster_autoscaler(rules=[rule()], without=["jobs"]))
    result = through(before_write("clusterroles", lambda: admin("fix", "--yes").expect(0)),
                     "prune", "--yes")
    assert "has changed since it was read" in prose(result.expect(2))
    admin.check().expect(0)


@pytest.mark.parametrize("kind, fault", zip(KINDS, SPOILED))
def test_a_write_whose_answer_is_spoiled_is_seen_to_be_made(live, cluster, through, kind, fault):
    admin = live(INSTALL)
    handle = spoil_writes(kind, SPOILED[fault], stored=True)
    assert through(handle, *FIX).expect(0).stdout.count("Applied") == 4
    admin.check().expect(0)
    cluster.delete(INSTALL.account, INSTALL.workload)
    assert through(handle, "prune", "--yes").expect(0).stdout.count("Deleted") == 4
    assert ours(cluster) == set()


@pytest.mark.parametrize("answer", [
    pytest.param(LOST, id="sent again"),
    pytest.param(Answer(ending="stall"), id="timed out", marks=pytest.mark.plain)])
def test_an_update_whose_answer_is_lost_once(live, cluster, through, answer):
    live(cluster_autoscaler(without=["jobs"]))("fix", "--yes", "--dra-only").expect(0)
    answers = [answer]

    def handle(request, upstream):
        real = upstream(request)
        return answers.pop() if answers and is_write(request, "clusterroles") else real
    result = through(handle, "fix", "--yes", "--request-timeout=5s").expect(0)
    assert not answers and "Nothing was changed" not in prose(result)
    assert ("batch", "jobs", "list") in granted_by([cluster.api.get("ClusterRole", NAME)])


@pytest.mark.parametrize("kind, fault", zip(KINDS, SPOILED))
def test_a_write_that_never_arrived_is_not_claimed(live, cluster, through, kind, fault):
    admin = live(INSTALL)
    handle = spoil_writes(kind, SPOILED[fault], stored=False)
    result = through(handle, *FIX).expect(2)
    assert result.stdout.count("Applied") == len(ours(cluster)) == KINDS.index(kind)
    assert "Not known" in result.stderr and "again to finish" in prose(result)
    cluster.settle()
    admin(*FIX).expect(0)

    cluster.delete(INSTALL.account, INSTALL.workload)
    result = through(handle, "prune", "--yes").expect(2)
    assert result.stdout.count("Deleted") == 4 - len(ours(cluster)) < 4
    admin("prune", "--yes").expect(0)
    assert ours(cluster) == set()


def test_when_the_look_fails_too_it_says_that_it_does_not_know(live, through):
    live(INSTALL)
    written = []

    def handle(request, upstream):
        if written and request.method == "GET":
            return SPOILED["sign-in page"]
        real = upstream(request)
        if is_write(request, "clusterroles") and not written:
            written.append(request)
            return LOST
        return real
    said = prose(through(handle, *FIX).expect(2))
    assert f"Not known ClusterRole {NAME}" in said
    assert "Nothing was changed" not in said and "has changed since" not in said


@pytest.mark.parametrize("code", [401, 403, 429])
def test_a_refused_repeat_says_nothing_of_the_lost_write(live, through, code):
    live(INSTALL)
    written = []
    refusal = {"kind": "Status", "status": "Failure", "code": code, "message": "not now"}

    def handle(request, upstream):
        if written:
            return Answer(code, json.dumps(refusal).encode(), {**JSON, "retry-after": "0"})
        real = upstream(request)
        if is_write(request, "clusterroles"):
            written.append(request)
            return LOST
        return real
    said = prose(through(handle, *FIX).expect(2))
    assert f"Not known ClusterRole {NAME}" in said and "Nothing was changed" not in said


def test_no_spoiled_read_makes_prune_remove_a_patch_in_use(live, cluster, through):
    live(INSTALL)(*FIX).expect(0)
    mistyped = Answer(200, json.dumps({"kind": "List", "items": 7}).encode(), JSON)
    for gone, still_there in [(INSTALL.account, "deployments"),
                              (INSTALL.workload, "serviceaccounts")]:
        cluster.apply(INSTALL)
        cluster.delete(gone)
        for resource in [still_there, *(KINDS if gone is INSTALL.account else ())]:
            for answer in (*list(SPOILED.values())[1:], mistyped):
                result = through(lambda request, upstream: answer if f"/{resource}" in request.path
                                 else upstream(request), "prune", "--yes").expect(2)
                assert "cannot list the patches" in prose(result) or "unknown." in result.stdout
    assert len(ours(cluster)) == 4


@pytest.mark.plain
def test_rights_from_a_webhook_are_told_from_those_of_a_role(tmp_path):
    def cloud_iam(review):
        attributes = review["spec"].get("resourceAttributes", {})
        return {"status": {"allowed": attributes.get("group") == DRA}}

    with webhook(cloud_iam) as url, Cluster(webhooks=[Webhook(url, "iam", "NoOpinion")]) as cluster:
        cluster.apply(cluster_autoscaler(), new("ServiceAccount", "caller", "iam"))
        caller = Runner(tmp_path, cluster.write_kubeconfig(
            {"token": cluster.account_token("iam", "caller")}))

        def fix_with(*rules):
            cluster.apply(grant("caller", [
                SEARCH, REVIEW, rule(KINDS, ["get", "list", "create", "patch"], RBAC), *rules],
                account_subject("iam", "caller")))
            return caller("fix", "--yes")

        escalate = rule(["clusterroles"], ["escalate"], RBAC)
        for rules, way_out in [([], "without escalate and bind"), ([escalate], "without bind")]:
            said = prose(fix_with(rule(["resourceclaims"]), *rules).expect(2)).split("error:")[1]
            assert way_out in said and "cloud's IAM" in said and "again" not in said
            assert "resourceslices" in said and "resourceclaims" not in said
            assert ours(cluster) == set()
        fix_with(escalate, rule()).expect(0)
