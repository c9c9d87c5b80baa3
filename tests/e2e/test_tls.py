"""What is trusted, and what reaches a gateway in front of the server."""
import base64
import os
import subprocess
import time

import pytest

from harness.faulty import Answer, Upstream, front
from harness.logins import arrives, config, credential, each, fails, plugin
from harness.logins import logins_fixture  # noqa: F401
from harness.pki import EC, RSA, Authority
from harness.programs import BINARY

NO_CA = config(cluster={"certificate-authority-data": None})
WRONG_CA = config(cluster={"certificate-authority-data": "$other_ca"})


def openssl(*arguments):
    return subprocess.run(["openssl", *map(str, arguments)], check=True, capture_output=True,
                          text=True).stdout


@pytest.fixture(scope="module")
def upstream(server):
    return Upstream(server)


@pytest.fixture
def trusting_system(logins):
    """Files and variables of a system whose bundle and hashed folder both hold the right CA."""
    name = openssl("x509", "-hash", "-noout", "-in", logins.fill("$pki/ca.pem")).strip()
    return {"files": {f"certs/{name}.0": "$ca_pem"},
            "env": {"SSL_CERT_DIR": "certs", "SSL_CERT_FILE": "$pki/ca.pem",
                    "CURL_CA_BUNDLE": "$pki/ca.pem"}}


def test_a_wrong_ca_fails_although_the_system_has_the_right_one(logins, drarbac, trusting_system):
    logins.compare(drarbac, arrives("alice", NO_CA, **trusting_system))
    logins.compare(drarbac, fails("unknown authority", WRONG_CA, **trusting_system))


def test_libcurls_built_in_roots_are_not_consulted(drarbac, server, logins, tmp_path):
    """libcurl trusts a folder fixed at build time beside any CA it is given, unless told not to."""
    wrong = {**server.connection(), "certificate-authority-data": logins.fill("$other_ca")}
    wrong.pop("certificate-authority", None)
    result = drarbac.using(server.write_kubeconfig({"token": "any"}, wrong))(
        "check", program=["strace", "-f", "-o", "trace", "-e", "trace=%file", BINARY],
        env={"LSAN_OPTIONS": "detect_leaks=0"})  # The leak check cannot run under a tracer.
    assert "unknown authority" in result.expect(2).stderr
    assert "/ssl/certs" not in (tmp_path / "trace").read_text()


@each({
    "SSL_CERT_FILE": arrives("alice", NO_CA, env={"SSL_CERT_FILE": "$pki/ca.pem"}),
    "SSL_CERT_DIR, any file name": arrives("alice", NO_CA, env={"SSL_CERT_DIR": "gone:certs"},
                                           files={"certs/ours": "$ca_pem", "certs/notes": "text"}),
    "neither has it": fails("unknown authority", NO_CA, env={
        "SSL_CERT_FILE": "$pki/other_ca.pem", "SSL_CERT_DIR": "gone"}),
    "no roots at all": fails("unknown authority", NO_CA,
                             env={"SSL_CERT_FILE": "gone", "SSL_CERT_DIR": "gone"}),
})
def test_system_roots_are_found_as_kubectl_finds_them(logins, drarbac, case):
    logins.compare(drarbac, case)


@pytest.mark.parametrize("key_type", [RSA, EC], ids=["RSA", "EC"])
def test_a_bundle_in_rotation_has_two_roots_of_one_name(logins, drarbac, server, key_type):
    old = Authority(drarbac.home, "kubernetes", key_type, key_identifiers=False)
    new = Authority(drarbac.home, "kubernetes", key_type)
    upstream = Upstream(server)

    def trusting(*authorities):
        bundle = b"".join(each.certificate.read_bytes() for each in authorities)
        return config(cluster={"server": gateway.url,
                               "certificate-authority-data": base64.b64encode(bundle).decode()})

    for signer, other in ((old, new), (new, old)):
        upstream.key_pair = signer.server()
        with front(upstream) as gateway:
            logins.compare(drarbac, arrives("alice", trusting(other, signer)))
            logins.expect(drarbac, arrives("alice", trusting(signer, other)))
            logins.compare(drarbac, fails("unknown authority", trusting(other)))


def test_a_servers_own_certificate_may_be_the_root(logins, drarbac, server):
    openssl("req", "-x509", "-config", "/dev/null", "-subj", "/CN=server", "-key",
            logins.fill("$pki/key.pem"), "-addext", "subjectAltName=IP:127.0.0.1",
            "-addext", "keyUsage=digitalSignature", "-out", drarbac.home / "self-signed")
    upstream = Upstream(server)
    for upstream.key_pair in ((drarbac.home / "self-signed", logins.fill("$pki/key.pem")),
                              logins.other_authority.server()):
        with front(upstream) as gateway:
            logins.compare(drarbac, arrives("alice", config(cluster={
                "server": gateway.url, "certificate-authority-data": None,
                "certificate-authority": str(upstream.key_pair[0])})))


def test_an_encrypted_key_is_refused_without_a_prompt(logins, drarbac):
    key = openssl("pkey", "-in", logins.fill("$pki/key.pem"), "-aes128", "-passout", "pass:word")
    result, _ = logins.expect(drarbac, fails(
        "unencrypted", config({"client-certificate-data": "$cert", "client-key": "key"}),
        files={"key": key}))
    assert "pass phrase" not in result.stderr


