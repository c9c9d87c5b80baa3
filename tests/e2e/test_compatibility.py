"""Every build is held to what the first release printed and accepted.

tests/fixtures/released has its inputs, and results.jsonl its results. Those files never change.
To record further commands, add them to COMMANDS and run this file with the released binary:

    DRARBAC_BINARY=RELEASED python3 tests/e2e/test_compatibility.py
"""
import json
import re

import pytest
import yaml

from harness.plugin import example
from harness.programs import FIXTURES
from harness.runner import Finding, Runner
from harness.withholding import gaps

RELEASED = FIXTURES / "released"
BOTH = "-f cluster-autoscaler.yaml -f karpenter.yaml"
OWN = "--catalog catalog.yaml"
COMMANDS = [
    f"check {BOTH}",
    f"check {BOTH} -f patch.yaml",
    f"check {BOTH} --dra-only --component karpenter",
    "check -f cluster-autoscaler.yaml --target-version 1.34",
    "check -f cluster-autoscaler.yaml --target-version kubernetes=1.33",
    "check -f cluster-autoscaler.yaml --service-account kube-system/other",
    "check -f cluster-autoscaler.yaml --component karpenter",
    "check -f cluster-autoscaler.yaml --component karpenter --ignore-not-found",
    "check -f karpenter.yaml --target-version 1.13",
    "check -f missing.yaml",
    f"check -f cluster-autoscaler.yaml {OWN} --target-version 1.36",
    f"fix --dry-run {BOTH}",
    "fix --dry-run -f cluster-autoscaler.yaml --target-version 1.34 --enable-dra",
    f"fix --dry-run -f cluster-autoscaler.yaml -f patch.yaml {OWN} --target-version 1.36",
    "requirements cluster-autoscaler --target-version 1.32",
    "requirements cluster-autoscaler --target-version 1.36",
    "requirements karpenter --target-version 1.14 --enable-dra",
]
# Sentences for people, which may be reworded. Each must still be there.
PROSE = {"message", "reason", "effect", "source", "error"}
# RBAC objects, to which nothing may be added either.
EXACT = {"patch", "items"}


def run(command):
    result = Runner(RELEASED)(*command.split(), "-o", "json")
    # Since 0.3.0 the name of a patch made from files ends in a digest.
    output = re.sub(r'("kubectl-drarbac:[^"]+):[0-9a-f]{10}"', r'\1"', result.stdout)
    return {"command": command, "exit": result.code, "output": json.loads(output)}


def differences(then, now, path=""):
    """Where `now` has lost or changed something of `then`."""
    key = path.rsplit(".", 1)[-1]
    if key in PROSE and isinstance(then, str):
        return [] if isinstance(now, str) and now else [f"{path} is gone"]
    if isinstance(then, dict) and isinstance(now, dict):
        return [found for name, value in then.items() for found in (
            differences(value, now[name], f"{path}.{name}") if name in now
            else [f"{path}.{name} is gone"])]
    if isinstance(then, list) and isinstance(now, list) and key not in EXACT:
        return [found for item in then for found in min(
            (differences(item, other, path + "[]") for other in now), key=len,
            default=[f"{path} has lost {item}"])]
    return [] if then == now else [f"{path} was {then}, and is {now}"]


def recorded():
    return [json.loads(line) for line in (RELEASED / "results.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("command", COMMANDS)
def test_nothing_is_lost_or_changed(command):
    [then] = [result for result in recorded() if result["command"] == command]
    assert differences(then, run(command)) == []


def test_a_released_entry_for_a_built_in_component_keeps_its_needs():
    def refused(result):
        [found] = result["output"]["clusters"][0]["autoscalers"]
        return gaps(Finding(found))
    command = f"check -f queue.yaml {OWN}"
    [then] = [result["output"]["clusters"][0]["autoscalers"][0] for result in recorded()
              if result["command"] == command]
    assert {(cell["group"], cell["resource"], cell["verb"]) for cell in Finding(then).cells(
        need="required", decision="not-allowed")} < refused(run(command))


def test_a_catalog_and_a_patch_of_the_second_release_still_open(drarbac, live):
    second = FIXTURES / "released-0.2.0"
    admin = live(yaml.safe_load_all((RELEASED / "cluster-autoscaler.yaml").read_text()),
                 yaml.safe_load_all((second / "patch.yaml").read_text()))
    flags = ("--catalog", second / "catalog.yaml")
    assert "rests-on-patch" in admin.check(*flags).expect(0).autoscaler.codes("note")
    assert "needed" in admin("prune", "--yes", *flags).expect(0).stdout
    assert "limitranges" in drarbac("requirements", "kueue", *flags).expect(0).stdout


def test_the_comparison_notices_a_loss_and_a_change():
    then = {"list": [{"a": 1, "message": "x"}], "patch": [1]}
    assert not differences(then, {"list": [{"a": 2}, {"a": 1, "message": "y"}], "patch": [1]})
    for now in ({"list": [{"a": 2, "message": "x"}], "patch": [1]}, {"list": [], "patch": [1]},
                {"list": [{"a": 1, "message": None}], "patch": [1]}, {**then, "patch": [1, 2]}):
        assert differences(then, now)


def test_a_released_patch_still_mends_a_cluster(live):
    admin = live(*(yaml.safe_load_all((RELEASED / name).read_text())
                   for name in ("cluster-autoscaler.yaml", "karpenter.yaml", "patch.yaml")))
    admin.check().expect(0)
    assert admin.patch() == []


def test_the_released_role_for_a_caller_still_gets_a_verdict(drarbac, live, cluster):
    admin = live(*(yaml.safe_load_all((RELEASED / name).read_text())
                   for name in ("cluster-autoscaler.yaml", "karpenter.yaml", "role.yaml")),
                 example("cronjob.yaml")[:3])
    token = cluster.account_token("drarbac", "drarbac")
    caller = drarbac.using(cluster.write_kubeconfig({"token": token}))
    caller.check().expect(1)
    admin("fix", "--yes").expect(0)
    caller.check().expect(0)


if __name__ == "__main__":
    (RELEASED / "results.jsonl").write_text("".join(
        json.dumps(run(command), separators=(",", ":")) + "\n" for command in COMMANDS))
