"""`-f` on folders as people keep them: several environments, patches, and files of other tools."""
import copy
import json
import random

import pytest
import yaml

from harness.objects import (binding, cluster_autoscaler, flatten, grant, karpenter, new, role,
                             rule, workload)

BROKEN = cluster_autoscaler()
HEALTHY = cluster_autoscaler(rules=[rule()])
SECOND = cluster_autoscaler(namespace="meadow", name="second")
HELM_HEAD = "NAME: one\nLAST DEPLOYED: today\nHOOKS:\nMANIFEST:\n"


def text_of(*items):
    return yaml.safe_dump_all(json.loads(json.dumps(list(flatten(items)))), explicit_start=True)


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, (str, bytes)) else text_of(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def folder(drarbac, tmp_path):
    """`folder({NAME: CONTENT}, FLAG...)` checks a new folder with these files."""
    def check(files, *flags):
        name = f"folder{len(list(tmp_path.iterdir()))}"
        write(tmp_path / name, files)
        return drarbac.check("-R", "-f", name, *flags)
    return check


@pytest.mark.parametrize("files, verdict, code", [
    ({"all.yaml": BROKEN}, "gaps", 1),
    ({"all.yaml": BROKEN, "install.sh": "helm install k oci://example.com/karpenter/karpenter"},
     "unknown", 1),
    ({"workload.yaml": BROKEN.workload}, "unknown", 0),
    ({"all.yaml": BROKEN, "more.tpl": "{{ if .On }}\n" + text_of(
        grant("devices", [rule()], BROKEN.subject)) + "{{ end }}"}, "unknown", 0),
], ids=["all read", "another component unread", "no RBAC", "a grant unread"])
def test_fail_on_gaps_spares_a_gap_that_unread_files_may_mend(drarbac, tmp_path, files, verdict,
                                                              code):
    write(tmp_path / "deploy", files)
    assert drarbac.check("-f", "deploy").json["verdict"] == verdict
    drarbac("check", "-f", "deploy", "--fail-on=gaps").expect(code)


def test_fail_on_gaps_fails_beside_a_doubt_that_can_mend_nothing(drarbac, tmp_path):
    (tmp_path / "empty.log").write_text("")
    drarbac.reading(BROKEN)("check", "--fail-on=gaps", "--log-file=empty.log").expect(1)
    namesake = workload("cluster-autoscaler", "meadow", "example.com/own:1", "own")
    namesake["metadata"]["labels"] = {"app.kubernetes.io/name": "cluster-autoscaler"}
    namesake["spec"]["template"]["spec"]["containers"][0]["name"] = "cluster-autoscaler"
    beside = drarbac.reading(BROKEN, namesake)
    assert beside.check().cluster.remarks("unknown", "unrecognised-workload")
    beside("check", "--fail-on=gaps").expect(1)
    tokenless = copy.deepcopy(BROKEN.workload)
    tokenless["spec"]["template"]["spec"]["automountServiceAccountToken"] = False
    drarbac.reading(tokenless)("check", "--fail-on=gaps").expect(1)


def fragment(container=None, namespace="kube-system", **spec):
    pod = {"template": {"spec": {"containers": [container]}}} if container else {}
    return new("Deployment", HEALTHY.name, namespace, spec={**spec, **pod})


def of_kind(kind, api_version, spec):
    return {"apiVersion": api_version, "kind": kind,
            "metadata": {"name": "odd", "namespace": "meadow"}, "spec": spec}


# Two versions of an object

@pytest.mark.parametrize("first, second", [(HEALTHY, BROKEN), (BROKEN, HEALTHY)])
def test_one_environments_role_does_not_stand_in_for_anothers(folder, first, second):
    result = folder({"a/all.yaml": first, "b/all.yaml": second}).expect(1)
    assert list(result.environments.values()) == ["ok" if each is HEALTHY else "gaps"
                                                  for each in (first, second)]


def switched_by_config_map(value):
    install = karpenter(env=[], envFrom=[{"configMapRef": {"name": "settings"}}])
    return [install,
            new("ConfigMap", "settings", "karpenter", data={"IGNORE_DRA_REQUESTS": value})]


@pytest.mark.parametrize("kind, good, bad", [
    ("ConfigMap", switched_by_config_map("true"), switched_by_config_map("false")[1:]),
    ("ClusterRole", HEALTHY, [BROKEN.role]),
    ("ClusterRoleBinding", [BROKEN, grant("dra", [rule()], BROKEN.subject)],
     grant("dra", [rule()], SECOND.subject)),
])
def test_any_object_that_decides_may_have_two_versions(folder, kind, good, bad):
    folder({"a.yaml": good}).expect(0)
    said = folder({"a.yaml": good, "b.yaml": bad}).cluster.said("unknown", "two-versions")
    assert all(word in said for word in (kind, "a.yaml:", "b.yaml:", "--each"))


def test_two_copies_of_a_workload_in_one_stream_are_no_pass(drarbac):
    result = drarbac.reading(BROKEN, cluster_autoscaler("1.35.1", rules=[rule()])).check()
    assert "Deployment" in result.expect(2).cluster.said("unknown", "two-versions")


@pytest.mark.parametrize("index", [0, 1], ids=["role", "binding"])
@pytest.mark.parametrize("name", ["a.yaml", "z.yaml"])
def test_a_valid_version_does_not_stand_in_for_a_rejected_one(folder, index, name):
    items = grant("dra", [rule()], BROKEN.subject)
    rejected = copy.deepcopy(items[index])
    rejected["metadata"]["labels"] = {"chart": "1.0+build"}
    result = folder({"m.yaml": [BROKEN, items], name: [rejected]}).expect(2)
    assert "two-versions" in result.cluster.codes("unknown")


def test_a_part_of_an_aggregated_role_may_have_two_versions(folder):
    whole = new("ClusterRole", "whole", aggregationRule={
        "clusterRoleSelectors": [{"matchLabels": {"part": "yes"}}]})
    parts = [role("part", [rule()]), role("part", [rule(["nodes"], group="")])]
    for part in parts:
        part["metadata"]["labels"] = {"part": "yes"}
    files = {"a.yaml": [BROKEN, whole, binding("b", "whole", [BROKEN.subject]), parts[0]]}
    folder(files).expect(0)
    assert "ClusterRole part" in folder({**files, "b.yaml": parts[1:]}).cluster.said("unknown")


@pytest.mark.parametrize("rules, code", [([rule()], 0), ([], 1)])
def test_versions_with_one_verdict_give_it_whatever_their_order(folder, rules, code):
    install = cluster_autoscaler(rules=rules)
    one, other = (cluster_autoscaler(rules=[*rules, rule([name])]).role for name in "ab")
    results = [folder({"a.yaml": [first], "b.yaml": [second], "c.yaml": install}).expect(code)
               for first, second in [(one, other), (other, one)]]
    assert results[0].autoscaler["permissions"] == results[1].autoscaler["permissions"]
    assert "same verdict" in results[0].cluster.said("note", "passed-over")


def many_versions(subject, count):
    return {f"{side}.yaml": [grant(f"extra{number}", [rule([side], group="example.com")], subject)
                             for number in range(count)] for side in ("left", "right")}


def test_combinations_are_bounded_and_only_those_that_matter_count(folder):
    folder({"all.yaml": HEALTHY, **many_versions(HEALTHY.subject, 8)}).expect(0)
    folder({"all.yaml": HEALTHY, **many_versions(SECOND.subject, 40)}).expect(0)
    result = folder({"all.yaml": HEALTHY, **many_versions(HEALTHY.subject, 40)})
    assert "limit of 256" in result.cluster.said("unknown", "two-versions")


def test_a_later_argument_settles_a_folders_versions(folder, tmp_path):
    write(tmp_path, {"last.yaml": [HEALTHY.role]})
    folder({"a.yaml": HEALTHY, "b.yaml": [BROKEN.role]}, "-f", "last.yaml").expect(0)


def test_each_judges_every_argument_alone(drarbac, tmp_path):
    write(tmp_path, {"prod env/a.yaml": BROKEN, "staging/a.yaml": HEALTHY})
    flags = ["--each", "-R", "-f", "prod env", "-f", "staging"]
    result = drarbac.check(*flags, "-f", "absent").expect(2)
    assert [(entry["context"], entry["verdict"]) for entry in result.json["clusters"]] == [
        ("prod env", "gaps"), ("staging", "ok"), ("absent", "unknown")]
    command = result.json["clusters"][0]["fixCommand"]
    assert "-f 'prod env'" in command and "-R" in command
    assert "staging" not in command and "--each" not in command
    assert "prod env" in drarbac("check", *flags).expect(1).stdout


# What is passed over, and what never is

NODE_POOLS = "{% for a in b %}\napiVersion: karpenter.sh/v1\nkind: NodePool\nname: karpenter\n"
HARMLESS = {
    "a list of words": "- north\n- cluster-autoscaler\n",
    "plain text": "see the wiki\n",
    "a JSON patch": '[{"op": "replace", "path": "/spec/replicas", "value": 2}]',
    "another tool's rules": "rules:\n  line-length: disable\n",
    "JSON with comments": '{\n  // strict\n  "a": [1, 2}\n',
    "an address in a broken file": "# github.com/kubernetes/autoscaler\na: b: c\n",
    "bytes": b"\x00\x05\x16\x07\xff\xff",
    "half of a UTF-16 pair": b"\xff\xfea\x00\x00\xd8",
    "another chart's template": "kind: Deployment\nmetadata:\n  name: {{ .Release.Name }}\n",
    "a broken workload with Karpenter's labels":
        "kind: Deployment\nnodeSelector:\n\tkarpenter.sh/nodepool: a\n"
        "cluster-autoscaler.kubernetes.io/safe-to-evict: true\n",
    "a template of NodePools": NODE_POOLS,
    "no name": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "a-"}}],
    "a number in a ConfigMap": [new("ConfigMap", "cluster-autoscaler-x", "a", data={"a": 1})],
    "someone's bad role": [{**role("shop", []), "rules": [{"verbs": "get"}]}],
    "someone's old RBAC": [{**role("shop", []), "apiVersion": "rbac.authorization.k8s.io/v1beta1"}],
    "a hole in someone's image": [workload("shop", "shop", "{{ image }}")],
    "someone's joined files": text_of(role("a", [])) + text_of(role("b", []))[4:],
    "a fragment with no kind": "metadata: {name: cluster-autoscaler, labels: {a: b}}\n",
    "a patch of replicas": [fragment(replicas=2)],
    "a patch of resources": [fragment({"name": "main", "resources": {}}, namespace=None)],
}
OF_OTHER_KINDS = {
    "Pod": of_kind("Pod", "v1", SECOND.pod),
    "ReplicaSet": of_kind("ReplicaSet", "apps/v1", SECOND.workload["spec"]),
    "Rollout": of_kind("Rollout", "argoproj.io/v1alpha1", SECOND.workload["spec"]),
    "DeploymentConfig":
        of_kind("DeploymentConfig", "apps.openshift.io/v1", SECOND.workload["spec"]),
    "Job": of_kind("Job", "batch/v1", SECOND.workload["spec"]),
    "StatefulSet": of_kind("StatefulSet", "apps.kruise.io/v1beta1", SECOND.workload["spec"]),
    "ConfigMap": new("ConfigMap", "odd", "meadow", data={"addon.yaml": text_of(SECOND)}),
    "ManifestWork": of_kind("ManifestWork", "example.com/v1",
                            {"manifests": [workload("a", "b", "c"), SECOND.workload]}),
}
NEVER_PASSED = {
    "a syntax error": text_of(SECOND) + "a: b: c\n",
    "a syntax error before it": "a: b: c\n" + text_of(SECOND),
    "only its image": "kind: Deployment\n\timage: mirror/kubernetes/autoscaler:v1.35.0\n",
    "UTF-16 with no mark": text_of(SECOND).encode("utf-16-le"),
    "cut-off JSON": json.dumps({"kind": "List", "items": list(SECOND)})[:-9],
    "a template of NodePools and more": NODE_POOLS + "apiVersion: apps/v1\n",
    "a slip in the kind": [{**SECOND.workload, "kind": "deployment"}],
    "no kind": [{key: value for key, value in SECOND.workload.items() if key != "kind"}],
    "joined files": text_of(SECOND.workload) + text_of(role("shop", []))[4:],
    "joined lists": "".join(yaml.safe_dump({"kind": "List", "items": items})
                            for items in ([role("a", [])], [role("b", [])])),
    "a bad version of its role": [{**HEALTHY.role, "rules": [{"verbs": "get"}]}],
    "after Helm's notes": HELM_HEAD + "NOTES:\nEnjoy: it: all\n" + text_of(SECOND),
    "right after Helm's notes": HELM_HEAD + "NOTES:\nEnjoy\n" + text_of(SECOND.workload)[4:],
    "a patch of arguments": [fragment({"name": "main", "args": ["--v=4"]})],
    "a patch of the image": [fragment({"name": "main", "image": "mirror/scaler:v1.36.0"})],
    "a patch with no namespace": [fragment({"name": "main", "env": []}, namespace=None)],
    **{f"a {kind}": [item] for kind, item in OF_OTHER_KINDS.items()},
}


