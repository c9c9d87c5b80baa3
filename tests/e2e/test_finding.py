"""Which workloads are autoscalers, which account each runs as, and how the search is narrowed."""
import shlex

import pytest

from harness.objects import (THE_THREE, cluster_autoscaler, grant, karpenter, new, rule, workload)

CA, KARPENTER = "cluster-autoscaler", "karpenter"
DIGEST = "@sha256:" + "0" * 64

# Image path, then the component, and the minor that it is judged as (None: not readable).
IMAGES = [
    ("mirror/cache/autoscaling/cluster-autoscaler:v1.34.1" + DIGEST, CA, "1.34"),
    ("rancher/appco-kubernetes-cluster-autoscaler:1.35.0-4.1", CA, "1.35"),
    ("oracle/oci-cluster-autoscaler:1.34.3-323", CA, "1.34"),
    ("own/cluster-autoscaler-aws-arm64:v1.33.0", CA, "1.33"),
    ("eks-anywhere/kubernetes/autoscaler:v1.32.1", CA, "1.32"),
    ("openshift/origin-cluster-autoscaler:v4.0", CA, None),
    ("chainguard/cluster-autoscaler-fips:latest", CA, None),
    ("autoscaling/cluster-autoscaler" + DIGEST, CA, None),
    ("aks/karpenter/controller:1.10.2-aks", KARPENTER, "1.10"),
    ("cloudpilotai/gcp/karpenter:v0.5.0", KARPENTER, "1.13"),
    ("karpenter-provider-ibm-cloud/controller:v1.0.5", KARPENTER, "1.13"),
    ("sergelogvinov/karpenter-provider-proxmox:v0.12.0", KARPENTER, "1.14"),
]
LOOK_ALIKES = {
    "coredns-autoscaler": "autoscaler/cluster-proportional-autoscaler-amd64:1.8.9",
    "cluster-autoscaler-operator": "openshift/origin-cluster-autoscaler-operator:v4.0",
    "vpa-recommender": "autoscaling/vpa-recommender:1.4.0",
    "resizer": "autoscaling/addon-resizer:1.8.20",
    "keda-operator": "kedacore/keda:2.17.0",
    "cluster-autoscaler-overprovisioner": "pause:3.10",
}


def names(result):
    return {found["serviceAccount"]["name"] for found in result.autoscalers}


def test_vendors_images_are_found_and_look_alikes_are_not(either):
    run = either([workload(f"w{index}", "vendors", f"registry.example:5000/{image}")
                  for index, (image, _, _) in enumerate(IMAGES)],
                 [workload(name, "vendors", f"registry.example/{image}")
                  for name, image in LOOK_ALIKES.items()])
    assert {found["workload"]["name"]: (found["component"], found["version"] and found["judgedAs"])
            for found in run.check().autoscalers} == {
        f"w{index}": (component, minor) for index, (_, component, minor) in enumerate(IMAGES)}


def test_all_three_kinds_are_searched_in_all_namespaces(either):
    kinds = {"Deployment": "a", "StatefulSet": "b", "DaemonSet": "c"}
    run = either([cluster_autoscaler(kind=kind, namespace=space) for kind, space in kinds.items()])
    assert {found["workload"]["kind"]: found["workload"]["namespace"]
            for found in run.check().autoscalers} == kinds


def test_the_executable_gives_away_a_renamed_image_behind_a_sidecar(either):
    install = cluster_autoscaler(name="scaler", image="registry.example/platform/release" + DIGEST)
    install.pod["containers"].insert(0, {"name": "proxy", "image": "registry.example/proxy:v1.2.3"})
    found = either(install).check().autoscaler
    assert (found["component"], found["version"], found.missing) == (CA, None, set(THE_THREE))
    assert "version-unknown" in found.codes("unknown")


def labelled(item, app, container):
    item["spec"]["template"]["metadata"]["labels"]["app.kubernetes.io/name"] = app
    item["spec"]["template"]["spec"]["containers"][0]["name"] = container
    return item


@pytest.mark.parametrize("build, component, container", [
    (cluster_autoscaler, CA, "aws-cluster-autoscaler"), (karpenter, KARPENTER, "controller")])
def test_an_autoscaler_in_all_but_its_image_is_unknown(either, build, component, container):
    install = build(name=f"prod-{component}", image="registry.example/build:7", command=[])
    labelled(install.workload, component, container)
    run = either(install, cluster_autoscaler(name="healthy", rules=[rule()]))
    result = run.check("--ignore-not-found").expect(2)
    [remark] = result.cluster.remarks("unknown", "unrecognised-workload")
    words = shlex.split(remark["command"])
    advice = [word for flag in ("--service-account", "--component")
              for word in words[words.index(flag):][:2]]
    target = f"--target-version={1.35 if component == CA else 1.14}"
    found = run.check(*advice, target).expect(1).autoscaler
    assert (found["workload"]["name"], found["version"], found.missing) == (
        install.name, None, set(THE_THREE))