def test_an_expired_client_certificate_is_named(logins, drarbac, server):
    request = drarbac.home / "request"
    openssl("req", "-new", "-config", "/dev/null", "-subj", "/CN=carol", "-out", request,
            "-key", logins.fill("$pki/key.pem"))
    expired = openssl("x509", "-req", "-in", request, "-days", "-1", "-set_serial", "1",
                      "-CA", server.authority.certificate, "-CAkey", server.authority.key)
    logins.compare(drarbac, fails(
        "client certificate expired on",
        config({"client-certificate": "cert", "client-key-data": "$key"}), files={"cert": expired}))


def test_a_gateway_with_a_path_and_a_tls_name(logins, drarbac, server):
    upstream = Upstream(server)
    upstream.key_pair = server.authority.server(["DNS:gateway.example"])
    with front(upstream, lambda request: upstream(
            request._replace(path=request.path.removeprefix("/k8s/c-1")))) as gateway:
        logins.compare(drarbac, arrives("alice", config(cluster={
            "server": f"{gateway.url}/k8s/c-1/", "tls-server-name": "gateway.example"})))
    assert {(request.headers[":authority"], request.path[:9]) for request in gateway.requests} == {
        (gateway.url.removeprefix("https://"), "/k8s/c-1/")}


def test_unlike_kubectl_a_common_name_will_do_for_a_server(logins, drarbac, server):
    upstream = Upstream(server)
    upstream.key_pair = server.authority.server(["email:nobody@mail.example"])
    with front(upstream) as gateway:
        case = arrives("alice", config(cluster={"server": gateway.url}), "--tls-server-name=server")
        assert logins.ask_kubectl(drarbac, case)[0] is None
        logins.expect(drarbac, case)


def exchanging(upstream, expected):
    """A gateway that takes the Authorization `expected` for Alice's token."""
    def handle(request):
        if request.headers.get("authorization") != expected:
            return Answer(401)
        return upstream(request._replace(headers={
            **request.headers, "authorization": f"Bearer {upstream.cluster.tokens['alice']}"}))
    return handle


def test_a_name_and_password_become_basic(logins, drarbac, upstream):
    basic = "Basic " + base64.b64encode(b"me:pass word").decode()
    with front(upstream, exchanging(upstream, basic)) as gateway:
        logins.compare(drarbac, arrives("alice", config(
            {"username": "me", "password": "pass word"}, {"server": gateway.url})))
        logins.compare(drarbac, arrives("alice", config(
            cluster={"server": gateway.url.replace("//", "//me:pass%20word@")})))


@pytest.mark.parametrize("size", [50 << 10, 64 << 10])
def test_a_long_token_from_a_plugin_arrives_whole(logins, drarbac, upstream, size):
    token = base64.urlsafe_b64encode(os.urandom(size))[:size].decode()
    with front(upstream, exchanging(upstream, f"Bearer {token}"),
               "h2" if size < 64 << 10 else "http/1.1") as gateway:
        logins.compare(drarbac, arrives(
            "alice", config(plugin(variables={"OUTPUT_FILE": "output"}), {"server": gateway.url}),
            files={"output": credential(token=token)}))


def test_a_64_kib_token_passes_the_real_server(logins, drarbac):
    """The server takes the certificate's word, once it has read the whole header."""
    output = credential(token="t" * (64 << 10), clientCertificateData=logins.values["cert_pem"],
                        clientKeyData=logins.values["key_pem"])
    logins.compare(drarbac, arrives("carol", config(plugin(variables={"OUTPUT_FILE": "output"})),
                                    files={"output": output}))


@pytest.mark.parametrize("user", [{"tokenFile": "token"},
                                  plugin(variables={"OUTPUT_FILE": "output"})])
def test_a_token_that_is_replaced_during_a_run_is_fetched_again(logins, drarbac, upstream, user):
    def files(token):
        return {"token": token, "output": credential(token=token)}

    def rotate(request):
        if len(gateway.requests) == 1:
            logins.write(drarbac.home, files("new"))
            return exchanging(upstream, "Bearer old")(request)
        return exchanging(upstream, "Bearer new")(request)

    with front(upstream, rotate) as gateway:
        logins.expect(drarbac, arrives("alice", config(user, {"server": gateway.url}),
                                       files=files("old")))


def test_a_plugin_runs_again_once_its_credential_has_expired(logins, drarbac, upstream):
    expiry = int(time.time()) + 2

    def outlast(request):
        logins.write(drarbac.home, {"output": credential(token="$bob")})
        time.sleep(max(0, expiry + 0.1 - time.time()))
        return upstream(request)

    first = credential(token="$alice",
                       expirationTimestamp=time.strftime("%FT%TZ", time.gmtime(expiry)))
    with front(upstream, outlast) as gateway:
        logins.write(drarbac.home, {"output": first, "config": config(
            plugin(variables={"OUTPUT_FILE": "output"}), {"server": gateway.url})})
        drarbac.using("config").check("--self").expect(1)
    assert gateway.requests[-1].headers["authorization"] == logins.fill("Bearer $bob")
