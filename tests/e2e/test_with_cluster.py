"""--with-cluster: files judged as a change to the real server. test_changes.py has random ones."""
import copy
import shlex

import pytest

from harness.gitops import (CHECKOUT, argo_folder, application, flux_kustomization, helm_release,
                            kustomization, source, stream, tools_environment, write)
from harness.api import RBAC
from harness.objects import (SEARCH, THE_THREE, binding, cluster_autoscaler, definition, grant,
                             karpenter, new, role, rule)
from harness.plans import Sensitive, destroyed, manifest, plan, provider, release, resource, typed

DRA_READS = set(THE_THREE)


@pytest.fixture
def change(admin):
    """`change(OBJECT..., flags=...)` checks those objects over the cluster."""
    def run(*items, flags=(), runner=admin):
        return runner.check("--with-cluster", "-f", "-", *flags, stdin=stream(*items))
    return run


@pytest.fixture
def check_repo(admin, cluster, tmp_path):
    """`check_repo(FILES, FLAG...)` checks that folder over the cluster."""
    def run(files, *flags):
        write(tmp_path / "repo", {**CHECKOUT, **files})
        return admin.check("--with-cluster", "-R", "-f", "repo", "--kubeconfig", cluster.kubeconfig,
                           *flags, env=tools_environment(tmp_path))
    return run


def resources_in(finding, code):
    return {each["resource"] for remark in finding.remarks(code=code)
            for each in remark["permissions"]}


def without_namespace(item):
    item = copy.deepcopy(item)
    del item["metadata"]["namespace"]
    return item


def test_every_format_tells_new_gaps_from_old(cluster, admin, change):
    cluster.apply(cluster_autoscaler("1.34.0", without=["csinodes"]))
    raised = cluster_autoscaler().workload
    result = change(raised).expect(1)
    found = result.autoscaler
    assert resources_in(found, "brought-by-change") == DRA_READS
    assert resources_in(found, "there-today") == {"csinodes"}
    assert found["failsToday"] and found["location"]["file"] == "stdin"
    assert result.cluster["server"] == cluster.url and "from-rbac" in result.cluster.codes("note")
    for flags in ([], *(["-o", name] for name in ("markdown", "sarif", "junit", "yaml"))):
        shown = admin("check", "--with-cluster", "-f", "-", *flags, stdin=stream(raised))
        words = " ".join(shown.expect(1).stdout.split())
        assert "The change brings these gaps" in words and "today already" in words, shown


def test_the_printed_patch_keeps_the_earlier_one_and_mends(cluster, admin, change):
    cluster.apply(cluster_autoscaler("1.34.0", without=["csinodes"]))
    admin("fix", "--yes").expect(0)
    raised = cluster_autoscaler().workload
    result = change(raised).expect(1)
    assert not result.autoscaler["failsToday"]
    command = shlex.split(result.cluster["fixCommand"])
    assert {"--dry-run", "--with-cluster"} <= set(command)
    before = cluster.versions()
    patch = admin(*command[2:], "-o", "json", stdin=stream(raised)).expect(0).json["items"]
    for flags in (["--yes"], ["--dry-run=server"]):
        refused = admin("fix", "--with-cluster", "-f", "-", *flags, stdin=stream(raised))
        assert "only reads" in refused.expect(2).stderr
    assert cluster.versions() == before
    cluster.apply(raised, patch)
    admin.check().expect(0)


@pytest.mark.parametrize("flags", [[], ["-f", "-", "--each"], ["-f", "-", "--all-contexts"]])
def test_it_takes_files_and_one_context(drarbac, flags):
    assert "--with-cluster" in drarbac("check", "--with-cluster", *flags, stdin="").expect(2).stderr


