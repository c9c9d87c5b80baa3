"""The report's formats: what they hold, that they are stable, and that hostile text is inert."""
import re
import shlex

import pytest
import yaml

from harness.objects import (DRA, THE_THREE, binding, cluster_autoscaler, grant, karpenter, new,
                             rule)
from harness.terminal import Terminal
from harness.withholding import withhold

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
HOSTILE = "x\x1b[2J\x9b\u202e\r\nFORGED '\"$(touch gotcha): #"


def test_json_has_the_contracts_fields(live):
    result = live(cluster_autoscaler()).check()
    assert {"apiVersion": "drarbac/v1", "kind": "Report",
            "verdict": "gaps"}.items() <= result.json.items()
    assert {"context": "test", "verdict": "gaps", "error": None}.items() <= result.cluster.items()
    found = result.autoscaler
    identity = {"namespace": "kube-system", "name": "cluster-autoscaler"}
    assert {"component": "cluster-autoscaler", "version": "1.35.0", "judgedAs": "1.35",
            "serviceAccount": identity, "workload": {"kind": "Deployment", **identity},
            "askedBy": "SubjectAccessReview"}.items() <= found.items()
    assert found["dra"]["state"] == "on" and "effect" in found.codes("effect")
    assert {(cell["resource"], cell["subresource"], cell["verb"], cell["need"])
            for cell in found.cells(group=DRA) if cell["need"] != "none"} == {
        (resource, "", verb, "recommended" if verb == "get" else "required")
        for resource in THE_THREE for verb in ("get", "list", "watch")}
    assert result.stderr == ""


def test_the_formats_say_the_same(either):
    run = either(cluster_autoscaler(), karpenter())
    result = run.check()
    assert yaml.safe_load(run("check", "-o", "yaml").expect(1).stdout) == result.json
    assert result.cluster["patch"] == run.patch()
    assert list(yaml.safe_load_all(run("fix", "--dry-run").stdout)) == run.patch()
    text = " ".join(run("check").expect(1).stdout.split())
    for found in (result.cluster, *result.autoscalers):
        for remark in found.remarks():
            assert " ".join(remark["message"].split()) in text


def test_the_table_marks_what_is_missing(live):
    text = live(karpenter(rules=[rule(["resourceslices"])]))("check").expect(1).stdout
    rows = {words[0]: words[1:] for words in map(str.split, reversed(text.splitlines())) if words}
    assert rows["resourceclaims"] == ["no", "MISSING", "MISSING", "none"]
    assert rows["resourceslices"] == ["yes", "yes", "yes", "none"]
    assert re.search("DRA RESOURCE +GET +LIST +WATCH +WRITES\n", text)
    assert "resourceclaims/status" not in rows and "kind: ClusterRoleBinding" in text


def test_the_table_has_the_gaps_outside_dra_and_no_dra_for_who_needs_none(drarbac):
    install = withhold(cluster_autoscaler("1.30.0", without=["pods"]), "update nodes")
    text = drarbac.reading(install)("check").expect(1).stdout
    assert re.search("\n  pods +yes +MISSING +MISSING +-\n", text)
    assert re.search("\n  nodes +(yes +){3}MISSING: update\n", text)
    assert "resourceslices" not in text and "services" not in text


def test_writes_take_one_column_and_in_wide_one_each(drarbac):
    run = drarbac.reading(cluster_autoscaler(rules=[rule(["resourceclaims/status"], ["patch"])]))
    assert re.search("resourceclaims/status +no +- +- +unneeded: patch\n", run("check").stdout)
    wide = run("check", "-o", "wide").stdout
    assert re.search("WATCH +CREATE +UPDATE +PATCH +DELETE +DELETECOLLECTION\n", wide)
    assert re.search("resourceclaims/status +no +- +- +- +no +unneeded +- +-\n", wide)


def ending(result):
    """The report's last paragraph."""
    return result.stdout.split("\n\n")[-1]


