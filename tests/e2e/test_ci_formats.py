"""-o sarif, junit and markdown, held to the JSON report and read by real parsers."""
import json
import os
import random
import re
import textwrap
from urllib.parse import unquote_to_bytes

import pytest
import yaml

from harness.formats import (fingerprints, outcomes, place, read_junit, read_sarif,
                             render_markdown, sarif_message, table_rows, text_of,
                             text_outside_code)
from harness.gitops import helm_release, source, stream, write
from harness.loopback import dead_port
from harness.objects import cluster_autoscaler, karpenter, new, rule
from harness.withholding import withhold

FORMATS = ("sarif", "junit", "markdown")
ALERTS = {"unknown": "error", "blocker": "error", "effect": "error", "cause": "error",
          "warning": "warning", "heads-up": "note"}
SUBJECT = "cluster-autoscaler, Deployment kube-system/cluster-autoscaler"
HEALTHY = cluster_autoscaler(rules=[rule()])
WARNED = withhold(cluster_autoscaler(rules=[rule()]), "create,patch events")
INPUTS = {
    "ok": [HEALTHY],
    "warning": [WARNED],
    "heads-up": [karpenter(dra=False), cluster_autoscaler("1.34.1")],
    "gaps": [withhold(cluster_autoscaler(), "update nodes"), karpenter(rules=[rule()])],
    "blocked": [cluster_autoscaler(args=["--enable-dynamic-resource-allocation=false"], writes=())],
    "unknown": [cluster_autoscaler(rules=[rule()], args=["--kubeconfig=/other"])],
    "none": [new("ServiceAccount", "web", "web")],
    "unrendered": [karpenter(rules=[rule()]), source("https://charts.example"), helm_release()],
    "broken": "kind: [",
}


def every_format(run, *arguments, **options):
    """The JSON report, and the others parsed. They must agree with it, and exit alike."""
    plain = run("check", "-o", "json", *arguments, **options)
    sarif, junit, page = (
        read(run("check", "-o", name, *arguments, **options).expect(plain.code).stdout)
        for name, read in zip(FORMATS, (read_sarif, read_junit, render_markdown)))
    report = plain.json
    assert sarif["properties"]["verdict"] == report["verdict"]
    assert text_of(page[0]) == f"kubectl drarbac: {report['verdict'].upper()}"
    assert any(outcomes(junit).values()) == (plain.code != 0)
    return report, sarif, junit, page


def assert_nothing_is_lost(report, sarif, junit, page):
    findings = [found for each in report["clusters"] for found in each["autoscalers"]]
    remarks = [remark for part in (*report["clusters"], *findings) for remark in part["remarks"]]
    errors = [each["error"] for each in report["clusters"] if each["error"]]
    alerts = [remark for remark in remarks if remark["kind"] in ALERTS]
    [invocation] = sarif["invocations"]
    assert sorted((each["ruleId"], each["level"]) for each in sarif["results"]) == sorted(
        [(f"{each['kind']}/{each['code']}", ALERTS[each["kind"]]) for each in alerts]
        + [("error/check-failed", "error")] * len(errors))
    assert invocation["executionSuccessful"] == (len(errors) < len(report["clusters"]))

    in_sarif = " ".join(map(sarif_message, (*sarif["results"],
                                            *invocation["toolExecutionNotifications"])))
    gaps = [cell["resource"] for found in findings for cell in found["permissions"]
            if (cell["need"], cell["decision"]) == ("required", "not-allowed")]
    fixes = [each["fixCommand"] for each in report["clusters"] if each["verdict"] != "blocked"]
    # A fleet's page leaves out the notes of clusters that have nothing else to say.
    on_page = alerts if len(report["clusters"]) > 1 else remarks
    for text, told in (in_sarif, remarks), (text_of(junit), remarks), (text_of(page), on_page):
        for said in (*errors, *gaps, *fixes,
                     *(each[key] for each in told for key in ("message", "command"))):
            assert not said or said in text


@pytest.mark.parametrize("name, types", [
    ("ok", set()), ("warning", set()), ("heads-up", set()), ("gaps", {"gaps"}),
    ("blocked", {"blocked"}), ("unknown", {"unknown"}), ("none", {"unknown"}),
    ("unrendered", {"unknown"}), ("broken", {"unknown"})])