@pytest.mark.parametrize("name", HARMLESS)
def test_what_cannot_bear_on_the_verdict_is_passed_over_with_a_note(folder, name):
    result = folder({"all.yaml": HEALTHY, "odd.yaml": HARMLESS[name]}).expect(0)
    assert result.autoscaler["verdict"] == "ok"
    assert "odd.yaml" in result.cluster.said("note", "passed-over")


@pytest.mark.parametrize("name", NEVER_PASSED)
def test_what_may_bear_on_it_is_named_and_never_passes(folder, name):
    result = folder({"all.yaml": HEALTHY, "odd.yaml": NEVER_PASSED[name]}, "--ignore-not-found")
    assert result.code != 0
    assert "odd.yaml" in result.stdout or len(result.autoscalers) == 2


def test_unrelated_files_and_their_order_change_no_verdict(folder):
    chance = random.Random(12)
    for _ in range(12):
        for decisive, passes in [([HEALTHY], True), ([BROKEN], False),
                                 ([HEALTHY, chance.choice(list(NEVER_PASSED.values()))], False)]:
            plain = folder({f"{index}.yaml": item for index, item in enumerate(decisive)})
            contents = decisive + chance.sample(list(HARMLESS.values()), 8)
            chance.shuffle(contents)
            mixed = folder({f"{index}.yaml": item for index, item in enumerate(contents)})
            assert (mixed.json["verdict"], mixed.code == 0) == (plain.json["verdict"], passes)