def test_it_ends_with_the_verdict_and_a_command_that_mends_the_gaps(live):
    admin = live(cluster_autoscaler(writes=()))
    verdict, *_, invitation, command = ending(admin("check").expect(1)).splitlines()
    assert (verdict, invitation) == ("GAPS: 1 autoscaler has gaps.", "To grant what is missing:")
    admin(*shlex.split(command)[2:], "--yes").expect(0)
    assert ending(admin("check").expect(0)).startswith("OK: ")


def test_the_ending_tells_each_failure_and_its_gravest_effect(drarbac):
    stale_first = karpenter(rules=[rule(["resourceclaims", "resourceslices"]),
                                   rule(["deviceclasses"], ["list"])], without=["nodepools"])
    no_patch = withhold(cluster_autoscaler(rules=[rule()]), "update nodes")
    told = ending(drarbac.reading(stale_first, no_patch)("check"))
    assert re.search("kube-system/cluster-autoscaler.*\n +Missing +update on nodes\n.*never", told)
    assert re.search("karpenter/karpenter.*\n +Missing +list and watch on nodepools\n.*no node",
                     told)


def test_beside_gaps_an_unknown_keeps_its_name_and_its_command(drarbac):
    run = drarbac.reading(karpenter(), cluster_autoscaler(args=["--kubeconfig=/other"]))
    _, name, unknown, check, *_, fix = ending(run("check").expect(2)).splitlines()
    assert "kube-system/cluster-autoscaler" in name and unknown.startswith("  Unknown ")
    assert "drarbac check --kubeconfig" in check and "drarbac fix" in fix


@pytest.mark.parametrize("path", ["-", "/dev/stdin", "/dev/fd/0"])
@pytest.mark.parametrize("each", [[], ["--each"]])
def test_a_command_for_piped_input_says_so_and_works(drarbac, path, each):
    manifests = yaml.safe_dump_all(cluster_autoscaler())
    report = drarbac("check", *each, "-f", path, stdin=manifests).stdout
    *_, invitation, command = report.splitlines()
    assert "pipe the same input" in invitation and command.endswith(" -f -")
    assert "ClusterRole" in drarbac(*shlex.split(command)[2:], stdin=manifests).expect(0).stdout


def test_a_pass_is_short_and_says_what_it_covers(live):
    admin = live(cluster_autoscaler(rules=[rule()]))
    text = admin("check").expect(0).stdout
    assert "start, lead, scale up and scale down" in text and "partial" not in text
    assert len(text.splitlines()) <= 8
    lines = admin("check", "--dra-only").expect(0).stdout.splitlines()
    assert lines[0].endswith("OK (partial: DRA only)") and lines[-1].startswith("OK (partial): ")


def test_a_what_if_speaks_of_what_would_happen(drarbac):
    run = drarbac.reading(cluster_autoscaler("1.33.0"))
    result = run("check", "--target-version=1.35").expect(1)
    assert "what would happen with release 1.35" in result.stdout
    assert "1.33.0 as" not in result.stdout and "would have gaps" in ending(result)
    fleet = run("check", "--target-version=1.35", "--each").stdout
    assert "GAPS if changed\n" in fleet and "cluster-autoscaler, with release 1.35" in fleet


def test_no_fix_is_suggested_where_no_grant_can_help(either):
    install = cluster_autoscaler(args=["--enable-dynamic-resource-allocation=false"], writes=())
    result = either(install)("check").expect(1)
    assert "drarbac fix" not in result.stdout
    assert ending(result).startswith("BLOCKED: ") and "Remove or correct" in ending(result)


def test_no_fix_is_suggested_for_a_change_that_would_not_work(live):
    text = live(cluster_autoscaler("1.33.0"))("check").expect(0).stdout
    assert "Switching DRA on would not work here" in text
    assert "before you switch it on" not in text
    assert "--enable-dra" not in text and "--target-version cluster-autoscaler=1.35" in text


def test_ignore_not_found_is_suggested_only_where_it_would_pass(admin):
    assert "--ignore-not-found" in admin("check").expect(2).stdout
    admin("check", "--ignore-not-found").expect(0)
    assert "--ignore-not-found" not in admin("check", "--as=nobody").expect(2).stdout


