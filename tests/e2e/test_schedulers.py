"""A second kube-scheduler, in the shapes that its distributions install it."""
import pytest

from harness.components import ALL, gates, mount_config, program, second_scheduler
from harness.objects import DRA, THE_THREE, binding, grant, new, rule
from harness.withholding import gaps, parse, warned, withhold

LEASES = "coordination.k8s.io"
LEASE_VERBS = "get,create,update leases.coordination.k8s.io"
TAINT_RULES = (*THE_THREE, "devicetaintrules")
CLAIM_WRITES = parse(f"update resourceclaims.{DRA}") | parse(f"update resourceclaims.{DRA}/status")


@pytest.mark.parametrize("image, gate, expected", [
    ("kube-scheduler:v1.30.14", "", ()),
    ("kube-scheduler:v1.33.4", "", ()),
    ("kube-scheduler:v1.32.0", "DynamicResourceAllocation=true", THE_THREE),
    ("kube-scheduler:v1.33.4", "DynamicResourceAllocation=true,DRADeviceTaints=true", TAINT_RULES),
    ("kube-scheduler:v1.34.3", "", THE_THREE),
    ("kube-scheduler:v1.34.3", "DynamicResourceAllocation=false", ()),
    ("kube-scheduler:v1.35.0", "DRADeviceTaints=true", THE_THREE),
    ("kube-scheduler:v1.35.0", "DRADeviceTaintRules=true", TAINT_RULES),
    ("kube-scheduler:v1.36.2", "", THE_THREE),
    ("kube-scheduler:v1.36.2", "DRADeviceTaintRules=true", TAINT_RULES),
    ("kube-scheduler:v1.37.0", "", TAINT_RULES),
    ("kube-scheduler:v1.37.0", "DRADeviceTaintRules=false", THE_THREE),
    ("kube-scheduler:v1.35.0", "GenericWorkload=true", THE_THREE),
    ("kube-scheduler:v1.35.0", "GenericWorkload=true,GangScheduling=true",
     (*THE_THREE, "workloads")),
    ("kube-scheduler:v1.36.2", "GenericWorkload=true", (*THE_THREE, "podgroups")),
    ("kube-scheduler:v1.37.0", "GenericWorkload=true,CompositePodGroup=true",
     (*TAINT_RULES, "podgroups", "compositepodgroups")),
    ("eks-distro/kubernetes/kube-scheduler:v1.34.1-eks-1-34-7", "", THE_THREE),
    ("scheduler-plugins/kube-scheduler:v0.33.5", "", ()),
    ("scheduler-plugins/kube-scheduler:v0.34.7", "", THE_THREE),
    ("koordinator-sh/koord-scheduler:v1.5.0", "", ()),
    ("koordinator-sh/koord-scheduler:v1.7.0", "", ()),
    ("koordinator-sh/koord-scheduler:v1.8.0", "", THE_THREE),
    ("koordinator-sh/koord-scheduler:v1.8.0", "DisableDynamicResourceAllocationInformer=true", ())])
def test_the_reads_follow_the_release_and_its_gates(drarbac, image, gate, expected):
    placer = second_scheduler(image=image, without=THE_THREE, args=gates(gate))
    assert drarbac.reading(placer).check(ALL).autoscaler.missing == set(expected)


def test_disabling_the_plugin_does_not_end_the_reads(drarbac):
    placer = second_scheduler(without=THE_THREE)
    config = mount_config(placer, "config", {"profiles": [
        {"plugins": {"multiPoint": {"disabled": [{"name": "DynamicResources"}]}}}]})
    assert drarbac.reading(placer, config).check(ALL).autoscaler.missing == set(THE_THREE)


def test_turning_a_locked_gate_off_is_fatal(drarbac):
    files = drarbac.reading(second_scheduler(args=gates("DynamicResourceAllocation=false")))
    assert "exits at start-up" in files.check(ALL).expect(0).autoscaler.said("heads-up")
    assert files.check(ALL, "--target-version=1.35").autoscaler["verdict"] == "blocked"


def test_claims_for_extended_resources_warn_from_1_36(drarbac):
    made = parse(f"create,delete resourceclaims.{DRA}")
    for version, expected in (("1.35.0", set()), ("1.36.0", made)):
        found = drarbac.reading(second_scheduler(version)).check(ALL).expect(0).autoscaler
        assert warned(found) & made == expected


def leases_lacked(found):
    return {(cell["verb"], cell["namespace"], cell["name"])
            for cell in found.cells(resource="leases", need="required", decision="not-allowed")}


@pytest.mark.parametrize("election, flags, lease", [
    ({}, [], ("kube-system", "kube-scheduler")),
    ({"resourceName": "lock", "resourceNamespace": "batch"}, [], ("batch", "lock")),
    ({"resourceName": "lock"}, ["--leader-elect-resource-name=flag"], ("kube-system", "flag")),
    ({"leaderElect": False}, [], None),
    ({"leaderElect": True}, ["--leader-elect=false"], None)])
