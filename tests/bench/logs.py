"""Reading 1 GB of log, beside grep."""
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from harness.objects import cluster_autoscaler, rule
from harness.programs import tool

from measure import Command, Row, costs, resident, within

if TYPE_CHECKING:
    from cases import Bench

LOG_BYTES = 10**9
INSTALL = cluster_autoscaler(rules=[rule()])
HEADER = "0301 08:00:00.123456       1"


def routine_line(number: int) -> str:
    return (f"I{HEADER} planner.go:{number % 400}] Node worker-{number} cannot be removed: the "
            f"requested resources of pod team-{number % 50}/app-{number} fit no other node\n")


def denial_line(number: int) -> str:
    resource = f"gadget{number % 20}s"
    message = (f'failed to list *v1.Gadget: {resource}.example.com is forbidden: User '
               f'"{INSTALL.user}" cannot list resource "{resource}" in API group "example.com" at '
               'the cluster scope')
    return (f'E{HEADER} reflector.go:227] "Failed to watch" err={json.dumps(message)} '
            'logger="UnhandledError" reflector="informers/factory.go:160" type="*v1.Gadget"\n')


def write_log(path: Path, period: int) -> None:
    """One line in `period` is a denial."""
    block = "".join(routine_line(number) if number % period else denial_line(number // period)
                    for number in range(10000)).encode()
    with path.open("wb") as log:
        while log.tell() < LOG_BYTES:
            log.write(block)


def logs(bench: "Bench") -> Iterator[Row]:
    folder = bench.cluster.folder
    manifest, path = folder / "install.json", folder / "huge.log"
    manifest.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(INSTALL)}))
    check = bench.check("-f", manifest, "--log-file", path, code=1)
    # With its output on /dev/null, GNU grep stops at the first match.
    grep = Command(folder, "sh", "-c", '"$0" -c forbidden "$1" | cat', tool("grep"), path)
    for period, share in ((100, "one line in 100"), (1, "every line")):
        write_log(path, period)
        ours, baseline = costs(5, check, grep)
        yield within(f"`--log-file` on 1 GB, {share} a denial, CPU time", ours.cpu,
                     "`grep -c forbidden`", baseline.cpu, 4)
        yield resident(ours.megabytes, 30)
    path.unlink()
