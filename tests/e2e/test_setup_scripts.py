"""The scripts that install packages and programs, and the harness's own promise to clean up.

The scripts run with a PATH of our making, where apt-get, sudo and micromamba are stand-ins that
only take notes, and downloads come from a loopback mirror.
"""
import functools
import hashlib
import http.server
import os
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from harness.loopback import serving
from harness.programs import ROOT, wait_for

pytestmark = pytest.mark.plain

BASIC_TOOLS = "awk chmod curl dirname echo env grep gzip ln mkdir mktemp mv openssl readlink " \
              "rm sed sort tar tr xargs".split()
SERVER = "echo Kubernetes v1.34.3"
KUBERNETES = "dl.k8s.io/release/v1.34.3/bin/linux/arm64"
# Program: folder, archive, member, and checksum file, as each project publishes them.
ARCHIVES = {
    "etcd": ("github.com/etcd-io/etcd/releases/download/v3.6.5", "etcd-v3.6.5-linux-arm64.tar.gz",
             "etcd-v3.6.5-linux-arm64/etcd", "SHA256SUMS"),
    "helm": ("get.helm.sh", "helm-v4.2.0-linux-arm64.tar.gz", "linux-arm64/helm",
             "helm-v4.2.0-linux-arm64.tar.gz.sha256sum"),
    "actionlint": ("github.com/rhysd/actionlint/releases/download/v1.7.12",
                   "actionlint_1.7.12_linux_arm64.tar.gz", "actionlint",
                   "actionlint_1.7.12_checksums.txt"),
}


def write_program(path, body=":"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


class System:
    """A machine with basic tools only, to which a test adds programs."""

    def __init__(self, folder):
        self.folder, self.bin, self.tools = folder, folder / "bin", folder / "tools"
        self.add("uname", 'case $1 in -s) echo Linux ;; -m) echo aarch64 ;; esac')
        self.add("id", "echo 0")
        for name in BASIC_TOOLS:
            (self.bin / name).symlink_to(shutil.which(name))
        self.mirror = folder / "mirror"
        self.mirror.mkdir()
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=self.mirror)
        self.server = http.server.HTTPServer(("127.0.0.1", 0), handler)

    def add(self, name, body=":"):
        return write_program(self.bin / name, body)

    def publish(self, name, body):
        if name not in ARCHIVES:
            program = write_program(self.mirror / KUBERNETES / name, body)
            program.with_suffix(".sha256").write_text(digest(program))
            return program
        folder, archive, member, sums = ARCHIVES[name]
        folder = self.mirror / folder
        folder.mkdir(parents=True)
        with tarfile.open(folder / archive, "w:gz") as tar:
            tar.add(write_program(self.folder / "staged", body), member)
        (folder / sums).write_text(f"{'0' * 64}  other.zip\n"
                                   f"{digest(folder / archive)}  {archive}\n")
        return folder / archive

    def run(self, script, *arguments, **env):
        return subprocess.run(
            [ROOT / "scripts" / script, *arguments], text=True, timeout=60,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={"PATH": self.bin, "DRARBAC_TOOLS": self.tools,
                 "DRARBAC_MIRROR": f"http://127.0.0.1:{self.server.server_port}", **env})

    def install(self, *programs, **env):
        """Where each link leads after an install that must succeed."""
        result = self.run("install-tools.sh", *programs, **env)
        assert result.returncode == 0, result.stdout
        return [(self.tools / "bin" / name).resolve(strict=True).parent for name in programs]


@pytest.fixture
def system(tmp_path):
    made = System(tmp_path.resolve())
    with serving(made.server):
        yield made


@pytest.fixture
def debian(system):
    """A system that can build, but for cJSON and libyaml."""
    for name in ("cc", "make"):
        system.add(name)
    system.add("pkg-config", "case $2 in libcjson | yaml-0.1) exit 1 ;; esac")
    system.add("apt-get", 'echo "apt-get $*"')
    return system