def test_half_a_story_names_the_flag(drarbac):
    install = cluster_autoscaler()
    for half in ([install.workload], [install.role], [install.workload, install.binding]):
        result = drarbac.reading(half).check().expect(2)
        assert any("--with-cluster" in remark["message"] for each in
                   [result.cluster, *result.autoscalers] for remark in each.remarks("unknown"))


def test_a_mended_gap_and_the_old_status_are_not_held_against_it(cluster, change):
    status = new("ConfigMap", "cluster-autoscaler-status", "kube-system",
                 data={"status": "autoscalerStatus: Initializing"})
    cluster.apply(cluster_autoscaler(), status)
    found = change(cluster_autoscaler(rules=[rule()]).role).expect(0).autoscaler
    assert resources_in(found, "mended-by-change") == DRA_READS and found["failsToday"]
    assert not found.remarks(code="stuck")


def test_a_supposed_release_is_not_taken_for_today(cluster, change):
    install = cluster_autoscaler("1.34.0")
    cluster.apply(install)
    found = change(install.role, flags=["--target-version", "1.35"]).expect(1).autoscaler
    assert not found["failsToday"] and not found.remarks(code="there-today")


def test_objects_with_no_namespace(cluster, change):
    install = cluster_autoscaler("1.34.0", without=["csinodes"])
    local = grant("local", [], install.subject, "kube-system")
    cluster.apply(cluster_autoscaler("1.34.0"), local)
    found = change(without_namespace(cluster_autoscaler().workload)).expect(1).autoscaler
    assert found["workload"]["namespace"] == "kube-system" and found.missing == DRA_READS

    homeless = without_namespace(local[0])
    assert "-n kube-system" in change(homeless).expect(2).cluster.said("unknown")
    change(homeless, without_namespace(local[1])).expect(0)
    change(homeless, flags=["-n", "kube-system"]).expect(0)
    change(without_namespace(role("unrelated", [], "x"))).expect(0)
    assert change(install.role, flags=["-n", "elsewhere"]).autoscaler.missing == {"csinodes"}


def test_a_partial_workload_is_put_onto_the_clusters(cluster, change):
    cluster.apply(karpenter("1.14.0", dra=False))
    whole = karpenter("1.14.0")
    container = {"name": "main", "image": whole.container["image"]}
    patch = new("Deployment", whole.name, whole.namespace,
                spec={"template": {"spec": {"containers": [container]}}})
    assert change(patch).expect(0).autoscaler["serviceAccount"]["name"] == whole.name
    container["env"] = whole.container["env"]
    assert change(patch).expect(1).autoscaler.missing == DRA_READS
    container["env"] = [{"name": "IGNORE_DRA_REQUESTS", "$patch": "delete"}]
    assert "kubectl patch" in change(patch).expect(2).cluster.said("unknown")


def test_a_rejected_object_leaves_the_clusters(cluster, change):
    install = cluster_autoscaler(rules=[rule()])
    cluster.apply(install)
    rejected = role(install.role["metadata"]["name"], [{"resources": ["pods"], "verbs": ["get"]}])
    assert "grant-ignored" in change(rejected).expect(0).cluster.codes("warning")


def test_a_pass_does_not_rest_on_a_role_ref_that_cannot_change(cluster, change):
    install = cluster_autoscaler()
    cluster.apply(install)
    moved = binding(install.binding["metadata"]["name"], "cluster-admin", [install.subject])
    assert cluster.run("kubectl", "apply", "-f", "-", stdin=stream(moved), check=False).returncode
    assert "role-ref" in change(moved).expect(2).cluster.codes("unknown")
    change(moved, flags=["--allow-partial"]).expect(0)
    change(binding("new", "cluster-admin", [install.subject])).expect(0)
    moved["roleRef"]["name"] = "system:discovery"
    assert "role-ref" in change(moved).expect(1).cluster.codes("warning")


