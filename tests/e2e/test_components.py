"""Which components a check takes, and the needs of Volcano, KAI, Kueue and the drivers."""
import shlex

import pytest

from harness.cluster import Cluster
from harness.components import ALL, gates, mount_config, program, second_scheduler
from harness.objects import DRA, THE_THREE, cluster_autoscaler, dra_reads, grant, granted_by, rule
from harness.programs import FIXTURES
from harness.withholding import gaps, parse, warned

pytestmark = pytest.mark.plain

ON_1_35, ON_1_36 = "--target-version=kubernetes=1.35", "--target-version=kubernetes=1.36"


def dra(*texts):
    """As parse(), for texts such as "update resourceclaims/status" that leave out the group."""
    return {(DRA, path, verb) for text in texts for _, path, verb in parse(text)}


def caches(*resources):
    return dra(*(f"list,watch {name}" for name in resources))


THREE_READS = caches(*THE_THREE)
CLAIM_WRITES = dra("update resourceclaims", "update resourceclaims/status")
BINDING = dra("update resourceclaims/binding")
PLUGIN = dra("list,watch,create,update,delete resourceslices", "get resourceclaims")
NODE = parse("get nodes")


def rules_for(permissions):
    return [rule([path], [verb], group) for group, path, verb in sorted(permissions)]


def test_without_the_flag_a_broken_scheduler_is_one_note(either):
    check = either(cluster_autoscaler(rules=[rule()]), second_scheduler(without=THE_THREE),
                   program("kueue/kueue:v0.19.2"))
    result = check.check().expect(0)
    assert result.autoscaler["component"] == "cluster-autoscaler" and check.patch() == []
    [note] = [remark for remark in result.cluster["remarks"] if ALL in remark["message"]]
    assert note["kind"] == "note" and "kube-scheduler and kueue" in note["message"]

    everything = check.check(ALL).expect(1)
    assert {each["component"]: each["verdict"] for each in everything.autoscalers} == {
        "cluster-autoscaler": "ok", "kube-scheduler": "gaps", "kueue": "gaps"}
    assert ALL not in str(everything.cluster["remarks"])


def test_without_the_flag_a_broken_scheduler_is_not_in_the_patch(either):
    scaler = cluster_autoscaler()
    patch = either(scaler, second_scheduler(without=THE_THREE)).patch()
    assert [item["subjects"] for item in patch if "subjects" in item] == [[scaler.subject]]
    assert granted_by(patch) == dra_reads()


@pytest.mark.parametrize("flag", ["--component=kube-scheduler", "--service-account=batch/placer"])
def test_naming_a_scheduler_has_it_checked(drarbac, flag):
    files = drarbac.reading(cluster_autoscaler(), second_scheduler(without=THE_THREE))
    found = files.check(flag).autoscaler
    assert found["component"] == "kube-scheduler" and gaps(found) == THREE_READS


def test_a_released_catalog_that_defines_kueue_has_it_checked_by_default(either):
    files = either(program("kueue/kueue:v0.17.0"))
    assert files.check().expect(2).autoscalers == []
    found = files.check("--catalog", FIXTURES / "released" / "catalog.yaml").expect(1).autoscaler
    assert found["component"] == "kueue" and gaps(found) == (
        dra("get,list deviceclasses") | dra("list,watch resourceclaimtemplates"))


@pytest.mark.parametrize("image, vouched", [
    ("kube-scheduler:v1.34.3", True), ("volcanosh/vc-scheduler:v1.14.4", True),
    ("kueue/kueue:v0.19.2", False), ("dra-driver-cpu:v0.2.0", False)])
def test_listing_nodes_vouches_only_for_a_scheduler(drarbac, image, vouched):
    files = drarbac.reading(second_scheduler(image=image, without=THE_THREE))
    read = (DRA, "resourceslices", "list")
    assert (read in granted_by(files.patch(ALL, code=0 if vouched else 1))) == vouched
    assert read in granted_by(files.patch("--service-account=batch/placer", "--allow-writes"))


def test_a_scheduler_that_cannot_list_nodes_gets_no_patch_unasked(drarbac):
    assert drarbac.reading(program("volcanosh/vc-scheduler:v1.14.4")).patch(ALL, code=1) == []


