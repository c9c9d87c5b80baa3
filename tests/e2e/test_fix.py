"""`fix`: the objects that it writes, how they grow, and its prompt."""
import re
import shlex
import signal

import pytest

from harness.objects import THE_THREE, cluster_autoscaler, dra_reads, granted_by, karpenter
from harness.terminal import Terminal
from harness.withholding import withhold

INSTALL = cluster_autoscaler()
PROMPT = r"(?i)\[y/n\]"


def apply_by_fix(admin, _cluster):
    admin("fix", "--yes").expect(0)


def apply_by_kubectl(admin, cluster):
    cluster.run("kubectl", "apply", "-f", "-", stdin=admin("fix", "--dry-run").expect(0).stdout)
    cluster.settle()


def test_the_patch_carries_our_label_and_none_of_the_owners(either):
    install = cluster_autoscaler().mark(
        labels={"app.kubernetes.io/managed-by": "kops", "app.kubernetes.io/instance": "scaler",
                "addon.kops.k8s.io/name": "cluster-autoscaler.addons.k8s.io"},
        annotations={"meta.helm.sh/release-name": "scaler"})
    role, binding = either(install).patch()
    assert (role["kind"], binding["kind"]) == ("ClusterRole", "ClusterRoleBinding")
    for item in (role, binding):
        assert item["metadata"]["name"].startswith(install.patch_name)
        assert item["metadata"]["labels"] == {"app.kubernetes.io/managed-by": "kubectl-drarbac"}
        assert "meta.helm.sh/release-name" not in item["metadata"].get("annotations", {})
    assert binding["subjects"] == [install.subject]
    assert binding["roleRef"]["name"] == role["metadata"]["name"]


def test_it_applies_server_side_and_prints_the_way_back(live, cluster):
    admin = live(INSTALL)
    before = cluster.versions()
    result = admin("fix", "--yes").expect(0)
    for kind in ("ClusterRole", "ClusterRoleBinding"):
        [entry] = cluster.api.get(kind, INSTALL.patch_name)["metadata"]["managedFields"]
        assert (entry["manager"], entry["operation"]) == ("kubectl-drarbac", "Apply")
    [undo] = re.findall(r"kubectl (.*\bdelete .*)", result.stdout + result.stderr)
    cluster.run("kubectl", *shlex.split(undo))
    assert cluster.versions() == before


def contents(cluster):
    return [(item["metadata"]["name"], item.get("rules"), item.get("subjects"))
            for kind in ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")
            for item in cluster.api.list(kind, "app.kubernetes.io/managed-by=kubectl-drarbac")]


@pytest.mark.parametrize("damage", [
    [], ["delete", "clusterrole"], ["delete", "clusterrolebinding"],
    ["patch", "--type=merge", '-p={"subjects":[]}', "clusterrolebinding"]],
    ids=["extended", "no role", "no binding", "no subject"])
def test_the_way_back_keeps_what_an_earlier_patch_granted(live, cluster, damage):
    install = cluster_autoscaler(without=["jobs"])
    admin = live(withhold(install, "update leases.coordination.k8s.io"))
    admin("fix", "--yes", "--dra-only").expect(0)
    if damage:
        cluster.run("kubectl", *damage, INSTALL.patch_name)
        cluster.settle()
    before = contents(cluster)
    result = admin("fix", "--yes", "--service-account", INSTALL.id, "--allow-writes").expect(0)
    assert contents(cluster) != before
    for undo in re.findall(r"To undo +kubectl (.*)", result.stdout):
        cluster.run("kubectl", *shlex.split(undo))
    assert contents(cluster) == before


def test_it_warns_where_an_owner_would_put_the_earlier_patch_back(live, cluster):
    admin = live(cluster_autoscaler(without=["jobs"]))
    assert "managed by" not in admin("fix", "--yes", "--dra-only").expect(0).stderr
    cluster.run("kubectl", "label", "clusterrole", INSTALL.patch_name,
                "argocd.argoproj.io/instance=patches")
    assert "managed by Argo CD" in admin("fix", "--yes").expect(0).stderr