def test_every_outcome_in_files(drarbac, tmp_path, name, types):
    write(tmp_path, {"in.yaml": INPUTS[name]})
    report, sarif, junit, page = every_format(drarbac, "-f", "in.yaml")
    assert_nothing_is_lost(report, sarif, junit, page)
    assert set(outcomes(junit).values()) - {None} == types
    assert len(junit.findall(".//error")) == ("unknown" in types)
    assert {place(each)[0] for each in sarif["results"]} <= {"in.yaml"}


def test_each_input_is_a_suite_and_a_row(drarbac, tmp_path):
    write(tmp_path, {f"{name}.yaml": content for name, content in INPUTS.items()})
    names = [f"{name}.yaml" for name in INPUTS]
    report, sarif, junit, page = every_format(drarbac, "--each", *(f"-f{name}" for name in names))
    assert_nothing_is_lost(report, sarif, junit, page)
    assert [suite.get("name") for suite in junit] == names
    assert {place(each)[0] for each in sarif["results"]} == set(names) - {"ok.yaml"}
    rows = table_rows(page)
    assert rows[0] == ["Environment", "Checked", "Version", "Verdict"]
    assert ["ok.yaml", SUBJECT, "1.35.0", "OK"] in rows
    assert list(dict.fromkeys(row[-1] for row in rows[1:])) == [
        "UNKNOWN", "BLOCKED", "GAPS", "OK", "no gap found"]
    assert {row[0] for row in rows if row[-1] == "UNKNOWN"} == {
        each["context"] for each in report["clusters"] if each["verdict"] == "unknown"}


def test_a_cluster_and_a_fleet_with_a_failed_one(drarbac, live, cluster, tmp_path):
    parsed = every_format(live(cluster_autoscaler()))
    assert_nothing_is_lost(*parsed)
    assert {place(each) for each in parsed[1]["results"]} == {
        ("cluster/test/kube-system/Deployment/cluster-autoscaler", 1)}

    config = json.loads(cluster.kubeconfig.read_text())
    with dead_port() as port:
        config["clusters"].append(
            {"name": "down", "cluster": {"server": f"https://127.0.0.1:{port}"}})
        config["contexts"].append(
            {"name": "../a:b", "context": {"cluster": "down", "user": "test"}})
        write(tmp_path, {"fleet": json.dumps(config)})
        fleet = drarbac.using(tmp_path / "fleet")
        report, sarif, junit, page = every_format(fleet, "--all-contexts")
        assert_nothing_is_lost(*every_format(fleet, "--context", "../a:b"))
    assert_nothing_is_lost(report, sarif, junit, page)
    assert place(sarif["results"][0]) == ("cluster/%2E%2E%2Fa%3Ab", 1)
    assert outcomes(junit) == {("../a:b", "search"): "unknown", ("test", SUBJECT): "gaps",
                               ("test", "search"): None}
    assert table_rows(page)[1:] == [
        ["../a:b", "-", "the check failed", "-", "UNKNOWN"],
        ["test", report["clusters"][1]["kubernetesVersion"], SUBJECT, "1.35.0", "GAPS"]]


def test_a_usage_error_is_a_document_too(drarbac):
    parsed = every_format(drarbac, "--target-version", "soon")
    assert parsed[0]["clusters"][0]["error"]
    assert_nothing_is_lost(*parsed)


def test_an_account_with_no_workload_says_that_its_check_is_partial(drarbac):
    parsed = every_format(drarbac.reading(HEALTHY.account, HEALTHY.role, HEALTHY.binding),
                          "--service-account", HEALTHY.id, "--component", "cluster-autoscaler",
                          "--target-version=1.35")
    assert_nothing_is_lost(*parsed)
    assert "Partial check" in text_of(parsed[2])
    assert table_rows(parsed[3])[1][-1].startswith("OK (partial check: ")


