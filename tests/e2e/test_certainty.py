"""A verdict is firm only if it holds for every candidate; --allow-partial accepts the rest."""
import datetime

import pytest

from harness.objects import (THE_THREE, binding, cluster_autoscaler, dra_reads, granted_by,
                             karpenter, new, rule, workload)
from harness.withholding import withhold

LATEST = "registry.example/cluster-autoscaler:latest"
KARPENTER_MAIN = "registry.example/karpenter/controller:main"
NEXT_GCP = "registry.example/gcp/karpenter:v0.99.0"
GCP_RULES = [rule(["*"], ["*"], "karpenter.k8s.gcp"), rule(["*"], ["*"], "certificates.k8s.io")]
LEASES = "leases.coordination.k8s.io"
AWS_CLASS = "ec2nodeclasses.karpenter.k8s.aws"
SECRET = {"name": "CLOUD", "valueFrom": {"secretKeyRef": {"name": "cloud", "key": "name"}}}
TOKEN_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"


def healthy(version="1.35.0", **options):
    return cluster_autoscaler(version, rules=[rule()], **options)


def without_aws(install):
    return withhold(install, f"get,list,watch,patch {AWS_CLASS}", f"patch {AWS_CLASS}/status")


def renamed_karpenter(**options):
    return karpenter(dra=False, image="registry.example/karpenter:1.14.0", **options)


def verdicts(run, *flags):
    """Without and with --allow-partial."""
    return tuple(run.check(*flags, *more).json["verdict"] for more in ([], ["--allow-partial"]))


ACCEPTED, IN_DOUBT = ("unknown", "ok"), ("unknown", "unknown")
OK, GAPS, BLOCKED = (("ok",) * 2, ("gaps",) * 2, ("blocked",) * 2)
CASES = {
    "newer": (healthy("1.99.0"), ACCEPTED, "outside-catalog"),
    "newer, lacks what the newest needs": (cluster_autoscaler("1.99.0"), GAPS, "outside-catalog"),
    "older": (healthy("1.17.3"), ACCEPTED, "outside-catalog"),
    "older, lacks what the oldest needs": (healthy("1.2.2", writes=()), IN_DOUBT, "release-gap"),
    "older, lacks a basic need": (healthy("1.17.3", without=["pods"]), GAPS, "outside-catalog"),
    "unreadable": (healthy(image=LATEST), ACCEPTED, "version-unknown"),
    "unreadable, later ones lack": (cluster_autoscaler(image=LATEST), IN_DOUBT, "release-gap"),
    "unreadable, only earlier ones lack": (
        karpenter(image=KARPENTER_MAIN, env=[]), IN_DOUBT, "release-gap"),
    "unreadable, sets what those earlier ones do not know": (
        karpenter(image=KARPENTER_MAIN, dra=False), ACCEPTED, "version-unknown"),
    "a provider's next tag": (
        karpenter(image=NEXT_GCP, env=[], rules=GCP_RULES), ACCEPTED, "version-unknown"),
    "a provider's next tag, lacks what its last needs": (
        karpenter(image=NEXT_GCP, rules=GCP_RULES), GAPS, "version-unknown"),
    "unreadable, all lack": (healthy(image=LATEST, without=["jobs"]), GAPS, "version-unknown"),
    "unreadable, all that take its flag lack": (
        cluster_autoscaler(image=LATEST, args=["--enable-dynamic-resource-allocation"]),
        GAPS, "version-unknown"),
    "unreadable, later ones exit": (
        healthy(image=LATEST, args=["--enable-dynamic-resource-allocation=false"]),
        IN_DOUBT, "version-unknown"),
    "unreadable, all exit": (healthy(image=LATEST, args=["--leader-elect=perhaps"]), BLOCKED,
                             "version-unknown"),
    "listed provider": (healthy(args=["--cloud-provider", "hetzner"]), OK, None),
    "unlisted provider": (healthy(args=["--cloud-provider=own"]), ACCEPTED, "provider-unknown"),
    "unlisted provider, and a gap": (cluster_autoscaler(args=["--cloud-provider=own"]), GAPS,
                                     "provider-unknown"),
    "provider from a Secret": (
        healthy(args=["--cloud-provider=$(CLOUD)"], env=[SECRET]), IN_DOUBT, "provider-unknown"),
    "provider told by a node class": (renamed_karpenter(), OK, None),
    "no node class": (without_aws(renamed_karpenter()), ACCEPTED, "provider-unknown"),
    "unlisted node class": (
        without_aws(renamed_karpenter(rules=[rule(["ownnodeclasses"], group="karpenter.own")])),
        ACCEPTED, "provider-unknown"),
    "a gap beside another identity": (
        cluster_autoscaler(args=["--cloud-provider=clusterapi", "--cloud-config=/other"]),
        GAPS, "other-identity"),
}


