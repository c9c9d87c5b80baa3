"""Leases, writes and the other requests that an autoscaler must make to do its job."""
import pytest
import yaml

from harness.objects import (REVIEW, SEARCH, THE_THREE, account_subject, binding,
                             cluster_autoscaler, grant, granted_by, karpenter, karpenter_kinds,
                             new, rule)
from harness.withholding import gaps, parse, warned, withhold

LEASES = "leases.coordination.k8s.io"
KWOK = "karpenter.kwok.sh"
DRA_KINDS = [f"{name}.resource.k8s.io" for name in THE_THREE]


def working_autoscaler(name="cluster-autoscaler", version="1.35.0", **options):
    options.setdefault("args", ["--expander=least-waste,priority"])
    return cluster_autoscaler(version, name=name, rules=[
        rule(), rule(["configmaps"], ["list", "watch"], "")], **options)


def working_karpenter(name="karpenter"):
    """With the kwok provider, whose image says nothing of what it is."""
    return karpenter(name=name, image="kind.local/kwok", rules=[
        rule(["kwoknodeclasses"], ["list", "watch"], KWOK), rule(["nodes"], ["create"], "")],
        env=[{"name": "KARPENTER_SERVICE", "value": name}])


# What the real programs did with each withheld: they broke, or only made noise.
BREAKS, NOISE = "gaps", "ok"
WITHHELD = [
    *((working_autoscaler, texts, outcome) for texts, outcome in [
        ([f"list,watch {kind}" for kind in DRA_KINDS], BREAKS),
        ([f"list {kind}" for kind in DRA_KINDS], BREAKS),
        ([f"watch {kind}" for kind in DRA_KINDS], BREAKS),
        (["list nodes"], BREAKS),
        ([f"get {LEASES}"], BREAKS),
        ([f"create {LEASES}"], BREAKS),
        ([f"update {LEASES}"], BREAKS),
        (["update nodes"], BREAKS),
        (["create pods/eviction"], BREAKS),
        (["list,watch configmaps"], BREAKS),
        (["get pods"], NOISE),
        (["get nodes"], NOISE),
        (["create configmaps"], NOISE),
        (["get configmaps"], NOISE),
        (["update configmaps"], NOISE),
        (["delete configmaps"], NOISE),
        (["create,patch events"], NOISE)]),
    *((working_karpenter, [text], outcome) for text, outcome in [
        (f"get {LEASES}", BREAKS),
        (f"create {LEASES}", BREAKS),
        (f"update {LEASES}", BREAKS),
        (f"list,watch kwoknodeclasses.{KWOK}", BREAKS),
        ("list,watch csinodes.storage.k8s.io", BREAKS),
        ("patch nodepools.karpenter.sh/status", BREAKS),
        ("create nodeclaims.karpenter.sh", BREAKS),
        ("patch nodeclaims.karpenter.sh", BREAKS),
        ("patch nodes", BREAKS),
        ("create nodes", BREAKS),
        ("patch nodeclaims.karpenter.sh/status", BREAKS),
        ("delete nodeclaims.karpenter.sh", BREAKS),
        ("delete nodes", BREAKS),
        ("create pods/eviction", BREAKS),
        ("patch nodepools.karpenter.sh", NOISE),
        ("create,patch events", NOISE)]),
]


def by_name(result):
    return {found["workload"]["name"]: found for found in result.autoscalers}


def test_each_withheld_permission_is_named_and_no_other(live, cluster):
    for kind in (KWOK, "kwoknodeclasses", "KWOKNodeClass"), *karpenter_kinds(karpenter())[:2]:
        cluster.define(*kind)
    found = by_name(live(working_autoscaler(), working_karpenter(), [
        withhold(build(f"case-{index}"), *texts)
        for index, (build, texts, _) in enumerate(WITHHELD)]).check(
            "--target-version=karpenter=1.14"))
    for name in ("cluster-autoscaler", "karpenter"):
        assert (found[name]["verdict"], warned(found[name])) == ("ok", set())
    for index, (_, texts, outcome) in enumerate(WITHHELD):
        case, taken = found[f"case-{index}"], set().union(*map(parse, texts))
        assert (case["verdict"], gaps(case), warned(case)) == (
            (BREAKS, taken, set()) if outcome == BREAKS else (NOISE, set(), taken)), texts


@pytest.mark.parametrize("texts, words", [
    (["list,watch nodes"], "exits at once"),
    (["watch resourceslices.resource.k8s.io"], "keeps working"),
    ([f"update {LEASES}"], "lost master")])
