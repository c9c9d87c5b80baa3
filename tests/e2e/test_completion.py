"""Completion through real kubectl, and by pressing Tab in each real shell."""
import json
import os

import pytest

from harness.plugin import through_kubectl
from harness.programs import BINARY, tool
from harness.terminal import Terminal

ARN = "arn:aws:eks:eu-west-1:1:cluster/prod"
CONTEXTS = [ARN, "dev", "my lab"]


@pytest.fixture
def user(drarbac, tmp_path):
    """A home with the plugin in bin/, and a kubeconfig that names no server."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "kubectl-drarbac").symlink_to(BINARY)
    for name, contexts in {"config": CONTEXTS, "other.yaml": ["elsewhere"]}.items():
        (tmp_path / name).write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "users": [{"name": "me", "user": {}}],
            "contexts": [{"name": each, "context": {"user": "me"}} for each in contexts]}))
    return drarbac.using(tmp_path / "config")


@pytest.mark.parametrize("line, candidates, directive", [
    ("", ["check", "fix", "prune", "grants", "requirements", "completion", "version", "help"], 4),
    ("check --all-", ["--all-namespaces", "--all-components", "--all-contexts"], 4),
    ("fix --all-", ["--all-namespaces", "--all-components"], 4),
    ("prune --all-", ["--all-namespaces"], 4),
    ("prune --dry-run=", ["client", "server", "none"], 4),
    ("check --fail-on ", ["warning", "gaps"], 4),
    ("check --log", ["--logs", "--log-file", "--log-flush-frequency"], 4),
    ("check --log-file ", [], 0),
    ("check -k ", [], 0),
    ("check -- --all-", [], 4),
    ("requirements -o r", ["rules", "rbac"], 4),
    ("requirements karpenter --vendor az", ["azure"], 4),
    ("requirements cluster-autoscaler --vendor az", [], 4),
    ("check -o ", ["wide", "json", "yaml", "sarif", "junit", "markdown"], 4),
    ("-n web fix -o ", ["json", "yaml", "helm-values", "terraform"], 4),
    ("fix --dry-run=s", ["server"], 4),
    ("check --context ", CONTEXTS, 4),
    ("check --kubeconfig other.yaml --context ", ["elsewhere"], 4),
    ("check --kubeconfig missing --context ", [], 4),
    ("check --contexts dev,a", [f"dev,{ARN}"], 4),
    ("check --user ", ["me"], 4),
    ("check --target-version kube", ["kube-scheduler=", "kubernetes="], 6),
    ("requirements ka", ["kai-scheduler", "karpenter"], 4),
    ("completion ", ["bash", "zsh", "fish", "kubectl"], 4),
    ("check -f ", [], 0),
])
def test_kubectl_offers(user, line, candidates, directive):
    helper = user.home / "bin" / "kubectl_complete-drarbac"
    helper.write_text(user("completion", "kubectl").expect(0).stdout)
    helper.chmod(0o755)
    *offered, last = through_kubectl(user, helper.parent, "__complete", "drarbac",
                                     *line.split(" ")).expect(0).stdout.splitlines()
    assert [each.split("\t")[0] for each in offered] == candidates
    assert last == f":{directive}"


# What is typed, and the words that the program then gets.
TYPED = {
    "che\t--enable\t": ["check", "--enable-dra"],
    "fix --dry-run=s\t": ["fix", "--dry-run=server"],
    "check --context arn:aws:\t": ["check", "--context", ARN],
    "check --context=arn:aws:e\t": ["check", f"--context={ARN}"],
    "check --context my\t": ["check", "--context", "my lab"],
    "check --context 'my l\t": ["check", "--context", "my lab"],
    "check --kubeconfig=other.yaml --context e\t": [
        "check", "--kubeconfig=other.yaml", "--context", "elsewhere"],
    "check --target-version kar\t1.14": ["check", "--target-version", "karpenter=1.14"],
    "check -f oth\t": ["check", "-f", "other.yaml"],
    "check --filename=oth\t": ["check", "--filename=other.yaml"],
    "check --component other.\t": ["check", "--component", "other."],
}

# Stands for the plugin on PATH: it completes as the real one, and otherwise shows its arguments.
ECHO = f"""#!/bin/sh
[ "$1" != __complete ] || exec '{BINARY}' "$@"
printf '<%s>' "$@" >>typed; echo >>typed; echo "ran $(grep -c '' typed)."
"""

ZSH_SET_UP = "autoload compinit; compinit -u -D"
SHELLS = {
    "bash": (["bash", "--norc"], "kubectl-drarbac.bash", "source kubectl-drarbac.bash"),
    "bash-completion": (["bash", "--norc"], "completions/kubectl-drarbac.bash",
                        "BASH_COMPLETION_USER_DIR=~; . /usr/share/bash-completion/bash_completion"),
    "zsh-sourced": (["zsh", "-f"], "script", f"{ZSH_SET_UP}; source script"),
    "zsh-autoloaded": (["zsh", "-f"], "functions/_kubectl-drarbac",
                       f"fpath+=~/functions; {ZSH_SET_UP}"),
    "fish": (["fish", "--no-config"], "script", "source script"),
}


class Shell:
    """Stands in for a Runner, so that Terminal starts a shell."""

    def __init__(self, runner, command):
        self._runner, self._program = runner, [tool(command[0]), *command[1:]]
        self.finish = runner.finish

    def start(self, *arguments, **options):
        return self._runner.start(*arguments, program=self._program, **options)


@pytest.mark.plain
@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes(user, name):
    command, script, set_up = SHELLS[name]
    (user.home / script).parent.mkdir(exist_ok=True)
    (user.home / script).write_text(user("completion", command[0]).expect(0).stdout)
    plugin = user.home / "bin" / "kubectl-drarbac"
    plugin.unlink()
    plugin.write_text(ECHO)
    plugin.chmod(0o755)
    # Or fish would start a background job to fill it.
    (user.home / ".local/share/fish/generated_completions").mkdir(parents=True)

    terminal = Terminal(Shell(user, command), env={"PATH": f"{plugin.parent}:{os.defpath}"})
    terminal.type(set_up + "\n")
    for count, keys in enumerate(TYPED, 1):
        terminal.type(f"kubectl-drarbac {keys}\n")
        terminal.wait_for(rf"ran {count}\.")
    terminal.type("exit\n")
    terminal.finish()
    assert dict(zip(TYPED, (user.home / "typed").read_text().splitlines())) == {
        keys: "".join(f"<{word}>" for word in words) for keys, words in TYPED.items()}