def test_definitions_that_the_change_brings_are_served(cluster, change):
    install = karpenter(dra=False, image="registry.example/karpenter/controller:1.14.0")
    change(install).expect(0)
    install.role["rules"] = [each for each in install.role["rules"]
                             if "ec2nodeclasses/status" not in each["resources"]]
    assert change(install).expect(1).autoscaler.missing == {"ec2nodeclasses"}

    cluster.apply(karpenter(dra=False), with_crds=False)
    found = change(role("unrelated", [])).expect(1).autoscaler
    assert found["verdict"] == "blocked" and found.remarks(code="there-today")
    change(definition("karpenter.sh", "nodepools", "NodePool"),
           definition("karpenter.sh", "nodeclaims", "NodeClaim"),
           definition("karpenter.k8s.aws", "ec2nodeclasses", "EC2NodeClass")).expect(0)


def test_lacking_rights_are_named(cluster, admin, change):
    cluster.apply(cluster_autoscaler("1.34.0"))
    raised = cluster_autoscaler().workload

    def checked(*rules):
        return change(raised, runner=admin.using(cluster.token_user(SEARCH, *rules)))

    said = checked().expect(2).autoscaler.said("unknown", "cannot-ask")
    for right in ("list clusterrolebindings", "list rolebindings", "get clusterroles", "get roles"):
        assert f"may not {right}" in said
    bindings = rule(["clusterrolebindings", "rolebindings"], ["list"], RBAC)
    assert "may not get clusterroles" in checked(bindings).expect(2).autoscaler.said("unknown")
    found = checked(bindings, rule(["clusterroles", "roles"], ["get"], RBAC)).expect(1).autoscaler
    assert found.missing == DRA_READS


def test_only_the_clusters_autoscaler_shows_what_must_be_rendered(cluster, check_repo):
    install = cluster_autoscaler(name="grower")
    extra = grant("device-reads", [rule()], install.subject)
    cluster.apply(install, extra)
    files = {f"{name}/{path}": content for name, rules in (("staging", [rule()]), ("prod", []))
             for path, content in {"role.yaml": [role("device-reads", rules)], "kustomization.yaml":
                                   [kustomization("role.yaml", labels=[{"pairs": {"a": "b"}}])]
                                   }.items()}
    assert "--render" in check_repo(files).expect(2).cluster.said("unknown")
    assert "--environment" in check_repo({}, "--render").expect(2).cluster["error"]
    check_repo({}, "--render", "--environment", "repo/staging").expect(0)
    found = check_repo({}, "--render", "--environment", "repo/prod").expect(1).autoscaler
    assert resources_in(found, "brought-by-change") == DRA_READS


HELM_MARKS = {"meta.helm.sh/release-name": "extras",
              "meta.helm.sh/release-namespace": "kube-system"}
FLUX_MARKS = {"kustomize.toolkit.fluxcd.io/name": "extras",
              "kustomize.toolkit.fluxcd.io/namespace": "flux-system"}
ARGO_MARKS = {"argocd.argoproj.io/tracking-id": f"extras:{RBAC}/ClusterRoleBinding:/device-reads"}


def release_of(name):
    return helm_release(name, chart="./chart", source_kind="GitRepository")


def pruning(item):
    item["spec"]["syncPolicy"] = {"automated": {"prune": True}}
    return item


@pytest.mark.parametrize("reference, metadata, is_gone", [
    (release_of("extras"), {"annotations": HELM_MARKS}, True),
    (release_of("extras"), {"annotations": {**HELM_MARKS, "helm.sh/resource-policy": "keep"}},
     False),
    (release_of("other"), {"annotations": HELM_MARKS}, False),
    (flux_kustomization("plain", "extras", prune=True), {"labels": FLUX_MARKS}, True),
    (flux_kustomization("plain", "extras", prune=False), {"labels": FLUX_MARKS}, False),
    (pruning(application(argo_folder("chart"), name="extras")), {"annotations": ARGO_MARKS}, True),
    (application(argo_folder("chart"), name="extras"), {"annotations": ARGO_MARKS}, False)])
