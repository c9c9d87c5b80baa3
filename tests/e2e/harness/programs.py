"""Finding the programs that the tests drive, and making sure that servers never outlive them."""
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "tests" / "fixtures"
TOOLS = Path(os.environ.get("DRARBAC_TOOLS", ROOT / "build" / "tools"))
BINARY = Path(os.environ.get("DRARBAC_BINARY", ROOT / "build" / "kubectl-drarbac")).resolve()


def tool(name):
    """The path of a program, preferring what scripts/install-tools.sh chose."""
    folders = [TOOLS / "bin", os.environ.get("KUBEBUILDER_ASSETS"), os.environ.get("PATH")]
    path = shutil.which(name, path=os.pathsep.join(str(folder) for folder in folders if folder))
    if not path:
        raise RuntimeError(f"{name} is not installed; `make test` installs it")
    return os.path.abspath(path)


def free_ports(count):
    """Distinct loopback ports that were free a moment ago."""
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def wait_for(condition, what, seconds=60, pause=0.005):
    """Polls until `condition()` is true, and returns that value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
    return value


def unwind_on_signals():
    """Makes these signals run the clean-up code.

    A shell's background job starts with SIGINT ignored, which the binary would then inherit.
    """
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.default_int_handler)


class Servers:
    """Background programs and their scratch folder, which end with this process at the latest.

    They share a process group with a shell that waits on a pipe from us. Even SIGKILL closes
    that pipe, and the shell then removes the folder and kills the group.
    """

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="drarbac-"))
        self._processes = {}
        self._watchdog = subprocess.Popen(
            ["sh", "-c", 'read -r _; rm -rf "$0"; kill -s KILL 0', self.folder],
            stdin=subprocess.PIPE, preexec_fn=os.setpgrp)

    def start(self, name, *arguments):
        """Starts the program `name`, which logs to NAME.log in the folder."""
        with open(self.folder / f"{name}.log", "wb") as log:
            self._processes[name] = subprocess.Popen(
                [tool(name), *arguments], stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                env={"PATH": os.defpath}, cwd=self.folder,
                preexec_fn=lambda: os.setpgid(0, self._watchdog.pid))

    def assert_running(self):
        for name, process in self._processes.items():
            if process.poll() is not None:
                log = (self.folder / f"{name}.log").read_text(errors="replace")
                raise ChildProcessError(f"{name} exited:\n{log[-2000:]}")

    def kill(self):
        """Ends the programs and keeps the folder."""
        while self._processes:
            _, process = self._processes.popitem()
            process.kill()
            process.wait()

    def close(self):
        self.kill()
        self._watchdog.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