def test_what_can_only_grant_more_matters_only_to_a_check_that_fails(folder):
    odd = "kind: RoleBinding\nsubjects: [system:serviceaccounts\n"
    folder({"all.yaml": HEALTHY, "odd.yaml": odd}).expect(0)
    assert "odd.yaml" in folder({"all.yaml": BROKEN, "odd.yaml": odd}).cluster.said("unknown")


def test_one_note_sums_up(folder):
    result = folder({"all.yaml": HEALTHY, **{f"{n}.yaml": "- a\n- b\n" for n in range(9)}})
    [note] = result.cluster.remarks("note", "passed-over")
    assert "and 6 more" in note["message"]


def test_a_template_is_known_by_its_path(folder):
    template = "kind: Deployment\nmetadata: {name: {{ .name }}}\nspec: {containers: {{ .all }}}\n"
    folder({"all.yaml": HEALTHY, "shop/a.yaml": template}).expect(0)
    assert "template" in folder({"all.yaml": HEALTHY, "karpenter/a.yaml": template}).stdout


def test_a_link_that_is_not_read_is_told_of(drarbac, tmp_path):
    write(tmp_path, {"top/all.yaml": HEALTHY, "elsewhere/second.yaml": SECOND})
    (tmp_path / "top" / "linked").symlink_to("../elsewhere")
    (tmp_path / "top" / ".#all.yaml").symlink_to("an editor's lock")
    said = drarbac.check("-R", "-f", "top").expect(2).cluster.said("unknown")
    assert "elsewhere/second.yaml" in said and "behind a link" in said
    (tmp_path / "top" / "gone.yaml").symlink_to("nowhere")
    result = drarbac.check("-f", "top", "--exclude", "linked").expect(2)
    assert "gone.yaml" in result.cluster.said("unknown") and result.autoscaler["verdict"] == "ok"


