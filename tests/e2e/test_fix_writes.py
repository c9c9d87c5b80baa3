"""What `fix` grants beyond cluster-wide reads, tried with the account's own token."""
import pytest

from harness.api import RBAC
from harness.cluster_api import GROUP, cluster_api_served, management_rules, node_group, scaler
from harness.objects import (CLUSTER_AUTOSCALER_READS, READ, REVIEW, SEARCH, cluster_autoscaler,
                             dra_reads, granted_by, new, rule)
from harness.terminal import Terminal
from harness.withholding import withhold

LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps"
OURS = "app.kubernetes.io/managed-by=kubectl-drarbac"
AWS_AUTH = ["--namespace=kube-system", "--status-config-map-name=aws-auth"]


def broken():
    """It lacks its lease, evictions and the DRA reads."""
    return withhold(cluster_autoscaler(), "create,get,update leases.coordination.k8s.io",
                    "create pods/eviction")


def by_name(install):
    return "--service-account", install.id


def our_roles(cluster):
    return cluster.api.list("ClusterRole", OURS) + cluster.api.list("Role", OURS)


class Account:
    """Sends real requests with an account's token. Writes are dry runs."""

    def __init__(self, cluster, install):
        cluster.settle()
        self._api = cluster.client(cluster.account_token(install.namespace, install.name))

    def may(self, method, path, name="any"):
        writes = method != "GET"
        status, reply = self._api.request(
            method, path + ("?dryRun=All" if writes else ""),
            {"metadata": {"name": name}} if method in ("POST", "PUT") else None)
        assert status in (200, 201, 403, 404), reply
        return status != 403


def test_the_account_can_do_what_was_missing_and_no_more(live, cluster):
    install = broken()
    admin = live(install)
    needed = [("POST", LEASES), ("GET", f"{LEASES}/cluster-autoscaler"),
              ("PUT", f"{LEASES}/cluster-autoscaler", "cluster-autoscaler"),
              ("POST", "/api/v1/namespaces/default/pods/any/eviction"),
              ("GET", "/apis/resource.k8s.io/v1/resourceslices")]
    beyond = [("PUT", f"{LEASES}/kube-scheduler", "kube-scheduler"), ("GET", LEASES),
              ("DELETE", f"{LEASES}/cluster-autoscaler"),
              ("POST", LEASES.replace("kube-system", "default")),
              ("GET", LEASES.replace("kube-system", "default") + "/cluster-autoscaler"),
              ("POST", "/api/v1/namespaces/default/pods"),
              ("DELETE", "/api/v1/namespaces/default/pods/any")]
    account = Account(cluster, install)
    assert [request for request in needed if account.may(*request)] == []
    admin("fix", "--yes", *by_name(install), "--allow-writes").expect(0)
    assert [request for request in needed + beyond if account.may(*request)] == needed
    admin.check().expect(0)


@pytest.mark.parametrize("flags, gets_lease", [
    ([], False), (["--allow-writes"], False), (by_name(broken()), True)])
def test_without_both_flags_no_write_is_granted(live, cluster, flags, gets_lease):
    admin = live(broken())
    withheld = admin.check(*flags).autoscaler.said("warning", "withheld")
    assert f"--service-account {broken().id} --allow-writes" in withheld
    admin("fix", "--yes", *flags).expect(1)
    granted = granted_by(our_roles(cluster))
    assert {verb for _, _, verb in granted} == set(READ)
    assert (("coordination.k8s.io", "leases", "get") in granted) == gets_lease


def test_a_later_patch_keeps_the_writes_and_names_of_an_earlier_one(live, cluster):
    install = broken()
    admin = live(install)
    admin("fix", "--yes", *by_name(install), "--allow-writes", "--target-version=1.34").expect(0)
    admin("fix", "--yes").expect(0)
    admin("fix", "--yes", *by_name(install), "--allow-writes", "--",
          "--leader-elect-resource-name=lock").expect(0)
    admin.check().expect(0)
    admin.check("--", "--leader-elect-resource-name=lock").expect(0)


def test_writes_that_were_unbound_come_back_only_with_both_flags(live, cluster):
    install = broken()
    admin = live(install)
    with_writes = ("fix", "--yes", *by_name(install), "--allow-writes")
    admin(*with_writes).expect(0)
    cluster.delete(cluster.api.get("ClusterRoleBinding", install.patch_name))
    assert "has lost its binding" in admin("fix", "--yes").expect(2).stderr
    assert cluster.api.get("ClusterRoleBinding", install.patch_name) is None
    assert "pods/eviction" in admin(*with_writes, "--dra-only").expect(0).stderr.split("WRITES")[1]


def test_reads_beyond_the_catalog_are_bound_again_only_by_name(live, cluster):
    install = cluster_autoscaler()
    admin = live(install)
    earlier = admin.patch()[0]
    earlier["rules"].append(rule(["dockermachinetemplates"], group=f"infrastructure.{GROUP}"))
    cluster.apply(earlier)
    assert "has lost its binding" in admin("fix", "--yes").expect(2).stderr
    said = admin("fix", "--yes", *by_name(install)).expect(0).stderr
    assert "dockermachinetemplates" in said.split("Grant to")[1]


def without_lease_in(namespace):
    return withhold(cluster_autoscaler(args=[f"--namespace={namespace}"]),
                    "create,get,update leases.coordination.k8s.io")