def test_the_lease_comes_from_the_config_file_and_then_the_flags(either, election, flags, lease):
    placer = withhold(second_scheduler(args=flags), LEASE_VERBS)
    config = mount_config(placer, "config", {"leaderElection": election})
    assert leases_lacked(either(placer, config).check(ALL).autoscaler) == (
        {("get", *lease), ("update", *lease), ("create", lease[0], None)} if lease else set())


def test_a_config_file_out_of_sight_leaves_the_lease_unknown(either):
    placer = withhold(second_scheduler(), LEASE_VERBS)
    mount_config(placer, "config", {})
    assert "ConfigMap placer" in either(placer).check(ALL).expect(2).autoscaler.said("unknown")


def on_built_in_roles(install):
    """The install, with the built-in roles in place of its own."""
    return [install.account, install.workload,
            binding("as-scheduler", "system:kube-scheduler", [install.subject]),
            binding("as-volumes", "system:volume-scheduler", [install.subject]),
            binding("as-reader", "extension-apiserver-authentication-reader", [install.subject],
                    "kube-system", "Role")]


def test_hami_is_the_scheduler_beside_its_extender_and_needs_its_own_lease(either):
    hami = program("google_containers/kube-scheduler:v1.34.1", name="hami-scheduler", command=[
        "kube-scheduler", "--leader-elect=true", "--leader-elect-resource-name=hami-scheduler",
        "--leader-elect-resource-namespace=batch"])
    hami.pod["containers"].insert(0, {"name": "vgpu-scheduler-extender", "command": ["scheduler"],
                                      "image": "registry.example/projecthami/hami:v2.7.0"})
    found = either(on_built_in_roles(hami)).check(ALL).expect(1).autoscaler
    assert gaps(found) == parse("get,update leases.coordination.k8s.io")
    lease = grant("lease", [rule(["leases"], ["get", "update"], LEASES, [hami.name])], hami.subject,
                  "batch")
    either(on_built_in_roles(hami), lease).check(ALL, "--fail-on=warning").expect(0)


def test_jupyterhubs_copied_role_passes_on_1_30_and_is_warned_of_1_34(either):
    hub = withhold(second_scheduler("1.30.14", without=(*THE_THREE, "volumeattachments"), command=[
        "/usr/local/bin/kube-scheduler", "--authentication-skip-lookup=true"]),
        "get,update leases.coordination.k8s.io")
    hub.role["rules"].append(rule(["leases"], ["get", "update"], LEASES, ["user-scheduler-lock"]))
    check = either(hub, mount_config(hub, "config", {"leaderElection": {
        "resourceName": "user-scheduler-lock", "resourceNamespace": "batch"}}))
    found = check.check(ALL).expect(0).autoscaler
    assert "Release 1.34 also needs list and watch on deviceclasses" in found.said("heads-up")
    assert "configmaps" not in {resource for _, resource, _ in warned(found)}
    assert check.check(ALL, "--target-version=kube-scheduler=1.34").autoscaler.missing == {
        *THE_THREE, "volumeattachments"}


@pytest.mark.parametrize("kubernetes, verdict", [
    ("1.36", "blocked"), ("1.37", "ok")])
def test_release_1_37_needs_a_cluster_that_serves_taint_rules(drarbac, kubernetes, verdict):
    placer = second_scheduler("1.37.0", rules=[rule(["devicetaintrules"])])
    assert drarbac.reading(placer).check(
        ALL, f"--target-version=kubernetes={kubernetes}").json["verdict"] == verdict


def test_an_account_of_no_given_release_is_not_called_blocked(live):
    admin = live(second_scheduler(image="pause"))
    account = ("--service-account=batch/placer", "--component=kube-scheduler")
    assert "--target-version" in admin.check(*account).expect(2).autoscaler.said("unknown")
    admin.check(*account, "--target-version=1.34").expect(0)


def test_built_in_roles_are_assumed_from_files_and_said_to_be(drarbac):
    objects = on_built_in_roles(program("kube-scheduler:v1.34.3"))
    found = drarbac.reading(objects).check(ALL, "--target-version=kubernetes=1.34").expect(0)
    said = found.autoscaler.said("note")
    assert "assumed" in said and "system:kube-scheduler" in said and "Kubernetes 1.34" in said

    # A cluster's own copy of the role may lack what Kubernetes ships.
    own = new("ClusterRole", "system:kube-scheduler", rules=second_scheduler(
        without=THE_THREE).role["rules"])
    assert drarbac.reading(objects, own).check(ALL).autoscaler.missing == set(THE_THREE)


