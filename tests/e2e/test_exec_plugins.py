"""Exec credential plugins, beside kubectl where it has the same feature."""
import json
import os
import signal

import pytest

from harness.faulty import Answer, Upstream, front
from harness.logins import (EXEC_V1BETA1, PLUGIN, arrives, config, credential, each, fails, oidc,
                            plugin)
from harness.logins import logins_fixture  # noqa: F401
from harness.programs import wait_for
from harness.terminal import Terminal

CAROL = credential(clientCertificateData="CERT", clientKeyData="KEY").replace(
    "CERT", "$cert_json").replace("KEY", "$key_json")
OUTPUT = credential(token="$alice")
BETA_OUTPUT = credential(EXEC_V1BETA1, token="$alice")


def using(*arguments, **fields):
    return config(plugin(*arguments, **fields))


def script(text, **fields):
    return using(command="sh", args=["-c", text], **fields)


def runs(drarbac):
    """The KUBERNETES_EXEC_INFO of each run of the plugin so far."""
    log = drarbac.home / "plugin.log"
    return [json.loads(line) for line in log.read_text().split()] if log.exists() else []


@each({
    "v1": arrives("alice", using()),
    "v1beta1": arrives("alice", using(BETA_OUTPUT, apiVersion=EXEC_V1BETA1, interactiveMode=None,
                                      args=None)),
    "v1alpha1": fails("apiVersion", using(apiVersion="client.authentication.k8s.io/v1alpha1")),
    "v1 without a mode": fails("interactiveMode", using(interactiveMode=None)),
    "no command": fails("a command", using(command="")),
    "needs a terminal": fails("needs a terminal", using(interactiveMode="Always")),
    "certificate": arrives("carol", using(CAROL)),
    "certificate without a key": fails("only one", using(credential(clientCertificateData="x"))),
    "YAML output": arrives("bob", using(
        "apiVersion: client.authentication.k8s.io/v1\nkind: ExecCredential\n"
        "status: {token: $bob}\n")),
    "tabs around the output": arrives("alice", using(f"\t{OUTPUT}\n\t")),
    "escapes that only JSON has": arrives("alice", using(
        OUTPUT.replace("{", r'{"note": "\ud83d\ude00 \/", ', 1))),
    "APIVersion and Kind": arrives("alice", using(
        OUTPUT.replace("apiVersion", "APIVersion").replace("kind", "Kind"))),
    "another Kind": fails("another kind", using(OUTPUT.replace('kind": "', 'Kind": "No'))),
    "Token": fails("neither", using(OUTPUT.replace("token", "Token"))),
    "a NUL in the token": fails("no ExecCredential", using(credential(token="$alice\0x"))),
    "born expired": arrives("bob", using(
        credential(token="$bob", expirationTimestamp="2001-01-01T00:00:00.5+01:00"))),
    "bad expiry": fails("RFC 3339", using(credential(token="$bob", expirationTimestamp="soon"))),
    "output of another version": fails("did not answer in", using(BETA_OUTPUT)),
    "no credential": fails("neither", using(credential())),
    "no output": fails("printed nothing", using("")),
    "a bare token": fails("no ExecCredential", using("$alice")),
    "exit status": fails("status 3", using(variables={"STATUS": "3"})),
    "env wins": arrives("alice", using(), env={"OUTPUT": credential(token="$bob")}),
    "env is inherited": arrives("bob", using(env=None), env={"OUTPUT": credential(token="$bob")}),
    "found in PATH": arrives("alice", using(command="plugin"),
                             env={"PATH": f"$pki:{os.defpath}"}),
    "not found through a relative PATH": fails(
        "not in PATH", using(command="login-tool"), env={"PATH": f".:{os.defpath}"},
        files={"login-tool": PLUGIN}),
    "found beside its kubeconfig": arrives(
        "alice", None, "--kubeconfig=a/config",
        files={"a/config": using(command="./login tool"), "a/login tool": PLUGIN}),
    "install hint": fails("get it from us", using(command="absent", installHint="get it\nfrom us")),
    "no shell": fails("not an executable", using(command="$pki/plugin --flag")),
    "arguments stay as they are": arrives("alice", using(
        command="sh", args=["-c", '[ "$1|$2" = "a b|*;>x" ] && $pki/plugin', "", "a b", "*;>x"])),
    "a token goes first": arrives("bob", using(variables={"STATUS": "1"}), "--token=$bob"),
    "with an auth provider": fails("both", config({**plugin(), **oidc("$jwt")})),
})
def test_as_kubectl_does(logins, drarbac, case):
    logins.compare(drarbac, case)


