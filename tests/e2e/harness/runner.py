"""Running the binary under test, and reading what it said."""
import json
import os
import re
import subprocess
import tempfile

from .objects import DRA, flatten
from .programs import BINARY

SANITIZER_EXIT = 99
SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|: runtime error: ")


class Finding(dict):
    """A cluster or an autoscaler from the JSON report."""

    def remarks(self, kind=None, code=None):
        return [remark for remark in self["remarks"]
                if kind in (None, remark["kind"]) and code in (None, remark["code"])]

    def codes(self, kind):
        return {remark["code"] for remark in self.remarks(kind)}

    def said(self, kind, code=None):
        """The messages and commands of those remarks, of which there must be one."""
        remarks = self.remarks(kind, code)
        assert remarks, f"no {kind} remark {code or ''} in {self['remarks']}"
        return "\n".join(f"{remark['message']} {remark['command'] or ''}" for remark in remarks)

    def cells(self, **fields):
        """The permissions that have these field values."""
        return [cell for cell in self["permissions"] if fields.items() <= cell.items()]

    @property
    def missing(self):
        """The resources that have a required verb which is not allowed."""
        return {cell["resource"] for cell in self.cells(need="required", decision="not-allowed")}

    @property
    def required_dra(self):
        return {cell["resource"] for cell in self.cells(need="required", group=DRA)}


class Result:
    def __init__(self, code, stdout, stderr):
        self.code, self.stdout, self.stderr = code, stdout, stderr
        assert code != SANITIZER_EXIT and not SANITIZER_REPORT.search(stderr), stderr

    def __repr__(self):
        return f"exit {self.code}\n--- stdout\n{self.stdout[:6000]}\n--- stderr\n{self.stderr}"

    def expect(self, code):
        assert self.code == code, f"expected exit {code}, got {self!r}"
        return self

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def cluster(self):
        """The report's only cluster."""
        [cluster] = self.json["clusters"]
        return Finding(cluster)

    @property
    def environments(self):
        """The verdict of each entry, by its name."""
        return {entry["context"]: entry["verdict"] for entry in self.json["clusters"]}

    @property
    def everywhere(self):
        """The remarks of all entries, as if they were one's."""
        return Finding(remarks=[remark for entry in self.json["clusters"]
                                for remark in entry["remarks"]])

    @property
    def autoscalers(self):
        return [Finding(found) for found in self.cluster["autoscalers"]]

    @property
    def autoscaler(self):
        """The report's only autoscaler."""
        found = self.autoscalers
        assert len(found) == 1, f"expected one autoscaler in {self.cluster}"
        return found[0]


class Runner:
    """Runs the binary in `home`, with an environment that holds nothing of the user's."""

    def __init__(self, home, kubeconfig=None, last_arguments=()):
        self.home, self.kubeconfig, self._last_arguments = home, kubeconfig, last_arguments

    def using(self, kubeconfig):
        return Runner(self.home, kubeconfig)

    def reading(self, *items):
        """A runner that is given these objects with -f, and no kubeconfig."""
        with tempfile.NamedTemporaryFile("w", dir=self.home, suffix=".json", delete=False) as file:
            json.dump({"apiVersion": "v1", "kind": "List", "items": list(flatten(items))}, file)
        return Runner(self.home, last_arguments=("-f", file.name))

    def environment(self, extra=None):
        """`extra` adds variables, and with None as the value removes them."""
        variables = {"PATH": os.defpath, "HOME": self.home, "KUBECONFIG": self.kubeconfig,
                     "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
                     "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:print_stacktrace=1",
                     **(extra or {})}
        return {name: str(value) for name, value in variables.items() if value is not None}

    def start(self, *arguments, env=None, program=(BINARY,), **popen):
        """Starts a run for finish() to end. `program` may wrap the binary or stand for it."""
        streams = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        # A session of its own keeps it off the terminal that the tests run in.
        return subprocess.Popen(
            [str(word) for word in (*program, *arguments, *self._last_arguments)],
            env=self.environment(env),
            **{"cwd": self.home, "start_new_session": True, **streams, **popen})

    @staticmethod
    def finish(process, stdin=None, timeout=60):
        """Waits for the Result. Its output must be UTF-8, and free of sanitizer reports."""
        with process:
            try:
                stdout, stderr = process.communicate(
                    stdin.encode() if isinstance(stdin, str) else stdin, timeout)
            finally:
                process.kill()
        return Result(process.returncode, (stdout or b"").decode(), (stderr or b"").decode())

    def __call__(self, *arguments, stdin=None, timeout=60, **start):
        return self.finish(self.start(*arguments, **start), stdin, timeout)

    def patch(self, *arguments, code=0):
        """The objects that `fix --dry-run -o json` prints."""
        result = self("fix", "--dry-run", "-o", "json", *arguments).expect(code)
        return result.json["items"] if result.stdout else []

    def check(self, *arguments, **options):
        """`check -o json`, whose exit code must be the one for its verdict."""
        result = self("check", "-o", "json", *arguments, **options)
        assert result.stdout, result
        return result.expect({"ok": 0, "gaps": 1, "blocked": 1, "unknown": 2}[
            result.json["verdict"]])
