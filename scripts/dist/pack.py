"""Packs binaries into reproducible archives, and writes their checksums and krew manifest.

Each FOLDER holds one platform's binary, and the licences of what is linked into it.
"""
import argparse
import gzip
import hashlib
import io
import re
import sys
import tarfile
from pathlib import Path
from string import Template
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
# A name reserved never to resolve: good for `krew install --archive`, and for nothing public.
UNPUBLISHED_URL = "https://unpublished.invalid"
# Any fixed time would do. This one, in 2000, draws no warning from tar.
ARCHIVE_TIME = 946_684_800


class ManifestDumper(yaml.SafeDumper):
    """Keeps the description's lines as lines."""

    def represent_scalar(self, tag: str, value: str, style: Any = None) -> Any:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def product_version() -> str:
    header = (ROOT / "include/drarbac/base/product.h").read_text()
    [version] = re.findall(r'#define PRODUCT_VERSION "(.+)"', header)
    return str(version)


def contents(folder: Path) -> dict[str, Path]:
    """What an archive holds, by name."""
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    for path in [ROOT / "LICENSE", *ROOT.glob("man/*"), *ROOT.glob("completions/*")]:
        files[str(path.relative_to(ROOT))] = path
    return files


def archive(files: dict[str, Path], executables: set[str]) -> bytes:
    """A tar.gz that depends on the files' names and bytes alone."""
    packed = io.BytesIO()
    # Old releases of krew create only the folders that the archive lists.
    folders = {str(parent) for name in files for parent in Path(name).parents} - {"."}
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name in sorted({*files, *folders}):
            entry = tarfile.TarInfo(name)
            data = b"" if name in folders else files[name].read_bytes()
            entry.type = tarfile.DIRTYPE if name in folders else tarfile.REGTYPE
            entry.mode = 0o755 if name in folders | executables else 0o644
            entry.size, entry.mtime = len(data), ARCHIVE_TIME
            tar.addfile(entry, io.BytesIO(data))
    return gzip.compress(packed.getvalue(), compresslevel=6, mtime=0)


def platform_name(entry: dict[str, Any]) -> str:
    return "{os}-{arch}".format(**entry["selector"]["matchLabels"])


def write_release(output: Path, folders: dict[str, Path], values: dict[str, str]) -> None:
    """`folders` is keyed by platform, and `values` by the names in plugin.yaml."""
    manifest = yaml.safe_load((ROOT / "plugin.yaml").read_text())
    plugin, spec = manifest["metadata"]["name"], manifest["spec"]
    spec["platforms"] = [entry for entry in spec["platforms"] if platform_name(entry) in folders]
    if unknown := folders.keys() - map(platform_name, spec["platforms"]):
        sys.exit(f"error: plugin.yaml has no platform {', '.join(sorted(unknown))}")
    for field in ("version", "homepage"):
        spec[field] = Template(spec[field]).substitute(values)
    if not spec["homepage"]:
        del spec["homepage"]

    output.mkdir(parents=True, exist_ok=True)
    checksums = ""
    for entry in spec["platforms"]:
        files = contents(folders[platform_name(entry)])
        if entry["bin"] not in files:
            sys.exit(f"error: {folders[platform_name(entry)]} has no {entry['bin']}")
        data = archive(files, {entry["bin"], f"completions/kubectl_complete-{plugin}"})
        for field in ("uri", "sha256"):
            entry[field] = Template(entry[field]).substitute(
                values, SHA256=hashlib.sha256(data).hexdigest())
        name = entry["uri"].rpartition("/")[2]
        (output / name).write_bytes(data)
        checksums += f"{entry['sha256']}  {name}\n"
    (output / "SHA256SUMS").write_text(checksums)
    (output / f"{plugin}.yaml").write_text(
        yaml.dump(manifest, Dumper=ManifestDumper, sort_keys=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--release-url", default="", help="where the archives will be served")
    parser.add_argument("--homepage", default="")
    parser.add_argument("--tag", default="", help="refuse to pack unless it names this version")
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="named OS-ARCH")
    options = parser.parse_args()

    version = product_version()
    if options.tag not in ("", f"v{version}"):
        sys.exit(f"error: the tag is {options.tag}, but product.h says {version}")
    if not options.release_url:
        print("note: no RELEASE_URL, so the manifest installs only with --archive", file=sys.stderr)
    write_release(options.output, {folder.name: folder for folder in options.folders},
                  {"VERSION": version, "HOMEPAGE": options.homepage,
                   "RELEASE_URL": options.release_url.rstrip("/") or UNPUBLISHED_URL})


if __name__ == "__main__":
    main()
