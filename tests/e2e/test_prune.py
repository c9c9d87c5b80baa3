"""`prune`: the state of each patch, what it removes, and what `check` says of the same."""
import json
import re

import pytest
import yaml

from harness.api import RBAC
from harness.denials import denial, klog
from harness.objects import (DRA, SEARCH, binding, cluster_autoscaler, dra_reads, grant,
                             granted_by, karpenter, role, rule, user_subject)
from harness.programs import FIXTURES
from harness.terminal import Terminal
from harness.withholding import withhold

INSTALL = cluster_autoscaler()
NAME = INSTALL.patch_name
MENDED = cluster_autoscaler(rules=[rule()])
KOPS = {"app.kubernetes.io/managed-by": "kops"}
LEASE = "get,update leases.coordination.k8s.io"
WITH_WRITES = ("--service-account", INSTALL.id, "--allow-writes")
KINDS = ["clusterroles", "clusterrolebindings", "roles", "rolebindings"]
READ_ALL = [SEARCH, rule(KINDS, ["get", "list"], RBAC), rule(["serviceaccounts"], ["get"], ""),
            rule(["replicasets"], ["list"], "apps"), rule(["cronjobs", "jobs"], ["list"], "batch"),
            rule(["pods", "replicationcontrollers"], ["list"], "")]


def states(result):
    return dict(re.findall(r"(?:Keep|Remove) +(\S+)\n +State +(\w+)", result.stdout))


def ours(cluster):
    return {key for key in cluster.versions() if key[2].startswith("kubectl-drarbac:")}


def assert_kept(runner, cluster, state, code=0):
    before = cluster.versions()
    result = runner("prune", "--yes").expect(code)
    assert states(result) == {NAME: state}
    assert cluster.versions() == before
    return " ".join(result.stdout.split())


@pytest.fixture
def patched(live):
    """INSTALL without its lease, and a patch of all four kinds."""
    admin = live(withhold(cluster_autoscaler(), LEASE))
    admin("fix", "--yes", *WITH_WRITES).expect(0)
    return admin


@pytest.fixture
def orphaned(patched, cluster):
    cluster.delete(INSTALL.account, INSTALL.workload)
    return patched


def test_with_no_patch_there_is_nothing_to_do(live):
    assert "No patch was found" in live(INSTALL)("prune").expect(0).stderr


def test_an_orphan_is_mentioned_and_removed_and_nothing_else(orphaned, cluster):
    cluster.apply(karpenter())
    orphaned("fix", "--yes").expect(0)
    said = orphaned.check().expect(0).cluster.said("warning", "orphaned-patch")
    assert INSTALL.id in said and "drarbac prune" in said

    before = cluster.versions()
    for mode in ("--dry-run", "--dry-run=server"):
        assert states(orphaned("prune", mode).expect(0)) == {
            NAME: "orphaned", karpenter().patch_name: "needed"}
    assert "--yes" in orphaned("prune").expect(2).stderr
    for selection in (["-n", "karpenter"], ["--service-account", karpenter().id]):
        assert list(states(orphaned("prune", "--yes", *selection))) == [karpenter().patch_name]
    assert cluster.versions() == before

    assert orphaned("prune", "--yes").expect(0).stdout.count("Deleted") == 4
    assert cluster.versions() == {key: version for key, version in before.items() if key[2] != NAME}
    assert "orphaned-patch" not in orphaned.check().cluster.codes("warning")


@pytest.mark.parametrize("gone", ["account", "workload"])
def test_it_is_no_orphan_while_its_account_or_workload_is_there(patched, cluster, gone):
    cluster.delete(getattr(INSTALL, gone))
    assert_kept(patched, cluster, "needed")