def test_the_effect_is_what_the_real_program_did(drarbac, texts, words):
    found = drarbac.reading(withhold(working_autoscaler(), *texts)).check().autoscaler
    [effect] = found.remarks("effect")
    assert words in effect["message"]


@pytest.mark.parametrize("texts, is_evidence", [
    (["list resourceslices.resource.k8s.io"], True),
    (["watch resourceslices.resource.k8s.io"], False),
    (["list resourceslices.resource.k8s.io", "update configmaps"], False)])
def test_a_status_shows_a_stall_only_if_it_could_have_moved_on(drarbac, texts, is_evidence):
    status = new("ConfigMap", "cluster-autoscaler-status", "kube-system",
                 data={"status": "autoscalerStatus: Initializing"})
    found = drarbac.reading(withhold(working_autoscaler(), *texts), status).check().autoscaler
    assert ("stuck" in found.codes("evidence")) == is_evidence


def lease_by_name(install, namespace, name):
    withhold(install, f"create,get,update {LEASES}")
    return [install, grant(f"{install.name}-lease", [
        rule(["leases"], ["create"], "coordination.k8s.io"),
        rule(["leases"], ["get", "update"], "coordination.k8s.io", [name])],
        install.subject, namespace)]


def variable(name, value):
    return [{"name": name, "value": value}]


# An install, and the namespace and name of the lease that it then uses.
LEASE_PLACES = [
    (cluster_autoscaler, {}, "kube-system", "cluster-autoscaler"),
    (cluster_autoscaler, {"args": ["--namespace=own", "--leader-elect-resource-name", "lock"]},
     "own", "lock"),
    (cluster_autoscaler, {"args": ["--leader-elect-resource-namespace=own"]},
     "kube-system", "cluster-autoscaler"),
    (karpenter, {"env": variable("SYSTEM_NAMESPACE", "other")}, "own", "karpenter-leader-election"),
    (karpenter, {"env": variable("SYSTEM_NAMESPACE", "other"), "version": "1.0.9"},
     "other", "karpenter-leader-election"),
    (karpenter, {"env": variable("LEADER_ELECTION_NAME", "lock")}, "own", "lock"),
    (karpenter, {"env": variable("LEADER_ELECTION_NAMESPACE", "other"),
                 "args": ["--leader-election-namespace=third"]},
     "third", "karpenter-leader-election"),
]


def test_the_lease_is_asked_for_where_the_program_keeps_it(either):
    found = by_name(either([
        lease_by_name(build(namespace="own", name=f"case-{index}", **options), namespace, name)
        for index, (build, options, namespace, name) in enumerate(LEASE_PLACES)]).check())
    for index, (_, _, namespace, name) in enumerate(LEASE_PLACES):
        cells = [cell for cell in found[f"case-{index}"].cells(resource="leases")
                 if cell["namespace"] != "kube-node-lease"]
        assert {(cell["verb"], cell["namespace"], cell["name"], cell["decision"])
                for cell in cells} == {("create", namespace, None, "allowed"), *(
                    (verb, namespace, name, "allowed") for verb in ("get", "update"))}


def test_a_renamed_lease_is_a_gap_with_its_cause(either):
    install = working_autoscaler(args=["--leader-elect-resource-name=lock"])
    found = either(lease_by_name(install, "kube-system", "cluster-autoscaler")).check().autoscaler
    assert gaps(found) == parse(f"get,update {LEASES}")
    assert found.codes("cause") == {"resource-names"}
    assert "only for cluster-autoscaler" in found.said("cause")


def test_creating_the_lease_is_required_only_where_it_is_seen_to_be_absent(live, cluster, drarbac):
    admin = live(withhold(working_autoscaler(version="1.34.1"), f"create {LEASES}"))
    assert gaps(admin.check().autoscaler) == parse(f"create {LEASES}")
    unseeing = drarbac.using(cluster.token_user(SEARCH, REVIEW))
    assert "create on leases" in unseeing.check().expect(2).autoscaler.said("unknown")
    unseeing.check("--allow-partial").expect(0)

    path = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
    cluster.api.call("POST", path, {"metadata": {"name": "cluster-autoscaler"}})
    try:
        assert warned(admin.check().expect(0).autoscaler) == parse(f"create {LEASES}")
    finally:
        cluster.api.call("DELETE", f"{path}/cluster-autoscaler")


