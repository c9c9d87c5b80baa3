"""Kubeconfigs written with placeholders, and who arrives when kubectl or the binary reads them."""
import base64
import json
import string
from collections import namedtuple

import pytest
import yaml

from .loopback import dead_port
from .pki import Authority
from .programs import tool

EXEC_V1 = "client.authentication.k8s.io/v1"
EXEC_V1BETA1 = "client.authentication.k8s.io/v1beta1"

# Logs how it was run, then prints $OUTPUT, or the file that $OUTPUT_FILE names.
PLUGIN = """#!/bin/sh
printf '%s\\n' "$KUBERNETES_EXEC_INFO" >>"$HOME/plugin.log"
if [ -n "$OUTPUT_FILE" ]; then cat "$OUTPUT_FILE"; else printf '%s' "$OUTPUT"; fi
exit "${STATUS:-0}"
"""

# `who` is the user who must arrive, or None for a failure whose message holds `error`.
Case = namedtuple("Case", "who files arguments env error")


def config(user=None, cluster=None, **top):
    """One context, for Alice by default. `cluster` changes fields, and None removes one."""
    fields = {"server": "$url", "certificate-authority-data": "$ca", **(cluster or {})}
    return {"apiVersion": "v1", "kind": "Config", "current-context": "main",
            "clusters": [{"name": "main", "cluster": {
                key: value for key, value in fields.items() if value is not None}}],
            "users": [{"name": "main", "user": {"token": "$alice"} if user is None else user}],
            "contexts": [{"name": "main", "context": {"cluster": "main", "user": "main"}}], **top}


def arrives(who, content=None, *arguments, env=None, files=None, error=None):
    """`content` is the file "config"; `files` are others, by path."""
    files = {"config": config() if content is None else content, **(files or {})}
    return Case(who, files, arguments, env or {}, error)


def fails(error, *rest, **options):
    return arrives(None, *rest, error=error, **options)


def credential(version=EXEC_V1, **status):
    return json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})


def plugin(output=credential(token="$alice"), variables=None, **fields):
    """A user whose exec plugin prints `output`."""
    variables = {"OUTPUT": output, **(variables or {})}
    return {"exec": {"apiVersion": EXEC_V1, "interactiveMode": "Never", "command": "$pki/plugin",
                     "env": [{"name": name, "value": value} for name, value in variables.items()],
                     **fields}}


def jwt(**claims):
    """Well formed, and signed by nobody."""
    parts = [json.dumps(part).encode() for part in ({"alg": "RS256"}, claims, "signature")]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def oidc(token):
    return {"auth-provider": {"name": "oidc", "config": {
        "idp-issuer-url": "$url", "client-id": "kubernetes", "id-token": token}}}


class Logins:
    """`values` fills the $placeholders. Carol has a client certificate; "other" is a foreign CA."""

    def __init__(self, server, folder):
        self.server = server
        self.other_authority = Authority(folder, "other-ca")
        carol, stranger = server.authority.client("carol"), self.other_authority.client("carol")
        self.values = {**server.tokens, "url": server.url, "port": server.port, "pki": folder,
                       "jwt": self._account_token()}
        for name, source in {
                "ca": server.authority.certificate, "other_ca": self.other_authority.certificate,
                "cert": carol.certificate, "key": carol.key,
                "other_cert": stranger.certificate, "other_key": stranger.key}.items():
            pem = source.read_text()
            (folder / f"{name}.pem").write_text(pem)
            self.values |= {name: base64.b64encode(pem.encode()).decode(), f"{name}_pem": pem,
                            f"{name}_json": json.dumps(pem)[1:-1]}
        (folder / "plugin").write_text(PLUGIN)
        (folder / "plugin").chmod(0o755)

    def _account_token(self):
        # The label of the server's own objects keeps the account through a reset.
        self.server.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {
            "name": "robot", "namespace": "logins",
            "labels": {"kubernetes.io/bootstrapping": "harness"}}})
        return self.server.account_token("logins", "robot")

    def fill(self, value):
        if isinstance(value, dict):
            return {key: self.fill(item) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [self.fill(item) for item in value]
        if isinstance(value, str):
            return string.Template(value).safe_substitute(self.values)
        return value

    def write(self, home, files):
        """A content is text, a tree for YAML, or a function from fill() to bytes."""
        for name, content in files.items():
            content = content(self.fill) if callable(content) else self.fill(content)
            if isinstance(content, (dict, list)):
                content = yaml.safe_dump(content)
            path = home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            path.chmod(0o700)

    def _run(self, runner, case, *command, **options):
        """The Result, and the identity under which the server saw a SelfSubjectReview."""
        self.write(runner.home, case.files)
        # kubectl's last resort is localhost:8080, which is not ours, unless this says otherwise.
        with dead_port() as port, self.server.audit() as events:
            env = {"KUBECONFIG": "config", "KUBERNETES_MASTER": f"http://127.0.0.1:{port}",
                   **self.fill(case.env)}
            result = runner(*command, *self.fill(case.arguments), env=env, **options)
        seen = [(event["user"], event.get("impersonatedUser")) for event in events
                if event["requestURI"].split("?")[0].endswith("/selfsubjectreviews")]
        return result, seen

    def expect(self, runner, case):
        """Runs the binary, and holds it to the case."""
        result, seen = self._run(runner, case, "check", "--self", "-o", "json")
        if case.who:
            assert result.code in (0, 1) and result.autoscaler["user"] == case.who, result
        else:
            assert result.expect(2).json["verdict"] == "unknown"
            assert case.error in result.cluster["error"], result
        return result, seen

    def ask_kubectl(self, runner, case):
        """The name that kubectl arrives under, or None; and what the server saw."""
        result, seen = self._run(runner, case, "auth", "whoami", "-o", "json",
                                 program=[tool("kubectl")])
        return result.json["status"]["userInfo"]["username"] if result.code == 0 else None, seen

    def compare(self, runner, case):
        """Both fail, or both arrive with the same name, uid, groups and extras."""
        who, seen_from_kubectl = self.ask_kubectl(runner, case)
        assert who == case.who, "kubectl does otherwise"
        _, seen = self.expect(runner, case)
        if case.who:
            assert len(seen) == 1 and seen == seen_from_kubectl


@pytest.fixture(scope="module", name="logins")
def logins_fixture(server, tmp_path_factory):
    """A test module that imports this may take `logins`."""
    return Logins(server, tmp_path_factory.mktemp("pki"))


def each(cases):
    """Runs a test for each `case` of a table."""
    return pytest.mark.parametrize("case", cases.values(), ids=cases.keys())