@pytest.mark.parametrize("image", ["kube-scheduler:v1.34.3", "dra-driver-cpu:v0.2.0", "own:v1"])
def test_no_write_is_called_unneeded_but_an_autoscalers(drarbac, image):
    writes = [rule(["*"], ["*"])]
    scaler = cluster_autoscaler(namespace="batch", rules=writes)
    other = second_scheduler(image=image, rules=writes)
    assert "unneeded-write" in drarbac.reading(scaler).check().autoscaler.codes("note")
    found = drarbac.reading(other).check("--service-account", other.id).expect(0).autoscaler
    assert "unneeded-write" not in found.codes("note")


def test_nor_where_an_autoscaler_shares_a_schedulers_account(drarbac):
    scaler = cluster_autoscaler(namespace="batch", rules=[rule(["*"], ["*"])])
    placer = second_scheduler()
    placer.pod["serviceAccountName"] = scaler.name
    files = drarbac.reading(scaler, placer.workload)
    for flags in ([ALL], []):
        assert "unneeded-write" not in files.check(*flags).autoscalers[0].codes("note")


def volcano(version, gate="", key=None, rules=()):
    install = program(f"volcanosh/vc-scheduler:v{version}", rules, args=gates(gate))
    arguments = {} if key is None else {"predicate.DynamicResourceAllocationEnable": key}
    return install, mount_config(install, "scheduler-conf", {"tiers": [
        {"plugins": [{"name": "gang"}]},
        {"plugins": [{"name": "drf"}, {"name": "predicates", "arguments": arguments}]}]})


@pytest.mark.parametrize("version, gate, key, expected", [
    ("1.12.4", "", True, set()),
    ("1.12.4", "DynamicResourceAllocation=true", None, THREE_READS),
    ("1.13.3", "DynamicResourceAllocation=true", True, THREE_READS | CLAIM_WRITES),
    ("1.13.3", "DynamicResourceAllocation=true,DRADeviceTaints=true", False,
     THREE_READS | caches("devicetaintrules")),
    ("1.14.4", "", None, THREE_READS),
    ("1.14.4", "DynamicResourceAllocation=false", True, set()),
    ("1.14.4", "", True, THREE_READS | CLAIM_WRITES),
    ("1.15.1", "", False, THREE_READS | CLAIM_WRITES),
    ("1.16.0", "DRADeviceTaints=true", None, THREE_READS | CLAIM_WRITES),
    ("1.16.0", "DRADeviceTaintRules=true", None,
     THREE_READS | CLAIM_WRITES | caches("devicetaintrules"))])
def test_volcano(drarbac, version, gate, key, expected):
    assert gaps(drarbac.reading(volcano(version, gate, key)).check(ALL).autoscaler) == expected


def test_volcanos_key_is_read_from_its_config_map_and_never_guessed(either):
    install, config = volcano("1.14.4", key=True, rules=[rule()])
    found = either(install).check(ALL).expect(2).autoscaler
    assert "ConfigMap main" in found.said("unknown")
    assert gaps(either(install, config).check(ALL).autoscaler) == CLAIM_WRITES


def test_binding_is_needed_from_kubernetes_1_36(either):
    check = either(volcano("1.14.4", key=True, rules=rules_for(THREE_READS | CLAIM_WRITES)))
    check.check(ALL, ON_1_35).expect(0)
    assert gaps(check.check(ALL, ON_1_36).expect(1).autoscaler) == BINDING


def test_binding_follows_the_clusters_version_and_is_unknown_where_none_is_known(drarbac, live):
    objects = volcano("1.15.0", rules=rules_for(THREE_READS | CLAIM_WRITES))
    files = drarbac.reading(objects)
    assert "resourceclaims/binding" in files.check(ALL).expect(2).autoscaler.said("unknown")
    files.check(ALL, "--allow-partial").expect(0)
    result = live(objects).check(ALL)
    is_asked = int(result.cluster["kubernetesVersion"].split(".")[1]) >= 36
    assert gaps(result.autoscaler) == (BINDING if is_asked else set())
    assert warned(result.autoscaler) == set()


@pytest.mark.parametrize("namespace, resource, names, code", [
    (None, "resourceclaims/binding", None, 0), (None, "*/binding", None, 0),
    ("batch", "resourceclaims/binding", None, 1), (None, "resourceclaims/binding", ["a"], 1),
    (None, "resourceclaims", ["binding"], 1)])