def test_a_workload_of_another_kind_keeps_it_until_that_is_over(patched, cluster):
    pod = {**INSTALL.pod, "restartPolicy": "Never"}
    job = {"template": {"spec": pod}}
    scaled_down = {"spec": {"replicas": 0}}
    kinds = [("api/v1", "Pod", pod, "/status", {"status": {"phase": "Succeeded"}}),
             ("apis/apps/v1", "ReplicaSet", INSTALL.workload["spec"], "", scaled_down),
             ("apis/batch/v1", "Job", job, None, None),
             ("apis/batch/v1", "CronJob", {"schedule": "@daily", "jobTemplate": {"spec": job}},
              None, None)]
    cluster.delete(INSTALL.workload)
    for api, kind, spec, part, ending in kinds:
        path = f"/{api}/namespaces/{INSTALL.namespace}/{kind.lower()}s"
        cluster.apply(INSTALL.account)  # No pod is admitted without it.
        cluster.api.call("POST", path, {"metadata": {"name": "other"}, "spec": spec})
        try:
            cluster.delete(INSTALL.account)
            assert f"{kind} other still names it" in assert_kept(patched, cluster, "needed")
            if ending:
                cluster.api.call("PATCH", f"{path}/other{part}", ending,
                                 {"Content-Type": "application/merge-patch+json"})
                assert states(patched("prune", "--dry-run")) == {NAME: "orphaned"}
        finally:
            cluster.api.call("DELETE", f"{path}/other?propagationPolicy=Background")


def test_it_goes_once_the_install_grants_all_of_it(patched, cluster):
    for partly in (cluster_autoscaler(), withhold(cluster_autoscaler(rules=[rule()]), LEASE)):
        cluster.apply(partly)
        assert "own-role-unneeded" not in patched.check().autoscaler.codes("note")
        assert_kept(patched, cluster, "needed")
    cluster.apply(MENDED)
    for _ in range(3):  # Of two granting bindings, the server names either.
        assert "drarbac prune" in patched.check().autoscaler.said("note", "own-role-unneeded")
    assert states(patched("prune", "--yes").expect(0)) == {NAME: "superseded"}
    assert ours(cluster) == set()
    cluster.settle()
    patched.check().expect(0)


def test_check_also_mentions_a_superseded_patch_that_is_only_a_role(live, cluster):
    admin = live(withhold(cluster_autoscaler(rules=[rule()]), LEASE))
    admin("fix", "--yes", *WITH_WRITES).expect(0)
    assert {kind for kind, _, _ in ours(cluster)} == {"Role", "RoleBinding"}
    cluster.apply(MENDED)
    assert NAME in admin.check().autoscaler.said("note", "own-role-unneeded")


def test_get_is_not_taken_for_spare_where_the_program_is_not_known(live, cluster):
    admin = live(INSTALL)
    admin("fix", "--yes").expect(0)
    cluster.apply(cluster_autoscaler(image="registry.example/own-controller:1", command=["run"],
                                     rules=[rule(verbs=["list", "watch"])]))
    assert_kept(admin, cluster, "needed")


def test_a_patch_made_ahead_of_an_upgrade_is_kept(live, cluster):
    admin = live(cluster_autoscaler("1.34.1"))
    admin("fix", "--yes", "--target-version=1.35").expect(0)
    assert "own-role-unneeded" not in admin.check().expect(0).autoscaler.codes("note")
    assert_kept(admin, cluster, "needed")


def edit_role(manager):
    return lambda cluster: cluster.run(
        "kubectl", "patch", "clusterrole", INSTALL.role["metadata"]["name"], "--type=json",
        f"--field-manager={manager}", "-p",
        json.dumps([{"op": "add", "path": "/rules/-", "value": rule()}]))


def join_anothers_binding(cluster):
    other = grant("other", [rule()], user_subject("bob"))
    for item in other:
        item["metadata"]["labels"] = KOPS
    cluster.apply(other, manager="kops")
    cluster.run("kubectl", "set", "subject", "clusterrolebinding", "other",
                f"--serviceaccount={INSTALL.namespace}:{INSTALL.name}")


@pytest.mark.plain
@pytest.mark.parametrize("grant_by_hand", [
    edit_role("kubectl-edit"), edit_role("a-dashboard"),
    lambda cluster: cluster.apply(grant("quick-fix", [rule()], INSTALL.subject)),
    lambda cluster: cluster.apply(binding("panic", "cluster-admin", [INSTALL.subject])),
    lambda cluster: cluster.apply(role("system:reader", [rule()]),
                                  binding("borrowed", "system:reader", [INSTALL.subject])),
    join_anothers_binding],
    ids=["kubectl edit", "another tool", "a role beside it", "cluster-admin",
         "a binding to a system role", "a subject in another's binding"])
def test_a_grant_made_by_hand_does_not_supersede_it(admin, cluster, grant_by_hand):
    cluster.apply(cluster_autoscaler().mark(labels=KOPS), manager="kops")
    admin("fix", "--yes").expect(0)
    grant_by_hand(cluster)
    assert "own-role-unneeded" not in admin.check().expect(0).autoscaler.codes("note")
    assert_kept(admin, cluster, "needed")
    cluster.delete(INSTALL.workload)  # The account's marks tell as much.
    assert_kept(admin, cluster, "needed")