@pytest.mark.parametrize("name", ["a syntax error", "a slip in the kind", "a Rollout",
                                  "a patch of arguments", "joined files"])
def test_only_the_chosen_component_can_fail_the_check(folder, name):
    files = {"a.yaml": HEALTHY, "odd.yaml": NEVER_PASSED[name],
             "karpenter.yaml": karpenter(rules=[rule()])}
    assert folder(files).code != 0
    folder(files, "--component", "karpenter").expect(0)


def test_a_component_that_is_not_checked_fails_nothing(folder):
    pod = workload("queue", "meadow", "registry.example/kueue:v0.15.0")["spec"]["template"]["spec"]
    for content in ([of_kind("Pod", "v1", pod)], "image: kueue:v0.15.0\na: b: c\n"):
        files = {"all.yaml": HEALTHY, "odd.yaml": content}
        folder(files).expect(0)
        assert "odd.yaml" in folder(files, "--all-components").expect(2).stdout


def test_a_patch_never_replaces_its_workload(drarbac):
    sidecar = fragment({"name": "proxy", "image": "proxy:1"})
    for items in ([BROKEN, sidecar], [sidecar, BROKEN]):
        result = drarbac.reading(items).check("--ignore-not-found").expect(2)
        assert result.autoscaler["verdict"] == "gaps"
        assert "patch" in result.cluster.said("unknown", "not-rendered")


