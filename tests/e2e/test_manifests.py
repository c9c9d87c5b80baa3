"""`-f`: the forms that manifests come in, what the files cannot tell, and bad input."""
import json
import re

import pytest
import yaml

from harness.objects import (THE_THREE, binding, cluster_autoscaler, definition, dra_reads, grant,
                             granted_by, new, role, rule, workload)
from harness.programs import BINARY

INSTALL = cluster_autoscaler()
OBJECTS = json.loads(json.dumps(list(INSTALL)))
CLEAN = yaml.safe_dump_all(OBJECTS, explicit_start=True)
CLEAN_LINES = CLEAN.count("\n")
DRY_RUN_HEAD = ("NAME: scaler\nLAST DEPLOYED: Mon Jan  5 10:00:00 2026\nNAMESPACE: kube-system\n"
                "STATUS: pending-install\nREVISION: 1\nTEST SUITE: None\nHOOKS:\nMANIFEST:\n")

SAME_AS_CLEAN = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "UTF-16LE": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "no final newline": CLEAN.rstrip(),
    "empty documents": CLEAN.replace("---\n", "---\n---\n# Source: a.yaml\n\n---\n") + "---\n",
    "comments": CLEAN.replace("\n", "  # {{ not a template }}\n"),
    "anchors": CLEAN.replace("  verbs:\n  - get\n  - list\n  - watch\n", "  verbs: *read\n")
                    .replace("*read", "&read [get, list, watch]", 1),
    "merge keys": CLEAN.replace("roleRef:\n", "roleRef:\n  <<: {name: overridden}\n"),
    "null lists": CLEAN.replace("        name: main\n", "        name: main\n        env:\n")
    + yaml.safe_dump_all([{**role("r", []), "rules": None},
                          {**binding("r", "r", []), "subjects": None},
                          {"apiVersion": "v1", "kind": "List", "items": None}],
                         explicit_start=True),
    "other kinds": CLEAN + yaml.safe_dump_all([
        definition("example.com", "things", "Thing"),
        {**workload("shop", "kube-system", "shop:1"), "apiVersion": "example.com/v1"},
        new("ConfigMap", "alerts", "kube-system", data={"text": "{{ $labels.pod }} is down"})],
        explicit_start=True),
    "a YAML List": yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": OBJECTS}),
    "a JSON List": json.dumps({"apiVersion": "v1", "kind": "List", "items": OBJECTS}, indent="\t"),
    "a JSON stream": "\n".join(json.dumps(item, indent=2) for item in OBJECTS),
    "typed lists": yaml.safe_dump_all(
        {"apiVersion": item["apiVersion"], "kind": item["kind"] + "List",
         "items": [{key: item[key] for key in item.keys() - {"apiVersion", "kind"}}]}
        for item in OBJECTS),
    "typed lists whose kind comes last": "".join(json.dumps(
        {"items": [{key: item[key] for key in item.keys() - {"apiVersion", "kind"}}],
         "apiVersion": item["apiVersion"], "kind": item["kind"] + "List"}) for item in OBJECTS),
    "a List within a List": json.dumps({"items": [{"kind": "List", "items": OBJECTS}]}),
    "a JSON array": json.dumps(OBJECTS),
    "JSON documents between ---": "\n---\n".join(map(json.dumps, OBJECTS)),
    "JSON with a last comma": json.dumps({"kind": "List", "items": OBJECTS})[:-2] + ",]}",
    "an anchor in an earlier item": yaml.safe_dump({"kind": "List", "items": [
        {"kind": "Template", "rules": OBJECTS[1]["rules"]}, *OBJECTS]}),
    "a merge that brings a kind": CLEAN.replace(
        "---\n", "---\n<<: {kind: Secret, metadata: {name: overridden}}\n"),
    "UTF-16 of helm install --dry-run":
        ("\ufeff" + DRY_RUN_HEAD + CLEAN + "NOTES:\n\u0a0a: \U0001f600: [\n").encode("utf-16-le"),
    "notes with a rule and an example": DRY_RUN_HEAD + CLEAN +
        "NOTES:\nNext\n---\nTry this:\napiVersion: karpenter.sh/v1\nkind: NodePool\nEOF\n",
    "helm template of an OCI chart":
        f"Pulled: registry.example/chart:1.0\nDigest: sha256:{'0' * 64}\n" + CLEAN,
    "helm install --dry-run":
        DRY_RUN_HEAD + CLEAN + "\nNOTES:\nTo check: run this: kubectl get pods\n\t* and [smile\n",
    "helm upgrade --dry-run":
        'Release "scaler" has been upgraded. Happy Helming!\n' + DRY_RUN_HEAD + CLEAN,
}

