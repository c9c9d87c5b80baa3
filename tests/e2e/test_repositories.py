"""Shapes that public repositories have, each cut down to what once went wrong."""
import json
import shlex

import pytest

from harness.forms import chart_of, old_install
from harness.gitops import (CHECKOUT, IMAGE, OLD_CHART, RAISED, application, argo_chart,
                            argo_folder, chart_files, chart_server, flux_kustomization,
                            helm_release, kustomization, source, stream, tools_environment, under,
                            wrapper_chart, write)
from harness.objects import cluster_autoscaler, new, rule

RENDER = ("-f", ".", "-R", "--render")
HEALTHY = {"healthy/all.yaml": cluster_autoscaler(rules=[rule()])}
UNREACHABLE = "http://127.0.0.1:1"


@pytest.fixture(scope="module")
def charts():
    with chart_server() as server:
        yield server


@pytest.fixture
def check(drarbac, tmp_path):
    """`check(FILES, FLAG...)` writes a checkout, and checks it from its root."""
    def run(files, *flags):
        write(tmp_path, {**CHECKOUT, **files})
        return drarbac.check(*(flags or RENDER), env=tools_environment(tmp_path))
    return run


def synced(path, url="ssh://git@git.example/team/platform", **pin):
    """What `flux bootstrap` writes to the folder."""
    return {f"{path}/sync.yaml": [
        source(url, "GitRepository", "flux-system", "flux-system", **pin),
        flux_kustomization(path, "flux-system")]}


def test_a_dependency_that_its_values_make_an_autoscaler_is_fetched(check, charts):
    generic = wrapper_chart(charts.url, "generic")
    generic["values.yaml"] = json.dumps({"generic": {"image": {"repository": IMAGE}}})
    result = check({**HEALTHY, **under("addon", generic),
                    "app.yaml": application(argo_folder("addon"), name="addon")})
    assert "-- generic" in result.expect(2).stdout


def test_an_app_of_apps_does_not_fetch_other_software(check, charts):
    apps = {**chart_of(application(argo_chart(charts.url, valuesObject=RAISED))),
            **wrapper_chart(UNREACHABLE, "ingress")}
    result = check({**under("apps", apps),
                    "root.yaml": application(argo_folder("apps"), name="root")})
    assert "ingress" not in result.expect(1).stderr


def test_patches_for_a_path_with_a_variable_are_not_lost(check, charts):
    patch = {"target": {"kind": "HelmRelease", "name": "cluster-autoscaler"},
             "patch": json.dumps([{"op": "add", "path": "/spec/values", "value": RAISED}])}
    result = check({"apps/all.yaml": [source(charts.url), helm_release("cluster-autoscaler")],
                    "apps/kustomization.yaml": kustomization("all.yaml"),
                    "sync.yaml": flux_kustomization("${ROOT}/apps", patches=[patch])})
    assert "${ROOT}/apps" in result.expect(2).stdout and result.environments["apps"] == "ok"


def test_a_template_for_other_repositories_changes_nothing(check):
    tenant = flux_kustomization("${FOLDER}", targetNamespace="${TENANT}")
    tenant["spec"]["sourceRef"]["name"] = "${TENANT}"
    check({**HEALTHY, "tenant/sync.yaml": tenant}).expect(0)


def test_a_chart_that_makes_no_workload_is_noted(check):
    chart = {name: text for name, text in chart_files().items() if "pod" not in name}
    result = check({**HEALTHY, **under("chart", chart), "app.yaml": application(
        argo_folder("chart", helm={"valuesObject": {"image": {"repository": IMAGE}}}))})
    assert "makes no workload" in result.expect(0).cluster.said("note")


def test_patches_of_roles_for_a_path_that_is_elsewhere_are_not_lost(check):
    install = old_install()
    patch = {"target": {"kind": "ClusterRole", "name": install.role["metadata"]["name"]},
             "patch": json.dumps([{"op": "remove", "path": "/rules/0"}])}
    result = check({"apps/all.yaml": install, "apps/kustomization.yaml": kustomization("all.yaml"),
                    "sync.yaml": flux_kustomization("${ROOT}/apps", patches=[patch])})
    assert "${ROOT}/apps" in result.expect(2).stdout


def test_a_parent_that_fills_a_path_in_is_rendered(check):
    child = flux_kustomization("apps/${STAGE}", "child",
                               images=[{"name": IMAGE, "newTag": "v1.35.0"}])
    check({"apps/prod/all.yaml": cluster_autoscaler(image=f"{IMAGE}:v1.34.0"),
           "shared/child.yaml": child,
           "prod/parent.yaml": flux_kustomization(
               "shared", postBuild={"substitute": {"STAGE": "prod"}})}).expect(1)


