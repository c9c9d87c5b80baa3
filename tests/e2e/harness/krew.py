"""What krew and its index demand of a manifest and its archives, and krew's steps to install."""
import hashlib
import re
import tarfile
from pathlib import PurePosixPath

import yaml

SEMVER = r"v(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?"
PLATFORMS = {(system, arch) for system in ("linux", "darwin", "windows")
             for arch in ("386", "amd64", "arm64")} | {("linux", "arm"), ("linux", "ppc64le")}
LICENCE = re.compile(r"licenses?(\.txt|\.md)?|copying(\.txt)?", re.IGNORECASE)


def platform_of(entry):
    labels = entry["selector"]["matchLabels"]
    return labels["os"], labels["arch"]


def load(path):
    """The manifest's spec, once it is held to the rules. krew passes unknown fields; we do not."""
    manifest = yaml.safe_load(path.read_text())
    spec = manifest.pop("spec")
    assert manifest == {"apiVersion": "krew.googlecontainertools.github.com/v1alpha2",
                        "kind": "Plugin", "metadata": {"name": path.stem}}
    assert path.suffix == ".yaml" and re.fullmatch(r"[a-z0-9-]+", path.stem)
    assert not re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d|kube-.*", path.stem)
    assert spec.keys() - {"homepage"} == {
        "version", "shortDescription", "description", "caveats", "platforms"}
    assert re.fullmatch(SEMVER, spec["version"])
    assert re.fullmatch(r".{1,50}", spec["shortDescription"])
    assert max(map(len, (spec["description"] + spec["caveats"]).splitlines())) <= 80

    for entry in spec["platforms"]:
        # With no `files`, krew installs all that the archive holds.
        assert entry.keys() == {"selector", "uri", "sha256", "bin"}
        assert entry["selector"].keys() == {"matchLabels"}
        assert entry["selector"]["matchLabels"].keys() == {"os", "arch"}
        assert re.fullmatch(r"[0-9a-f]{64}", entry["sha256"])
        assert re.fullmatch(r"https://[^\s$]+", entry["uri"])
    platforms = [platform_of(entry) for entry in spec["platforms"]]
    assert platforms and len(set(platforms)) == len(platforms) and set(platforms) <= PLATFORMS
    return spec


def archive_of(manifest, entry):
    return manifest.with_name(entry["uri"].rpartition("/")[2])


def install(manifest, platform, root):
    """`krew install --manifest --archive` with KREW_ROOT=root. Returns the link that it makes."""
    spec = load(manifest)
    [entry] = [entry for entry in spec["platforms"] if platform_of(entry) == platform]
    archive = archive_of(manifest, entry)
    assert hashlib.sha256(archive.read_bytes()).hexdigest() == entry["sha256"]

    store = root / "store" / manifest.stem / spec["version"]
    store.mkdir(parents=True)
    with tarfile.open(archive, "r:gz") as tar:
        for member in tar:
            assert member.isdir() or member.isreg(), member
            assert ".." not in member.name and not PurePosixPath(member.name).is_absolute()
            path = store / member.name
            if member.isdir():
                path.mkdir()
            else:
                path.write_bytes(tar.extractfile(member).read())
            path.chmod(member.mode)
    assert any(LICENCE.fullmatch(path.name) and path.is_file() for path in store.iterdir())

    binary = (store / entry["bin"]).resolve()
    assert store.resolve() in binary.parents and binary.stat().st_mode & 0o111 == 0o111
    link = root / "bin" / f"kubectl-{manifest.stem}"
    link.parent.mkdir()
    link.symlink_to(binary)
    return link
