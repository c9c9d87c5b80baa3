"""The same kubeconfigs and flags go to kubectl and to the binary, against the real server."""
import json
import textwrap

import pytest

from harness.logins import arrives, config, each, fails, jwt, oidc
from harness.logins import logins_fixture  # noqa: F401
from harness.loopback import dead_port

NO_CA = {"certificate-authority-data": None}
OTHER_CA = {"certificate-authority-data": "$other_ca"}
INSECURE = {"insecure-skip-tls-verify": True}
CAROL = {"client-certificate-data": "$cert", "client-key-data": "$key"}
BOB = {"token": "$bob"}
ADMIN = {"token": "$admin"}
ROBOT = "system:serviceaccount:logins:robot"

TWO_OF_EACH = config(
    clusters=[*config()["clusters"], {**config(cluster=OTHER_CA)["clusters"][0], "name": "bad"}],
    users=[*config()["users"], {"name": "second", "user": BOB}],
    contexts=[*config()["contexts"],
              {"name": "second", "context": {"cluster": "main", "user": "second"}}])


def only(document, *keys):
    return {key: document[key] for key in keys}


CHOOSING = {
    "current context": arrives("alice", TWO_OF_EACH),
    "--context": arrives("bob", TWO_OF_EACH, "--context", "second"),
    "--user": arrives("bob", TWO_OF_EACH, "--user=second"),
    "--cluster": fails("unknown authority", TWO_OF_EACH, "--cluster=bad"),
    "empty --context": arrives("alice", TWO_OF_EACH, "--context="),
    "mistyped --context": fails('did you mean "second"?', TWO_OF_EACH, "--context=secnod"),
    "unknown --user": fails('no user "nobody"', None, "--user=nobody"),
    "unknown --cluster": fails('no cluster "nowhere"', None, "--cluster=nowhere"),
    "unknown current context": fails('no context "gone"', config(**{"current-context": "gone"})),
    "user left out": fails("no credentials", config(users=[])),
    "user left out, with --token": arrives("bob", config(users=[]), "--token=$bob"),
    "flags alone": arrives("bob", "", "-s", "$url", "--token", "$bob",
                           "--certificate-authority", "$pki/ca.pem"),
    "--kubeconfig over the variable": arrives("bob", None, "--kubeconfig=b",
                                              files={"b": config(BOB)}),
    "--kubeconfig is not split": fails("cannot read", None, "--kubeconfig=config:config"),
    "--kubeconfig is a folder": fails("cannot read", None, "--kubeconfig=."),
    "a broken entry that is not used": arrives("alice", config(users=[
        *config()["users"], {"name": "broken", "user": {"client-certificate": "gone"}}])),
}

MERGING = {
    "first file wins": arrives("bob", env={"KUBECONFIG": "b:config"}, files={"b": config(BOB)}),
    "gaps in the list": arrives("alice", env={"KUBECONFIG": ":gone:empty::config:config"},
                                files={"empty": ""}),
    "entries from three files": arrives(
        "alice", only(config(), "contexts", "current-context"), env={"KUBECONFIG": "a:b:config"},
        files={"a": only(config(), "clusters"), "b": only(config(), "users")}),
    "entries are not blended": fails(
        "unknown authority", env={"KUBECONFIG": "a:config"}, files={"a": config(cluster=NO_CA)}),
    "first current context that is set": arrives(
        "bob", TWO_OF_EACH, env={"KUBECONFIG": "a:b:config"},
        files={"a": {"current-context": ""}, "b": {"current-context": "second"}}),
    "one broken file": fails("b:2:", env={"KUBECONFIG": "config:b"}, files={"b": "users: [\n"}),
    "a name twice": fails("already defined", config(users=config()["users"] * 2)),
    "paths start at their own file": arrives(
        "carol", config(cluster={**NO_CA, "certificate-authority": "a/ca"}),
        env={"KUBECONFIG": "a/b/users:config"},
        files={"a/ca": "$ca_pem", "a/cert": "$cert_pem", "a/b/key": "$key_pem", "a/b/users": only(
            config({"client-certificate": "../cert", "client-key": "key"}), "users")}),
    "a flag's path starts here": arrives(
        "alice", None, "--kubeconfig=a/config", "--certificate-authority=ca",
        files={"a/config": config(cluster=NO_CA), "ca": "$ca_pem"}),
    "no tilde": fails("~/ca", config(cluster={**NO_CA, "certificate-authority": "~/ca"}),
                      files={"ca": "$ca_pem"}),
}

