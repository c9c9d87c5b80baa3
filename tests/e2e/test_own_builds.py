"""Schedulers and DRA drivers under names that the catalog lacks."""
import shlex

from harness.components import ALL, mount_config, program, second_scheduler
from harness.objects import DRA, cluster_autoscaler, rule
from harness.withholding import gaps, parse

HEALTHY = cluster_autoscaler(rules=[rule()])
SCHEDULER = {"kind": "KubeSchedulerConfiguration"}
STORAGE = parse("list,watch csinodes.storage.k8s.io")


def configured(name, document, image="sorter:2.4.0"):
    install = second_scheduler(name=name, image=image, without=["csinodes"])
    return [install, mount_config(install, "config", document)]


def plugin(name, image, *others):
    """A DaemonSet that mounts the kubelet's folder of plugin sockets, and other host paths."""
    paths = ["/var/lib/kubelet/plugins_registry", *others]
    install = program(image, name=name, kind="DaemonSet", volumeMounts=[
        {"name": f"v{index}", "mountPath": f"/{index}"} for index, _ in enumerate(paths)])
    install.pod["volumes"] = [{"name": f"v{index}", "hostPath": {"path": path}}
                              for index, path in enumerate(paths)]
    return install


def names(result):
    return {(each["component"], each["workload"]["name"]) for each in result.autoscalers[1:]}


def test_a_scheduler_is_known_by_its_config_file(either):
    run = either(HEALTHY, configured("a", SCHEDULER), configured("b", {"kind": "Settings"}),
                 configured("c", {**SCHEDULER, "clientConnection": {"kubeconfig": "/its"}}))
    assert names(run.check().expect(0)) == set()
    result = run.check(ALL).expect(1)
    assert names(result) == {("kube-scheduler", "a")}
    assert (result.autoscalers[1]["version"], gaps(result.autoscalers[1])) == (None, STORAGE)


def test_one_that_is_named_so_and_whose_config_is_out_of_sight_is_no_pass(drarbac):
    result = drarbac.reading(HEALTHY, configured("a", {}, "rack-scheduler:1")[0],
                             configured("b", {}, "web:1")[0]).check(ALL).expect(2)
    [remark] = result.cluster.remarks("unknown", "unrecognised-workload")
    assert "batch/a " in remark["message"]
    found = drarbac.check(*shlex.split(remark["command"])[3:]).autoscaler
    assert (found["workload"]["name"], gaps(found)) == ("a", STORAGE)


def test_a_driver_is_known_by_what_it_mounts(either):
    run = either(HEALTHY, plugin("a", "fpga-dra-driver:1", "/var/lib/kubelet/device-plugins"),
                 plugin("b", "fpga-agent:1"), plugin("c", "hydra-csi-node:1"),
                 plugin("d", "sriov:1", "/var/lib/kubelet/device-plugins"))
    assert not run.check().expect(0).cluster.remarks("unknown")
    result = run.check(ALL)
    assert names(result) == {("dra-driver", "a")}
    assert (DRA, "resourceslices", "create") in gaps(result.autoscalers[1])
    [remark] = result.cluster.remarks("unknown", "unrecognised-workload")
    assert "batch/b " in remark["message"] and "--component dra-driver" in remark["command"]


def test_a_catalog_rules_out_what_only_looks_like_a_driver(drarbac, tmp_path):
    (tmp_path / "ours.yaml").write_text(
        "{apiVersion: drarbac/v1, kind: Catalog,"
        " components: [{name: dra-driver, notImages: [fpga-agent]}]}")
    files = drarbac.reading(HEALTHY, plugin("b", "fpga-agent:1"))
    files.check(ALL).expect(2)
    files.check(ALL, "--catalog=ours.yaml").expect(0)