def test_binding_is_asked_with_no_namespace_and_no_name(either, namespace, resource, names, code):
    install, config = volcano("1.15.0", rules=rules_for(THREE_READS | CLAIM_WRITES))
    more = grant("more", [rule([resource], ["update"], names=names)], install.subject, namespace)
    either(install, config, more).check(ALL, ON_1_36).expect(code)


def test_binding_is_granted_ahead_of_the_upgrade(live):
    admin = live(volcano("1.15.0", rules=rules_for(THREE_READS | CLAIM_WRITES)))
    flags = (ON_1_36, "--service-account=batch/main")
    assert admin.patch(*flags, code=1) == []
    admin("fix", "--yes", "--allow-writes", *flags).expect(0)
    admin.check(ALL, ON_1_36).expect(0)


BINDER = dra("get resourceclaims", "update resourceclaims/status")


@pytest.mark.parametrize("image, gate, state, required, warns", [
    ("scheduler:v0.9.20", "", "off", set(), set()),
    ("binder:v0.9.20", "", "off", set(), set()),
    ("scheduler:v0.9.20", "DynamicResourceAllocation=true", "on", THREE_READS, set()),
    ("binder:v0.9.20", "DynamicResourceAllocation=true", "on", BINDER | BINDING, set()),
    ("scheduler:v0.10.0", "", "on", THREE_READS, set()),
    ("binder:v0.14.0", "", "on", BINDER | BINDING, set()),
    ("binder:v0.17.0", "", "on", BINDER | BINDING, dra("list,create,delete resourceclaims")),
    ("podgroupcontroller:v0.10.0", "", "on", set(), set()),
    ("podgroupcontroller:v0.12.0", "", "on", set(), caches("resourceclaims"))])
def test_kai(drarbac, image, gate, state, required, warns):
    install = program(f"nvidia/kai-scheduler/{image}", command=["/workspace/app"], args=gates(gate))
    found = drarbac.reading(install).check(ALL, ON_1_36).autoscaler
    assert (found["dra"]["state"], gaps(found), warned(found)) == (state, required, warns)


def test_kais_binder_is_checked_from_its_roles_alone(drarbac):
    files = drarbac.reading(program("pause", rules_for(BINDER)))
    account = ("--service-account=batch/main", "--component=kai-scheduler", ON_1_36,
               "--target-version=0.17", "--enable-dra")
    as_scheduler = files.check(*account).autoscaler
    assert gaps(as_scheduler) == THREE_READS and "--vendor binder" in as_scheduler.said("note")

    assert gaps(files.check(*account, "--vendor=binder").autoscaler) == BINDING
    suggested = shlex.split(files("check", *account, "--vendor=binder").stdout.splitlines()[-1])
    patch = drarbac(*suggested[2:]).expect(0).stdout
    assert "resourceclaims/binding" in patch and "resourceslices" not in patch


@pytest.mark.parametrize("flags, words", [
    ((), "--component"), (("--component=kai-scheduler",), "binder")])
def test_a_vendor_must_be_one_of_the_named_component(drarbac, flags, words):
    result = drarbac.reading(program("pause"))("check", "--vendor=aws", *flags).expect(2)
    assert words in result.stderr


@pytest.mark.parametrize("image", ["own/scheduler:v0.14.0", "own/binder:v0.14.0",
                                   "kueue/kueueviz-backend:v0.19.2", "koord-descheduler:v1.8.0",
                                   "volcanosh/vc-controller-manager:v1.15.0"])
def test_what_is_only_named_alike_is_not_found(drarbac, image):
    assert drarbac.reading(program(image)).check(ALL).autoscalers == []


TEMPLATES = "resourceclaimtemplates"


