"""Runs the named cases, or all, and prints Markdown. Exits 1 if a row misses its target."""
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from harness.cluster import Cluster
from harness.programs import BINARY, tool, unwind_on_signals

import files
import live
import logs
import plans
from cases import Bench

CASES = {case.__name__: case for case in (
    live.single, live.latency, live.fleet, live.logins, files.lists, files.gaps, files.aggregation,
    files.repository, plans.plans, logs.logs, live.many, live.big)}

# Where one server answers for a fleet, each cluster would have the default 400 and 200 to itself.
FLEET_CAPACITY = [f"--max-requests-inflight={400 * live.CONTEXTS}",
                  f"--max-mutating-requests-inflight={200 * live.CONTEXTS}"]


def setting(cluster):
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    versions = [subprocess.check_output(command, text=True).splitlines()[0]
                for command in ([BINARY, "version"], [tool("etcd"), "--version"])]
    server = cluster.api.call("GET", "/version")["gitVersion"]
    return (f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
            f"{memory:.0f} GiB, {platform.system()}; load {os.getloadavg()[0]:.1f} at the start.\n"
            f"{'; '.join(versions)}; kube-apiserver {server}.\n")


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main(names):
    if unknown := set(names) - CASES.keys():
        sys.exit(f"error: no case {', '.join(sorted(unknown))}; there are: {', '.join(CASES)}")
    unwind_on_signals()
    passed = True
    with Cluster(flags=FLEET_CAPACITY) as cluster:
        bench = Bench(cluster)
        print(setting(cluster))
        print_row("Case", "Measured", "Baseline", "Result", "Target", "Met")
        print_row(*["---"] * 6)
        for name, case in CASES.items():
            for *cells, miss in case(bench) if name in names or not names else ():
                print_row(*cells, f"**no**, by {miss:.1%}" if miss else "yes")
                passed &= not miss
    return 0 if passed else 1


sys.exit(main(sys.argv[1:]))