def test_other_software_under_an_autoscalers_name_and_labels_changes_nothing(either):
    images = {CA: [*LOOK_ALIKES.values(), "cluster-autoscaler-exporter:1"],
              KARPENTER: ["karpenter-exporter:1", "pause-amd64:3.1"]}
    others = [labelled(workload(f"{app}-{index}", "other", f"registry.example/{image}"), app, app)
              for app in images for index, image in enumerate(images[app])]
    spare = labelled(workload(f"{CA}-spare", "other", "registry.example/busybox:1"), CA, "sleep")
    result = either(others, spare, cluster_autoscaler(rules=[rule()])).check().expect(0)
    assert names(result) == {CA}


def test_a_catalog_file_can_say_that_an_image_is_other_software(drarbac, tmp_path):
    catalog = tmp_path / "catalog.yaml"
    catalog.write_text("{apiVersion: drarbac/v1, kind: Catalog, "
                       f"components: [{{name: {CA}, notImages: [build]}}]}}")
    files = drarbac.reading(labelled(workload(CA, "other", "registry.example/build:7"), CA, CA))
    files.check("--ignore-not-found").expect(2)
    files.check("--ignore-not-found", "--catalog", catalog).expect(0)


@pytest.mark.parametrize("field, account", [("serviceAccount", CA), (None, "default")])
def test_the_account_when_service_account_name_is_absent(either, field, account):
    install = cluster_autoscaler()
    del install.pod["serviceAccountName"]
    install.pod.update({field: account} if field else {})
    assert names(either(install).check()) == {account}


THREE_INSTALLS = [cluster_autoscaler(namespace="a", name="one"),
                  cluster_autoscaler(namespace="b", name="two"), karpenter(namespace="b")]


def test_a_namespace_narrows_a_search_but_hides_nothing_in_files(live, drarbac):
    admin = live(THREE_INSTALLS)
    assert names(admin.check("-n", "b")) == {"two", KARPENTER}
    assert names(admin.check("-n", "b", "--component", CA)) == {"two"}
    assert names(drarbac.reading(THREE_INSTALLS).check("-n", "b")) == {"one", "two", KARPENTER}


def test_filters(either):
    run = either(THREE_INSTALLS)
    for arguments, expected in {
        "-A": {"one", "two", KARPENTER},
        "--component karpenter": {KARPENTER},
        "--service-account a/one": {"one"},
        "--service-account a/one --service-account system:serviceaccount:b:two": {"one", "two"},
    }.items():
        assert names(run.check(*arguments.split())) == expected, arguments


def test_an_account_with_no_workload(either):
    install = cluster_autoscaler(without=["volumeattachments"])
    run = either(install.account, install.role, install.binding)
    bare = run.check("--service-account", install.id).autoscaler
    assert (bare["workload"], bare.missing) == (None, set(THE_THREE))
    told = run.check("--service-account", install.id, "--component", CA).autoscaler
    assert (told["component"], told.missing) == (CA, {*THE_THREE, "volumeattachments"})


def test_an_account_that_does_not_exist_is_blocked_and_gets_no_patch(live):
    install = cluster_autoscaler()
    admin = live(install.role, install.binding, install.workload)
    for arguments in ([], ["--service-account", "kube-system/mistyped"]):
        found = admin.check(*arguments).autoscaler
        assert (found["verdict"], found.codes("blocker")) == ("blocked", {"no-account"})
        assert admin.patch(*arguments, code=1) == []


def test_finding_nothing_is_unknown_unless_told_otherwise(either):
    run = either(workload("web", "a", "registry.example/web:1"))
    result = run.check()
    assert (result.json["verdict"], result.autoscalers) == ("unknown", [])
    assert "managed" not in result.cluster.codes("note")
    said = result.cluster.said("unknown", "none-found").lower()
    assert all(kind in said for kind in ("deployment", "statefulset", "daemonset"))
    assert run.patch(code=2) == []
    assert "none-found" in run.check("--ignore-not-found").expect(0).cluster.codes("note")


def test_a_status_config_map_hints_at_a_managed_autoscaler(live):
    admin = live(new("ConfigMap", "cluster-autoscaler-status", "kube-system"))
    assert "managed" in admin.check().expect(2).cluster.codes("note")


def test_karpenters_api_hints_at_a_managed_autoscaler(admin, cluster):
    cluster.define("karpenter.sh", "nodepools", "NodePool")
    assert "managed" in admin.check().expect(2).cluster.codes("note")


@pytest.mark.parametrize("args", [["--kubeconfig=/mnt/other"], ["--kubeconfig", "/mnt/other"]])
def test_an_autoscaler_with_another_identity_is_unknown_whatever_its_account_holds(either, args):
    run = either(cluster_autoscaler(args=args, rules=[rule()]))
    [remark] = run.check().expect(2).autoscaler.remarks("unknown", "other-identity")
    assert "drarbac check" in remark["command"]
    assert run.patch(code=2) == []


def test_two_workloads_of_one_account_share_one_patch(either):
    install = karpenter("1.13.0")
    newer = karpenter("1.14.0").workload
    newer["metadata"]["name"] = "canary"
    run = either(install, newer, grant("slices", [rule(["resourceslices"])], install.subject))
    assert len(run.check().autoscalers) == 2
    role, _binding = run.patch()
    assert {name for each in role["rules"] for name in each["resources"]} == {
        "resourceclaims", "deviceclasses"}