def test_only_missing_packages_are_installed_and_it_says_so_first(debian):
    said, _update, install = debian.run("install-packages.sh", "build").stdout.splitlines()
    assert said == "Installing with apt-get: libcjson-dev libyaml-dev"
    assert install.startswith("apt-get install ") and install.endswith(" libcjson-dev libyaml-dev")


def test_nothing_missing_means_nothing_run(debian):
    debian.add("pkg-config")
    result = debian.run("install-packages.sh", "build")
    assert (result.returncode, result.stdout) == (0, "")


def test_the_demo_needs_less_than_the_tests(debian):
    demo, test = (set(debian.run("install-packages.sh", group).stdout.split())
                  for group in ("demo", "test"))
    assert demo < test and "zsh" in test - demo


def test_sudo_is_used_when_not_root(debian):
    debian.add("id", "echo 1000")
    refused = debian.run("install-packages.sh", "build")
    assert refused.returncode == 1 and "apt-get install libcjson-dev" in refused.stdout
    debian.add("sudo", 'echo "through sudo"; "$@"')
    assert "through sudo\napt-get install" in debian.run("install-packages.sh", "build").stdout


def test_other_systems_are_told_the_packages(debian):
    (debian.bin / "apt-get").unlink()
    result = debian.run("install-packages.sh", "build")
    assert result.returncode == 1 and "libcjson-dev libyaml-dev" in result.stdout


def test_assets_come_before_path(system):
    system.add("etcd")
    system.add("kube-apiserver", SERVER)
    assets = write_program(system.folder / "my assets" / "kube-apiserver", SERVER).parent
    assert system.install("kube-apiserver", "etcd", KUBEBUILDER_ASSETS=assets) == [
        assets, system.bin]


def test_conda_replaces_an_old_server_and_brings_its_own_kubectl(system):
    system.add("kube-apiserver", "echo Kubernetes v1.33.4")
    system.add("kubectl")
    conda = system.tools / "conda" / "bin"
    system.add("micromamba", f"""mkdir -p {conda}; case $* in
        *'--channel conda-forge kubernetes-server=1.34.3') name=kube-apiserver ;;
        *'--channel conda-forge kubernetes-client=1.34.3') name=kubectl ;;
        esac; printf '#!/bin/sh\n{SERVER}' >{conda}/$name; chmod +x {conda}/$name""")
    assert system.install("kubectl", "kube-apiserver") == [conda, conda]


def test_releases_are_downloaded_once_when_conda_fails(system):
    system.add("micromamba", "exit 1")
    programs = {"kube-apiserver": SERVER, "kubectl": ":", "etcd": ":", "helm": "echo v4.2.0",
                "actionlint": ":"}
    for name, body in programs.items():
        system.publish(name, body)
    for _ in ("from the mirror", "without it"):
        assert set(system.install(*programs)) == {system.tools / "downloads"}
        shutil.rmtree(system.mirror, ignore_errors=True)


@pytest.mark.parametrize("program", ["kubectl", "etcd"])
@pytest.mark.parametrize("fault", ["altered", "unlisted", "absent"])
def test_a_bad_download_installs_nothing(system, program, fault):
    published = system.publish(program, ":")
    [sums] = set(published.parent.iterdir()) - {published}
    {"altered": lambda: published.write_bytes(published.read_bytes() + b"\0"),
     "unlisted": lambda: sums.write_text(""), "absent": sums.unlink}[fault]()
    result = system.run("install-tools.sh", program)
    assert result.returncode == 1 and "error: " in result.stdout
    assert [path for path in system.tools.rglob("*") if not path.is_dir()] == []


def refuses_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_servers_and_their_files_go_even_when_the_tests_are_killed():
    script = ("import sys, harness.cluster; cluster = harness.cluster.Cluster();"
              "print(cluster.port, cluster.folder, flush=True); sys.stdin.read()")
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT / "tests" / "e2e", text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        port, folder = owner.stdout.readline().rstrip("\n").split(" ", 1)
        assert not refuses_connections(int(port))
        os.kill(owner.pid, signal.SIGKILL)
    wait_for(lambda: refuses_connections(int(port)), "the server to go")
    assert not Path(folder).exists()
