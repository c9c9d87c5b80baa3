"""Timing whole processes, and the rows that compare them."""
import os
import statistics
import subprocess
import time
from collections import namedtuple

from harness.programs import tool

Row = namedtuple("Row", "case measured baseline result target met")


class Command:
    """A program run in `home`, whose exit code must be one of `codes`."""

    def __init__(self, home, *words, codes=(0,)):
        self._home, self._words, self._codes = home, [str(word) for word in words], codes

    def _run(self, *wrapper, stdout=subprocess.DEVNULL):
        result = subprocess.run([*wrapper, *self._words], stdin=subprocess.DEVNULL, stdout=stdout,
                                stderr=subprocess.PIPE, text=True,
                                env={"HOME": str(self._home), "PATH": os.defpath})
        if result.returncode not in self._codes:
            raise RuntimeError(f"{self._words} exited {result.returncode}: {result.stderr}")
        return result

    def output(self):
        return self._run(stdout=subprocess.PIPE).stdout

    def seconds(self):
        start = time.perf_counter()
        self._run()
        return time.perf_counter() - start

    def megabytes(self):
        """Peak resident memory. A direct child's figure would start from this process's own."""
        return int(self._run(tool("time"), "--format=%M").stderr.split()[-1]) * 1024 / 1e6


def medians(runs, *commands):
    """Each command's median seconds, after a warm-up. They take turns, so that drift hits all."""
    rounds = [[command.seconds() for command in commands] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:])]


def duration(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def faster(case, seconds, baseline, baseline_seconds, target):
    ratio = baseline_seconds / seconds
    return Row(case, duration(seconds), f"{baseline}: {duration(baseline_seconds)}",
               f"{ratio:.1f} times faster", f"at least {target}", ratio >= target)


def within(case, value, baseline, baseline_value, target, show=duration):
    ratio = value / baseline_value
    return Row(case, show(value), f"{baseline}: {show(baseline_value)}", f"{ratio:.2f} times",
               f"at most {target}", ratio <= target)


def size(megabytes):
    return f"{megabytes:.1f} MB"


def resident(megabytes, target):
    return Row("The same, resident", size(megabytes), "", size(megabytes), f"at most {target} MB",
               megabytes <= target)