def test_a_namespace_that_does_not_exist_is_left_out_and_the_rest_granted(live, cluster):
    install = without_lease_in("mistyped")
    admin = live(install)
    flags = (*by_name(install), "--allow-writes")
    assert "no such namespace" in admin.check().autoscaler.said("warning", "no-place-for-role")
    cluster.run("kubectl", "apply", "-f", "-", "--dry-run=server",
                stdin=admin("fix", "--dry-run", *flags).expect(1).stdout)

    # Only the server can tell a caller who may not list namespaces.
    blind = admin.using(cluster.token_user(SEARCH, REVIEW, rule(["*"], ["*"], RBAC)))
    said = blind("fix", "--yes", *flags).expect(2).stderr
    assert "create that namespace" in said and "again" not in said and our_roles(cluster) == []

    admin("fix", "--yes", *flags).expect(1)
    assert granted_by(our_roles(cluster)) == dra_reads()


def test_a_namespace_that_is_being_deleted_is_not_taken_for_a_lack_of_rights(live, cluster):
    install, namespace = without_lease_in("leaving"), new("Namespace", "leaving")
    admin = live(namespace, install)
    cluster.delete(namespace)
    said = admin("fix", "--yes", *by_name(install), "--allow-writes").expect(2).stderr
    assert "create that namespace" in said and "admin" not in said.split("error:")[1]


def test_allow_writes_also_mends_what_only_warns(either):
    install = withhold(cluster_autoscaler(rules=[rule()]), "create,patch events")
    run = either(install)
    assert run.patch(*by_name(install)) == []
    assert granted_by(run.patch(*by_name(install), "--allow-writes")) == {
        ("", "events", "create"), ("", "events", "patch")}


def test_the_prompt_sets_writes_apart(live):
    terminal = Terminal(live(broken()), "fix", *by_name(broken()), "--allow-writes",
                        "--color=never")
    shown = terminal.wait_for(r"\[y/N\]")
    terminal.type("n\n")
    terminal.finish().expect(1)
    reads, writes = shown.split("Grant to")[1].split("WRITES")
    assert "resourceslices" in reads and "update" not in reads and "create" not in reads
    assert "pods/eviction" in writes and "update on leases" in writes and "watch" not in writes


def test_all_that_fix_and_prune_show_fits_80_columns(live, cluster):
    install = cluster_autoscaler().mark(labels={"helm.sh/chart": "cluster-autoscaler-9.53.0"})
    admin = live(withhold(install, "create,get,update leases.coordination.k8s.io", *(
        f"list,watch {name}" for name in CLUSTER_AUTOSCALER_READS[""] if name != "nodes")))
    unable = admin.using(cluster.token_user(SEARCH, REVIEW))
    fix = ("fix", *by_name(install), "--allow-writes")

    def too_wide(runner, code, *arguments):
        shown = Terminal(runner, *arguments, "--color=never").finish().expect(code).stderr
        return [line for line in shown.splitlines() if len(line) > 80]

    assert too_wide(unable, 2, *fix, "--yes") == []
    for mode in (["--dry-run=server"], ["--dry-run", "-o", "helm-values"], ["--yes"]):
        assert too_wide(admin, 0, *fix, *mode) == []
    cluster.delete(install.account, install.workload)
    assert too_wide(admin, 0, "prune", "--yes") == []


@pytest.mark.parametrize("namespace", ["tenant", "kube-system"])
def test_a_look_alike_gets_no_right_on_aws_auth_even_by_name(live, cluster, namespace):
    install = cluster_autoscaler(namespace=namespace, args=AWS_AUTH)
    admin = live(install.account, install.workload, new("ConfigMap", "aws-auth", "kube-system"))
    admin("fix", "--yes", "--allow-writes").expect(1)
    assert our_roles(cluster) == []

    flags = (*by_name(install), "--allow-writes")
    assert "aws-auth" in admin.check(*flags).autoscaler.said("warning", "never-granted")
    admin("fix", "--yes", *flags).expect(0)
    account = Account(cluster, install)
    assert account.may("GET", "/api/v1/nodes")
    assert not account.may("POST", CONFIG_MAPS)
    for method in ("GET", "PUT", "DELETE"):
        assert not account.may(method, f"{CONFIG_MAPS}/aws-auth", "aws-auth")


def test_a_name_that_a_flag_chose_in_another_namespace_is_never_granted(live, cluster):
    install = cluster_autoscaler(namespace="tenant",
                                 args=["--leader-elect-resource-name=kube-scheduler"])
    admin = live(install.account, install.workload)
    admin("fix", "--yes", *by_name(install), "--allow-writes").expect(1)
    account = Account(cluster, install)
    assert account.may("GET", "/api/v1/nodes")
    assert not account.may("PUT", f"{LEASES}/kube-scheduler", "kube-scheduler")
    assert not account.may("POST", LEASES)


@pytest.mark.plain
def test_a_template_kind_is_granted_by_name_unless_it_is_secret(admin, cluster):
    install = scaler(rules=management_rules()[:-1])
    templates = f"/apis/infrastructure.{GROUP}/v1/dockermachinetemplates"
    with cluster_api_served(cluster) as kinds:
        kinds.apply(install, node_group(), node_group("sly", template=("Secret", "v1")))
        account = Account(cluster, install)
        admin("fix", "--yes", "--allow-writes").expect(1)
        assert not account.may("GET", templates)
        result = admin("fix", "--yes", *by_name(install), "--allow-writes").expect(1)
        assert account.may("GET", templates)
        kinds.reset()
    assert "Secrets" in result.stderr
    assert not account.may("GET", "/api/v1/secrets")
    assert not account.may("GET", "/api/v1/namespaces/fleet/secrets")
