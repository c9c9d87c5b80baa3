"""The oldest and newest releases in the catalog, those outside it, and the cluster's own."""
import pytest

from harness.objects import cluster_autoscaler, karpenter, rule
from harness.withholding import gaps, parse, withhold

AWS_CLASS = "ec2nodeclasses.karpenter.k8s.aws"
LOCK = "--leader-elect-resource-lock"
NODE_LEASES = "list,watch leases.coordination.k8s.io"
DEFINITIONS = "list,watch customresourcedefinitions.apiextensions.k8s.io"
UPDATES = ["update nodes", *(f"update {name}" for name in (
    "nodeclaims.karpenter.sh", "nodeclaims.karpenter.sh/status", "nodepools.karpenter.sh/status",
    AWS_CLASS))]


def gates(text):
    return [f"--feature-gates={text}"]


def variable(name, value):
    return [{"name": name, "value": value}]


# An install with the role of a recent default one, and what that lacks.
CASES = [
    (cluster_autoscaler("1.22.0", without=["csidrivers", "volumeattachments"]),
     ["list,watch csidrivers.storage.k8s.io"]),
    (cluster_autoscaler("1.23.1", without=["csidrivers"], args=gates("CSIStorageCapacity=false")),
     []),
    (cluster_autoscaler("1.29.3", without=["namespaces"]), ["list,watch namespaces"]),
    (cluster_autoscaler("1.36.1", rules=[rule()], args=gates("AllAlpha=true")),
     ["list,watch podgroups.scheduling.k8s.io"]),
    (cluster_autoscaler("1.37.0", rules=[rule()], args=gates("AllAlpha=true")), []),
    (karpenter("0.32.10"), [NODE_LEASES, "update nodeclaims.karpenter.sh/status", *(
        f"list,watch {name}" for name in ("machines.karpenter.sh", "provisioners.karpenter.sh",
                                          "awsnodetemplates.karpenter.k8s.aws"))]),
    (karpenter("0.37.7", without=["volumeattachments"]),
     [NODE_LEASES, "update nodeclaims.karpenter.sh/status", "update nodeclaims.karpenter.sh"]),
    (karpenter("1.0.1"), [NODE_LEASES, *UPDATES]),
    (karpenter("1.0.9"), [NODE_LEASES, DEFINITIONS]),
    (karpenter("1.0.9", env=variable("DISABLE_WEBHOOK", "true")), [NODE_LEASES]),
    (karpenter("1.0.4", env=variable("DISABLE_WEBHOOK", "true")), [NODE_LEASES, DEFINITIONS]),
    (karpenter("1.2.0"), ["list,watch events"]),
    (karpenter("1.2.1"), []),
    (karpenter("1.15.1", env=[]), []),
    (karpenter("1.15.1", env=variable("FEATURE_GATES", "PodDeletionCostManagement=true")),
     ["patch pods"]),
]


@pytest.mark.parametrize("install, texts", CASES,
                         ids=[install.container["image"].split("/", 2)[2] for install, _ in CASES])
def test_what_a_release_needs(drarbac, install, texts):
    found = drarbac.reading(install).check().autoscaler
    assert (gaps(found), found["coverage"]) == (set().union(*map(parse, texts)), "full")


def test_a_vendors_node_class_is_needed_though_no_rule_names_its_group(drarbac):
    texts = [f"list,watch,patch {AWS_CLASS}", f"patch {AWS_CLASS}/status"]
    install = withhold(karpenter(dra=False), f"get {AWS_CLASS}", *texts)
    assert gaps(drarbac.reading(install).check().autoscaler) == set().union(*map(parse, texts))


def test_a_renamed_image_is_held_to_the_node_class_that_it_reads(live, cluster):
    cluster.define("karpenter.k8s.aws", "ec2nodeclasses", "EC2NodeClass")
    cluster.define("karpenter.kwok.sh", "kwoknodeclasses", "KWOKNodeClass")
    status = f"patch {AWS_CLASS}/status"
    image = "registry.example/karpenter:1.14.0"
    kwok = karpenter(name="b", dra=False, image=image,
                     rules=[rule(["kwoknodeclasses"], ["list", "watch"], "karpenter.kwok.sh")])
    on_aws, on_kwok = live(withhold(karpenter(name="a", dra=False, image=image), status),
                           withhold(kwok, f"get,list,watch,patch {AWS_CLASS}", status)
                           ).check().autoscalers
    assert (gaps(on_aws), gaps(on_kwok)) == (parse(status), parse("create nodes"))


@pytest.mark.parametrize("version, flags, kind", [
    ("1.23.1", f"{LOCK}=configmaps", "heads-up"),
    ("1.24.0", f"{LOCK}=configmaps", "blocker"),
    ("1.27.8", f"{LOCK}=endpointsleases", "heads-up"),
    ("1.28.0", f"{LOCK}=endpointsleases", "blocker"),
    ("1.28.0", f"{LOCK}=endpointsleases --leader-elect=false", None),
    ("1.28.0", f"{LOCK}=leases", None),
    ("1.29.5", "--enable-provisioning-requests", "blocker")])
def test_a_flag_that_the_release_does_not_take_is_fatal(drarbac, version, flags, kind):
    install = cluster_autoscaler(version, args=flags.split(), rules=[rule(["*"], ["*"], "*")])
    found = drarbac.reading(install).check().expect(int(kind == "blocker")).autoscaler
    assert [each["kind"] for each in found.remarks(code="fatal-flag")] == ([kind] if kind else [])


def test_a_release_that_does_not_suit_the_cluster_warns(live):
    admin = live(cluster_autoscaler("1.33.0", name="a"), cluster_autoscaler("1.34.1", name="b"),
                 karpenter("1.5.4", name="c"), karpenter("1.6.0", name="d"))

    def warned(*flags):
        return [found["workload"]["name"] for found in admin.check(*flags).expect(0).autoscalers
                if "version-skew" in found.codes("warning")]
    assert warned("--target-version=kubernetes=1.34") == ["a", "c"]
    assert warned("--target-version=kubernetes=1.33") == ["b"]
    assert warned("--target-version=kubernetes=1.37") == ["a", "b", "c", "d"]
    kubernetes = admin.check().cluster["kubernetesVersion"]
    assert warned() == warned(f"--target-version=kubernetes={kubernetes}")


@pytest.mark.parametrize("version, code, words", [
    ("1.14.0", "chart-trap", "--set-string"), ("1.15.0", "enable-dra", "settings.enableDRA=true")])
def test_the_advice_for_switching_dra_on_follows_the_chart(drarbac, version, code, words):
    install = karpenter(version, env=[]).mark(labels={"helm.sh/chart": f"karpenter-{version}"})
    found = drarbac.reading(install).check().expect(0).autoscaler
    assert words in found.said("heads-up", code)
    assert ("chart-trap" in found.codes("heads-up")) == (code == "chart-trap")
