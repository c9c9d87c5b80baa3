"""The ways to install: krew's manifest and archives, and `make install`."""
import functools
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from harness import krew
from harness.objects import cluster_autoscaler
from harness.plugin import assert_mends, through_kubectl
from harness.programs import BINARY, ROOT

pytestmark = pytest.mark.plain

PLATFORMS = ["linux-amd64", "linux-arm64", "darwin-amd64", "darwin-arm64"]


def pack(folder, *options, platforms=PLATFORMS[:1]):
    """Packs the ordinary binary as each platform's, into folder/dist."""
    for platform in platforms:
        (folder / platform / "licenses").mkdir(parents=True)
        (folder / platform / "licenses" / "library.txt").write_text(platform)
        shutil.copy(BINARY, folder / platform)
    return subprocess.run(
        [sys.executable, ROOT / "scripts/dist/pack.py", "--output", folder / "dist", *options,
         *(folder / platform for platform in platforms)], capture_output=True, text=True)


class TestKrew:
    def test_every_platform_keeps_the_rules_and_installs(self, drarbac, tmp_path):
        pack(tmp_path, "--release-url=https://releases.example/v/", "--homepage=https://a.example",
             platforms=PLATFORMS).check_returncode()
        manifest = tmp_path / "dist" / "drarbac.yaml"
        spec = krew.load(manifest)
        assert spec["homepage"] == "https://a.example"
        assert spec["version"][1:] in drarbac("version").stdout.replace(" v", " ").split()
        for platform in PLATFORMS:
            link = krew.install(manifest, tuple(platform.split("-")), tmp_path / "krew" / platform)
            assert (link.resolve().parent / "licenses" / "library.txt").read_text() == platform
        assert (tmp_path / "dist" / "SHA256SUMS").read_text().splitlines() == [
            entry["sha256"] + entry["uri"].replace("https://releases.example/v/", "  ")
            for entry in spec["platforms"]]

    def test_the_installed_plugin_mends_a_cluster(self, live, cluster, tmp_path):
        pack(tmp_path).check_returncode()
        link = krew.install(tmp_path / "dist" / "drarbac.yaml", ("linux", "amd64"), tmp_path / "k")
        admin = live(cluster_autoscaler())
        assert_mends(functools.partial(through_kubectl, admin, link.parent, "drarbac"), cluster)

    def test_the_manifest_names_only_what_exists(self, tmp_path):
        assert "no RELEASE_URL" in pack(tmp_path, platforms=["linux-arm64"]).stderr
        spec = krew.load(tmp_path / "dist" / "drarbac.yaml")
        [entry] = spec["platforms"]
        assert krew.platform_of(entry) == ("linux", "arm64")
        assert entry["uri"].split("/")[2].endswith(".invalid") and "homepage" not in spec

    def test_times_and_modes_do_not_change_the_archive(self, tmp_path):
        pack(tmp_path / "first").check_returncode()
        mask = os.umask(0o077)
        try:
            pack(tmp_path / "second").check_returncode()
        finally:
            os.umask(mask)
        first, second = ({path.name: path.read_bytes() for path in tmp_path.glob(f"{run}/dist/*")}
                         for run in ("first", "second"))
        assert len(first) == 3 and first == second

    @pytest.mark.parametrize("options, platform, message", [
        (["--tag=v99.0.0"], "linux-amd64", "the tag is v99.0.0"),
        ([], "plan9-amd64", "no platform plan9-amd64")])
    def test_a_mistake_packs_nothing(self, tmp_path, options, platform, message):
        result = pack(tmp_path, *options, platforms=[platform])
        assert result.returncode == 1 and message in result.stderr
        assert not (tmp_path / "dist").exists()


def test_nothing_is_published_unless_the_pins_are_confirmed():
    """pin_checks.py tests the command itself, which needs Debian's apt."""
    jobs = yaml.safe_load((ROOT / ".github/workflows/release.yaml").read_text())["jobs"]
    assert "scripts/dist/sources.sh check" in [step.get("run") for step in jobs["build"]["steps"]]
    assert (jobs["publish"]["needs"], jobs["macos"]["needs"]) == ("macos", "build")
    for job in jobs.values():
        for part in (job, *job["steps"]):
            assert not part.keys() & {"if", "continue-on-error"}


def files_under(folder):
    return {str(path.relative_to(folder)): path.stat().st_mode & 0o777
            for path in folder.rglob("*") if path.is_file()}


class TestMakeInstall:
    @pytest.fixture(scope="class")
    def make(self, tmp_path_factory):
        """Runs make in a clone of what `git add` would take from this tree."""
        origin, clone = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("clone")
        tree = [f"--git-dir={origin}", f"--work-tree={ROOT}"]
        for words in (["init", "--bare", origin], [*tree, "add", "--all"],
                      [*tree, "-c", "user.name=test", "-c", "user.email=test@example.invalid",
                       "commit", "--message=snapshot"], ["clone", origin.as_uri(), clone]):
            subprocess.run(["git", *words], check=True, env={"PATH": os.environ["PATH"]})
        return lambda *words: subprocess.run(
            ["make", "-s", f"-j{os.cpu_count()}", "CFLAGS=-O0", *words], cwd=clone, check=True,
            umask=0o077, env={name: value for name, value in os.environ.items()
                              if name not in ("MAKEFLAGS", "DESTDIR")})

    def test_a_clone_gives_a_working_plugin(self, make, live, cluster, tmp_path):
        make("install", f"PREFIX={tmp_path}/with space")
        kubectl = functools.partial(through_kubectl, live(cluster_autoscaler()),
                                    tmp_path / "with space" / "bin")
        assert_mends(functools.partial(kubectl, "drarbac"), cluster)
        assert kubectl("__complete", "drarbac", "che").stdout.startswith("check\t")

    def test_a_tilde_that_the_shell_left_means_home(self, make, tmp_path):
        make("install", f"HOME={tmp_path}", "PREFIX=~/.local")
        assert "bin/kubectl-drarbac" in files_under(tmp_path / ".local")

    def test_destdir_holds_it_all_and_uninstall_takes_only_that(self, make, tmp_path):
        place = [f"DESTDIR={tmp_path}", "PREFIX=/opt/drarbac"]
        make("install", *place)
        assert files_under(tmp_path / "opt/drarbac") == {
            "bin/kubectl-drarbac": 0o755, "bin/kubectl_complete-drarbac": 0o755,
            "share/man/man1/kubectl-drarbac.1": 0o644,
            "share/bash-completion/completions/kubectl-drarbac.bash": 0o644,
            "share/zsh/site-functions/_kubectl-drarbac": 0o644,
            "share/fish/vendor_completions.d/kubectl-drarbac.fish": 0o644}
        assert (tmp_path / "opt/drarbac/share/man").stat().st_mode & 0o777 == 0o755
        (tmp_path / "opt/drarbac/bin/other").touch()
        make("uninstall", *place)
        assert files_under(tmp_path).keys() == {"opt/drarbac/bin/other"}
