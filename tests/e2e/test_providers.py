"""Each provider's own requests: a role with all of them passes, and without any one it fails."""
import pytest

from harness.objects import KARPENTER_READS, KARPENTER_WRITES, Install, cluster_autoscaler, rule
from harness.withholding import gaps, parse, warned, withhold

CORE_READS = {group: names for group, names in KARPENTER_READS.items() if "aws" not in group}
CORE_WRITES = [each for each in KARPENTER_WRITES if "aws" not in each[0]]
PROXMOX = "karpenter.proxmox.sinextra.dev"


def node_class(resource, verbs="", status="patch"):
    return [f"list,watch{verbs} {resource}", f"{status} {resource}/status"]


EXOSCALE = ["list,watch,create secrets", "list,watch configmaps"]
EXOSCALE_CLASS = "exoscalenodeclasses.karpenter.exoscale.com"
MACHINES = [f"list,watch,update {kind}.cluster.x-k8s.io"
            for kind in ("machines", "machinedeployments")]
# What each image requires beyond the core, as its source shows.
REQUIRED = {
    "acs/karpenter-provider-alibabacloud:v0.2.4":
        node_class("ecsnodeclasses.karpenter.alibabacloud.com", status="update"),
    "cloudpilotai/karpenter-provider-alibabacloud:v0.2.2":
        node_class("ecsnodeclasses.karpenter.k8s.alibabacloud", ",patch"),
    "karpenter-cluster-api/controller:v0.2.0": [
        *node_class("clusterapinodeclasses.karpenter.cluster.x-k8s.io"), *MACHINES,
        "update nodeclaims.karpenter.sh"],
    "exoscale/karpenter-exoscale:0.0.10": [
        *node_class(EXOSCALE_CLASS, ",update", "update"), *EXOSCALE],
    "exoscale/karpenter-exoscale:0.0.11": [
        *node_class(EXOSCALE_CLASS, ",update", "update"), *EXOSCALE, "create nodes"],
    "exoscale/karpenter-exoscale:1.0.0": [
        *node_class(EXOSCALE_CLASS, ",update"), *EXOSCALE, "create nodes"],
    "cloudpilotai/gcp/karpenter:v0.5.0": [
        *node_class("gcenodeclasses.karpenter.k8s.gcp", ",patch"),
        "list,watch certificatesigningrequests.certificates.k8s.io"],
    "paperclipinc/karpenter-provider-hetzner:v2.1.0":
        node_class("hcloudnodeclasses.karpenter.hetzner.cloud", status="update"),
    "karpenter-provider-ibm-cloud/controller:v1.0.5": [
        *node_class("ibmnodeclasses.karpenter-ibm.sh"), "list,watch secrets"],
    "oracle/karpenter-provider-oci:v1.0.0":
        node_class("ocinodeclasses.oci.oraclecloud.com", ",patch"),
    "sergelogvinov/karpenter-provider-proxmox:v0.12.0": [
        *node_class(f"proxmoxnodeclasses.{PROXMOX}"),
        *node_class(f"proxmoxtemplates.{PROXMOX}", ",patch"),
        *node_class(f"proxmoxunmanagedtemplates.{PROXMOX}")],
    "karpenter/karpenter-oci/controller:1.4.2":
        node_class("ocinodeclasses.karpenter.k8s.oracle", ",patch"),
}


def image_of(word):
    return [image for image in REQUIRED if word in image][-1]


def provider(image, name="karpenter", runs=None, lacks=None, **container):
    """Its role has just what is required, but for the permission `lacks`."""
    held = {each for text in REQUIRED[image] for each in parse(text)} - {lacks}
    rules = [rule([resource], [verb], group) for group, resource, verb in sorted(held)]
    return Install("karpenter", name, f"registry.example/{runs or image}", CORE_READS, rules,
                   writes=CORE_WRITES, **container)