@pytest.mark.parametrize("second", [apply_by_fix, apply_by_kubectl])
@pytest.mark.parametrize("first", [apply_by_fix, apply_by_kubectl])
def test_a_later_patch_keeps_what_an_earlier_one_granted(live, cluster, first, second):
    admin = live(karpenter("1.13.0"))
    name = karpenter().patch_name
    first(admin, cluster)
    assert granted_by([cluster.api.get("ClusterRole", name)]) == dra_reads(["resourceclaims"])
    cluster.apply(karpenter("1.14.0"))
    second(admin, cluster)
    assert granted_by([cluster.api.get("ClusterRole", name)]) == dra_reads()
    admin.check().expect(0)


def test_a_narrower_run_takes_nothing_away(either):
    earlier = either(karpenter("1.13.0", without=["volumeattachments"])).patch()
    later = either(karpenter(without=["volumeattachments"]), earlier).patch("--dra-only")
    assert granted_by(later) == granted_by(earlier) | dra_reads()


def test_similar_and_long_names_get_objects_of_their_own(live, cluster):
    accounts = [("a-b", "c"), ("a", "b-c"), ("a", "x" * 252 + "1"), ("a", "x" * 252 + "2")]
    admin = live([cluster_autoscaler(namespace=space, name=name) for space, name in accounts])
    admin("fix", "--yes").expect(0)
    admin.check().expect(0)
    ours = cluster.api.list("ClusterRoleBinding", "app.kubernetes.io/managed-by=kubectl-drarbac")
    assert sorted((subject["namespace"], subject["name"])
                  for item in ours for subject in item["subjects"]) == sorted(accounts)
    assert all(len(item["metadata"]["name"]) <= 253 for item in ours)


def test_names_that_yaml_would_take_for_other_types_are_quoted(live, cluster):
    admin = live(cluster_autoscaler(namespace="123", name="no"),
                 cluster_autoscaler(namespace="null", name="1e3"))
    apply_by_kubectl(admin, cluster)
    admin.check().expect(0)


def test_a_rerun_restores_a_role_that_was_deleted(live, cluster):
    admin = live(INSTALL)
    admin("fix", "--yes").expect(0)
    cluster.delete(cluster.api.get("ClusterRole", INSTALL.patch_name))
    admin.check().expect(1)
    admin("fix", "--yes").expect(0)
    admin.check().expect(0)


def test_a_what_if_can_be_applied(live):
    admin = live(cluster_autoscaler("1.34.1"))
    admin("fix", "--yes", "--target-version=1.35").expect(0)
    admin.check("--target-version=1.35").expect(0)


def test_what_can_be_mended_is_although_something_else_remains(live):
    admin = live(karpenter(),
                 cluster_autoscaler(args=["--enable-dynamic-resource-allocation=false"]))
    admin("fix", "--yes").expect(1)
    admin.check("--component=karpenter").expect(0)


@pytest.mark.parametrize("keys, applied", [
    ("y\n", True), ("YES\n", True), ("n\n", False), ("\n", False), ("yesterday\n", False),
    ("\x04", False), ("\x03", False)])
def test_the_prompt(live, cluster, keys, applied):
    terminal = Terminal(live(INSTALL), "fix")
    shown = terminal.wait_for(PROMPT)
    assert all(word in shown for word in (INSTALL.patch_name, *THE_THREE))
    assert re.search(r"(?i)context.*\btest\b", shown)
    assert cluster.api.get("ClusterRole", INSTALL.patch_name) is None
    terminal.type(keys)
    terminal.finish().expect(0 if applied else -signal.SIGINT if keys == "\x03" else 1)
    assert (cluster.api.get("ClusterRole", INSTALL.patch_name) is not None) == applied


def test_without_a_terminal_it_needs_yes(live, cluster):
    assert "--yes" in live(INSTALL)("fix", stdin="y\n").expect(2).stderr
    assert cluster.api.get("ClusterRole", INSTALL.patch_name) is None