SERVERS = {
    "final slash and query": arrives("alice", config(cluster={"server": "$url/?a=b"})),
    "by name": arrives("alice", config(cluster={"server": "https://localhost:$port"})),
    "scheme in capitals": arrives("alice", config(cluster={"server": "HTTPS://127.0.0.1:$port"})),
    "no scheme": fails("HTTP 400", config(cluster={"server": "127.0.0.1:$port"})),
    "other scheme": fails("not a valid URL", config(cluster={"server": "ftp://127.0.0.1:$port"})),
    "bad port": fails("not a valid URL", config(cluster={"server": "https://127.0.0.1:port"})),
    "TLS name": arrives("alice", config(cluster={"tls-server-name": "localhost"})),
    "wrong TLS name": fails("not valid for the name a.example",
                            config(cluster={"tls-server-name": "a.example"})),
    "--tls-server-name": arrives("alice", config(cluster={"tls-server-name": "a.example"}),
                                 "--tls-server-name=127.0.0.1"),
    "--server clears the TLS name": arrives(
        "alice", config(cluster={"tls-server-name": "a.example"}), "--server=$url"),
    "no compression": arrives("alice", config(cluster={"disable-compression": True})),
    "--request-timeout": arrives("alice", None, "--request-timeout=1m30s"),
    "wrong CA": fails("unknown authority", config(cluster=OTHER_CA)),
    "no CA": fails("--certificate-authority", config(cluster=NO_CA)),
    "CA in a bundle with comments": arrives(
        "alice", None, "--certificate-authority=ca",
        files={"ca": "# ours\n$other_ca_pem\nsubject=theirs\n$ca_pem"}),
    "CA twice": fails("both", config(cluster={"certificate-authority": "$pki/ca.pem"})),
    "CA that is no PEM": fails("no PEM", config(cluster={"certificate-authority-data": "AAAA"})),
    "CA file missing": fails("gone", config(cluster={**NO_CA, "certificate-authority": "gone"})),
    "insecure": arrives("alice", config(cluster={**NO_CA, **INSECURE})),
    "insecure with a CA": fails("both", config(cluster=INSECURE)),
    "insecure flag drops the CA": arrives("alice", config(cluster=OTHER_CA),
                                          "--insecure-skip-tls-verify"),
    "CA flag drops insecure": fails("unknown authority", config(cluster={**NO_CA, **INSECURE}),
                                    "--certificate-authority=$pki/other_ca.pem"),
}

CREDENTIALS = {
    "wrong token": fails("log in again", config({"token": "wrong"})),
    "--token": arrives("bob", None, "--token", "$bob"),
    "token with a line break": fails("line break", config({"token": "$alice\n"})),
    "token file is trimmed": arrives("bob", config({"tokenFile": "t"}), files={"t": " $bob\r\n"}),
    "token file wins": arrives("bob", config({"tokenFile": "t", "token": "$alice"}),
                               "--token=$admin", files={"t": "$bob"}),
    "token stands in for its file": arrives("bob", config({"tokenFile": "gone", **BOB})),
    "token file missing": fails("tokenFile", config({"tokenFile": "gone"})),
    "token file empty": fails("is empty", config({"tokenFile": "t"}), files={"t": "\n"}),
    "certificate": arrives("carol", config(CAROL)),
    "certificate before token": arrives("carol", config({**CAROL, **BOB})),
    "certificate flags, one file": arrives(
        "carol", config({}), "--client-certificate=both", "--client-key=both",
        files={"both": "$key_pem$cert_pem$ca_pem"}),
    "certificate of another CA": fails("401", config(
        {"client-certificate-data": "$other_cert", "client-key-data": "$other_key"})),
    "certificate with another key": fails("matching pair",
                                          config({**CAROL, "client-key-data": "$other_key"})),
    "certificate without a key": fails("no client-key",
                                       config({"client-certificate-data": "$cert"})),
    "key without a certificate": arrives("bob", config({"client-key-data": "$key", **BOB})),
    "key twice": fails("both", config({**CAROL, "client-key": "$pki/key.pem"})),
    "password and token": fails("both", config({"username": "a", "password": "b", **BOB})),
    "stored OIDC token": arrives(ROBOT, config(oidc("$jwt"))),
    "expired OIDC token": fails("kubectl auth whoami", config(oidc(jwt(exp=1)))),
    "token before OIDC": arrives("bob", config({**oidc(jwt(exp=1)), **BOB})),
    "gcp provider": fails("gke-gcloud-auth-plugin", config({"auth-provider": {"name": "gcp"}})),
}

AS_DAVE = {**ADMIN, "as": "dave", "as-uid": "7", "as-groups": ["one", "two words"],
           "as-user-extra": {"example.com/scope": ["a", "b"]}}
IMPERSONATION = {
    "in the file": arrives("dave", config(AS_DAVE)),
    "--as keeps the rest": arrives("erin", config(AS_DAVE), "--as=erin"),
    "--as-group replaces": arrives("dave", config(AS_DAVE), "--as-group=x", "--as-group", "y"),
    "--as an account": arrives(ROBOT, config(ADMIN), "--as", ROBOT, "--as-uid=1"),
    "an empty extra": arrives("dave", config({**AS_DAVE, "as-user-extra": {"a": [""]}})),
    "groups without a user": fails("--as", config(ADMIN), "--as-group=x"),
    "a line break": fails("control character", config(ADMIN), "--as=a\r\nImpersonate-Group: b"),
}

TEXT = """\
apiVersion: v1
kind: Config
current-context: main
clusters:
- name: main
  cluster:
    server: $url
    certificate-authority-data: $ca
contexts:
- name: main
  context: {cluster: main, user: main}
users:
- name: main
  user:
    token: $alice
"""