def test_a_failed_build_names_the_fault_of_the_repository_and_not_of_our_copy(check):
    patch = {"patch": stream(new("ConfigMap", "other", "default", data={"a": "b"}))}
    result = check({"app/all.yaml": old_install(), "other/kustomization.yaml": kustomization("no"),
                    "app/kustomization.yaml": kustomization("all.yaml", "../other",
                                                            patches=[patch])})
    assert "names no, which is not there" in result.expect(2).cluster.said("unknown")


@pytest.mark.parametrize("url, code", [("REPO_PREFIX/platform-config", 0), ("<GIT_URL>", 0),
                                       ("git.example/team/other", 2)])
def test_a_placeholder_is_not_the_url_of_another_repository(check, url, code):
    check({**synced("prod", url), "prod/all.yaml": old_install()}).expect(code)


def test_a_doubt_about_a_source_is_told_once(check, charts):
    result = check({**synced("prod", ref={"tag": "v1"}),
                    "prod/apps.yaml": flux_kustomization("apps"),
                    "apps/all.yaml": [source(charts.url), helm_release()]})
    assert len(result.expect(2).cluster.remarks("unknown")) == 1


def test_what_only_needs_rendering_is_not_called_a_leftover(check, charts):
    result = check({"prod/apps.yaml": flux_kustomization("apps"),
                    "apps/all.yaml": [source(charts.url), helm_release()]}, "-f", ".", "-R")
    assert "--exclude" not in result.expect(2).stdout


def test_a_rendered_copy_beside_its_source_is_named_and_left_out_by_its_own_folder(check, charts):
    copy = cluster_autoscaler()
    result = check({"scaler/all.yaml": [source(charts.url), helm_release(version=OLD_CHART)],
                    "scaler/kustomization.yaml": kustomization("all.yaml"),
                    "scaler/Makefile": "all:\n", "notes.txt": "none\n",
                    "scaler/out/pod.yaml": [copy.workload, copy.account],
                    "scaler/out/rbac.yaml": [copy.role, copy.binding]}).expect(1)
    stale = {each["context"]: each for each in result.json["clusters"]}["scaler/out"]
    [step] = [remark["command"] for remark in stale["remarks"] if remark["command"]]
    assert check({}, *shlex.split(step)[3:]).expect(0).autoscaler


def test_a_base_that_no_cluster_takes_can_be_left_out(check, charts):
    result = check({**synced("prod"), "prod/all.yaml": old_install(),
                    "spare/all.yaml": [source(charts.url), helm_release(values=RAISED)],
                    "spare/kustomization.yaml": kustomization("all.yaml")})
    assert "--exclude ./spare" in result.expect(1).stdout


def test_a_chart_that_needs_values_says_how_to_give_them(check):
    chart = {**chart_files(), "templates/need.yaml": '# {{ required "no region" .Values.region }}'}
    said = check(under("chart", chart), "-f", "chart", "--render").expect(2).cluster.said("unknown")
    assert "no region" in said and "--values" in said.rpartition("no region")[2]
    assert "--debug" not in said


def test_only_renderings_that_bear_on_the_verdict_are_noted(check, charts):
    result = check({"prod/all.yaml": [helm_release(), flux_kustomization("sources")],
                    "sources/all.yaml": source(charts.url)})
    assert "sources" not in result.expect(0).cluster.said("note", "rendered")


@pytest.mark.parametrize("text, code", [
    ('# No RoleBinding is needed.\nservice_account = "cluster-autoscaler"\n', 1),
    ('actions = ["s3:*"]\nresource "kubernetes_role_binding" "readers" {}\n', 1),
    ('resource "kubernetes_role_binding" "x" { subject = "cluster-autoscaler" }\n', 2)])
def test_only_what_may_be_a_grant_puts_a_gap_in_doubt(check, text, code):
    check({"all.yaml": cluster_autoscaler(), "main.tf": text}).expect(code)


def test_a_source_that_kustomize_moves_away_from_its_reference_is_named(check, charts):
    release = helm_release()
    release["spec"]["chart"]["spec"]["sourceRef"]["namespace"] = "shelves"
    files = {"app/all.yaml": [source(charts.url, namespace="shelves"), release],
             "app/kustomization.yaml": kustomization("all.yaml", namespace="orchard")}
    assert "goes to the namespace orchard" in check(files).expect(2).cluster.said("unknown")


def test_a_chart_that_cannot_be_fetched_has_a_next_step(check, charts):
    result = check({"app.yaml": application(argo_chart(charts.url, version="9.9.9"))})
    assert "address or version" in result.expect(2).cluster.said("unknown")
