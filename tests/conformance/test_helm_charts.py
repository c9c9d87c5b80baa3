"""A kustomization's helmCharts, which take a newer kustomize than the one in the tests' kubectl."""
import json

import pytest

from harness.gitops import (CHART, MENDED, OLD_CHART, RAISED, chart_files, chart_server,
                            kustomization, under, write)
from harness.repository import Repository


@pytest.fixture
def repository(oracle, drarbac):
    return Repository(drarbac, [oracle("helm"), oracle("kustomize")])


@pytest.mark.parametrize("name", [{}, {"releaseName": "scaler"}], ids=["unnamed", "named"])
@pytest.mark.parametrize("values, code", [(RAISED, 1), (MENDED, 0)], ids=["broken", "mended"])
def test_the_findings_are_those_on_what_kustomize_builds(repository, name, values, code):
    with chart_server() as charts:
        repository.write({"app/kustomization.yaml": kustomization(namespace="own", helmCharts=[{
            "name": CHART, "repo": charts.url, "version": OLD_CHART, "namespace": "own",
            "valuesInline": values, **name}])})
        ours = repository.check().expect(code).autoscaler
        theirs = repository.paste("kustomize build --enable-helm app | "
                                  "kubectl-drarbac check -f - -o json").expect(code).autoscaler
    assert all(ours[key] == theirs[key] for key in ("serviceAccount", "version", "permissions"))


def test_a_schema_reads_no_file_outside_the_checkout(repository, tmp_path):
    write(tmp_path, {"own.json": json.dumps({"properties": {"bind": {"const": "hush-4417"}}})})
    repository.write({"app/kustomization.yaml": kustomization(helmCharts=[{"name": CHART}]),
                      **under(f"app/charts/{CHART}", {**chart_files(), "values.schema.json":
                              json.dumps({"$ref": f"file://{tmp_path}/own.json"})})})
    repository.check().expect(0)
    assert "hush-4417" in repository.paste("kustomize build --enable-helm app").stderr


def test_the_chart_hears_the_version_of_kubernetes(repository):
    picky = '{{ if ne .Capabilities.KubeVersion.Minor "33" }}{{ fail "" }}{{ end }}'
    repository.write({"app/kustomization.yaml": kustomization(helmCharts=[{"name": CHART}]),
                      **under(f"app/charts/{CHART}", {**chart_files(), "templates/a.yaml": picky})})
    repository.check(more=["--target-version=kubernetes=1.33"]).expect(0)