@pytest.mark.parametrize("install, texts", [
    (working_autoscaler(args=["--leader-elect=false"]), [f"create,get,update {LEASES}"]),
    (working_autoscaler(args=["--scale-down-enabled=false"]),
     ["get,update nodes", "get pods", "create pods/eviction"]),
    (working_autoscaler(args=["--write-status-configmap=false"]),
     ["create,get,update,delete,list,watch configmaps"]),
    (karpenter(env=variable("DISABLE_LEADER_ELECTION", "true")), [f"create,get,update {LEASES}"])])
def test_what_is_switched_off_is_not_asked_for(drarbac, install, texts):
    assert warned(drarbac.reading(withhold(install, *texts)).check().expect(0).autoscaler) == set()


BUFFERS = "capacitybuffers.autoscaling.x-k8s.io"
REQUESTS = "provisioningrequests.autoscaling.x-k8s.io"
ALL_READS = rule(["*"], ["list", "watch"], "*")


@pytest.mark.parametrize("version, flags, texts", [
    ("1.33.5", "--enable-provisioning-requests", [f"update {REQUESTS}/status"]),
    ("1.33.6", "--enable-provisioning-requests", [f"update,patch {REQUESTS}/status"]),
    ("1.35.0", "--capacity-buffer-controller-enabled", [f"update {BUFFERS}/status"]),
    ("1.35.0", "--capacity-buffer-pod-injection-enabled", []),
    ("1.36.1", "--capacity-buffer-controller-enabled",
     [f"update {BUFFERS}/status", "get,create,update podtemplates", "create pods"]),
    ("1.36.1", "--capacity-buffer-controller-enabled --capacity-buffer-pod-dry-run-enabled=false",
     [f"update {BUFFERS}/status", "get,create,update podtemplates"]),
    ("1.35.0", "--cloud-provider=kwok", ["create,delete nodes"]),
    ("1.35.0", "--cloud-provider=coreweave", ["patch nodepools.compute.coreweave.com"]),
    ("1.27.8", "--leader-elect-resource-lock=endpointsleases", ["get,create,update endpoints"])])
def test_the_writes_of_features_and_providers(drarbac, version, flags, texts):
    install = cluster_autoscaler(version, args=flags.split(), rules=[ALL_READS])
    assert gaps(drarbac.reading(install).check().autoscaler) == set().union(*map(parse, texts))


def test_huawei_cloud_deletes_nodes_as_its_pods_account_whatever_the_kubeconfig(drarbac):
    install = cluster_autoscaler(args=["--cloud-provider=huaweicloud", "--kubeconfig=/a"])
    assert warned(drarbac.reading(install).check().expect(2).autoscaler) == parse("delete nodes")


def test_a_warning_that_hangs_on_an_unread_flag_says_so(drarbac):
    install = cluster_autoscaler(rules=[rule()], args=["--status-config-map-name=$(NAME)"], env=[
        {"name": "NAME", "valueFrom": {"secretKeyRef": {"name": "settings", "key": "name"}}}])
    found = drarbac.reading(withhold(install, "update configmaps")).check().expect(0).autoscaler
    said = found.said("warning", "recommended")
    assert said.startswith("It may lack") and "Secret settings" in said


@pytest.mark.parametrize("arguments, words", [
    ("cluster-autoscaler --reads-only", "needs to read cluster-wide"),
    ("cluster-autoscaler -- --kubeconfig=/a", "as the user of --kubeconfig is left out"),
    ("cluster-autoscaler -- --leader-elect=no", "exits at start-up on --leader-elect=no"),
    ("karpenter", f"With kwoknodeclasses.{KWOK}, also add create on nodes")])
def test_the_printed_roles_say_what_they_leave_out(drarbac, arguments, words):
    assert words in drarbac("requirements", "-o", "rbac", *arguments.split()).expect(0).stdout


def test_reads_only_leaves_out_leases_and_writes(drarbac):
    run = drarbac.reading(cluster_autoscaler(rules=[rule()], writes=()))
    run.check().expect(1)
    found = run.check("--reads-only").expect(0).autoscaler
    assert (found["coverage"], found.remarks("warning")) == ("partial", [])


