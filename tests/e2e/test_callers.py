"""Callers with few rights get what can be known, and are told what could not be."""
import pytest

from harness.objects import (REVIEW, SEARCH, THE_THREE, cluster_autoscaler, grant, granted_by,
                             group_subject, karpenter, rule, user_subject)

ALICE = user_subject("alice")
IMPERSONATE = rule(["serviceaccounts"], ["impersonate"], "")
INSTALL = cluster_autoscaler()


def decisions(found):
    return [{**cell, "reason": None} for cell in found["permissions"]]


def test_search_and_review_are_enough_for_the_verdict_and_the_patch(live, cluster):
    admin = live(INSTALL)
    caller = admin.using(cluster.token_user(SEARCH, REVIEW))
    found = caller.check().expect(1).autoscaler
    assert decisions(found) == decisions(admin.check().autoscaler)
    assert found.codes("cause") == {"unreadable"} and "account-unseen" in found.codes("note")
    assert granted_by(caller.patch()) == granted_by(admin.patch())


def test_a_client_certificate_is_an_identity(live, cluster):
    admin = live(INSTALL, grant("auditors", [SEARCH, REVIEW], group_subject("auditors")))
    caller = admin.using(cluster.certificate_user("carol", ["auditors"]))
    with cluster.audit() as events:
        assert caller.check().autoscaler.missing == set(THE_THREE)
    assert {event["user"]["username"] for event in events} == {"carol"}


@pytest.mark.parametrize("extra", [
    [], grant("g", [rule()], group_subject("system:serviceaccounts:kube-system")),
    grant("g", [rule()], INSTALL.subject, "kube-system")], ids=["none", "group", "RoleBinding"])
def test_a_namespace_admin_gets_the_same_answers_by_impersonation(live, cluster, extra):
    admin = live(INSTALL, extra, grant("alice", [SEARCH, IMPERSONATE], ALICE, "kube-system"))
    found = admin.using(cluster.token_user()).check("-n", "kube-system").autoscaler
    expected = admin.check().autoscaler
    assert (found["askedBy"], found["verdict"]) == ("impersonation", expected["verdict"])
    assert decisions(found) == decisions(expected)


def test_impersonation_is_judged_account_by_account(live, cluster):
    admin = live(INSTALL, karpenter(), grant("alice", [IMPERSONATE], ALICE, "karpenter"))
    found = admin.using(cluster.token_user(SEARCH)).check().expect(2).autoscalers
    assert {each["component"]: each["verdict"] for each in found} == {
        "cluster-autoscaler": "unknown", "karpenter": "gaps"}


def test_a_caller_who_cannot_ask_is_told_what_to_ask_for(live, cluster):
    caller = live(INSTALL).using(cluster.token_user(SEARCH))
    found = caller.check().expect(2).autoscaler
    assert "subjectaccessreviews" in found.said("unknown", "cannot-ask")
    assert {cell["decision"] for cell in found["permissions"]} <= {"unknown"}
    assert caller.patch(code=2) == []


def test_as_changes_who_asks_and_not_who_is_checked(live, cluster):
    admin = live(INSTALL)
    cluster.token_user(SEARCH, REVIEW, rule())
    assert admin.check("--as", "alice").autoscaler.missing == set(THE_THREE)
    cluster.token_user(SEARCH, IMPERSONATE, name="bob")
    assert admin.check("--as", "bob").expect(2).autoscaler.codes("unknown") == {"cannot-ask"}


def test_a_kind_that_may_not_be_listed_is_never_a_silent_pass(live, cluster):
    caller = live(cluster_autoscaler(rules=[rule()])).using(
        cluster.token_user(rule(["deployments", "statefulsets"], group="apps"), REVIEW))
    result = caller.check().expect(2)
    assert result.autoscaler["verdict"] == "ok"
    assert "daemonset" in result.cluster.said("unknown", "search-incomplete").lower()
    caller.check("--ignore-not-found").expect(2)
    caller.patch(code=2)
    named = caller.check("--service-account", INSTALL.id).expect(0)
    assert "search-incomplete" in named.cluster.codes("note")


def test_the_other_kinds_are_searched_when_deployments_may_not_be(live, cluster):
    caller = live(cluster_autoscaler(kind="DaemonSet")).using(
        cluster.token_user(rule(["daemonsets"], group="apps"), REVIEW))
    assert caller.check().expect(2).autoscaler["verdict"] == "gaps"


def test_a_caller_confined_to_one_namespace(live, cluster):
    admin = live(cluster_autoscaler(rules=[rule()]), grant("alice", [SEARCH], ALICE, "kube-system"))
    caller = admin.using(cluster.token_user(REVIEW))
    assert "-n" in caller.check().expect(2).cluster.said("unknown", "search-incomplete")
    caller.check("--ignore-not-found").expect(2)
    caller.check("-n", "kube-system").expect(0)


def test_a_named_account_needs_no_right_to_search(live, cluster):
    caller = live(INSTALL).using(cluster.token_user(REVIEW))
    assert caller.check("--service-account", INSTALL.id).expect(1).autoscaler.missing == set(
        THE_THREE)


def own_runner(live, cluster, install):
    return live(install).using(cluster.write_kubeconfig(
        {"token": cluster.account_token(install.namespace, install.name)}))


@pytest.mark.parametrize("install, arguments, missing", [
    (INSTALL, "", set(THE_THREE)),
    (cluster_autoscaler(rules=[rule()]), "--component cluster-autoscaler --allow-partial", set()),
    (cluster_autoscaler(rules=[rule()], without=["jobs"]), "--component cluster-autoscaler",
     {"jobs"}),
    (INSTALL, "--component cluster-autoscaler --target-version 1.34", set()),
    (karpenter(), "--component karpenter --target-version 1.13 --enable-dra", {"resourceclaims"}),
    (karpenter(rules=[rule(["resourceslices"])]),
     "--component karpenter --target-version 1.14 --enable-dra",
     {"resourceclaims", "deviceclasses"})])
def test_self_needs_only_the_accounts_token(live, cluster, install, arguments, missing):
    account = own_runner(live, cluster, install)
    with cluster.audit() as events:
        found = account.check("--self", *arguments.split()).expect(1 if missing else 0).autoscaler
    assert (found.missing, found["askedBy"]) == (missing, "SelfSubjectAccessReview")
    assert found["serviceAccount"] == {"namespace": install.namespace, "name": install.name}
    assert {event["objectRef"]["resource"] for event in events if "objectRef" in event} <= {
        "selfsubjectaccessreviews", "selfsubjectreviews"}
    text = account("check", "--self", *arguments.split()).stdout
    assert all(resource in text for resource in missing)


def test_self_works_for_a_user_who_is_no_account(admin, cluster):
    admin.using(cluster.token_user(rule())).check("--self").expect(0)
    admin.using(cluster.token_user(name="bob")).check("--self").expect(1)


def test_a_namespace_that_does_not_exist_is_named_only_if_that_is_known(admin, cluster):
    def warnings(runner, namespace):
        result = runner.check("-n", namespace, "--ignore-not-found").expect(0)
        return result.cluster.codes("warning")
    assert warnings(admin, "kube-sytsem") == {"no-namespace"}
    assert warnings(admin, "kube-public") == set()
    assert warnings(admin.using(cluster.token_user(SEARCH, REVIEW)), "kube-sytsem") == set()
