"""No token, password or key shows in any output, or lands in any file."""
import base64
import http.server
import json
import re

import pytest

from harness.faulty import JSON, Answer, Upstream, front
from harness.logins import config, credential, oidc, plugin
from harness.logins import logins_fixture  # noqa: F401
from harness.loopback import dead_port, serving
from harness.objects import cluster_autoscaler

PASSWORD = "correct-horse-battery"
CERTIFICATE = {"client-certificate-data": "$cert"}


@pytest.fixture
def run(logins, drarbac):
    """Runs with a kubeconfig at the highest -v, and fails if any piece of a secret got out."""
    values = logins.values
    secrets = [values["admin"], values["jwt"].split(".")[2], PASSWORD,
               base64.b64encode(f"me:{PASSWORD}".encode()).decode(),
               values["key"][80:200], values["key_pem"].splitlines()[2]]
    pieces = [secret[at:at + 12] for secret in secrets for at in range(len(secret) - 11)]

    def run(content, *arguments, env=None):
        logins.write(drarbac.home, {"config": content})
        env = {"KUBECONFIG": "config", "TMPDIR": ".", "SSLKEYLOGFILE": "keys", **(env or {})}
        for output in ([], ["-o", "json"]):
            result = drarbac("check", "--dra-only", "-v=10", *output, *logins.fill(arguments),
                             env=logins.fill(env))
            assert not [piece for piece in pieces if piece in result.stdout + result.stderr], result
        assert {path.name for path in drarbac.home.iterdir()} <= {"config", "plugin.log"}
        return result
    return run


@pytest.mark.parametrize("user", [
    {"token": "$admin"}, plugin(credential(token="$admin")), oidc("$jwt"),
    {**CERTIFICATE, "client-key-data": "$key"}, {"username": "me", "password": PASSWORD},
], ids=["token", "plugin", "oidc", "key", "password"])
def test_a_trace(run, cluster, user):
    cluster.apply(cluster_autoscaler(env=[{"name": "CLOUD_PASSWORD", "value": PASSWORD}]))
    assert f"GET {cluster.url}/apis/apps/v1/deployments" in run(config(user)).stderr


def user_text(text):
    return f"users:\n- name: main\n  user:\n    {text}\n"


BROKEN = {
    "open quote": user_text('token: "$admin'),
    "stray colon": user_text("token: $admin: x"),
    "token as a key": user_text("token:$admin"),
    "token as an alias": user_text("token: *$admin"),
    "token as a tag": user_text("token: !$admin!x y"),
    "token in a list": user_text("token: [$admin]"),
    "token alone": "$admin",
    "twins": config(users=[{"name": "main", "user": {"token": "$admin"}}] * 2),
    "line break": config({"token": "$admin\n"}),
    "token for its file": config({"tokenFile": "$admin"}),
    "key for its file": config({**CERTIFICATE, "client-key": "$key"}),
    "PEM for its file": config({**CERTIFICATE, "client-key": "$key_pem"}),
    "key for the certificate's file": config({"client-certificate": "$key", "client-key": "a"}),
    "PEM for base64": config({**CERTIFICATE, "client-key-data": "$key_pem"}),
    "key for a certificate": config({"client-certificate-data": "$key", "client-key-data": "$key"}),
    "bad server": config(cluster={"server": f"https://me:{PASSWORD}@127.0.0.1:port"}),
    "bad proxy": config(cluster={"proxy-url": f"ftp://me:{PASSWORD}@127.0.0.1:$port"}),
    "plugin prints a bare token": config(plugin("$admin")),
    "plugin prints cut JSON": config(plugin(credential(token="$admin")[:-3])),
    "plugin mixes fields up": config(plugin(credential("$admin", token="$admin"))),
    "plugin fails": config(plugin(credential(token="$admin"), {"STATUS": "1"}, args=["$admin"])),
    "command line for a command": config(plugin(command="login-tool --token $admin")),
}


@pytest.mark.parametrize("name", BROKEN)
def test_an_error_in_a_kubeconfig(run, name):
    assert run(BROKEN[name]).expect(2).cluster["error"]


def test_a_kubeconfig_given_for_its_name(run):
    text = json.dumps(config({"token": "$admin"}))
    run("", "--kubeconfig", text).expect(2)
    run("", env={"KUBECONFIG": text}).expect(2)


def test_a_password_in_a_url(run):
    with dead_port() as port:
        address = f"me:{PASSWORD}@127.0.0.1:{port}"
        for cluster in ({"server": f"https://{address}"}, {"proxy-url": f"http://{address}"}):
            assert f"//127.0.0.1:{port}" in run(config(cluster=cluster)).cluster["error"]


ECHOES = {
    "text": lambda header: Answer(400, f"bad header: {header}".encode()),
    "cut short": lambda header: Answer(400, f"bad header: {header[:30]}...".encode()),
    "Status": lambda header: Answer(
        403, json.dumps({"kind": "Status", "message": header}).encode(), JSON),
    "redirect": lambda header: Answer(302, b"", {"location": f"/in?code={PASSWORD}&{header}"}),
    "headers": lambda header: Answer(400, b"", {
        "warning": f'299 - "{header}"', "set-cookie": PASSWORD, "x-session": PASSWORD}),
}


@pytest.mark.parametrize("name", ECHOES)
def test_a_gateway_that_echoes(run, server, name):
    with front(Upstream(server),
               lambda request: ECHOES[name](request.headers["authorization"])) as gateway:
        run(config({"token": "$admin"}, {"server": gateway.url})).expect(2)
    assert gateway.requests


def test_plain_http_carries_no_credential(run):
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["Authorization"])
            self.send_error(401)

    with serving(http.server.HTTPServer(("127.0.0.1", 0), Handler)) as plain:
        result = run(config({"token": "$admin"}, {"server": f"127.0.0.1:{plain.server_port}"}))
    assert set(seen) == {None} and "never sent over plain http" in result.cluster["error"]


def test_each_level_adds_to_the_trace(admin, cluster):
    def trace(level):
        return admin.check("--self", f"-v={level}").stderr.splitlines()

    assert trace(5) == []
    with cluster.audit() as events:
        lines = trace(6)
    assert len(lines) == len(events)
    assert all(re.fullmatch(r"(GET|POST) https://\S+ 20[01] in \d+ ms", line) for line in lines)
    assert {line[:5] for line in trace(7)} >= {"  > A", "  < c"}
    assert not any("{" in line for line in trace(7))
    assert any('"allowed":true' in line for line in trace(8))