def test_a_target_version_is_told_as_a_change_to_come(drarbac):
    report, _, junit, page = every_format(drarbac.reading(cluster_autoscaler("1.34.1")),
                                          "--target-version=1.35")
    assert table_rows(page)[1] == [SUBJECT, "1.34.1, checked as 1.35", "GAPS with release 1.35"]
    assert "has not been made yet" in text_of(page[1])
    assert "What if: with release 1.35" in text_of(junit)
    [found] = report["clusters"][0]["autoscalers"]
    assert (found["whatIf"], found["targetVersion"]) == (True, "1.35")


def test_an_outage_is_not_told_as_a_change_to_come(drarbac):
    report, *_, page = every_format(drarbac.reading(cluster_autoscaler("1.34.1"), karpenter()),
                                    "--target-version=cluster-autoscaler=1.35")
    assert [found["whatIf"] for found in report["clusters"][0]["autoscalers"]] == [True, False]
    assert "has not been made yet" not in text_of(page)
    assert [row[-1] for row in table_rows(page)[1:]] == ["GAPS with release 1.35", "GAPS"]


def test_advice_on_recovery_is_not_shown_as_evidence(drarbac):
    status = new("ConfigMap", "cluster-autoscaler-status", "kube-system",
                 data={"status": "autoscalerStatus: Initializing"})
    for told in every_format(drarbac.reading(cluster_autoscaler(), status))[2:]:
        assert re.search("Recovery: .*restart", text_of(told))


def test_the_page_tells_once_what_clusters_share(drarbac, cluster, tmp_path):
    cluster.apply(cluster_autoscaler(), karpenter(dra=False))
    config = json.loads(cluster.kubeconfig.read_text())
    config["contexts"] = [{**config["contexts"][0], "name": name} for name in "abc"]
    write(tmp_path, {"fleet": json.dumps(config)})
    parsed = every_format(drarbac.using(tmp_path / "fleet"), "--all-contexts")
    assert_nothing_is_lost(*parsed)
    assert [text_of(heading) for heading in parsed[3].iter("h3")] == ["a, b, c"]
    assert text_of(parsed[3]).count("Missing:") == len(parsed[3].findall("details")) == 1


def test_the_patch_on_the_page_is_the_patch(drarbac):
    run = drarbac.reading(cluster_autoscaler())
    page = render_markdown(run("check", "-o", "markdown").stdout)
    assert text_of(page.find("details/pre")) == run("fix", "--dry-run").stdout


@pytest.mark.parametrize("name, failures", [("warning", {"warning"}), ("heads-up", set())])
def test_fail_on_warning_fails_the_case_but_never_for_a_heads_up(drarbac, name, failures):
    report, _, junit, page = every_format(drarbac.reading(INPUTS[name]), "--fail-on", "warning")
    assert report["verdict"] == "ok" and set(outcomes(junit).values()) - {None} == failures
    assert ("fails on a warning" in text_of(page)) == bool(failures)
    assert all("events" in failure.get("message") for failure in junit.iter("failure"))


def test_cases_of_one_name_are_told_apart(drarbac):
    install = cluster_autoscaler()
    install.pod["containers"].append({**install.container, "name": "second"})
    report, _, junit, _ = every_format(drarbac.reading(install))
    assert len(outcomes(junit)) == len(report["clusters"][0]["autoscalers"]) + 1


def test_an_upgrade_is_a_page_for_a_change_ticket(drarbac, tmp_path):
    chart = {"app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": "cluster-autoscaler-9.46.0"}
    write(tmp_path, {
        "fine": [karpenter("1.6.0", env=[]), HEALTHY],
        "helm": [cluster_autoscaler("1.34.1").mark(labels=chart)],
        "kops": [cluster_autoscaler("1.33.0").mark(
            labels={"app.kubernetes.io/managed-by": "kops"})],
        "broken": [cluster_autoscaler("1.34.1", rules=[rule()], without=["pods"])]})
    parsed = every_format(drarbac, "--upgrade-to=1.35", "--each",
                          "-ffine", "-fhelm", "-fkops", "-fbroken")
    assert_nothing_is_lost(*parsed)
    dra = "list and watch on deviceclasses, resourceclaims and resourceslices"
    assert [[name, *rest] for name, _, *rest in table_rows(parsed[3])[1:]] == [
        ["helm", "1.34.1 to 1.35", "GAPS", dra, "chart 9.54.0"],
        ["kops", "1.33.0 to 1.35", "GAPS", dra, "kops 1.35.2"],
        ["broken", "1.34.1 to 1.35", "GAPS today", "list and watch on pods", "no known release"],
        ["fine", "1.35.0, stays", "OK", "-", "-"], ["fine", "1.6.0 to 1.9", "OK", "-", "-"]]
    assert "upgrade to Kubernetes 1.35" in text_of(parsed[3][1])