@pytest.mark.parametrize("built_in", [True, False])
def test_a_gap_that_the_upgrade_should_close_by_itself_says_so(live, built_in):
    placer = (on_built_in_roles(program("kube-scheduler:v1.34.3")) if built_in
              else second_scheduler())
    found = live(placer).check(ALL, "--target-version=kubernetes=1.37",
                               "--target-version=kube-scheduler=1.37").expect(1).autoscaler
    assert found.missing == {"devicetaintrules"}
    assert ("upgrade to Kubernetes 1.37 should add" in found.said("cause")) == built_in


def test_a_built_in_rule_that_hangs_on_a_gate_is_unknown(drarbac):
    placer = program("kube-scheduler:v1.33.4", args=gates("DynamicResourceAllocation=true"))
    found = drarbac.reading(on_built_in_roles(placer)).check(
        ALL, "--target-version=kubernetes=1.33").expect(2).autoscaler
    assert "only if the API server has a feature gate on" in found.said("unknown")


@pytest.mark.parametrize("sign", ["labels", "flag", "config"])
def test_the_control_planes_own_scheduler_is_left_alone(either, sign):
    own = program("kube-scheduler:v1.34.3", args=["--kubeconfig=/etc/own.conf"] * (sign == "flag"))
    if sign == "labels":
        own.workload["spec"]["template"]["metadata"]["labels"].update(
            tier="control-plane", component="kube-scheduler")
    config = mount_config(own, "config", {"clientConnection": {"kubeconfig": "/etc/own.conf"}}) if (
        sign == "config") else []
    check = either(own, config)
    result = check.check(ALL, "--ignore-not-found").expect(0)
    assert result.autoscalers == []
    # A kubeconfig is no proof that it is the control plane's, so it is not passed over in silence.
    assert ("Not checked: batch/main" in result.stdout) == (sign != "labels")
    assert check.check("--service-account", own.id).autoscaler["component"] == "kube-scheduler"


def test_the_command_for_its_other_identity_keeps_the_lease_of_its_config_file(drarbac):
    placer = second_scheduler()
    config = mount_config(placer, "config", {
        "clientConnection": {"kubeconfig": "/etc/own.conf"},
        "leaderElection": {"leaderElect": True, "resourceName": "own", "resourceNamespace": "web"}})
    found = drarbac.reading(placer, config).check("--service-account", placer.id).autoscaler
    assert found.said("unknown").endswith(
        " -- --leader-elect=true --leader-elect-resource-name=own"
        " --leader-elect-resource-namespace=web")


def test_a_config_file_overrules_the_kubeconfig_flag(drarbac):
    placer = second_scheduler(without=THE_THREE, args=["--kubeconfig=/etc/own.conf"])
    config = mount_config(placer, "config", {"profiles": [{"schedulerName": "second"}]})
    assert drarbac.reading(placer, config).check(ALL).autoscaler.missing == set(THE_THREE)


def pod(scheduler, claim):
    claims = {"resourceClaims": [{"name": "device", "resourceClaimName": "gpu"}]} if claim else {}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "job", "namespace": "batch"},
            "spec": {"schedulerName": scheduler, "serviceAccountName": "placer", **claims,
                     "containers": [{"name": "main", "image": "registry.example/pause"}]}}


def test_a_control_planes_static_pod_is_left_alone(drarbac):
    static = pod("default-scheduler", claim=False)
    static["metadata"]["labels"] = {"tier": "control-plane", "component": "kube-scheduler"}
    static["spec"]["containers"][0]["image"] = "registry.example/kube-scheduler:v1.34.3"
    drarbac.reading(static).check(ALL, "--ignore-not-found").expect(0)


@pytest.mark.parametrize("scheduler, claim, phase, required", [
    ("second", True, "Pending", True), ("second", False, "Pending", False),
    ("another", True, "Pending", False), ("second", True, "Succeeded", False)])
def test_claim_writes_only_warn_until_its_own_pod_has_a_claim(live, cluster, scheduler, claim,
                                                              phase, required):
    placer = second_scheduler()
    admin = live(placer, mount_config(placer, "config", {
        "profiles": [{"schedulerName": "first"}, {"schedulerName": "second"}]}))
    pods = "/api/v1/namespaces/batch/pods"
    cluster.api.call("POST", pods, pod(scheduler, claim))
    try:
        cluster.api.call("PATCH", f"{pods}/job/status", {"status": {"phase": phase}},
                         {"Content-Type": "application/merge-patch+json"})
        found = admin.check(ALL, "--target-version=kubernetes=1.36").autoscaler
    finally:
        cluster.api.call("DELETE", f"{pods}/job?gracePeriodSeconds=0")
    writes = CLAIM_WRITES | parse(f"update resourceclaims.{DRA}/binding")
    assert (gaps(found), warned(found) & writes) == (
        (writes, set()) if required else (set(), writes))


def test_a_pod_with_a_claim_counts_in_files_too(drarbac):
    placer = second_scheduler()
    config = mount_config(placer, "config", {"profiles": [{"schedulerName": "second"}]})
    assert gaps(drarbac.reading(placer, config, pod("second", True)).check(
        ALL).autoscaler) == CLAIM_WRITES