@pytest.mark.parametrize("which, metadata", [
    (0, {"annotations": {"helm.sh/hook": "pre-upgrade"}}),
    (1, {"annotations": {"argocd.argoproj.io/hook": "PreSync"}}),
    (0, {"finalizers": ["example.com/hold"]})], ids=["helm hook", "argo hook", "being deleted"])
def test_a_grant_that_is_about_to_go_does_not_supersede_it(live, cluster, which, metadata):
    admin = live(INSTALL)
    admin("fix", "--yes").expect(0)
    passing = grant("passing", [rule()], INSTALL.subject)
    passing[which]["metadata"].update(metadata)
    cluster.apply(passing)
    try:
        if "finalizers" in metadata:
            cluster.delete(passing[which])
        assert_kept(admin, cluster, "needed")
    finally:
        cluster.apply(grant("passing", [rule()], INSTALL.subject))


def test_an_aggregated_role_supersedes_it_only_through_a_part_that_lasts(live, cluster):
    admin = live(INSTALL)
    admin("fix", "--yes").expect(0)
    # The whole still holds what the controller copied from a part.
    whole, bound = grant("whole", [rule()], INSTALL.subject)
    whole["aggregationRule"] = {"clusterRoleSelectors": [{"matchLabels": {"part-of": "whole"}}]}
    cluster.apply(whole, bound)
    assert_kept(admin, cluster, "needed")
    part = role("part", [rule()])
    part["metadata"].update(labels={"part-of": "whole"}, annotations={"helm.sh/hook": "test"})
    cluster.apply(part)
    assert_kept(admin, cluster, "needed")
    assert "own-role-unneeded" not in admin.check().autoscaler.codes("note")
    del part["metadata"]["annotations"]
    cluster.apply(part)
    assert "own-role-unneeded" in admin.check().autoscaler.codes("note")
    assert states(admin("prune", "--yes").expect(0)) == {NAME: "superseded"}


def test_a_get_that_a_log_showed_is_not_taken_for_spare(live, cluster, tmp_path):
    admin = live(karpenter("1.13.0"))
    named = ("--service-account", karpenter().id)
    (tmp_path / "log").write_text(klog(denial(karpenter().user, "get", "resourceclaims", DRA)))
    admin("fix", "--yes", "--log-file=log", *named).expect(0)
    live(karpenter())("fix", "--yes").expect(0)
    cluster.apply(karpenter(rules=[rule(verbs=["list", "watch"])]))
    assert "own-role-unneeded" not in admin.check().expect(0).autoscaler.codes("note")
    assert states(admin("prune", "--yes").expect(0)) == {karpenter().patch_name: "needed"}


@pytest.mark.parametrize("planted, left", [
    ([role(NAME, [rule(["*"], ["*"], "")], "tenant")], {"Role"}),
    ([binding("own", NAME, [user_subject("bob")], "tenant", "Role")], set()),
    ([binding("own", NAME, [user_subject("bob")], "tenant")], {"ClusterRole", "Role"})],
    ids=["a role with our name and label", "a binding to a namesake", "a binding to our role"])
def test_a_tenant_cannot_keep_an_orphan_bound(orphaned, cluster, planted, left):
    if planted[0]["kind"] == "Role":
        planted[0]["metadata"]["labels"] = {"app.kubernetes.io/managed-by": "kubectl-drarbac",
                                            "argocd.argoproj.io/instance": "theirs"}
    cluster.apply(planted)
    orphaned("prune", "--yes").expect(0)
    assert {kind for kind, _, _ in ours(cluster)} == left


def test_a_patch_in_doubt_or_that_cannot_go_does_not_hold_up_another(orphaned, cluster):
    other = karpenter()
    cluster.apply(other)
    orphaned("fix", "--yes").expect(0)
    cluster.delete(other)
    cluster.apply(grant("unreadable", [rule()], INSTALL.subject, "tenant"))
    caller = orphaned.using(cluster.token_user(
        *READ_ALL[:1], *READ_ALL[2:], rule(KINDS, ["list"], RBAC),
        rule(KINDS, ["get"], RBAC, [NAME, other.patch_name, INSTALL.role["metadata"]["name"]]),
        rule(KINDS, ["delete"], RBAC, [other.patch_name])))
    caller("prune", "--yes").expect(2)
    assert {name for _, _, name in ours(cluster)} == {NAME}