# GitHub's limits

def page_within_a_comment(result):
    assert len(result.stdout.encode()) <= 65536
    page = render_markdown(result.stdout)
    assert {each.tag for each in page.iter()} <= PAGE_TAGS and "cut to fit" in text_of(page[-1])
    return page


def test_a_page_of_many_findings_has_the_worst_and_counts_the_rest(drarbac):
    installs = [cluster_autoscaler(namespace=f"n{number}") for number in range(300)]
    last = cluster_autoscaler(namespace="z", args=["--enable-dynamic-resource-allocation=false"])
    page = page_within_a_comment(drarbac.reading(installs, last)("check", "-o=markdown").expect(1))
    rows, headings = table_rows(page)[1:], [text_of(each) for each in page.iter("h3")]
    assert rows[0][-1] == "BLOCKED" and headings[0].endswith("BLOCKED")
    assert f"{301 - len(rows)} more rows ({301 - len(rows)} GAPS)" in text_of(page)
    assert f"({301 - len(headings)} GAPS" in text_of(page[-1]) and len(headings) > 50
    assert "drarbac fix --dry-run" in text_of(page)


@pytest.mark.plain
def test_a_page_of_many_environments_and_huge_names_fits_too(drarbac, tmp_path):
    huge = cluster_autoscaler()
    huge.workload["metadata"]["name"] = "\x1b|`" * 30000
    names = [f"environment-{number}" for number in range(400)]
    text = stream(cluster_autoscaler())
    write(tmp_path, {"huge": [huge], **dict.fromkeys(names, text)})
    page = page_within_a_comment(drarbac("check", "-o=markdown", "--each", "-fhuge", "-fabsent",
                                         *(f"-f{name}" for name in names)).expect(2))
    assert [text_of(each) for each in page.iter("h3")][:3] == ["absent", "huge", names[0]]


@pytest.mark.plain
def test_sarif_keeps_the_errors_and_counts_what_it_leaves_out(drarbac, tmp_path):
    warned = withhold(cluster_autoscaler(), "create,patch events")
    warned.workload["metadata"]["name"] = "x" * 7000
    write(tmp_path, {"in.yaml": [warned]})
    text = drarbac("check", "-o=sarif", "--each", *["-fin.yaml"] * 450).expect(1).stdout
    [run] = json.loads(text)["runs"]
    levels = [each["level"] for each in run["results"]]
    assert len(text) < 10_000_000 and levels.count("error") == 900 < len(levels) < 1350
    assert f"leaves out {1350 - len(levels)} results" in sarif_message(
        run["invocations"][0]["toolExecutionNotifications"][-1])


# Lines and fingerprints

def as_documents(items):
    return "# A comment.\n" + "".join(f"---\n# Another.\n\n{yaml.dump(item)}" for item in items)


def as_yaml_list(items):
    return yaml.dump({"apiVersion": "v1", "kind": "List", "items": items})


def as_json_list(items):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=2)


def object_at(text, line):
    """The object that starts on that line of YAML or JSON."""
    rest = text.splitlines()[line - 1:]
    if rest[0].strip() == "{":
        return json.JSONDecoder().raw_decode("\n".join(rest).lstrip())[0]
    if rest[0].startswith("- "):
        return yaml.safe_load(re.split(r"\n(?=\S)", "\n".join(rest))[0])[0]
    assert rest[0].startswith("apiVersion:")
    return next(yaml.safe_load_all(textwrap.dedent("\n".join(rest))))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("form", [as_documents, as_yaml_list, as_json_list, stream])
