"""What a person sees on a real terminal: no line overflows, and the last screen says what to do."""
import shlex
import subprocess

import pytest
import yaml

from harness.objects import cluster_autoscaler, karpenter, rule
from harness.terminal import screen

LONG = {"namespace": "platform-autoscaling", "name": "release-aws-cluster-autoscaler"}


def installs():
    """One for each verdict, with long names, an owner, and much that is missing."""
    helm = {"labels": {"app.kubernetes.io/managed-by": "Helm",
                       "helm.sh/chart": "cluster-autoscaler-9.46.0"},
            "annotations": {"meta.helm.sh/release-name": "release",
                            "meta.helm.sh/release-namespace": LONG["namespace"]}}
    return [
        cluster_autoscaler(**LONG, writes=(), rules=[rule(["*/status"], ["*"])], without=[
            "csidrivers", "csinodes", "csistoragecapacities", "storageclasses",
            "volumeattachments"]).mark(**helm),
        cluster_autoscaler(name="blocked", args=["--enable-dynamic-resource-allocation=false"]),
        cluster_autoscaler(name="unknown", args=["--kubeconfig=/other"]),
        karpenter(dra=False)]


def overflowing(lines, columns=80):
    """The lines that are too long, though they could have been broken."""
    assert lines
    return [line for line in lines if len(line) > columns and len(line.rstrip("\\").split()) > 1]


def test_no_report_overflows(live):
    admin = live(installs())
    account = "--service-account={namespace}/{name}".format(**LONG)
    for command in ["check", "check -o wide", "check --all-contexts",
                    "check --all-contexts -o wide", "check --self", "check -n nothing",
                    "check --enable-dra --target-version cluster-autoscaler=1.37",
                    "fix --dry-run", f"fix --dry-run=server {account} --allow-writes",
                    f"fix --dry-run -o helm-values {account}",
                    f"fix --yes {account} --allow-writes", f"check {account}", "prune --dry-run"]:
        assert overflowing(screen(admin, *command.split())) == [], command


@pytest.mark.parametrize("command", [
    "", "help options", "help check", "help fix", "help prune", "help requirements",
    "help completion", "help version", "help help", "version", "requirements --all-components",
    "requirements karpenter -o rules", "requirements cluster-autoscaler -o rbac",
    "requirements karpenter --vendor nobody", "check", "check --component nothing",
    "check -o nothing", "fix --self", "check --target-version x",
    "check -f a-folder-that-does-not-exist/with-a-file-that-does-not-exist-either.yaml"])
def test_no_help_or_error_overflows(drarbac, command):
    assert overflowing(screen(drarbac, *command.split())) == []


def test_a_wider_terminal_is_used(drarbac):
    lines = screen(drarbac.reading(installs()), "check", columns=110)
    assert overflowing(lines, 110) == [] and overflowing(lines, 100) != []


def test_the_last_screen_has_the_verdict_and_a_command_that_can_be_pasted(drarbac, tmp_path):
    name = "it's a file -- with  spaces; and a name that is long.yaml"
    (tmp_path / name).write_text(yaml.safe_dump_all(installs()[0]))
    lines = screen(drarbac, "check", "-f", name)
    [verdict] = [number for number, line in enumerate(lines) if line.startswith("GAPS: ")]
    command = lines.index("To print the patch:") + 1
    assert len(lines) > 48 and len(lines) - verdict <= 23 and len(lines) - command > 1
    pasted = "\n".join(["kubectl() { printf '%s\\n' kubectl \"$@\"; }", *lines[command:]])
    assert subprocess.check_output(["sh", "-c", pasted], text=True).splitlines() == shlex.split(
        drarbac("check", "-f", name).stdout.splitlines()[-1])


def test_yaml_that_was_broken_to_fit_means_the_same(drarbac):
    arguments = ["requirements", "cluster-autoscaler", "-o", "rbac"]
    lines, piped = screen(drarbac, *arguments), drarbac(*arguments).stdout
    assert len(lines) > len(piped.splitlines())
    assert list(yaml.safe_load_all("\n".join(lines))) == list(yaml.safe_load_all(piped))