@pytest.mark.parametrize("where", ["flag", "config"])
@pytest.mark.parametrize("version, chosen, expected", [
    ("0.14.0", {}, []),
    ("0.14.0", {"DynamicResourceAllocation": True}, [TEMPLATES]),
    ("0.17.8", {}, []),
    ("0.17.8", {"DynamicResourceAllocation": True, "DRAExtendedResources": True},
     [TEMPLATES, "deviceclasses"]),
    ("0.18.0", {}, [TEMPLATES]),
    ("0.18.0", {"KueueDRAIntegration": False}, []),
    ("0.18.0", {"KueueDRAIntegrationPartitionableDevices": True}, [TEMPLATES, "resourceslices"]),
    ("0.18.6", {"KueueDRAIntegrationConsumableCapacity": True}, [TEMPLATES]),
    ("0.20.0", {"KueueDRADeviceFeasibility": True, "KueueDRAIntegrationDeviceTaints": True},
     [TEMPLATES, *THE_THREE, "devicetaintrules"]),
    ("0.19.2", {}, [TEMPLATES, "deviceclasses", "resourceslices"]),
    ("0.19.2", {"KueueDRAIntegrationPartitionableDevices": False}, [TEMPLATES, "deviceclasses"]),
    ("0.19.2", {"KueueDRAIntegrationPartitionableDevices": False,
                "KueueDRAIntegrationExtendedResource": False,
                "KueueDRAIntegrationConsumableCapacity": True}, [TEMPLATES, "resourceslices"])])
def test_kueue(drarbac, where, version, chosen, expected):
    flag = ",".join(f"{gate}={str(value).lower()}" for gate, value in chosen.items())
    install = program(f"kueue/kueue:v{version}", command=["/manager"],
                      args=gates(flag if where == "flag" else ""))
    config = mount_config(install, "config", {"featureGates": chosen} if where == "config" else {})
    assert gaps(drarbac.reading(install, config).check(ALL).autoscaler) == caches(*expected)


@pytest.mark.parametrize("version, gate, kind", [
    ("0.17.8", "DynamicResourceAllocation=true", "heads-up"),
    ("0.18.6", "DynamicResourceAllocation=true", "blocker"),
    ("0.18.6", "DynamicResourceAllocation=false", None),
    ("0.19.2", "DRAExtendedResources=true", "blocker")])
def test_kueue_exits_on_a_gate_that_it_has_retired(drarbac, version, gate, kind):
    install = program(f"kueue/kueue:v{version}", [rule(["*"])], args=gates(gate))
    found = drarbac.reading(install).check(ALL).expect(int(kind == "blocker")).autoscaler
    assert {each["kind"] for each in found.remarks(code="fatal-flag")} == {kind} - {None}


def test_a_kueue_from_before_dra_is_told_the_first_release_that_has_it(drarbac):
    assert "not available before 0.14" in drarbac.reading(program("kueue/kueue:v0.13.4"))(
        "check", ALL, "--allow-partial").expect(0).stdout


def test_requirements_promises_no_lease_where_only_dra_is_known(drarbac):
    assert "lease" not in drarbac("requirements", "kueue", "-o", "rules").expect(0).stdout


def test_a_doubt_about_dra_is_not_said_to_end_with_dra_only(drarbac):
    files = drarbac.reading(program("kueue/kueue:v0.19.2", args=["--config=/in/a/secret.yaml"]))
    assert "--dra-only" not in files.check(ALL).expect(2).autoscaler.said("unknown")
    files.check(ALL, "--dra-only").expect(2)


def test_kueue_needs_nothing_of_a_kubernetes_that_lacks_its_api(drarbac):
    files = drarbac.reading(program("kueue/kueue:v0.19.2"))
    files.check(ALL, "--target-version=kubernetes=1.33").expect(0)
    files.check(ALL, "--target-version=kubernetes=1.34").expect(1)


def test_what_uses_dra_only_where_it_is_served_is_warned_of_before_the_upgrade(drarbac):
    with Cluster(f"{DRA}/v1=false") as cluster:
        cluster.apply(program("kueue/kueue:v0.19.2", name="queue"),
                      program("kai-scheduler/scheduler:v0.14.1"))
        admin = drarbac.using(cluster.kubeconfig)
        assert len(admin.check(ALL).expect(0).autoscalers) == 2
        upgraded = admin.check(ALL, ON_1_35).autoscalers
        assert {each["component"]: gaps(each) for each in upgraded} == {
            "kai-scheduler": THREE_READS,
            "kueue": caches(TEMPLATES, "deviceclasses", "resourceslices")}


@pytest.mark.parametrize("image", ["volcanosh/vc-agent-scheduler:v1.15.0", "kueue/kueue:v0.19.2",
                                   "kai-scheduler/binder:v0.17.0", "dranet:stable"])