def test_an_account_alone_is_unknown_until_its_flags_are_given(live, cluster, drarbac):
    install = cluster_autoscaler("1.34.1", writes=())
    admin = live(install.account, install.role, install.binding)
    own = drarbac.using(cluster.write_kubeconfig(
        {"token": cluster.account_token(install.namespace, install.name)}))
    what = ["--component=cluster-autoscaler", "--target-version=1.34"]
    for run, who in ((admin, f"--service-account={install.id}"), (own, "--self")):
        assert "pods/eviction" in run.check(who, *what).autoscaler.said("unknown", "no-workload")
        found = run.check(who, *what, "--allow-partial").expect(0).autoscaler
        assert found["coverage"] == "partial" and "partial-coverage" in found.codes("warning")
        found = run.check(who, *what, "--", "--leader-elect=false").expect(1).autoscaler
        assert gaps(found) == parse("create pods/eviction") | parse("update nodes")


def test_flags_after_the_dashes_follow_the_workloads_and_need_one_component(drarbac, tmp_path):
    (tmp_path / "all.json").write_text(yaml.safe_dump_all([
        *withhold(working_autoscaler(), f"get {LEASES}"), *karpenter(dra=False)]))
    arguments = ["-f", "all.json", "--", "--leader-elect=false"]
    assert "--component" in drarbac.check(*arguments).cluster["error"]
    drarbac.check("--component=cluster-autoscaler", *arguments).expect(0)
    command = drarbac.check("--component=cluster-autoscaler", "-f", "all.json", "--",
                            "--expander=a b").cluster["fixCommand"]
    assert command.endswith(" -- '--expander=a b'")


# The requests of each real program through a scale-up and a scale-down, beyond its caches' reads.
SEEN_REQUESTS = {
    "cluster-autoscaler -- --cloud-provider=clusterapi": [
        (f"create,get,update {LEASES}", "kube-system", "cluster-autoscaler"),
        ("create,get,update,delete configmaps", "kube-system", "cluster-autoscaler-status"),
        ("create events", "default", None), ("get,update nodes", None, "a"),
        ("get pods", "shop", "a"), ("create pods/eviction", "shop", "a"),
        ("get,patch machinedeployments.cluster.x-k8s.io/scale", "fleet", "a"),
        ("get,patch machinesets.cluster.x-k8s.io/scale", "fleet", "a"),
        ("get,update machines.cluster.x-k8s.io", "fleet", "a")],
    "karpenter --enable-dra --vendor=aws": [
        (f"create,get,update {LEASES}", "own", "karpenter-leader-election"),
        ("create events", "default", None), ("patch,delete nodes", None, "a"),
        ("create pods/eviction", "shop", "a"), ("patch nodepools.karpenter.sh", None, "a"),
        ("create,patch,delete nodeclaims.karpenter.sh", None, "a"),
        ("patch nodeclaims.karpenter.sh/status", None, "a"),
        ("patch nodepools.karpenter.sh/status", None, "a")],
}


@pytest.mark.parametrize("arguments", SEEN_REQUESTS)
def test_the_printed_roles_allow_what_the_real_program_asks(live, cluster, drarbac, arguments):
    live(yaml.safe_load_all(drarbac("requirements", "-o", "rbac", "--service-account=own/it",
                                    *arguments.split()).expect(0).stdout))
    for text, namespace, name in SEEN_REQUESTS[arguments]:
        for group, path, verb in parse(text):
            resource, _, subresource = path.partition("/")
            assert cluster.api.review(
                "system:serviceaccount:own:it", group=group, resource=resource, verb=verb,
                subresource=subresource, namespace=namespace,
                name=None if verb == "create" and not subresource else name)["allowed"], text


@pytest.mark.parametrize("install, arguments", [
    (cluster_autoscaler("1.37.0", namespace="own"), "cluster-autoscaler"),
    (karpenter("1.15.0", namespace="own"), "karpenter --enable-dra --vendor=aws")])
def test_the_printed_roles_pass_and_hold_nothing_else(either, drarbac, install, arguments):
    roles = list(yaml.safe_load_all(
        drarbac("requirements", "-o", "rbac", "-n", "own", *arguments.split()).expect(0).stdout))
    assert {role["kind"] for role in roles} == {"ClusterRole", "Role"}
    bindings = [binding("it", role["metadata"]["name"], [account_subject("own", install.name)],
                        role["metadata"].get("namespace"), role["kind"]) for role in roles]
    found = either(install.account, install.workload, roles, bindings).check().expect(0).autoscaler
    asked = {(cell["group"], f"{cell['resource']}/{cell['subresource']}".rstrip("/"), cell["verb"])
             for cell in found["permissions"] if cell["need"] != "none"}
    assert warned(found) == set()
    assert {each for each in granted_by(roles) - asked
            if "ec2nodeclasses" not in each[1] and not each[1].endswith("/finalizers")} == set()