def test_lines_point_at_the_image_and_at_the_role(drarbac, tmp_path, form, newline):
    installs = cluster_autoscaler(), cluster_autoscaler(namespace="other")
    # A round trip parts the objects that they share, which YAML would write as aliases.
    text = form(json.loads(json.dumps([item for install in installs for item in install])))
    (tmp_path / "all.yaml").write_bytes(text.replace("\n", newline).encode())
    _, sarif, junit, page = every_format(drarbac, "-f", "all.yaml")
    lines = [place(each)[1] for each in sarif["results"]]
    assert [each["ruleId"] for each in sarif["results"]] == ["effect/effect", "cause/no-rule"] * 2
    assert lines[::2] == [
        int(case.get("line")) for case in junit.findall(".//testcase[@file='all.yaml']")]
    if form is as_json_list:
        assert [object_at(text, line) for line in lines[::2]] == [
            each.workload for each in installs]
    else:
        assert lines[::2] == [number for number, line in enumerate(text.splitlines(), 1)
                              if re.search(' "?image"?: ', line)]
    assert [object_at(text, line) for line in lines[1::2]] == [each.role for each in installs]
    assert {int(line) for line in re.findall(r"all\.yaml:(\d+)", text_of(page))} == {
        place(each)[1] for each in sarif["results"]}


def sarif_of(drarbac, *arguments, **options):
    return read_sarif(drarbac("check", "-o", "sarif", *arguments, **options).stdout)


@pytest.mark.parametrize("given, folder, uri", [
    ("./a//in.yaml", ".", "a/in.yaml"), ("{}/a/in.yaml", ".", "a/in.yaml"),
    ("ab/../a/", ".", "a/in.yaml"), ("{}/a", "ab", "../a/in.yaml"), ("-", ".", "stdin")])
def test_uris_start_from_the_working_directory(drarbac, tmp_path, given, folder, uri):
    write(tmp_path, {"a/in.yaml": [cluster_autoscaler()], "ab/empty": ""})
    sarif = sarif_of(drarbac, "-f", given.format(tmp_path.resolve()), cwd=tmp_path / folder,
                     stdin=stream(cluster_autoscaler()) if given == "-" else None)
    assert {place(each)[0] for each in sarif["results"]} == {uri}


def test_fingerprints_outlive_moves_upgrades_and_other_fixes(drarbac, tmp_path):
    def found(name, *items):
        write(tmp_path, {name: items})
        return sarif_of(drarbac, "-f", name)

    before = found("a.yaml", cluster_autoscaler(), karpenter())
    moved = found("b.yaml", INPUTS["none"], list(karpenter())[::-1], cluster_autoscaler("1.35.2"))
    assert fingerprints(moved) == fingerprints(before) and len(fingerprints(before)) >= 4
    assert all(place(now)[1] != place(then)[1]
               for now, then in zip(moved["results"], before["results"]))
    assert fingerprints(before).isdisjoint(
        fingerprints(found("a.yaml", cluster_autoscaler(namespace="other"))))

    one, other, both = (
        {each["partialFingerprints"]["drarbac/v1"] for each in found("c.yaml", install)["results"]
         if each["ruleId"] == "effect/effect"}
        for install in (cluster_autoscaler(),
                        withhold(cluster_autoscaler(rules=[rule()]), "update nodes"),
                        withhold(cluster_autoscaler(), "update nodes")))
    assert one != other and one | other == both


# Hostile text

HOSTILE = [
    b"<img src=x onerror=alert(1)>", b"</details><!--", b"]]></failure>&amp;&#0;\"'",
    b"\x1b[2J\x07\r\n# heading\n```\n", b"\xff\xc0\x80\xed\xa0\x80", "\u202e\u2028\x85".encode(),
    "\ufffe\uffff".encode(), b"a|b \\| c\\\\|", b"`a` ``b`` ```", b"`" * 300 + b"*a*",
    b"@octocat #1 GH-2 !3 :tada: $x$", b"[a](https://a.example) ![b](c) [^1]",
    b"www. www.a.example a@b.example http://c.example", b"*a* _b_ ~~c~~ \\", b"{0} {{1}} }",
    b"\\[a\\](1) \\\\[b](2)", b"[[ATTACHMENT|/etc/passwd]]", b" a  b ", "na\u00efve %41?#".encode()]