@pytest.mark.parametrize("provide", [False, True])
def test_it_is_told_what_kubectl_tells_it(logins, drarbac, provide):
    logins.compare(drarbac, arrives("alice", config(plugin(provideClusterInfo=provide), {
        "certificate-authority-data": None, "certificate-authority": "$pki/ca.pem",
        "tls-server-name": "localhost", "disable-compression": True,
        "extensions": [{"name": "client.authentication.k8s.io/exec",
                        "extension": {"audience": "a", "port": 8, "list": [True]}}]})))
    from_kubectl, from_us = runs(drarbac)
    assert from_us == from_kubectl and ("cluster" in from_us["spec"]) == provide


@pytest.mark.parametrize("case", [
    arrives("alice", using()),
    arrives("bob", using(credential(token="$bob", expirationTimestamp="2001-01-01T00:00:00Z"))),
    fails("401", using(credential(token="wrong"))),
])
def test_it_runs_once(logins, drarbac, case):
    logins.expect(drarbac, case)
    assert len(runs(drarbac)) == 1


def test_its_stderr_passes_and_our_stdin_does_not(logins, drarbac):
    logins.write(drarbac.home, {"config": script('echo "heard [$(cat)]" >&2; $pki/plugin')})
    result = drarbac.using("config")("check", "--self", stdin="secret").expect(1)
    assert "heard []" in result.stderr


@pytest.mark.parametrize("mode, interactive", [("IfAvailable", True), ("Never", False)])
def test_a_terminal_is_shared_if_the_mode_allows(logins, drarbac, mode, interactive):
    logins.write(drarbac.home, {"config": script(
        "[ -t 0 ] && echo has a terminal >&2; $pki/plugin", interactiveMode=mode)})
    result = Terminal(drarbac.using("config"), "check", "--self").finish().expect(1)
    assert ("has a terminal" in result.stderr) == interactive
    assert runs(drarbac)[0]["spec"]["interactive"] == interactive


@each({
    "endless output": fails("limit of 1 MiB", using(command="yes")),
    "hangs": fails("did not finish", using(command="sleep", args=["600"]), "--request-timeout=.2s"),
    "crashes": fails("signal 9", script("kill -9 $$$$")),
    "not a program": fails("could not be started", using(command="./text"), files={"text": "a"}),
    "leaves its output open": arrives("alice", script(
        "$pki/plugin; (while kill -0 $$PPID; do sleep 1; done) 2>/dev/null &")),
})
def test_a_plugin_that_misbehaves(logins, drarbac, case):
    logins.expect(drarbac, case)


