"""Real HTTP CONNECT and SOCKS5 proxies, beside kubectl."""
import contextlib
import socket
import ssl

import pytest

from harness.logins import arrives, config, each, fails
from harness.logins import logins_fixture  # noqa: F401
from harness.loopback import Relay, dead_port, serving
from harness.programs import Servers, free_ports, wait_for


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(name, port, *arguments):
    with Servers() as servers:
        servers.start(name, *map(str, arguments))
        wait_for(lambda: servers.assert_running() or listens(port), name)
        yield


@pytest.fixture(scope="module", autouse=True)
def proxies(logins, tmp_path_factory):
    """$http and $socks want me:pass-word. Nothing listens on $dead."""
    http, socks = free_ports(2)
    settings = tmp_path_factory.mktemp("proxy") / "tinyproxy.conf"
    settings.write_text(f"Port {http}\nListen 127.0.0.1\nBasicAuth me pass-word\nTimeout 60\n")
    with running("tinyproxy", http, "-d", "-c", settings), dead_port() as dead, \
            running("microsocks", socks, "-i", "127.0.0.1", "-p", socks, "-u", "me",
                    "-P", "pass-word"):
        logins.values |= {"http": f"127.0.0.1:{http}", "socks": f"127.0.0.1:{socks}",
                          "dead": f"127.0.0.1:{dead}"}
        yield


def through(proxy, **cluster):
    return config(cluster={"proxy-url": proxy, **cluster})


HTTP, SOCKS = "http://me:pass%2Dword@$http", "socks5://me:pass%2Dword@$socks"
TLS_NAME = {"tls-server-name": "localhost"}


# A refused password shows that the proxy is in the way, although the server is on loopback.
@each({
    "CONNECT": arrives("alice", through(HTTP)),
    "CONNECT with a TLS name": arrives("alice", through(HTTP, **TLS_NAME)),
    "CONNECT without a password": fails("HTTP 407", through("http://$http")),
    "CONNECT with a wrong password": fails("user and password", through("http://me:no@$http")),
    "CONNECT to a dead server": fails("refused the tunnel", through(HTTP, server="https://$dead")),
    "SOCKS5": arrives("alice", through(SOCKS)),
    "SOCKS5 by name": arrives("alice", through(SOCKS, server="https://localhost:$port")),
    "SOCKS5 with a TLS name": arrives("alice", through(SOCKS, **TLS_NAME)),
    "SOCKS5 with a wrong password": fails("through the proxy", through("socks5://me:no@$socks")),
    "SOCKS5 to a dead server": fails("through the proxy", through(SOCKS, server="https://$dead")),
    "a client certificate passes": arrives("carol", config(
        {"client-certificate-data": "$cert", "client-key-data": "$key"}, {"proxy-url": HTTP})),
    "a dead proxy": fails("Connection refused", through("http://$dead")),
    "socks5h": fails("proxy-url is not", through("socks5h://me:pass-word@$socks")),
    "no scheme": fails("proxy-url is not", through("$http")),
    "proxy-url ignores NO_PROXY": fails("HTTP 407", through("http://$http"),
                                        env={"NO_PROXY": "*", "no_proxy": "*"}),
    "proxy-url beats the variables": arrives("alice", through(HTTP),
                                             env={"HTTPS_PROXY": "http://$dead"}),
    "variables spare loopback": arrives("alice", env=dict.fromkeys(
        ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"], "http://$dead")),
})
def test_as_kubectl_does(logins, drarbac, case):
    logins.compare(drarbac, case)


def test_the_proxy_flag(logins, drarbac):
    logins.expect(drarbac, arrives("alice", through("http://$dead"), f"--proxy-url={SOCKS}"))


@pytest.mark.parametrize("proxy", [HTTP, SOCKS])
def test_a_run_takes_one_tunnel(logins, drarbac, server, proxy):
    with serving(Relay(server.port)) as relay:
        logins.expect(drarbac, arrives("alice", through(proxy, server=relay.url)))
    assert relay.connections == 1


class Tunnel(Relay):
    """A CONNECT proxy that leads every name to one port, so that no name is ever looked up."""

    def __init__(self, port, key_pair=None):
        super().__init__(port)
        self.address, self.targets = f"127.0.0.1:{self.server_address[1]}", []
        if key_pair:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*key_pair)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def finish_request(self, client, address):
        head = b""
        while not head.endswith(b"\r\n\r\n") and (data := client.recv(1 << 16)):
            head += data
        self.targets.append(head.split()[1].decode())
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        with contextlib.suppress(ssl.SSLError):
            super().finish_request(client, address)


@pytest.mark.parametrize("variables", [
    {"HTTPS_PROXY": "http://{}", "https_proxy": "http://$dead", "HTTP_PROXY": "http://$dead"},
    {"https_proxy": "{}", "ALL_PROXY": "http://$dead"},
    {"HTTPS_PROXY": "{}", "NO_PROXY": "localhost,.cluster.invalid,cluster.invalid:1"},
])
def test_the_proxy_variables(logins, drarbac, server, variables):
    with serving(Tunnel(server.port)) as tunnel:
        logins.compare(drarbac, arrives(
            "alice", config(cluster={"server": "https://cluster.invalid", **TLS_NAME}),
            env={name: value.format(tunnel.address) for name, value in variables.items()}))
    assert set(tunnel.targets) == {"cluster.invalid:443"}


def test_no_reply_is_overlooked_behind_an_https_proxy(logins, drarbac, server):
    """Whether one would be depends on timing, hence the many runs."""
    with serving(Tunnel(server.port, server.authority.server())) as tunnel:
        for _ in range(10):
            logins.expect(drarbac, arrives("alice", through(f"https://{tunnel.address}")))


def test_an_https_proxy_is_verified_with_the_kubeconfigs_ca(logins, drarbac, server):
    with serving(Tunnel(server.port, server.authority.server())) as tunnel:
        logins.compare(drarbac, arrives("alice", through(f"https://{tunnel.address}")))
    with serving(Tunnel(server.port, logins.other_authority.server())) as tunnel:
        logins.compare(drarbac, fails("or of its proxy", through(f"https://{tunnel.address}"),
                                      env={"SSL_CERT_FILE": "$pki/other_ca.pem"}))
