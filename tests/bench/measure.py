"""Measuring whole processes, and the rows that compare them."""
import os
import resource
import statistics
import subprocess
import time
from collections import namedtuple

from harness.programs import tool

# `miss` is the share of the target by which it was missed, and 0 if it was met.
Row = namedtuple("Row", "case measured baseline result target miss")
# Seconds of wall time and of CPU time, and peak resident megabytes.
Cost = namedtuple("Cost", "seconds cpu megabytes")


def children_cpu():
    """Counts only children that have ended, so the servers are left out."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Command:
    """A program run in `home`, whose exit code must be one of `codes`."""

    def __init__(self, home, *words, codes=(0,)):
        self._home, self._words, self._codes = home, [str(word) for word in words], codes
        self._path = f"{os.path.dirname(tool('kubectl'))}:{os.defpath}"

    def _run(self, *wrapper, stdout=subprocess.DEVNULL):
        result = subprocess.run([*wrapper, *self._words], stdin=subprocess.DEVNULL, stdout=stdout,
                                stderr=subprocess.PIPE, text=True,
                                env={"HOME": str(self._home), "PATH": self._path})
        if result.returncode not in self._codes:
            raise RuntimeError(f"{self._words} exited {result.returncode}: {result.stderr}")
        return result

    def output(self):
        return self._run(stdout=subprocess.PIPE).stdout

    def seconds(self):
        start = time.perf_counter()
        self._run()
        return time.perf_counter() - start

    def cost(self):
        """Memory comes from GNU time: a direct child's would start from this process's own."""
        start, cpu = time.perf_counter(), children_cpu()
        kibibytes = int(self._run(tool("time"), "--format=%M").stderr.split()[-1])
        return Cost(time.perf_counter() - start, children_cpu() - cpu, kibibytes * 1024 / 1e6)

    def megabytes(self):
        return self.cost().megabytes


def medians(runs, *commands):
    """Each command's median seconds, after a warm-up. They take turns, so that drift hits all."""
    rounds = [[command.seconds() for command in commands] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:])]


def costs(runs, *commands):
    """Each command's median Cost. They take turns, and the median stands in for a warm-up."""
    rounds = [[command.cost() for command in commands] for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*each))) for each in zip(*rounds)]


def duration(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def size(megabytes):
    return f"{megabytes:.0f} MB"


def at_most(value, target, show=str):
    """A row's last two fields."""
    return f"at most {show(target)}", max(0, value / target - 1)


def at_least(value, target):
    return f"at least {target}", max(0, 1 - value / target)


def faster(case, seconds, baseline, baseline_seconds, target):
    ratio = baseline_seconds / seconds
    return Row(case, duration(seconds), f"{baseline}: {duration(baseline_seconds)}",
               f"{ratio:.1f} times faster", *at_least(ratio, target))


def within(case, value, baseline, baseline_value, target, show=duration):
    ratio = value / baseline_value
    return Row(case, show(value), f"{baseline}: {show(baseline_value)}", f"{ratio:.2f} times",
               *at_most(ratio, target))


def under(case, value, baseline, baseline_value, target, show=duration):
    """The target is for the value itself, and the baseline only gives the scale."""
    return Row(case, show(value), f"{baseline}: {show(baseline_value)}",
               f"{value / baseline_value:.2f} times", *at_most(value, target, show))


def resident(megabytes, target):
    return Row("The same, memory", size(megabytes), "", "", *at_most(megabytes, target, size))