def test_an_ignored_sigchld_changes_nothing(logins, drarbac):
    def run(status):
        logins.write(drarbac.home, {"config": using(variables={"STATUS": status})})
        return drarbac.using("config").check(
            "--self", preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert run("0").autoscaler["user"] == "alice"
    assert "status 3" in run("3").cluster["error"]


def fleet(content, count):
    """That kubeconfig with `count` contexts, which share its cluster and its user."""
    return {**content, "contexts": [
        {"name": f"c{number}", "context": {"cluster": "main", "user": "main"}}
        for number in range(count)]}


def test_contexts_that_share_a_user_share_one_run(logins, drarbac):
    logins.write(drarbac.home, {"config": fleet(using(), 20)})
    report = drarbac.using("config").check("--self", "--all-contexts").expect(1).json
    assert [each["autoscalers"][0]["user"] for each in report["clusters"]] == ["alice"] * 20
    assert len(runs(drarbac)) == 1


def test_a_shared_token_that_stopped_working_is_renewed_once(logins, drarbac, server):
    """The token is withdrawn just as the second context starts with it."""
    upstream = Upstream(server)

    def withdraw(request):
        if gateway.connections > 1 and logins.values["alice"] in request.headers["authorization"]:
            logins.write(drarbac.home, {"output": credential(token="$bob")})
            return Answer(401)
        return upstream(request)

    with front(upstream, withdraw) as gateway:
        logins.write(drarbac.home, {"output": OUTPUT, "config": fleet(config(
            plugin(variables={"OUTPUT_FILE": "output"}), {"server": gateway.url}), 3)})
        report = drarbac.using("config").check("--self", "--all-contexts", "--concurrency=1").json
    assert [each["autoscalers"][0]["user"] for each in report["clusters"]] == [
        "alice", "bob", "bob"]
    assert len(runs(drarbac)) == 2


def test_a_signal_ends_the_plugin_too(logins, drarbac):
    logins.write(drarbac.home, {"config": script(
        "trap '' TERM; echo $$$$ >new; mv new pid; exec sleep 600")})
    process = drarbac.using("config").start("check")
    wait_for((drarbac.home / "pid").exists, "the plugin")
    process.send_signal(signal.SIGTERM)
    drarbac.finish(process).expect(-signal.SIGTERM)
    with pytest.raises(ProcessLookupError):
        os.kill(int((drarbac.home / "pid").read_text()), 0)


def kuberc(policy, *entries):
    return {"apiVersion": "kubectl.config.k8s.io/v1beta1", "kind": "Preference",
            "credentialPluginPolicy": policy,
            **({"credentialPluginAllowlist": list(entries)} if entries else {})}


def under(policy):
    return {"files": {".kube/kuberc": policy}, "env": {"PATH": f"$pki:{os.defpath}"}}


DENYING = {"strict": kuberc("DenyAll")}


@each({
    "allow all": arrives("alice", using(), **under(kuberc("AllowAll"))),
    "no policy": arrives("alice", using(), **under("# nothing yet\n")),
    "deny all": fails("forbids", using(), **under(kuberc("DenyAll"))),
    "listed by name": arrives("alice", using(), **under(kuberc("Allowlist", {"name": "plugin"}))),
    "listed by path": arrives("alice", using(command="plugin"),
                              **under(kuberc("Allowlist", {"command": "$pki/plugin"}))),
    "a namesake is listed": fails("forbids", using(),
                                  **under(kuberc("Allowlist", {"command": "/other/plugin"}))),
    "empty list": fails("forbids", using(), **under(kuberc("Allowlist"))),
    "list without its policy": fails("needs", using(), **under(kuberc("", {"name": "other"}))),
    "unknown policy": fails("must be", using(), **under(kuberc("denyall"))),
    "broken after it forbids": fails("forbids", using(),
                                     **under("credentialPluginPolicy: DenyAll\n---\n[\n")),
    "in a later document": fails("forbids", using(),
                                 **under("{}\n---\ncredentialPluginPolicy: DenyAll\n")),
    "--kuberc": fails("forbids", using(), "--kuberc=strict", files=DENYING),
    "KUBERC": fails("forbids", using(), env={"KUBERC": "strict"}, files=DENYING),
    "KUBERC missing": fails("cannot read", using(), env={"KUBERC": "gone"}),
    "KUBERC off": arrives("alice", using(), env={"KUBERC": "off"},
                          files={".kube/kuberc": kuberc("DenyAll")}),
})
def test_the_kuberc_policy(logins, drarbac, case):
    logins.expect(drarbac, case)
    assert len(runs(drarbac)) == (1 if case.who else 0)


@pytest.mark.parametrize("content", ["credentialPluginPolicy: [\n", "just words\n"])
def test_a_broken_kuberc_is_a_warning_unless_it_was_named(logins, drarbac, content):
    logins.compare(drarbac, arrives("alice", using(), **under(content)))
    result, _ = logins.expect(drarbac, arrives("alice", using(), **under(content)))
    assert "Warning: the kuberc is ignored" in result.stderr
    logins.compare(drarbac, fails("named:", using(), "--kuberc=named", files={"named": content}))
    logins.expect(drarbac, fails("named:", using(), env={"KUBERC": "named"}))