def test_what_a_keeper_no_longer_makes_is_gone(cluster, check_repo, reference, metadata, is_gone):
    install = cluster_autoscaler(name="grower")
    extra = grant("device-reads", [rule()], install.subject)
    extra[1]["metadata"].update(metadata)
    cluster.apply(install, extra)
    url = "https://git.example/team/platform.git"
    files = {"chart/Chart.yaml": "{apiVersion: v2, name: misc, version: 1.0.0}",
             "chart/templates/map.yaml": [new("ConfigMap", "misc")],
             "plain/map.yaml": [new("ConfigMap", "plain", "kube-system")],
             "apps.yaml": [reference, source(url, "GitRepository"),
                           source(url, "GitRepository", "flux-system", "flux-system")]}
    check_repo(files, "--render").expect(1 if is_gone else 0)
    assert bool(check_repo({}).code) == is_gone
    if is_gone:
        again = stream(grant("device-reads", [rule()], install.subject))
        folder = "plain" if "labels" in metadata else "chart/templates"
        check_repo({f"{folder}/grant.yaml": again}, "--render").expect(0)


def test_what_a_plan_destroys_is_gone(cluster, admin):
    def checked(*changes, flags=(), **members):
        return admin.check("--with-cluster", "-f", "-", *flags, stdin=plan(*changes, **members))

    install = cluster_autoscaler(namespace="scaling")
    extra = grant("device-reads", [rule()], install.subject)
    extra[0]["metadata"]["annotations"] = HELM_MARKS
    cluster.apply(install, extra)
    for gone in (typed(extra[1]), release("https://charts.example", name="extras", chart="misc")):
        found = checked(destroyed(gone)).expect(1).autoscaler
        assert resources_in(found, "brought-by-change") == DRA_READS
    upgraded = release("https://charts.example", name="extras", chart="misc")
    assert "--render" in checked(upgraded).expect(2).cluster.said("unknown")
    checked(destroyed(typed(extra[1]), "forget")).expect(0)
    assert checked(destroyed(typed(install.account))).autoscaler["verdict"] == "blocked"
    for gone in (typed(install.workload), manifest(new("Namespace", "scaling"))):
        result = checked(destroyed(gone), flags=["--ignore-not-found"]).expect(0)
        assert "removed-by-change" in result.cluster.codes("warning")

    moved = binding("device-reads", "cluster-admin", [install.subject])
    checked(resource("kubernetes_manifest.this", {"manifest": moved}, {"manifest": extra[1]},
                     ["delete", "create"])).expect(0)
    other = provider("kubernetes.other", host="https://other.example")
    result = checked(destroyed(typed(extra[1])), providers=[other],
                     *[typed(install.workload, provider="kubernetes.other")])
    assert "--environment" in result.expect(2).cluster["error"]


def test_a_trace_of_requests_shows_no_sensitive_value(cluster, admin):
    install = cluster_autoscaler()
    install.pod["serviceAccountName"] = Sensitive("veiled-account")
    result = admin("check", "--with-cluster", "-v", "9", "-f", "-",
                   stdin=plan(manifest(install.workload))).expect(1)
    assert "serviceaccounts" in result.stderr and "veiled" not in result.stdout + result.stderr


def test_a_chart_with_only_the_account_is_rendered(cluster, check_repo):
    install = cluster_autoscaler("1.34.0", name="grower")
    cluster.apply(install)
    files = {"chart/Chart.yaml": "{apiVersion: v2, name: misc, version: 1.0.0}",
             "chart/templates/a.yaml": [{**install.account, "automountServiceAccountToken": False}],
             "apps.yaml": [release_of("misc"),
                           source("https://git.example/team/platform.git", "GitRepository")]}
    found = check_repo(files, "--render").expect(1).autoscaler
    assert found.codes("blocker") == {"no-token"} and found.remarks(code="brought-by-change")
