"""The real archives in dist/. `make distcheck` runs this file; `make test` does not collect it."""
import functools
import os
import shutil
import subprocess

import pytest

from harness import krew
from harness.objects import cluster_autoscaler
from harness.plugin import assert_mends, example
from harness.programs import ROOT, tool

MANIFEST = ROOT / "dist" / "drarbac.yaml"
BUILT = [krew.platform_of(entry) for entry in krew.load(MANIFEST)["platforms"]]
LINKED = {"cjson", "curl", "libyaml", "nghttp2", "openssl", "zig", "zlib"}


def unpack(platform, folder):
    return krew.install(MANIFEST, platform, folder / "krew").resolve().parent


@pytest.mark.parametrize("platform", BUILT, ids="-".join)
def test_it_is_small_and_self_contained(platform, tmp_path):
    folder = unpack(platform, tmp_path)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(f"{size / 1e6:.2f} MB unpacked")
    assert size <= 8_000_000
    assert {path.stem for path in folder.glob("licenses/*")} >= LINKED
    binary = folder / "kubectl-drarbac"
    assert bytes(ROOT) not in binary.read_bytes() and b"/work-" not in binary.read_bytes()
    if platform[0] == "linux":
        assert (folder / "licenses" / "musl.txt").is_file()
        headers = subprocess.check_output(["readelf", "-lWd", binary], text=True)
        assert "LOAD" in headers and "INTERP" not in headers and "NEEDED" not in headers


def test_arm64_mends_a_cluster_under_qemu(live, cluster, tmp_path):
    binary = unpack(("linux", "arm64"), tmp_path) / "kubectl-drarbac"
    assert_mends(functools.partial(live(cluster_autoscaler()),
                                   program=[tool("qemu-aarch64-static"), binary]), cluster)


class Jail:
    """A root that holds the amd64 archive and nothing else, as the Containerfile's image does."""

    def __init__(self, runner, folder):
        self._runner, self._root = runner, unpack(("linux", "amd64"), folder)

    def write(self, path, text):
        (self._root / path).parent.mkdir(parents=True, exist_ok=True)
        (self._root / path).write_text(text)

    def __call__(self, *words, env=None):
        chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin:/sbin")
        enter = ([chroot, "--userspec=65532:65532"] if os.geteuid() == 0
                 else ["unshare", "--map-root-user", chroot])
        return self._runner(*words, program=[*enter, self._root, "/kubectl-drarbac"],
                            env={"HOME": "/", **(env or {})})

    def as_pod(self, cluster, namespace, account):
        """Runs with what the kubelet gives a pod of that account."""
        for name, text in {"token": cluster.account_token(namespace, account),
                           "ca.crt": cluster.authority.certificate.read_text(),
                           "namespace": namespace}.items():
            self.write(f"var/run/secrets/kubernetes.io/serviceaccount/{name}", text)
        return functools.partial(self, env={"KUBERNETES_SERVICE_HOST": "127.0.0.1",
                                            "KUBERNETES_SERVICE_PORT": cluster.port})


@pytest.fixture
def jail(drarbac, tmp_path):
    return Jail(drarbac, tmp_path)


def test_an_empty_root_is_enough(jail, cluster):
    cluster.apply(cluster_autoscaler())
    jail.write("kubeconfig", cluster.kubeconfig.read_text())
    assert_mends(functools.partial(jail, "--kubeconfig=/kubeconfig"), cluster)


@pytest.mark.parametrize("bundle", ["etc/ssl/certs/ca-certificates.crt", "etc/ssl/cert.pem",
                                    "etc/pki/tls/certs/ca-bundle.crt"])
def test_it_resolves_names_and_finds_the_systems_bundle(jail, cluster, bundle):
    jail.write("etc/hosts", "127.0.0.1 api.test\n")
    jail.write("kubeconfig", cluster.write_kubeconfig({"token": cluster.tokens["admin"]}, {
        "server": f"https://api.test:{cluster.port}", "tls-server-name": "localhost"}).read_text())
    check = ["check", "--kubeconfig=/kubeconfig", "--ignore-not-found"]
    refused = jail(*check).expect(2)
    assert "certificate" in refused.stdout + refused.stderr
    jail.write(bundle, cluster.authority.certificate.read_text())
    jail(*check).expect(0)


def test_it_runs_as_the_example_pods_do(jail, cluster):
    install = cluster_autoscaler()
    _, account, binding, _ = example("cronjob.yaml")
    cluster.apply(install, example("role.yaml"), account, binding)
    assert_mends(jail.as_pod(cluster, "drarbac", "drarbac"), cluster)
    [container] = example("init-container.yaml")[0]["spec"]["template"]["spec"]["initContainers"]
    jail.as_pod(cluster, install.namespace, install.name)(*container["args"]).expect(0)