def test_a_faulty_config_map_matters_when_a_switch_is_in_it(drarbac):
    result = drarbac.reading(switched_by_config_map(False)).check().expect(2)
    assert "data.* must be a string" in result.autoscaler.said("unknown")


# Workloads of other kinds

@pytest.mark.parametrize("kind", OF_OTHER_KINDS)
def test_a_workload_of_another_kind_is_unknown(folder, kind):
    said = folder({"odd.yaml": [OF_OTHER_KINDS[kind]]}, "--ignore-not-found").cluster.said(
        "unknown", "unread-input")
    assert f"odd.yaml:2: {kind} meadow/odd" in said and "--service-account meadow/second" in said


def test_the_suggested_flags_judge_its_account(drarbac):
    run = drarbac.reading(SECOND.account, SECOND.role, SECOND.binding, OF_OTHER_KINDS["Rollout"])
    run.check("--service-account", SECOND.id, "--component", "cluster-autoscaler",
              "--target-version", "1.35").expect(1)


def test_the_pods_of_a_workload_in_the_same_dump_are_that_workload(drarbac):
    def owned(kind, name, owner_kind, owner):
        item = copy.deepcopy(OF_OTHER_KINDS[kind])
        item["metadata"] = {"name": name, "namespace": HEALTHY.namespace,
                            "ownerReferences": [{"kind": owner_kind, "name": owner}]}
        return item
    replicas = owned("ReplicaSet", f"{HEALTHY.name}-5d8", "Deployment", HEALTHY.name)
    pod = owned("Pod", "pod", "ReplicaSet", f"{HEALTHY.name}-5d8")
    drarbac.reading(pod, replicas, HEALTHY).check().expect(0)
    drarbac.reading(pod, HEALTHY).check().expect(0)
    drarbac.reading(owned("Pod", "pod", "ReplicaSet", "elsewhere-5d8"), HEALTHY).check().expect(2)


# Placeholders

@pytest.mark.parametrize("tag", ["{{ ca_version }}", "${TAG}", "<YOUR VERSION>"])
def test_a_placeholder_in_a_tag_is_an_unreadable_version(drarbac, tag):
    run = drarbac.reading(cluster_autoscaler(image=f"registry.example/cluster-autoscaler:{tag}"))
    assert run.check().expect(2).autoscaler["version"] is None
    run.check("--target-version", "1.33").expect(0)


@pytest.mark.parametrize("namespace", ["{{ namespace }}", "${NAMESPACE}"])
def test_a_placeholder_in_a_namespace_is_a_name(drarbac, namespace):
    install = cluster_autoscaler(namespace=namespace, rules=[rule()])
    install.role["metadata"]["name"] = install.binding["roleRef"]["name"] = "scaler"
    install.binding["metadata"]["name"] = "scaler"
    found = drarbac.reading(install).check().expect(0).autoscaler
    assert found["serviceAccount"]["namespace"] == namespace