@pytest.mark.parametrize("name", CASES)
def test_what_could_not_be_established_is_no_pass(drarbac, name):
    install, expected, code = CASES[name]
    run = drarbac.reading(install)
    strict, lenient = (run.check(*more).autoscaler for more in ([], ["--allow-partial"]))
    assert (strict["verdict"], lenient["verdict"]) == expected
    assert code in strict.codes("unknown") if code else not strict.codes("unknown")
    assert ("--allow-partial" in str(strict["remarks"])) == (expected == ACCEPTED)
    if expected == ACCEPTED:
        assert strict.remarks("unknown", code)[0]["command"].endswith(" --allow-partial")
        assert lenient["coverage"] == "partial" and "partial-coverage" in lenient.codes("warning")


def test_a_release_too_old_for_the_cluster_need_not_pass_but_keeps_a_gap_uncertain(drarbac):
    cluster = "--target-version=kubernetes=1.34"
    assert verdicts(drarbac.reading(karpenter(image=KARPENTER_MAIN, env=[])), cluster) == ACCEPTED
    # Releases before 1.0 do not read these.
    lacking = karpenter(image=KARPENTER_MAIN, env=[], without=["volumeattachments"])
    assert verdicts(drarbac.reading(lacking), cluster) == IN_DOUBT


def test_fix_grants_what_the_newest_release_lacks_and_answers_for_that_alone(drarbac):
    for install in cluster_autoscaler(image=LATEST), cluster_autoscaler("1.99.0"):
        patch = drarbac.reading(install).patch()
        assert granted_by(patch) == dra_reads()
        assert verdicts(drarbac.reading(install, patch)) == ACCEPTED
    unreadable = drarbac.reading(cluster_autoscaler(image=LATEST))
    assert verdicts(unreadable, "--target-version=1.34") == OK


@pytest.mark.parametrize("install, release, expected", [
    (healthy(), "cluster-autoscaler=1.35", OK),
    (cluster_autoscaler(), "cluster-autoscaler=1.35", GAPS),
    (withhold(healthy(), f"update {LEASES}"), "cluster-autoscaler=1.35", ACCEPTED),
    (withhold(karpenter(), "create nodeclaims.karpenter.sh"), "karpenter=1.14", GAPS),
    (withhold(karpenter(), f"create {LEASES}"), "karpenter=1.14", ACCEPTED)])
def test_with_no_workload_only_what_no_flag_changes_is_a_gap(drarbac, install, release, expected):
    run = drarbac.reading(install.account, install.role, install.binding)
    assert verdicts(run, "--service-account", install.id, "--target-version", release) == expected


def test_an_empty_log_hides_no_gap(drarbac):
    found = drarbac.reading(cluster_autoscaler()).check("--log-file=-", stdin="").expect(1)
    assert "log-unread" in found.autoscaler.codes("unknown")


def test_a_pod_with_no_token_is_blocked(either):
    cases = {  # The account's setting, the pod's, what the container has, and the verdict.
        "pod": (True, False, {}, "blocked"),
        "account": (False, None, {}, "blocked"),
        "pod-wins": (False, True, {}, "ok"),
        "projected": (None, False, {"mount": TOKEN_FOLDER}, "ok"),
        "elsewhere": (None, False, {"mount": "/var/run/secrets/kube"}, "blocked"),
        "sockets": (None, False, {"mount": "/var/run", "volume": {"emptyDir": {}}}, "blocked"),
        "unfilled": (None, False, {"mount": TOKEN_FOLDER, "volume": {"emptyDir": {}}}, "blocked"),
        "only-authority": (None, False, {"mount": TOKEN_FOLDER, "volume": {"projected": {
            "sources": [{"configMap": {"name": "kube-root-ca.crt"}}]}}}, "blocked"),
        "secret": (None, False, {"mount": TOKEN_FOLDER, "volume": {"secret": {"secretName": "t"}}},
                   "ok"),
        "unseen-flag": (None, False, {"args": ["--cloud-provider=aws", "$(CLOUD)"]}, "unknown")}
    installs = []
    for name, (of_account, of_pod, has, _) in cases.items():
        installs.append(install := healthy(name=name, args=has.get("args", []), env=[SECRET]))
        for holder, value in (install.account, of_account), (install.pod, of_pod):
            if value is not None:
                holder["automountServiceAccountToken"] = value
        if "mount" in has:
            install.pod["volumes"] = [{"name": "token", **has.get("volume", {"projected": {
                "sources": [{"serviceAccountToken": {"path": "token"}}]}})}]
            install.container["volumeMounts"] = [{"name": "token", "mountPath": has["mount"]}]
    assert {found["workload"]["name"]: found["verdict"]
            for found in either(installs).check().autoscalers} == {
        name: case[-1] for name, case in cases.items()}


