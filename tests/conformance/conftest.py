"""What the comparisons with real tools share. They use the harness of the end-to-end tests."""
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from harness.programs import ROOT  # noqa: E402
from harness.runner import Runner  # noqa: E402

PROGRAMS = ROOT / "build" / "conformance" / "tools" / "bin"


@pytest.fixture(scope="session")
def oracle():
    """`oracle(NAME)` is the path of a pinned real tool."""
    def find(name):
        assert (PROGRAMS / name).exists(), f"{name} is missing; `make conformance` installs it"
        return PROGRAMS / name
    return find


@pytest.fixture
def drarbac(tmp_path):
    """Runs the binary with no kubeconfig."""
    return Runner(tmp_path)
