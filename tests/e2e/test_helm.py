"""With real Helm: its output can be checked, and the fix and the release leave each other be."""
import json

import pytest
import yaml

from harness.objects import REVIEW, SEARCH, THE_THREE, rule
from harness.programs import FIXTURES

CHART = FIXTURES / "chart"
NEW_IMAGE = "--set=tag=v1.35.0"


@pytest.fixture
def helm(cluster):
    def run(*arguments):
        output = cluster.run("helm", "--namespace=kube-system", *arguments).stdout
        cluster.settle()
        return output
    return run


def test_the_fix_survives_upgrade_and_rollback_and_breaks_neither(admin, helm):
    helm("install", "scaler", CHART, NEW_IMAGE)
    assert admin.check().expect(1).autoscaler.codes("owner") == {"helm"}
    admin("fix", "--yes").expect(0)
    for step, version in [(["upgrade", "scaler", CHART, "--set=tag=v1.36.1"], "1.36.1"),
                          (["rollback", "scaler", "1"], "1.35.0")]:
        helm(*step)
        assert admin.check().expect(0).autoscaler["version"] == version


def test_the_printed_values_mend_the_release(admin, helm, tmp_path):
    helm("install", "scaler", CHART, NEW_IMAGE)
    values = tmp_path / "values.yaml"
    values.write_text(admin("fix", "--dry-run", "-o", "helm-values").expect(0).stdout)
    helm("upgrade", "scaler", CHART, "--reuse-values", "-f", values)
    assert admin.check().expect(0).autoscaler.codes("warning") <= {"version-skew"}


def test_from_the_patch_to_values_to_no_patch(admin, helm, cluster, tmp_path):
    helm("install", "scaler", CHART, NEW_IMAGE)
    print_values = ("fix", "--dry-run", "-o", "helm-values")
    before = admin(*print_values).expect(0).stdout
    admin("fix", "--yes").expect(0)
    values = tmp_path / "values.yaml"
    values.write_text(admin(*print_values).expect(0).stdout)
    assert yaml.safe_load(values.read_text()) == yaml.safe_load(before)
    unseeing = admin.using(cluster.token_user(SEARCH, REVIEW))(*print_values).expect(2)
    assert "patch that could not be read" in unseeing.stderr

    helm("upgrade", "scaler", CHART, "--reuse-values", "-f", values)
    assert admin(*print_values).expect(0).stdout == ""
    assert admin("prune", "--yes").expect(0).stdout.count("Deleted") == 2
    cluster.settle()
    admin.check().expect(0)


def test_the_hand_edit_that_it_warns_of_does_break_the_next_upgrade(admin, helm, cluster):
    helm("install", "scaler", CHART, NEW_IMAGE)
    cluster.run("kubectl", "patch", "clusterrole", "scaler", "--type=json", "-p",
                json.dumps([{"op": "add", "path": "/rules/-", "value": rule()}]))
    cluster.settle()
    assert "hand-edit" in admin.check().expect(0).autoscaler.codes("warning")
    with pytest.raises(AssertionError, match="conflict"):
        helm("upgrade", "scaler", CHART, NEW_IMAGE)


@pytest.mark.parametrize("command", ["template", "install --dry-run=client",
                                     "install --dry-run=client --debug"])
def test_helms_output_is_a_gate(drarbac, helm, command):
    rendered = helm(*command.split(), "scaler", CHART)
    gate = ("-f", "-", "-n", "kube-system")
    drarbac.check(*gate, stdin=rendered).expect(0)
    upgraded = drarbac.check(*gate, "--target-version=1.35", stdin=rendered)
    assert upgraded.autoscaler.missing == set(THE_THREE)


def test_the_unrendered_chart_is_said_to_be(drarbac):
    assert "helm template" in drarbac("check", "-f", CHART / "templates").expect(2).stdout
