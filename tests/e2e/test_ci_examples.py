"""The pipelines and the alert rules in examples/. No runner runs: their command lines run here."""
import hashlib
import os
import re
import subprocess
import tarfile

import pytest
import yaml

from harness.formats import outcomes, place, read_junit, read_sarif, render_markdown, text_of
from harness.gitops import write
from harness.objects import cluster_autoscaler, karpenter, rule
from harness.plans import plan, typed
from harness.plugin import EXAMPLES, example
from harness.programs import BINARY, tool
from harness.withholding import withhold

pytestmark = pytest.mark.plain

FILE = "deploy/scaling/all.yaml"
# As its AWS chart installs it: DRA is off, and it may not update finalizers.
STOCK_KARPENTER = withhold(karpenter(dra=False), "update nodeclaims.karpenter.sh/finalizers",
                           "update nodepools.karpenter.sh/finalizers")
REPOSITORIES = pytest.mark.parametrize("content, code, verdict", [
    ([cluster_autoscaler(rules=[rule()]), STOCK_KARPENTER], 0, "ok"),
    ([cluster_autoscaler()], 1, "gaps"), ("kind: [", 2, "unknown")])


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    """The two that the user sets, for an archive of the binary under test."""
    archive = tmp_path_factory.mktemp("release") / "release.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        tar.add(BINARY, "kubectl-drarbac")
    return {"DRARBAC_URL": archive.as_uri(),
            "DRARBAC_SHA256": hashlib.sha256(archive.read_bytes()).hexdigest()}


def shell(script, folder, env):
    return subprocess.run(["bash", "-e", "-c", script], cwd=folder, timeout=60,
                          env={"PATH": os.defpath, "HOME": folder, **env}).returncode


def run_workflow(folder, variables, name="github-workflow.yaml"):
    """The exit code of the first step that fails, or 0."""
    [job] = example(name)[0]["jobs"].values()
    context = {"runner.temp": folder / "temp", **{f"vars.{k}": v for k, v in variables.items()}}
    write(folder, {"temp/path": f"{folder}/temp/tools\n"})

    def expand(text):
        return re.sub(r"\${{ (.*?) }}", lambda found: str(context[found[1]]), text)
    for step in (step for step in job["steps"] if "run" in step):
        code = shell(step["run"], folder / expand(step.get("working-directory", ".")), {
            "GITHUB_PATH": folder / "temp/path", "GITHUB_STEP_SUMMARY": folder / "temp/summary",
            "PATH": os.pathsep.join([*(folder / "temp/path").read_text().splitlines(), os.defpath]),
            **{name: expand(value) for name, value in step.get("env", {}).items()}})
        if code != 0:
            return code
    return 0


def run_gitlab_job(folder, variables):
    [job] = example("gitlab-ci.yaml")[0].values()
    return shell("\n".join(job["before_script"] + job["script"]), folder, variables)


@REPOSITORIES
def test_the_workflow_gates_and_leaves_its_reports(tmp_path, variables, content, code, verdict):
    write(tmp_path, {FILE: content})
    assert run_workflow(tmp_path, variables) == code
    upload = example("github-workflow.yaml")[0]["jobs"]["drarbac"]["steps"][-1]
    sarif = read_sarif((tmp_path / upload["with"]["sarif_file"]).read_text())
    assert sarif["properties"]["verdict"] == verdict
    assert {place(each)[0] for each in sarif["results"]} == {"deploy" if code == 2 else FILE}
    summary = render_markdown((tmp_path / "temp/summary").read_text())
    assert text_of(summary[0]).endswith(verdict.upper())


@REPOSITORIES
def test_the_gitlab_job_gates_and_leaves_its_report(tmp_path, variables, content, code, verdict):
    write(tmp_path, {FILE: content})
    assert run_gitlab_job(tmp_path, variables) == code
    [job] = example("gitlab-ci.yaml")[0].values()
    junit = read_junit((tmp_path / job["artifacts"]["reports"]["junit"]).read_text())
    assert set(outcomes(junit).values()) - {None} == {verdict} - {"ok"}