def test_karpenter_is_blocked_where_its_kinds_are_not_served(admin, cluster):
    install = karpenter(dra=False)
    cluster.apply(install.account, install.role, install.binding)
    admin.check("--service-account", install.id, "--target-version=karpenter=1.14").expect(0)
    cluster.apply(install, with_crds=False)
    assert "nodepools" in admin.check().autoscaler.said("blocker", "api-not-served")
    cluster.define("karpenter.sh", "nodepools", "NodePool")
    cluster.define("karpenter.sh", "nodeclaims", "NodeClaim")
    assert "ec2nodeclasses" in admin.check().autoscaler.said("blocker", "api-not-served")
    cluster.apply(install)
    admin.check().expect(0)


def test_karpenters_finalizers_are_required_on_openshift_and_silent_elsewhere(live, cluster):
    admin = live(withhold(karpenter(dra=False), "update nodeclaims.karpenter.sh/finalizers"))
    admin.check("--fail-on=warning").expect(0)
    cluster.define("config.openshift.io", "clusterversions", "ClusterVersion")
    assert admin.check().expect(1).autoscaler.missing == {"nodeclaims"}


def test_a_stalled_status_is_shown_with_or_without_a_gap_unless_it_is_seconds_old(live):
    now = datetime.datetime.now(datetime.timezone.utc)
    cases = {"old": (3600, 0), "old-east": (3600, 9), "new": (10, 0), "new-west": (10, -8)}
    objects = []
    for name, (age, hours) in cases.items():
        time = (now - datetime.timedelta(seconds=age)).astimezone(
            datetime.timezone(datetime.timedelta(hours=hours)))
        status = f"time: {time:%Y-%m-%d %H:%M:%S.%f %z} ZONE\nautoscalerStatus: Initializing\n"
        flags = [f"--status-config-map-name={name}"]
        objects += [healthy(name=name, args=flags),
                    cluster_autoscaler(name=f"{name}-gap", args=flags),
                    new("ConfigMap", name, "kube-system", data={"status": status})]
    assert {(found["workload"]["name"], found["verdict"], remark["kind"])
            for found in live(objects).check().autoscalers
            for remark in found.remarks(code="stuck")} == {
        ("old", "ok", "warning"), ("old-east", "ok", "warning"),
        ("old-gap", "gaps", "evidence"), ("old-east-gap", "gaps", "evidence")}


def test_sidecars_and_renamed_images_are_found(either):
    sidecar, runs_once = cluster_autoscaler(name="sidecar"), cluster_autoscaler(name="runs-once")
    for install in sidecar, runs_once:
        install.pod["initContainers"] = [install.container]
        install.pod["containers"] = [{"name": "web", "image": "registry.example/web"}]
    sidecar.container["restartPolicy"] = "Always"
    mirrored = {"image": "mirror.example/a1:v1.35.1", "command": []}
    by_flag = cluster_autoscaler(name="by-flag", args=["--skip-nodes-with-system-pods"], **mirrored)
    by_both = cluster_autoscaler(name="by-both", args=["--cloud-provider", "aws"], **mirrored)
    by_both.container["name"] = "aws-cluster-autoscaler"
    by_name = karpenter(name="by-name", **mirrored)
    by_name.container["name"] = "karpenter"
    by_provider = cluster_autoscaler(name="by-provider", **mirrored)
    by_provider.container["name"] = "aws-cluster-autoscaler"
    by_groups = cluster_autoscaler(name="by-groups", args=["--nodes", "1:9:pool"], **mirrored)
    bystanders = [workload("counts", "web", "registry.example/load", args=["--nodes=3"]),
                  workload("cloud", "web", "registry.example/ccm", args=["--cloud-provider=aws"]),
                  workload("waits", "web", "registry.example/busybox")]
    bystanders[2]["spec"]["template"]["spec"]["containers"][0]["name"] = "wait-for-karpenter"

    result = either(sidecar, runs_once, by_flag, by_both, by_name, by_provider, by_groups,
                    bystanders).check()
    assert {found["workload"]["name"]: found.missing for found in result.autoscalers} == {
        name: set(THE_THREE) for name in ("sidecar", "by-flag", "by-both", "by-groups")}
    assert {remark["message"].split()[1]
            for remark in result.cluster.remarks("unknown", "unrecognised-workload")} == {
        by_name.id, by_provider.id}


@pytest.mark.parametrize("namespace, kind", [(None, "ClusterRole"), ("kube-system", "Role")])
def test_a_binding_to_an_absent_role_is_told_on_a_pass(either, namespace, kind):
    install = healthy()
    dangling = binding("keys", "renamed-away", [install.subject], namespace, kind)
    assert "renamed-away" in either(install, dangling).check().expect(0).autoscaler.said("warning")