ALIAS_BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
# What follows a whole, valid install, and what the error must say.
BAD = {
    "a syntax error": ("kind: ConfigMap\ndata: a: b\n", rf"bad\.yaml:{CLEAN_LINES + 3}\b"),
    "a cut-off string": ('kind: "Config', r"bad\.yaml:\d+"),
    "a template value": ("apiVersion: v1\nkind: ServiceAccount\nmetadata:\n"
                         "  name: {{ .Values.name }}\n", "template"),
    "a template block": ("{{- if .Values.rbac.create }}\nkind: Role\n{{- end }}\n", "template"),
    "an unknown alias": ("kind: *nowhere\n", r"bad\.yaml:\d+"),
    "an alias bomb": (ALIAS_BOMB, "alias"),
    "deep nesting": ("a: " + "[" * 100_000, "deep|nest"),
    "a NUL": ("kind: a\0b\n", r"bad\.yaml"),
    "rules of the wrong type": (yaml.safe_dump({**INSTALL.role, "rules": "all"}), r"bad\.yaml"),
    "a list that goes on wrongly": ('{"items": [{"kind": "Node"} {}]}', r"bad\.yaml:\d+"),
    "plain text": ("see the wiki\n", "plain text"),
}


def without_lines(result):
    return re.sub(r'"line": \d+', "", result.stdout)


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_every_form_gives_the_clean_files_result(drarbac, form):
    assert SAME_AS_CLEAN[form] != CLEAN
    clean = drarbac.check("-f", "-", stdin=CLEAN)
    assert clean.autoscaler.missing == set(THE_THREE)
    result = drarbac.check("-f", "-", stdin=SAME_AS_CLEAN[form])
    assert without_lines(result) == without_lines(clean)


@pytest.mark.parametrize("fault", BAD)
def test_nothing_is_judged_from_half_of_the_input(drarbac, tmp_path, fault):
    text, message = BAD[fault]
    (tmp_path / "bad.yaml").write_text(f"{CLEAN}---\n{text}")
    result = drarbac.check("-f", "bad.yaml").expect(2)
    assert re.search(message, result.cluster["error"]) and result.autoscalers == []
    plain = drarbac("fix", "--dry-run", "-f", "bad.yaml").expect(2)
    assert plain.stdout == "" and re.search(message, plain.stderr)


@pytest.mark.parametrize("path, message", [
    ("absent.yaml", "absent.yaml"), ("empty", "empty"), ("huge.yaml", "MiB"), ("/dev/zero", "MiB")])
def test_paths_that_cannot_be_read(drarbac, tmp_path, path, message):
    (tmp_path / "empty").mkdir()
    with open(tmp_path / "huge.yaml", "wb") as sparse:
        sparse.truncate(1 << 33)
    assert message in drarbac.check("-f", path, "--ignore-not-found").expect(2).cluster["error"]


def test_a_rule_with_many_groups_and_resources_is_read(drarbac):
    words = [f"word{number}" for number in range(20_000)]
    wide = role("wide", [{"apiGroups": words, "resources": words, "verbs": ["get"]}])
    drarbac.reading(cluster_autoscaler(rules=[rule()]), wide).check().expect(0)


@pytest.mark.parametrize("form, needle", [
    ("CRLF", "image:"), ("a YAML List", "image:"), ("helm install --dry-run", "image:"),
    ("a JSON List", '"apps/v1"')])
def test_a_workload_has_its_file_and_line(drarbac, tmp_path, form, needle):
    text = SAME_AS_CLEAN[form]
    (tmp_path / "all").write_bytes(text.encode())
    line = text[:text.index(needle)].count("\n") + (0 if "JSON" in form else 1)
    assert drarbac.check("-f", "all").autoscaler["location"] == {"file": "all", "line": line}


def test_an_empty_pipe_is_not_a_pass(drarbac):
    drarbac.check("-f", "-", stdin="").expect(2)


def test_folders_and_several_files(drarbac, tmp_path):
    (tmp_path / "all" / "deeper").mkdir(parents=True)
    (tmp_path / "all" / "README.md").write_text("not: a: manifest")
    (tmp_path / "all" / "install.yml").write_text(CLEAN)
    (tmp_path / "all" / "deeper" / "loop").symlink_to("..")
    for index, item in enumerate(grant("dra", [rule()], INSTALL.subject)):
        (tmp_path / "all" / "deeper" / f"{index}.json").write_text(json.dumps(item))
    assert "-f all -R" in drarbac.check("-f", "all").expect(2).cluster.said("unknown")
    drarbac.check("-f", "all", "-R").expect(0)
    drarbac.check("-f", "-", "-f", "all/deeper", stdin=CLEAN).expect(0)