@pytest.mark.parametrize("run", [run_workflow, run_gitlab_job])
def test_another_archive_is_not_unpacked(tmp_path, variables, run):
    write(tmp_path, {FILE: [STOCK_KARPENTER]})
    assert run(tmp_path, {**variables, "DRARBAC_SHA256": "0" * 64}) != 0
    assert not list(tmp_path.rglob("kubectl-drarbac"))


@pytest.mark.parametrize("install, code", [
    (cluster_autoscaler(rules=[rule()]), 0), (cluster_autoscaler(), 1), ([], 2)])
def test_the_terraform_job_gates(tmp_path, variables, install, code):
    """terraform is a script that prints a plan. `make conformance` has the real one."""
    write(tmp_path, {"infra/shown": plan(*map(typed, install)),
                     "temp/tools/terraform": '#!/bin/sh\n[ "$1" != show ] || cat shown\n'})
    (tmp_path / "temp/tools/terraform").chmod(0o755)
    assert run_workflow(tmp_path, variables, "github-terraform.yaml") == code
    summary = render_markdown((tmp_path / "temp/summary").read_text())
    assert text_of(summary[0]).endswith(("OK", "GAPS", "UNKNOWN")[code])


def test_a_stock_karpenter_passes_the_strict_gate(drarbac, tmp_path):
    write(tmp_path, {FILE: [STOCK_KARPENTER]})
    gate = ("check", "-R", "-f", "deploy", "--fail-on", "warning")
    drarbac(*gate).expect(0)


HOUR = 3600
FAILED, NOT_RUNNING = "AutoscalerPermissionCheckFailed", "AutoscalerPermissionCheckNotRunning"
# What kube-state-metrics reports from second 0 on, the minute to look, and the alerts that fire.
HISTORIES = {
    "passed": ({"last_schedule_time": -HOUR, "last_successful_time": 5 - HOUR}, 30, []),
    "running": ({"last_schedule_time": 0, "last_successful_time": -24 * HOUR}, 11, []),
    "failed": ({"last_schedule_time": 0, "last_successful_time": -24 * HOUR}, 30, [FAILED]),
    "never passed": ({"last_schedule_time": 0}, 30, [FAILED]),
    "late": ({"last_schedule_time": -25 * HOUR, "last_successful_time": -25 * HOUR}, 30, []),
    "suspended": ({"last_schedule_time": -26 * HOUR, "last_successful_time": -26 * HOUR}, 30,
                  [NOT_RUNNING]),
    "new": ({"created": -HOUR}, 30, []),
    "never ran": ({}, 30, [NOT_RUNNING]),
    "deleted": (None, 30, [NOT_RUNNING]),
}


def alert_test(name, times, minute, firing):
    cronjob = example("cronjob.yaml")[-1]["metadata"]

    def series(metric, value, name):
        metric = metric if metric == "created" else f"status_{metric}"
        return {"series": f'kube_cronjob_{metric}{{namespace="{cronjob["namespace"]}",'
                          f'cronjob="{name}",job="kube-state-metrics"}}',
                "values": f"{value}+0x40"}
    own = {} if times is None else {"created": -100 * HOUR, **times}
    return {"name": name, "interval": "1m",
            "input_series": [series("last_schedule_time", -100 * HOUR, "another"),
                             *(series(*each, cronjob["name"]) for each in own.items())],
            "promql_expr_test": [{
                "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                "eval_time": f"{minute}m",
                "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}
                                for alert in firing]}]}


def test_the_alerts_fire_when_they_should(tmp_path):
    (tmp_path / "tests.yaml").write_text(yaml.dump({
        "rule_files": [str(EXAMPLES / "alert-rules.yaml")],
        "tests": [alert_test(name, *history) for name, history in HISTORIES.items()]}))
    subprocess.run([tool("promtool"), "test", "rules", tmp_path / "tests.yaml"], check=True,
                   timeout=60)
