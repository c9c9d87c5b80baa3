"""scripts/dist/sources.sh, with the real apt and a signed archive on disk.

It needs Debian, so `make distcheck` runs this file; `make test` does not collect it.
"""
import email.utils
import getpass
import hashlib
import os
import re
import shutil
import subprocess
import time

import pytest

from harness.programs import ROOT, tool

[SUITE] = re.findall(r"^SUITE=(\w+)$", (ROOT / "scripts/dist/sources.sh").read_text(), re.M)
MAIN, UPDATES, SECURITY = "", "-updates", "-security"
DAY = 86_400


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def dsc(package, version):
    return f"Source: {package}\nVersion: {version}\n"


def pin(package, version):
    return f"{package} {version} {sha256(dsc(package, version))}"


@pytest.fixture(scope="module")
def gpg(tmp_path_factory):
    home = tmp_path_factory.mktemp("gpg")

    def run(*words, text=""):
        return subprocess.run([tool("gpg"), "--homedir", home, "--batch", *words], check=True,
                              input=text.encode(), capture_output=True).stdout
    run("--passphrase=", "--quick-generate-key", "archive@example.invalid", "ed25519")
    yield run
    subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=True)


class Debian:
    """An archive, a machine whose lax apt uses it, and a checkout whose pins match it."""

    def __init__(self, folder, gpg):
        self._folder, self._gpg = folder, gpg
        self.archive = folder / "archive"
        shutil.copytree(ROOT / "scripts/dist", folder / "scripts/dist")
        self.lock = folder / "scripts/dist/sources.lock"
        self.pin(pin("openssl", "3.5.9-1"), pin("zlib", "1:1.3-1"))
        self.publish(MAIN, ("openssl", "3.5.8-1"), ("zlib", "1:1.3-1"))
        self.publish(UPDATES)
        self.publish(SECURITY, ("openssl", "3.5.9-1"))

        keyring = folder / "keyring.gpg"
        keyring.write_bytes(gpg("--export"))
        for path in ("etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial"):
            (folder / path).mkdir(parents=True)
        (folder / "etc/apt/sources.list").write_text("".join(
            f"deb-src [signed-by={keyring}] copy:{self.archive} {SUITE}{part} main\n"
            for part in (MAIN, SECURITY)))
        (folder / "apt.conf").write_text(f"""
            Dir "{folder}"; Dir::State::status "/dev/null";
            APT::Sandbox::User "{getpass.getuser()}";
            Acquire {{ Check-Date "false"; Check-Valid-Until "false";
                       AllowInsecureRepositories "true"; }};\n""")
        self._env = {"PATH": os.environ["PATH"], "APT_CONFIG": folder / "apt.conf",
                     "DIST_CACHE": folder / "cache", "DIST_KEYRING": keyring}
        subprocess.run(["apt-get", "-qq", "update"], env=self._env, check=True)

    def pin(self, *lines):
        self.lock.write_text("\n".join(["# Pins.", *lines, ""]))

    def publish(self, part, *packages, role="stable", days_left=7, signed=True):
        index = ""
        (self.archive / "pool").mkdir(parents=True, exist_ok=True)
        for package, version in packages:
            name, text = f"{package}_{version.split(':')[-1]}.dsc", dsc(package, version)
            (self.archive / "pool" / name).write_text(text)
            index += (f"Package: {package}\nBinary: {package}\nVersion: {version}\n"
                      f"Directory: pool\nChecksums-Sha256:\n {sha256(text)} {len(text)} {name}\n\n")
        expiry = time.time() + days_left * DAY
        release = (f"Label: {'Debian-Security' if part == SECURITY else 'Debian'}\n"
                   f"Suite: {role}{part}\nCodename: {SUITE}{part}\nComponents: main\n"
                   f"Date: {email.utils.formatdate(expiry - 8 * DAY, usegmt=True)}\n"
                   f"Valid-Until: {email.utils.formatdate(expiry, usegmt=True)}\n"
                   f"SHA256:\n {sha256(index)} {len(index)} main/source/Sources\n")
        folder = self.archive / "dists" / (SUITE + part)
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "main/source").mkdir(parents=True)
        (folder / "main/source/Sources").write_text(index)
        if signed:
            (folder / "InRelease").write_bytes(self._gpg("--clearsign", text=release))
        else:
            (folder / "Release").write_text(release)

    def sources(self, command, status):
        """Returns all that the command printed."""
        result = subprocess.run([self._folder / "scripts/dist/sources.sh", command], env=self._env,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert result.returncode == status, result.stdout
        return result.stdout


@pytest.fixture
def debian(tmp_path, gpg):
    return Debian(tmp_path, gpg)


@pytest.mark.parametrize("part", [MAIN, UPDATES, SECURITY], ids=["main", "updates", "security"])
def test_a_newer_version_fails_until_it_is_pinned(debian, part):
    debian.publish(part, ("openssl", "3.5.10-1"), ("zlib", "1:1.3-1"))
    before = debian.lock.read_text()
    output = debian.sources("check", 1)
    assert f"openssl is pinned at 3.5.9-1, but the newest in {SUITE} is 3.5.10-1" in output
    assert "zlib" not in output and debian.lock.read_text() == before
    debian.sources("update", 0)
    assert pin("openssl", "3.5.10-1") in debian.lock.read_text()
    debian.sources("check", 0)


def test_a_version_that_the_mirror_lacks_can_be_left_out_but_not_released(debian):
    debian.publish(SECURITY, ("openssl", "3.5.9-1"), ("openssl", "3.5.10-1"))
    (debian.archive / "pool/openssl_3.5.10-1.dsc").unlink()
    assert "the mirror lacks openssl 3.5.10-1" in debian.sources("update", 0)
    assert pin("openssl", "3.5.9-1") in debian.lock.read_text()
    assert "3.5.10-1" in debian.sources("check", 1)


def test_every_wrong_pin_is_named(debian):
    debian.pin(pin("gone", "1-1"), pin("openssl", "4.0.0-1"), f"zlib 1:1.3-1 {sha256('other')}")
    output = debian.sources("check", 1)
    assert "gone is pinned at 1-1" in output and "openssl is pinned at 4.0.0-1" in output
    assert "zlib 1:1.3-1 has another checksum" in output


@pytest.mark.parametrize("fault", [{"days_left": -1}, {"signed": False}], ids=str)
def test_an_index_that_proves_nothing_fails(debian, fault):
    debian.publish(UPDATES, **fault)
    assert "cannot confirm" in debian.sources("check", 1)


def test_an_earlier_pass_does_not_stand_in_for_a_lost_mirror(debian):
    debian.sources("check", 0)
    shutil.rmtree(debian.archive / "dists" / (SUITE + SECURITY))
    assert "cannot confirm" in debian.sources("check", 1)


def test_a_suite_that_debian_has_replaced_fails(debian):
    debian.publish(MAIN, ("zlib", "1:1.3-1"), role="oldstable")
    assert "is not Debian's stable release" in debian.sources("check", 1)