@pytest.mark.parametrize("image", REQUIRED)
def test_a_provider_passes_with_its_requests_and_fails_without_any_one(drarbac, image):
    assert drarbac.reading(provider(image)).check().expect(0).autoscaler["coverage"] == "full"

    required = sorted(each for text in REQUIRED[image] for each in parse(text))
    report = drarbac.reading(provider(image, f"lacks-{number}", lacks=each)
                             for number, each in enumerate(required)).check().expect(1)
    assert {found["workload"]["name"]: gaps(found) for found in report.autoscalers} == {
        f"lacks-{number}": {each} for number, each in enumerate(required)}


def test_a_renamed_image_is_held_to_the_provider_whose_node_class_it_reads(drarbac):
    renamed = provider(image_of("exoscale"), runs="mirror/karpenter:1.9.0",
                       lacks=("", "nodes", "create"))
    assert gaps(drarbac.reading(renamed).check().expect(1).autoscaler) == parse("create nodes")


@pytest.mark.parametrize("variable", ["CLUSTER_API_KUBECONFIG", "CLUSTER_API_URL"])
def test_machines_in_another_cluster_need_no_grant_here(drarbac, variable):
    elsewhere = provider(image_of("cluster-api"), env=[{"name": variable, "value": "elsewhere"}])
    drarbac.reading(withhold(elsewhere, *MACHINES)).check().expect(0)


@pytest.mark.parametrize("word", ["cluster-api", "gcp"])
def test_an_unreadable_switch_is_named_only_to_the_provider_that_has_it(drarbac, word):
    install = provider(image_of(word), envFrom=[{"secretRef": {"name": "settings"}}])
    said = drarbac.reading(install).check().autoscaler.said("note")
    assert ("CLUSTER_API_URL" in said) == (word == "cluster-api")


def test_oracles_native_pod_network_needs_one_more_write(drarbac):
    native = provider(image_of("oracle"), env=[{"name": "OCI_VCN_IP_NATIVE", "value": "true"}])
    assert gaps(drarbac.reading(native).check().expect(1).autoscaler) == parse(
        "create nativepodnetworks.oci.oraclecloud.com")


@pytest.mark.parametrize("word, group, kind, spec, lacking", [
    ("hetzner", "karpenter.hetzner.cloud", "HCloudNodeClass",
     {"userDataSecretRef": {"name": "boot"}}, ["list,watch secrets"]),
    ("proxmox", PROXMOX, "ProxmoxNodeClass",
     {"metadataOptions": {"type": "cdrom", "templatesRef": {"name": "boot"}}},
     ["list,watch,create secrets", "get configmaps"]),
])
def test_a_node_class_that_names_a_secret_makes_secrets_required(live, cluster, drarbac, word,
                                                                 group, kind, spec, lacking):
    for name in ("NodePool", "NodeClaim"):
        cluster.define("karpenter.sh", f"{name.lower()}s", name)
    for name in ("ProxmoxTemplate", "ProxmoxUnmanagedTemplate") * (group == PROXMOX):
        cluster.define(group, f"{name.lower()}s", name)
    cluster.define(group, f"{kind.lower()}es", kind)
    admin = live(provider(image_of(word)))
    admin.check().expect(0)

    item = {"apiVersion": f"{group}/v1", "kind": kind, "metadata": {"name": "a"}, "spec": spec}
    cluster.api.call("POST", f"/apis/{group}/v1/{kind.lower()}es", item)
    for run in (admin, drarbac.reading(provider(image_of(word)), item)):
        found = run.check().expect(1).autoscaler
        assert gaps(found) == {each for text in lacking for each in parse(text)}


@pytest.mark.parametrize("name, warns", [("oci", True), ("kamatera", True), ("rancher", False),
                                         ("utho", False)])
def test_providers_that_mark_nodes_want_to_even_without_scale_down(drarbac, name, warns):
    scaler = cluster_autoscaler(rules=[rule()], args=[f"--cloud-provider={name}",
                                                      "--scale-down-enabled=false"])
    found = drarbac.reading(withhold(scaler, "get,update nodes")).check().expect(0).autoscaler
    assert found["coverage"] == "full"
    assert warned(found) == (parse("get,update nodes") if warns else set())