def saved(encoding, newline="\n", mark=""):
    return lambda fill: (mark + fill("# café\n" + TEXT).replace("\n", newline)).encode(encoding)


def wrapped_base64(indicator):
    return lambda fill: fill(TEXT.replace(
        "$ca", "\n      ".join([indicator, *textwrap.wrap(fill("$ca"), 64)])))


SYNTAX = {
    "UTF-8 with a BOM": arrives("alice", saved("utf-8-sig")),
    "CRLF": arrives("alice", saved("utf-8", "\r\n")),
    "UTF-16LE": arrives("alice", saved("utf-16-le", "\r\n", "\ufeff")),
    "UTF-16BE": arrives("alice", saved("utf-16-be", "\n", "\ufeff")),
    "Latin-1": fails("config:1:", saved("latin-1")),
    "JSON": arrives("alice", json.dumps(config())),
    "JSON with tabs": arrives("alice", json.dumps(config(), indent="\t")),
    "JSON without spaces": arrives("alice", json.dumps(config(), separators=",:")),
    "comments": arrives("alice", "---\n" + TEXT.replace("\n", "  # token: $bob\n")),
    "no final newline": arrives("alice", TEXT.rstrip()),
    "a second document": arrives("alice", TEXT + "---\n" + TEXT.replace("$alice", "$bob")),
    "no kind, unknown keys": arrives("alice", TEXT.split("\n", 2)[2] + "colour: [1]\n"),
    "nulls": arrives("alice", TEXT + "    exec:\n    as-groups: ~\npreferences: null\n"),
    "alias": arrives("bob", "x: &t $bob\n" + TEXT.replace("$alice", "*t")),
    "merge after a key": arrives("bob", "x: &u {token: $bob}\n" + TEXT + "    <<: *u\n"),
    "merge before a key": arrives(
        "alice", "x: &u {token: $bob}\n" + TEXT.replace("    token:", "    <<: *u\n    token:")),
    "last of twin keys": arrives("bob", TEXT + "    token: $bob\n"),
    "keys have a case": fails("no credentials", TEXT.replace("token:", "Token:")),
    "folded token": arrives("alice", TEXT.replace("$alice", ">-\n      $alice")),
    "base64 in lines": arrives("alice", wrapped_base64("|")),
    "base64 with spaces": fails("certificate-authority-data must be base64", wrapped_base64(">-")),
    "yes is true": arrives("alice", TEXT.replace("certificate-authority-data: $ca",
                                                 "insecure-skip-tls-verify: yes")),
    "quoted true": fails("without quotes", config(cluster={"insecure-skip-tls-verify": "true"})),
    "a number for a string": fails("config:15: users[].user.token must be",
                                   TEXT.replace("$alice", "123")),
    "no for a name": fails("in quotes", TEXT + "- name: no\n"),
    "a date for a name": arrives("alice", TEXT.replace("main", "2024-01-02")),
    "an ARN for a name": arrives("alice", TEXT.replace("main", "arn:aws:eks:x:1:cluster/a")),
    "a map for a list": fails("users must be a list", config(users={"name": "main"})),
    "tab for an indent": fails("config:15:", TEXT.replace("    token", "\ttoken")),
    "another kind": fails("not a kubeconfig", config(kind="Pod")),
    "not a map": fails("must be a map", "hello\n"),
}


@each({**CHOOSING, **MERGING, **SERVERS, **CREDENTIALS, **IMPERSONATION, **SYNTAX})
def test_as_kubectl_does(logins, drarbac, case):
    logins.compare(drarbac, case)


@pytest.mark.parametrize("case", [
    fails("unknown authority", config(cluster={**NO_CA, **INSECURE}),
          "--insecure-skip-tls-verify=false"),
    arrives("carol", config({"client-certificate-data": "$other_cert", "client-key-data": "$key"}),
            "--client-certificate=$pki/cert.pem"),
])
def test_a_flag_always_beats_the_file(logins, drarbac, case):
    logins.expect(drarbac, case)


@each({
    "nothing": fails("no cluster is configured", ""),
    "no current context": fails("use-context", config(**{"current-context": ""})),
    "cluster left out": fails('no cluster "main"', config(clusters=[])),
    "server left out": fails("has no server", config(cluster={"server": None})),
    "the variable hides the home file": fails(
        "no cluster is configured", env={"KUBECONFIG": "gone"}, files={".kube/config": config()}),
})
def test_there_is_no_default_server(logins, drarbac, case):
    logins.expect(drarbac, case)


def test_the_home_file_is_the_last_resort(logins, drarbac):
    logins.expect(drarbac, arrives("bob", env={"KUBECONFIG": ""},
                                   files={".kube/config": config(BOB)}))


def test_a_failure_is_one_message_with_a_next_step(drarbac, server):
    with dead_port() as port:
        result = drarbac.using(server.kubeconfig)("check", f"--server=https://127.0.0.1:{port}")
    said = result.expect(2).stdout + result.stderr
    assert said.count(f"cannot connect to https://127.0.0.1:{port}: Connection refused") == 1
    assert "that the cluster is up" in said
