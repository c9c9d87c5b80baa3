"""Cluster Autoscaler on the machine APIs that are not Cluster API's own."""
import pytest

from harness.cluster_api import GROUP, management_rules, node_group, scaler
from harness.objects import cluster_autoscaler, grant, rule
from harness.withholding import gaps, parse, withhold

OPENSHIFT, KUBERMATIC = "machine.openshift.io", "cluster.k8s.io"
ALONE = [{"name": "OPENSHIFT_CLUSTERAPI_DISABLE", "value": "true"}]


def machine_rules(group, *scalable):
    return [rule(["machines", *scalable], ["list", "watch"], group),
            rule(["machines"], ["get", "update"], group),
            rule([f"{scalable[0]}/scale"], ["get", "patch"], group)]


def openshift(rules=(), name="scaler", **options):
    options.setdefault("args", ["--cloud-provider=openshift"])
    return cluster_autoscaler("1.36.0", name=name, rules=[rule(), *rules], **options)


@pytest.mark.parametrize("group, scalable", [
    (OPENSHIFT, ["machinesets"]), (KUBERMATIC, ["machinedeployments", "machinesets"])])
def test_only_the_kinds_that_the_group_has_are_asked_for(drarbac, group, scalable):
    def install(name):
        return scaler(name=name, rules=machine_rules(group, *scalable),
                      env=[{"name": "CAPI_GROUP", "value": group}])
    scale = f"patch {scalable[0]}.{group}/scale"
    broken, whole = drarbac.reading(withhold(install("a"), scale), install("b")).check().autoscalers
    assert (broken["verdict"], gaps(broken)) == ("gaps", parse(scale))
    assert (whole["verdict"], whole.codes("warning")) == ("ok", set())
    assert {cell["resource"] for cell in whole.cells(group=group)} == {"machines", *scalable}


def test_the_openshift_provider_works_in_its_one_namespace(drarbac):
    rules = machine_rules(OPENSHIFT, "machinesets")
    installs = [openshift(name=name, env=ALONE) for name in "ab"]
    inside, outside = drarbac.reading(installs, [
        grant(install.name, rules, install.subject, namespace) for install, namespace
        in zip(installs, ["openshift-machine-api", "kube-system"])]).check().autoscalers
    assert (inside["verdict"], inside["coverage"]) == ("ok", "full")
    assert gaps(outside) == {(OPENSHIFT, path, verb) for each in rules
                             for path in each["resources"] for verb in each["verbs"]}


def test_the_openshift_provider_runs_cluster_api_too_unless_told_not_to(drarbac):
    rules = machine_rules(OPENSHIFT, "machinesets")
    empty = [{**ALONE[0], "value": ""}]
    secret = [{"name": ALONE[0]["name"], "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}]
    found = drarbac.reading(
        node_group(), openshift(rules, "a"), openshift(rules, "b", env=empty),
        scaler(name="c", rules=rules, env=ALONE), openshift(rules, "d", env=secret),
        openshift([*rules, *management_rules()], "e")).check().autoscalers
    assert [each["verdict"] for each in found] == ["gaps", "gaps", "gaps", "unknown", "ok"]
    assert {group for each in found for group, *_ in gaps(each)} == {
        GROUP, f"infrastructure.{GROUP}"}


def test_beside_it_machine_pools_count_only_where_they_are_served(drarbac, live, cluster):
    install = openshift([*machine_rules(OPENSHIFT, "machinesets"),
                         *machine_rules(GROUP, "machinesets", "machinedeployments"),
                         management_rules()[-1]])
    drarbac.reading(install).check().expect(0)
    for group, kind in [(OPENSHIFT, "Machine"), (OPENSHIFT, "MachineSet"), (GROUP, "Machine"),
                        (GROUP, "MachineSet"), (GROUP, "MachinePool")]:
        cluster.define(group, f"{kind.lower()}s", kind, scope="Namespaced")
    assert gaps(live(install).check().autoscaler) == parse(f"list,watch machinepools.{GROUP}")
    scale = f"patch machinesets.{GROUP}/scale"
    assert gaps(drarbac.reading(withhold(install, scale)).check().autoscaler) == parse(scale)


def test_the_openshift_provider_reaches_its_machines_through_cloud_config(drarbac):
    install = openshift(env=ALONE, args=["--cloud-provider=openshift", "--cloud-config=/a"])
    found = drarbac.reading(install).check().autoscaler
    assert (found.codes("unknown"), gaps(found)) == ({"other-identity"}, set())


def test_the_openshift_provider_is_blocked_where_its_machines_are_not_served(live):
    found = live(openshift(env=ALONE)).check().autoscaler
    assert found["verdict"] == "blocked" and OPENSHIFT in found.said("blocker", "api-not-served")
