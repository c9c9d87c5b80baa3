"""Speaking before the upgrade: target versions, --enable-dra, and the unasked heads-up."""
import shlex

import pytest

from harness.objects import THE_THREE, cluster_autoscaler, dra_reads, granted_by, karpenter, rule

FLAG_OFF = "--enable-dynamic-resource-allocation=false"
CHANGES = [
    (cluster_autoscaler("1.34.1"), "upgrade", ["--target-version", "1.35"], THE_THREE),
    (karpenter(dra=False), "enable-dra", ["--enable-dra"], THE_THREE),
    (karpenter("1.13.0", dra=False), "enable-dra", ["--enable-dra"], ["resourceclaims"]),
    (karpenter("1.13.0", rules=[rule(["resourceclaims"])]), "upgrade",
     ["--target-version=karpenter=v1.14.0"], ["resourceslices", "deviceclasses"]),
]
each_change = pytest.mark.parametrize("install, code, what_if, needed", CHANGES)


@each_change
def test_the_grant_can_land_before_the_change(live, cluster, install, code, what_if, needed):
    admin = live(install)
    assert code in admin.check().expect(0).autoscaler.codes("heads-up")
    assert admin.patch() == []
    assert admin.check(*what_if).expect(1).autoscaler.missing == set(needed)
    patch = admin.patch(*what_if)
    assert granted_by(patch) == dra_reads(needed)
    cluster.apply(patch)
    admin.check(*what_if).expect(0)
    assert code not in admin.check().expect(0).autoscaler.codes("heads-up")


@each_change
def test_the_command_in_the_heads_up_closes_the_gap(live, install, code, what_if, needed):
    admin = live(install)
    [remark] = admin.check().autoscaler.remarks("heads-up", code)
    _kubectl, _plugin, *arguments = shlex.split(remark["command"])
    admin(*arguments, "--yes").expect(0)
    assert admin.check(*what_if).expect(0).autoscaler.required_dra >= set(needed)


def test_no_heads_up_when_nothing_would_open(either):
    run = either(cluster_autoscaler("1.34.1", rules=[rule()]), karpenter(dra=False, rules=[rule()]))
    assert [found.remarks("heads-up") for found in run.check().expect(0).autoscalers] == [[], []]


def test_the_heads_up_covers_other_reads(either):
    run = either(cluster_autoscaler("1.31.0", without=["volumeattachments"]))
    assert "volumeattachments" in run.check().expect(0).autoscaler.said("heads-up", "upgrade")


def test_a_flag_that_the_next_release_dies_on(either):
    run = either(cluster_autoscaler("1.34.1", args=[FLAG_OFF], rules=[rule()]))
    assert "fatal-flag" in run.check().expect(0).autoscaler.codes("heads-up")
    targeted = run.check("--target-version=1.35").expect(1).autoscaler
    assert targeted.codes("blocker") == {"fatal-flag"}


def test_targets_by_component(either):
    run = either(cluster_autoscaler("1.34.1"), karpenter("1.12.0"))
    found = run.check("--target-version=cluster-autoscaler=1.35",
                      "--target-version=karpenter=1.13").autoscalers
    assert {each["component"]: (each["version"], each["judgedAs"], each.missing)
            for each in found} == {"cluster-autoscaler": ("1.34.1", "1.35", set(THE_THREE)),
                                   "karpenter": ("1.12.0", "1.13", {"resourceclaims"})}
    run.check("--target-version=1.35", "--component=cluster-autoscaler").expect(1)


def test_a_kubernetes_target_decides_whether_the_api_is_served(either):
    run = either(cluster_autoscaler(rules=[rule()]))
    run.check("--target-version=kubernetes=1.35").expect(0)
    older = run.check("--target-version=kubernetes=1.33").expect(1).autoscaler
    assert older.codes("blocker") == {"api-not-served"}


@pytest.mark.parametrize("version, options, warned", [
    ("1.14.0", {"env": []}, True), ("1.14.0", {"dra": False}, False),
    ("1.7.0", {"env": []}, False)])
def test_the_aws_charts_boolean_trap(drarbac, version, options, warned):
    install = karpenter(version, **options).mark(labels={
        "app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/name": "karpenter",
        "helm.sh/chart": f"karpenter-{version}"})
    found = drarbac.reading(install).check().expect(0).autoscaler
    assert ("chart-trap" in found.codes("heads-up")) == warned