def change(kind, patch):
    return lambda cluster: cluster.run("kubectl", "patch", kind, NAME, "--type=merge", "-p",
                                       json.dumps(patch))


@pytest.mark.parametrize("meddle, words", [
    (change("clusterrolebinding", {"subjects": [user_subject("bob")]}), "has changed it"),
    (change("clusterrole", {"metadata": {"labels": None}}), "has changed it"),
    (change("clusterrole", {"metadata": {"labels": {"argocd.argoproj.io/instance": "a"}}}),
     "Argo CD"),
    (lambda cluster: cluster.apply(binding("borrower", NAME, [user_subject("bob")])), "borrower")],
    ids=["another subject", "label removed", "taken into git", "bound by another"])
def test_what_someone_else_has_a_hand_in_is_kept(orphaned, cluster, meddle, words):
    meddle(cluster)
    assert words in assert_kept(orphaned, cluster, "edited")


def test_objects_with_our_name_and_without_our_label_are_not_ours(live, cluster):
    admin = live(role(NAME, [rule()]), binding(NAME, NAME, [INSTALL.subject]))
    assert states(admin("prune", "--yes").expect(0)) == {}
    assert len(ours(cluster)) == 2


def test_what_the_caller_cannot_see_is_not_taken_for_gone(orphaned, cluster):
    delete = rule(KINDS, ["delete"], RBAC)
    for rules, words in [(READ_ALL[1:], "may not list"), (READ_ALL[:2], "serviceaccounts"),
                         (READ_ALL[:-1], "may not list replicationcontrollers")]:
        caller = orphaned.using(cluster.token_user(*rules, delete))
        assert words in assert_kept(caller, cluster, "unknown", code=2)
    refused = orphaned.using(cluster.token_user(SEARCH, delete))("prune", "--yes").expect(2)
    assert "cannot list the patches" in refused.stderr


def test_a_caller_who_cannot_delete_all_of_it_deletes_none(orphaned, cluster):
    caller = orphaned.using(cluster.token_user(*READ_ALL, rule(KINDS[:3], ["delete"], RBAC)))
    caller("prune", "--dry-run").expect(0)
    for mode in ("--dry-run=server", "--yes"):
        assert "delete on rolebindings" in " ".join(caller("prune", mode).expect(2).stderr.split())
    assert len(ours(cluster)) == 4
    orphaned.using(cluster.token_user(*READ_ALL, rule(KINDS, ["delete"], RBAC)))(
        "prune", "--yes").expect(0)
    assert ours(cluster) == set()


@pytest.mark.parametrize("meanwhile, keys, code", [
    ([], "y\n", 0), ([], "\n", 1), ([INSTALL.account], "y\n", 2)],
    ids=["yes", "no", "the account comes back"])
def test_the_prompt(orphaned, cluster, meanwhile, keys, code):
    terminal = Terminal(orphaned, "prune")
    shown = terminal.wait_for(r"\[y/N\]")
    assert NAME in shown and cluster.url in shown
    cluster.apply(meanwhile)
    terminal.type(keys)
    terminal.finish().expect(code)
    assert len(ours(cluster)) == (4 if code else 0)


def test_a_patch_of_the_first_release_is_extended_and_pruned(admin, cluster):
    released = FIXTURES / "released" / "patch.yaml"
    name = karpenter().patch_name
    cluster.apply(INSTALL, withhold(karpenter(), LEASE))
    cluster.run("kubectl", "apply", "-f", released)
    [before] = (granted_by([item]) for item in yaml.safe_load_all(released.read_text())
                if item["metadata"]["name"] == name and "rules" in item)
    cluster.settle()

    admin("fix", "--yes", "--service-account", karpenter().id, "--allow-writes").expect(0)
    assert before < granted_by([cluster.api.get("ClusterRole", name)]) == dra_reads()
    admin.check().expect(0)
    assert states(admin("prune", "--yes").expect(0)) == {NAME: "needed", name: "needed"}

    # Upstream's rule may lack the `get` that the first release added, and nothing uses.
    cluster.apply(cluster_autoscaler(rules=[rule(verbs=["list", "watch"])]))
    cluster.delete(karpenter())
    assert states(admin("prune", "--yes").expect(0)) == {NAME: "superseded", name: "orphaned"}
    assert ours(cluster) == set()