def test_a_later_object_replaces_an_earlier_one(drarbac):
    mended = cluster_autoscaler(rules=[rule()])
    assert drarbac.reading(INSTALL, mended).check().autoscaler["verdict"] == "ok"
    assert drarbac.reading(mended, INSTALL).check().autoscaler["verdict"] == "gaps"


@pytest.mark.parametrize("arguments, namespace, verdict", [
    ([], "kube-system", "ok"), (["-n", "default"], "default", "gaps")])
def test_a_missing_namespace(drarbac, arguments, namespace, verdict):
    install = cluster_autoscaler(rules=[rule()])
    for item in install:
        item["metadata"].pop("namespace", None)
    found = drarbac.reading(install).check(*arguments).autoscaler
    assert (found["serviceAccount"]["namespace"], found["verdict"]) == (namespace, verdict)


def test_bindings_that_allow_two_namespaces_leave_it_to_the_user(drarbac):
    install = cluster_autoscaler(rules=[rule()])
    del install.workload["metadata"]["namespace"]
    install.binding["subjects"].append({**install.subject, "namespace": "meadow"})
    said = drarbac.reading(install).check().expect(2).cluster.said("unknown")
    assert "kube-system and meadow" in said and "-n kube-system" in said


def test_the_report_says_that_it_saw_only_the_files(drarbac):
    result = drarbac.reading(INSTALL).check()
    assert (result.cluster["context"], result.autoscaler["askedBy"]) == (None, "manifests")
    assert "files-only" in result.cluster.codes("note")


def test_a_role_outside_the_files_matters_only_if_the_answer_hangs_on_it(drarbac):
    def bound_to(name, install=INSTALL):
        return drarbac.reading(install, binding("extra", name, [INSTALL.subject])).check()
    assert "elsewhere" in bound_to("elsewhere").expect(2).autoscaler.said("unknown", "no-answer")
    bound_to("elsewhere", cluster_autoscaler(rules=[rule()])).expect(0)
    bound_to("cluster-admin").expect(0)


def test_an_aggregated_role_whose_parts_are_elsewhere_is_unknown(drarbac):
    gathering = new("ClusterRole", "gathering", aggregationRule={
        "clusterRoleSelectors": [{"matchLabels": {"part": "yes"}}]})
    run = drarbac.reading(INSTALL, gathering, binding("extra", "gathering", [INSTALL.subject]))
    assert "gathering" in run.check().expect(2).autoscaler.said("unknown", "no-answer")


def test_the_patch_for_files_mends_them(drarbac):
    patch = drarbac("fix", "--dry-run", "-f", "-", stdin=CLEAN).expect(0).stdout
    assert granted_by(yaml.safe_load_all(patch)) == dra_reads()
    mended = f"{CLEAN}---\n{patch}"
    drarbac.check("-f", "-", stdin=mended).expect(0)
    assert drarbac("fix", "--dry-run", "-f", "-", stdin=mended).expect(0).stdout == ""


@pytest.mark.parametrize("output", ["yaml", "json"])
def test_a_dump_gets_the_live_answer(live, cluster, drarbac, output):
    expected = live(INSTALL, grant("g", [rule(["resourceslices"])], INSTALL.subject)).check()
    dump = cluster.run("kubectl", "get", "deploy,sa,clusterroles,clusterrolebindings,roles,"
                       "rolebindings", "-A", "--show-managed-fields", "-o", output).stdout
    result = drarbac.check("-f", "-", stdin=dump)
    assert result.autoscaler.missing == expected.autoscaler.missing
    assert granted_by(result.cluster["patch"]) == granted_by(expected.cluster["patch"])


@pytest.mark.parametrize("command", ["check", "fix --dry-run"])
def test_no_socket_is_opened_and_no_kubeconfig_read(drarbac, server, tmp_path, command):
    (tmp_path / "install.yaml").write_text(CLEAN)
    result = drarbac.using(server.kubeconfig)(
        *command.split(), "-f", "install.yaml",
        program=["strace", "-f", "-s999", "-o", "trace", "-e", "trace=%network,%file", BINARY],
        env={"LSAN_OPTIONS": "detect_leaks=0"})  # The leak check cannot run under a tracer.
    trace = (tmp_path / "trace").read_text()
    assert INSTALL.patch_name in result.stdout and '"install.yaml", O_RDONLY' in trace
    assert not re.search(r"\b(socket|connect)\(", trace) and str(server.kubeconfig) not in trace