def test_an_unknown_ends_with_the_way_to_find_out(drarbac):
    result = drarbac.reading(cluster_autoscaler(args=["--kubeconfig=/other"]))("check").expect(2)
    assert ending(result).startswith("UNKNOWN: ")
    assert result.stdout.count("drarbac check --kubeconfig") == 1
    assert "drarbac check --kubeconfig" in result.stdout.splitlines()[-1]


def test_advice_on_recovery_is_not_shown_as_evidence(live):
    status = new("ConfigMap", "cluster-autoscaler-status", "kube-system",
                 data={"status": "autoscalerStatus: Initializing"})
    text = live(cluster_autoscaler(), status)("check").expect(1).stdout
    assert re.search("Evidence .*stuck", text) and re.search("Recovery .*restart", text)


@pytest.mark.parametrize("output", ["", "wide", "json", "yaml", "sarif", "junit", "markdown"])
@pytest.mark.parametrize("fleet", [[], ["--each"]])
def test_fail_on_warning_changes_only_the_exit_status(drarbac, output, fleet):
    arguments = ["check", *fleet, *([f"-o={output}"] if output else [])]
    arguments.append("--allow-partial")
    warned = drarbac.reading(cluster_autoscaler("1.99.0", rules=[rule()]))
    warned(*arguments).expect(0)
    failed = warned(*arguments, "--fail-on=warning").expect(1)
    if output in ("json", "yaml"):
        assert yaml.safe_load(failed.stdout)["verdict"] == "ok"
    if output in ("", "wide"):
        assert re.match("OK.*--fail-on warning", ending(failed))
    # That DRA could be switched on is no warning.
    drarbac.reading(karpenter(dra=False))(*arguments, "--fail-on=warning").expect(0)
    drarbac.reading(karpenter(name="unknown", args=["--kubeconfig=/other"]))(
        *arguments, "--fail-on=warning").expect(2)


def test_a_document_of_many_pieces_is_one_document(drarbac, tmp_path):
    installs = {"two": [*cluster_autoscaler(), *karpenter()], "none": [new("Namespace", "a")],
                "one": list(karpenter())}
    for name, objects in installs.items():
        (tmp_path / name).write_text(yaml.safe_dump_all(objects))
    arguments = ["--each", *(f"--filename={name}" for name in [*installs, "absent"])]
    result = drarbac.check(*arguments)
    assert [len(each["autoscalers"]) for each in result.json["clusters"]] == [2, 0, 1, 0]
    assert yaml.safe_load(drarbac("check", "-o=yaml", *arguments).stdout) == result.json
    assert '\n      "autoscalers": [{\n          "component": ' in result.stdout


def test_requirements_give_a_create_no_name(drarbac):
    text = drarbac("requirements").expect(0).stdout
    assert "create on leases.coordination.k8s.io in kube-system" in text
    assert "delete on configmaps named cluster-autoscaler-status in kube-system; create on" in text
    assert not re.search("create[^;\n]* named", text)


def test_wide_names_the_granting_binding(live):
    install = cluster_autoscaler()
    admin = live(install, grant("from-the-side", [rule()], install.subject))
    assert "from-the-side" in admin("check", "-o", "wide").expect(0).stdout


def test_the_same_state_gives_the_same_bytes(live):
    passing = cluster_autoscaler(namespace="b")
    admin = live(karpenter(), passing, cluster_autoscaler(namespace="a", kind="DaemonSet"),
                 [grant(f"twice-{number}", [rule()], passing.subject) for number in range(4)])
    for command in (["check"], ["fix", "--dry-run"]):
        assert len({admin(*command).stdout for _ in range(4)}) == 1
    assert len({re.sub(r'"reason":\s*".*', "", admin.check().stdout) for _ in range(4)}) == 1


def test_the_order_of_the_input_does_not_matter(drarbac):
    objects = [*karpenter(), *cluster_autoscaler(namespace="b"), *cluster_autoscaler(namespace="a")]
    forwards, backwards = (drarbac("check", "-f", "-", stdin=yaml.safe_dump_all(each)).stdout
                           for each in (objects, objects[::-1]))
    assert "GAPS" in forwards and forwards == backwards