PAGE_TAGS = {"body", "h2", "h3", "h4", "p", "table", "thead", "tbody", "tr", "th", "td", "ul", "li",
             "strong", "code", "pre", "details", "summary"}


def hostile_texts():
    chance = random.Random(15)
    pieces = [piece for text in HOSTILE for piece in re.findall(rb".{1,4}", text[:60], re.S)]
    return HOSTILE + [b"".join(chance.choices(pieces, k=8)) for _ in range(40)]


def shown(raw):
    """As the plugin shows it: what could steer a terminal, or is no UTF-8, byte by byte."""
    return re.sub("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]",
                  lambda found: "".join(f"\\x{byte:02x}" for byte in found[0].encode()),
                  raw.decode(errors="backslashreplace"))


def assert_stays_text(text, sarif, junit, page):
    assert any(text in sarif_message(each) for each in sarif["results"])
    assert text.replace("\ufffe", r"\xef\xbf\xbe").replace("\uffff", r"\xef\xbf\xbf").replace(
        "[ATTACHMENT|", r"\x5bATTACHMENT|") in " ".join(
        [text_of(junit), *(case.get("name") for case in junit.iter("testcase"))])
    assert re.sub("[\ufffe\uffff]", "\ufffd", text) in text_of(page).replace(r"\x60", "`")


def assert_no_markup(junit, page):
    assert {each.tag for each in junit.iter()} <= {
        "testsuites", "testsuite", "testcase", "failure", "error", "system-out"}
    assert {each.tag for each in page.iter()} <= PAGE_TAGS
    assert not re.search(r"[@#!$<&\[*_~`|\\]|:\w|GH-", text_outside_code(page))


# Few enough at a time that the page need not be cut.
in_thirds = pytest.mark.parametrize("texts", [hostile_texts()[start::3] for start in range(3)])


@in_thirds
def test_hostile_paths_stay_text(drarbac, tmp_path, texts):
    names = sorted({b"x" + text.replace(b"/", b"\\")[:200] for text in texts})
    for name in names:
        write(tmp_path, {os.fsdecode(name): [cluster_autoscaler()]})
    _, sarif, junit, page = every_format(drarbac, "--each",
                                         *(f"-f./{os.fsdecode(name)}" for name in names))
    assert_no_markup(junit, page)
    assert {unquote_to_bytes(place(each)[0]) for each in sarif["results"]} == set(names)
    assert [row[1:] for row in table_rows(page)[1:]] == [[SUBJECT, "1.35.0", "GAPS"]] * len(names)
    assert len(page.findall("details")) == len(names)
    for name in names:
        assert_stays_text(shown(name), sarif, junit, page)


@in_thirds
def test_hostile_names_of_objects_stay_text(drarbac, texts):
    # Two braces in a name are refused, as a template that was not rendered.
    names = sorted({"x" + re.sub("{+", "{", text.decode(errors="ignore")) for text in texts})
    installs = [cluster_autoscaler(namespace=f"n{number}") for number in range(len(names))]
    for install, name in zip(installs, names):
        for named in (install.workload["metadata"], install.role["metadata"],
                      install.binding["roleRef"]):
            named["name"] = name
    _, sarif, junit, page = every_format(drarbac.reading(installs))
    assert_no_markup(junit, page)
    assert [row[1:] for row in table_rows(page)[1:]] == [["1.35.0", "GAPS"]] * len(names)
    for name in names:
        assert_stays_text(shown(name.encode()), sarif, junit, page)


def test_a_hostile_error_stays_text(drarbac):
    name = b" ".join(text[:40] for text in HOSTILE)
    _, sarif, junit, page = every_format(drarbac, "-f", os.fsdecode(name))
    assert_no_markup(junit, page)
    assert_stays_text(shown(name), sarif, junit, page)


@pytest.mark.parametrize("name", FORMATS)
def test_fix_is_suggested_only_where_it_would_help(drarbac, name):
    for case, helps in (("gaps", True), ("blocked", False)):
        shown = drarbac.reading(INPUTS[case])("check", "-o", name).stdout
        assert ("drarbac fix --dry-run" in shown) == helps
