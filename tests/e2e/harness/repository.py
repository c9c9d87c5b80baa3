"""A git checkout in which the binary runs with the real helm and kubectl, as in a CI job."""
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml

from .gitops import CHECKOUT, tools_environment
from .objects import flatten
from .programs import BINARY
from .runner import Result

AT_THE_ROOT = ("-f", ".", "-R", "--render")


@dataclass
class Link:
    """In place of a file's content: a symbolic link."""
    target: str


class Plain(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def places(node):
    """Every location in a JSON report."""
    if isinstance(node, dict) and node.get("location"):
        yield node["location"]
    for child in node.values() if isinstance(node, dict) else node if type(node) is list else ():
        yield from places(child)


class Repository:
    def __init__(self, runner, tools=None):
        self.runner, self.root = runner, Path(runner.home, "repo")
        self.env = tools_environment(runner.home, tools)
        self.programs, self.temporary = Path(self.env["PATH"]), Path(self.env["TMPDIR"])
        (self.programs / "kubectl-drarbac").symlink_to(BINARY)
        self.write(CHECKOUT)

    def write(self, files):
        """Writes each text, Link or nesting of objects under its path; None removes a file."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content.target)
            elif isinstance(content, str):
                path.write_text(content)
            elif content is not None:
                path.write_text(yaml.dump_all(flatten([content]), Dumper=Plain, sort_keys=False))
        return self

    def mock(self, name, script):
        """Puts a shell script in the place of a tool."""
        (self.programs / name).unlink(missing_ok=True)
        (self.programs / name).write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
        (self.programs / name).chmod(0o755)

    def start(self, *words, env=None):
        return self.runner.start(*words, cwd=self.root, env={**self.env, **(env or {})})

    def run(self, *words, env=None):
        result = self.runner.finish(self.start(*words, env=env))
        assert not list(self.temporary.iterdir()), "temporary files were left"
        return result

    def check(self, *flags, more=(), env=None):
        """`check -o json`, by default at the root. Each place in it must be a line of a file."""
        result = self.run("check", "-o", "json", *(flags or AT_THE_ROOT), *more, env=env)
        assert result.stdout, result
        for place in places(result.json):
            path = self.root / place["file"]
            assert path.is_symlink() or self.line(place) is not None, place
        return result

    def line(self, place):
        return (self.root / place["file"]).read_text().splitlines()[place["line"] - 1].strip()

    def paste(self, command):
        """Runs a command that a report printed, in a shell."""
        done = subprocess.run(["/bin/sh", "-c", command], cwd=self.root, capture_output=True,
                              text=True, timeout=60, env=self.runner.environment(self.env))
        return Result(done.returncode, done.stdout, done.stderr)