def test_a_pass_says_that_only_dra_is_covered(drarbac, image):
    files = drarbac.reading(program(image, [rule(["*"], ["*"]), *rules_for(NODE)]))
    found = files.check(ALL, "--fail-on=warning").expect(0).autoscaler
    assert found["coverage"] == "partial" and "Nothing else was checked" in found.said("note")
    assert "DRA only" in files("check", ALL).stdout.split("Account")[0]


def variable(name, value):
    return {"env": [{"name": name, "value": value}]}


EXAMPLE = "dra-example-driver:v0.4.0"
STATUS_ON = variable("GPU_DEVICE_STATUS", "true")
STATUS = dra("update resourceclaims/status")


@pytest.mark.parametrize("image, container, required, warns", [
    ("nvidia/k8s-dra-driver-gpu:v25.3.0", {"command": ["bash", "-c", "gpu-kubelet-plugin"]},
     PLUGIN, NODE),
    ("dra-driver-nvidia-gpu:v0.4.1", {"command": ["compute-domain-controller", "-v", "6"]},
     dra(f"list,watch,create,update,delete {TEMPLATES}"), set()),
    ("intel/intel-gpu-resource-driver:v0.11.0", {}, PLUGIN, NODE),
    ("rocm/k8s-gpu-dra-driver:latest", {}, PLUGIN, NODE),
    ("dra-driver-cpu:v0.1.0", {}, PLUGIN, NODE),
    ("dranet:v0.3.0", {}, PLUGIN, NODE),
    ("dranet:stable", {}, PLUGIN,
     NODE | dra("patch resourceclaims/status", "associated-node:patch resourceclaims/driver")),
    (EXAMPLE, {}, PLUGIN, NODE),
    ("dra-example-driver:v0.3.0", STATUS_ON, PLUGIN, NODE),
    (EXAMPLE, STATUS_ON, PLUGIN | STATUS | dra("associated-node:update resourceclaims/driver"),
     NODE),
    (EXAMPLE, {"command": ["dra-example-controller"]},
     caches("resourceclaims") | STATUS | dra("arbitrary-node:update resourceclaims/driver"),
     set())])
def test_drivers(drarbac, image, container, required, warns):
    found = drarbac.reading(program(image, kind="DaemonSet", **container)).check(
        ALL, ON_1_36).autoscaler
    assert (gaps(found), warned(found)) == (required, warns)


def test_two_plugins_in_one_pod_are_told_apart(drarbac):
    driver = program("k8s-dra-driver-gpu:v25.8.0")
    assert not drarbac.reading(driver).check(ALL).autoscaler.remarks(code="container")
    driver.pod["containers"] = [{**driver.container, "name": name} for name in ("domains", "gpus")]
    first, second = drarbac.reading(driver).check(ALL).autoscalers
    assert "domains" in first.said("note", "container")
    assert "gpus" in second.said("note", "container")


def test_a_drivers_webhook_is_no_driver(drarbac):
    assert drarbac.reading(program(EXAMPLE, command=["dra-example-webhook"])).check(
        ALL).autoscalers == []


@pytest.mark.parametrize("verb, names, code", [
    ("associated-node:update", ["fpga.example"], 0), ("arbitrary-node:update", None, 0),
    ("associated-node:update", ["gpu.example.com"], 1), ("associated-node:patch", None, 1),
    ("update", None, 1)])
def test_driver_is_asked_by_the_drivers_name_and_with_either_verb(either, verb, names, code):
    rules = [*rules_for(PLUGIN | STATUS), rule(["resourceclaims/driver"], [verb], names=names)]
    check = either(program(EXAMPLE, rules, args=["--driver-name=fpga.example"], **STATUS_ON))
    check.check(ALL, ON_1_35).expect(0)
    check.check(ALL, ON_1_36).expect(code)


def test_any_account_can_be_checked_as_a_driver_and_mended(live):
    admin = live(program("own/fpga-plugin:v2", kind="DaemonSet"))
    flags = ("--component=dra-driver", "--service-account=batch/main", ON_1_36)
    found = admin.check(*flags).expect(1).autoscaler
    assert (gaps(found), warned(found)) == (PLUGIN, NODE)
    assert "--enable-dra" not in found.said("note")
    assert granted_by(admin.patch(*flags, "--allow-writes")) == PLUGIN | NODE
    admin("fix", "--yes", "--allow-writes", *flags).expect(0)
    admin.check(*flags).expect(0)