def test_the_worst_verdict_counts_and_every_finding_is_shown(drarbac):
    installs = {"ok": cluster_autoscaler(name="a", rules=[rule()]),
                "gaps": cluster_autoscaler(name="b"),
                "blocked": cluster_autoscaler(
                    name="c", args=["--enable-dynamic-resource-allocation=false"]),
                "unknown": cluster_autoscaler(name="d", args=["--kubeconfig=/other"])}
    for count, worst in enumerate(installs, 1):
        result = drarbac.reading(list(installs.values())[:count]).check()
        assert result.json["verdict"] == worst
        assert [found["verdict"] for found in result.autoscalers] == list(installs)[:count]


def hostile_install():
    install = cluster_autoscaler(image=f"registry.example/{HOSTILE}/cluster-autoscaler:v1.35.0")
    install.mark(labels={"app.kubernetes.io/managed-by": "Helm"}, annotations={
        "meta.helm.sh/release-name": HOSTILE, "meta.helm.sh/release-namespace": HOSTILE})
    return [install, grant(f"local {HOSTILE}", [rule()], install.subject, "kube-system")]


@pytest.mark.parametrize("command", ["check", "check -o wide", "check -o json", "check -o yaml",
                                     "fix --dry-run"])
def test_text_from_a_cluster_cannot_drive_the_terminal(either, command):
    result = either(hostile_install())(*command.split())
    assert result.stdout and not CONTROL.search(result.stdout + result.stderr)
    assert not re.search(r"^\s*FORGED", result.stdout + result.stderr, re.MULTILINE)


def test_hostile_text_survives_json_yaml_and_the_shell(either):
    run = either(hostile_install())
    result = run.check()
    assert HOSTILE in result.autoscaler["image"]
    assert yaml.safe_load(run("check", "-o", "yaml").stdout) == result.json
    for remark in result.autoscaler.remarks():
        assert "gotcha):" not in shlex.split(remark["command"] or "")


def test_a_role_with_an_odd_name_is_fetched_and_named(live):
    install = cluster_autoscaler()
    odd = "a b?c#d:é"
    role, _ = grant(odd, [rule(verbs=["list"])], install.subject)
    found = live(install, role, binding(odd, odd, [install.subject])).check().autoscaler
    assert odd in found.said("cause", "verb-short")


@pytest.mark.parametrize("arguments, env, coloured", [
    ([], {}, True), ([], {"NO_COLOR": "1"}, False), (["--color=never"], {}, False),
    (["-o", "json"], {}, False)])
def test_colour_on_a_terminal(drarbac, arguments, env, coloured):
    run = drarbac.reading(cluster_autoscaler())
    shown = Terminal(run, "check", *arguments, env=env).finish().expect(1).stderr
    assert ("\x1b[" in shown) == coloured
    plain = re.sub(r"\x1b\[[\d;]*m| \\\r\n", "", shown)
    assert plain.split() == run("check", *arguments).stdout.split()
    assert "MISSING" in shown or "not-allowed" in shown


def test_a_failed_write_is_not_a_pass(drarbac):
    run = drarbac.reading(cluster_autoscaler())
    with open(__file__, "rb") as read_only:
        assert "error" in run("fix", "--dry-run", stdout=read_only).expect(2).stderr


@pytest.mark.parametrize("command", [
    "", "chekc", "check --no-such-flag", "check -o table-of-contents", "check stray",
    "check --component nothing", "check --service-account no-namespace",
    "check --target-version=banana", "check --self -f x.yaml", "check --all-contexts -f x.yaml",
    "fix --dry-run=maybe", "fix --all-contexts --yes", "fix --contexts=test --yes"])
def test_usage_errors_exit_2_before_any_request(drarbac, server, command):
    with server.audit() as events:
        result = drarbac.using(server.kubeconfig)(*command.split()).expect(2)
    assert result.stderr and result.stdout == "" and events == []
