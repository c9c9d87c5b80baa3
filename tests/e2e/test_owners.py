"""Who manages the autoscaler's role, and the fix that lasts under each."""
import pytest
import yaml

from harness.objects import cluster_autoscaler, dra_reads, granted_by, karpenter, rule
from harness.withholding import withhold

RELEASE = {"meta.helm.sh/release-name": "scaler", "meta.helm.sh/release-namespace": "kube-system"}
KOPS = {"app.kubernetes.io/managed-by": "kops",
        "addon.kops.k8s.io/name": "cluster-autoscaler.addons.k8s.io"}
ROLE_NAME = cluster_autoscaler().role["metadata"]["name"]


def chart(name="cluster-autoscaler-9.53.0"):
    return {"app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": name,
            "app.kubernetes.io/instance": "scaler"}


def tracked(name):
    return {"argocd.argoproj.io/tracking-id":
            f"my-app:rbac.authorization.k8s.io/ClusterRole:kube-system/{name}"}


def flux(controller):
    return {f"{controller}.toolkit.fluxcd.io/name": "my-app",
            f"{controller}.toolkit.fluxcd.io/namespace": "flux-system"}


# The marks on the install, the owner, and a word that the advice must hold.
OWNERS = [
    ({"labels": chart(), "annotations": RELEASE}, "helm", "9.54.0"),
    ({"labels": chart()}, "rendered-chart", "rendered from"),
    ({"labels": KOPS}, "kops", "1.35.2"),
    ({"labels": chart(), "annotations": tracked(ROLE_NAME)}, "argo-cd", "git"),
    ({"labels": flux("kustomize")}, "flux-kustomization", "git"),
    ({"labels": {**chart(), **flux("helm")}, "annotations": RELEASE}, "flux-helm-release",
     "values"),
    ({"labels": {"addonmanager.kubernetes.io/mode": "Reconcile"}}, "addon-manager", "addon"),
    ({"annotations": {"resources.gardener.cloud/origin": "shoot/scaler"}}, "gardener", "Gardener"),
    ({"annotations": {"include.release.openshift.io/self-managed-high-availability": "true"},
      "labels": {"k8s-addon": "cluster-autoscaler.addons.k8s.io"}}, "openshift", "OpenShift"),
    ({"labels": {**chart(), "objectset.rio.cattle.io/hash": "0a"}, "annotations": RELEASE},
     "rancher", "Rancher"),
    ({"ownerReferences": [{"apiVersion": "example.com/v1", "kind": "Scaler", "name": "main",
                           "uid": "1", "controller": True}]}, "operator", "Scaler"),
]


@pytest.mark.parametrize("marks, owner, word", OWNERS, ids=[owner for _, owner, _ in OWNERS])
def test_owner(either, marks, owner, word):
    found = either(cluster_autoscaler().mark(**marks)).check().autoscaler
    assert found.codes("owner") == {owner} and word in found.said("owner")


@pytest.mark.parametrize("marks", [
    {"labels": {"k8s-addon": "cluster-autoscaler.addons.k8s.io"}},
    {"labels": {"app.kubernetes.io/instance": "scaler"}},
    {"annotations": tracked("copied-from-another-object")}])
def test_marks_that_name_no_owner(drarbac, marks):
    found = drarbac.reading(cluster_autoscaler().mark(**marks)).check().autoscaler
    assert found.remarks("owner") == []


def test_argo_cd_is_known_by_its_field_manager(admin, cluster):
    cluster.apply(cluster_autoscaler().mark(labels=chart()), manager="argocd-controller")
    assert admin.check().autoscaler.codes("owner") == {"argo-cd"}


def test_a_newer_chart_is_not_advised_when_it_would_not_help(drarbac):
    install = karpenter().mark(labels=chart("karpenter-1.14.0"), annotations=RELEASE)
    advice = drarbac.reading(install).check().autoscaler.said("owner", "helm")
    assert "additionalClusterRoleRules" in advice and "9.54.0" not in advice


@pytest.mark.parametrize("marks, warned", [({"labels": KOPS}, True), ({}, False)])
def test_a_grant_that_rests_on_a_hand_edit_of_a_managed_role(admin, cluster, marks, warned):
    cluster.apply(cluster_autoscaler().mark(**marks), manager="kops" if marks else "kubectl")
    cluster.run("kubectl", "patch", "clusterrole", ROLE_NAME, "--type=json", "-p",
                yaml.safe_dump([{"op": "add", "path": "/rules/-", "value": rule()}]))
    cluster.settle()
    assert ("hand-edit" in admin.check().expect(0).autoscaler.codes("warning")) == warned


def test_a_rule_that_the_owner_wrote_is_no_hand_edit(admin, cluster):
    cluster.apply(cluster_autoscaler(rules=[rule()]).mark(labels=KOPS), manager="kops")
    assert "hand-edit" not in admin.check().expect(0).autoscaler.codes("warning")


@pytest.mark.parametrize("install, path", [
    (cluster_autoscaler().mark(labels=chart("cluster-autoscaler-9.48.0")),
     ["rbac", "additionalRules"]),
    (karpenter().mark(labels=chart("karpenter-1.14.0")), ["additionalClusterRoleRules"])],
    ids=["cluster-autoscaler", "karpenter"])
def test_helm_values_use_that_charts_key(either, install, path):
    result = either(install)("fix", "--dry-run", "-o", "helm-values").expect(0)
    values = yaml.safe_load(result.stdout)
    for key in path:
        assert list(values) == [key]
        values = values[key]
    assert granted_by([{"rules": values}]) == dra_reads()
    assert "append" in (result.stdout + result.stderr).lower()


def test_helm_values_name_the_rules_that_the_key_cannot_hold(either):
    install = withhold(cluster_autoscaler(), "update leases.coordination.k8s.io", "update nodes")
    result = either(install.mark(labels=chart()))(
        "fix", "--dry-run", "-o", "helm-values", "--service-account", install.id, "--allow-writes")
    rules = yaml.safe_load(result.expect(0).stdout)["rbac"]["additionalRules"]
    assert granted_by([{"rules": rules}]) == dra_reads() | {("", "nodes", "update")}
    assert "rbac.additionalRules cannot hold" in result.stdout
    assert "# update on leases named cluster-autoscaler in kube-system" in result.stdout
    assert f"cannot hold Role kube-system/{install.patch_name}" in result.stderr


@pytest.mark.parametrize("installs, words", [
    ([cluster_autoscaler()], "no helm.sh/chart label"),
    ([cluster_autoscaler().mark(labels=KOPS)], "no helm.sh/chart label"),
    ([cluster_autoscaler().mark(labels=chart("cluster-autoscaler-9.47.0"))], "before 9.48.0"),
    ([cluster_autoscaler().mark(labels=chart("our-own-1.0.0"))], "no values key of chart our-own"),
    ([karpenter(image="registry.example/cloudpilotai/gcp/karpenter:v0.5.0").mark(
        labels=chart("karpenter-0.5.0"))], "no values key"),
    ([cluster_autoscaler().mark(labels=chart()), karpenter()], "several accounts")],
    ids=["no chart", "kops", "too old", "unknown chart", "GCP", "two releases"])
def test_helm_values_are_refused_where_no_key_would_work(drarbac, installs, words):
    result = drarbac.reading(installs)("fix", "--dry-run", "-o", "helm-values").expect(2)
    assert result.stdout == "" and words in result.stderr.split("error:")[1]
