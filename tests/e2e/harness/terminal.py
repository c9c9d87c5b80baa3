"""Running the binary on a pseudo-terminal."""
import fcntl
import os
import re
import select
import struct
import termios

from .runner import Result


class Terminal:
    """A run whose `streams` are its controlling terminal; the others are pipes."""

    def __init__(self, runner, *arguments, streams=("stdin", "stdout", "stderr"), env=None,
                 columns=80, **start):
        self._runner, self._shown = runner, b""
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self._process = runner.start(
            *arguments, env={"TERM": "xterm", **(env or {})}, **dict.fromkeys(streams, slave),
            preexec_fn=lambda: fcntl.ioctl(slave, termios.TIOCSCTTY, 0), **start)
        os.close(slave)

    def _read(self):
        if not select.select([self._master], [], [], 60)[0]:
            self._process.kill()
            raise TimeoutError(f"the terminal went quiet after {self._shown!r}")
        try:
            data = os.read(self._master, 1 << 16)
        except OSError:  # How Linux says that the other side has closed.
            data = b""
        self._shown += data
        return data

    def wait_for(self, pattern):
        """Returns all that was shown, once it matches."""
        while not re.search(pattern.encode(), self._shown):
            assert self._read(), f"the run ended without showing {pattern!r}: {self._shown!r}"
        return self._shown.decode()

    def type(self, keys):
        os.write(self._master, keys.encode())

    def finish(self):
        """The Result, with all that the terminal showed as its stderr."""
        while self._read():
            pass
        piped = self._runner.finish(self._process)
        os.close(self._master)
        return Result(piped.code, piped.stdout, self._shown.decode() + piped.stderr)


def screen(runner, *arguments, **options):
    """The lines that a run shows on a terminal, without their colours."""
    shown = Terminal(runner, *arguments, **options).finish().stderr
    plain = re.sub(r"\x1b\[[\d;]*[mK]", "", shown)
    return [line.split("\r")[-1] for line in plain.split("\r\n")[:-1]]
