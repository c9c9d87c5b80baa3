"""Without --render: what installs or changes an autoscaler is noticed, and nothing is run."""
import pytest

from harness.forms import HARMLESS, NEW_TAG, NOTICED, UNCHANGED, URL, old_install, overlay
from harness.gitops import (RAISED, application, application_set, argo_chart, argo_folder,
                            chart_server, flux_kustomization, helm_release, kustomization, source,
                            stream, under, wrapper_chart, write)
from harness.objects import cluster_autoscaler, rule

HEALTHY = {"healthy/all.yaml": cluster_autoscaler(rules=[rule()])}


@pytest.fixture
def check(drarbac, tmp_path):
    """`check(FILES, FLAG...)` writes the files to the folder `repo`, and checks it."""
    def run(files, *flags, **options):
        write(tmp_path / "repo", files)
        return drarbac.check(*(flags or ("-f", "repo", "-R")), "--ignore-not-found", **options)
    return run


@pytest.mark.parametrize("form", NOTICED)
def test_it_is_unknown_beside_a_healthy_install(check, form):
    said = check({**HEALTHY, **NOTICED[form]}).expect(2).cluster.said("unknown", "not-rendered")
    assert any(f"repo/{name}" in said for name in NOTICED[form])


@pytest.mark.parametrize("form", HARMLESS)
def test_other_software_changes_nothing(check, form):
    assert check({**HEALTHY, **under("other", HARMLESS[form])}).expect(0).autoscaler


@pytest.mark.parametrize("form", UNCHANGED)
def test_changes_that_cannot_matter_need_no_rendering(check, form):
    assert check(UNCHANGED[form]).expect(0).autoscaler["version"] == "1.34.0"


@pytest.mark.parametrize("form",
                         ["HelmRelease", "Application", "helmfile", "wrapper chart", "new tag"])
def test_only_the_component_that_is_checked_counts(check, form):
    check({**HEALTHY, **NOTICED[form]}, "-f", "repo", "-R", "--component=karpenter").expect(0)


def test_the_command_keeps_the_question(check):
    result = check(NOTICED["HelmRelease"], "-f", "repo/a.yaml", "-n", "x", "--target-version=1.36")
    [remark] = result.cluster.remarks("unknown", "not-rendered")
    assert "HelmRelease kube-system/scaler in repo/a.yaml" in remark["message"]
    assert remark[
        "command"] == "kubectl drarbac check --target-version 1.36 -f repo/a.yaml -n x --render"


@pytest.mark.parametrize("release, reason", [
    (helm_release(valuesFrom=[{"kind": "Secret", "name": "keys", "optional": True}]),
     "Secret keys"),
    (helm_release(valuesFrom=[{"kind": "ConfigMap", "name": "more"}]),
     "kube-system/more is not in"),
    (helm_release(postRenderers=[{"kustomize": {}}]), "postRenderers"),
    (helm_release(namespace="elsewhere"), "HelmRepository elsewhere/charts is not in the input"),
    (helm_release(version="${VERSION}"), "placeholder"),
    (application(argo_chart(URL, valueFiles=["$values/a.yaml"])), "$values/a.yaml is not in"),
    (application(argo_chart(URL, fileParameters=[{"name": "a", "path": "b"}])), "fileParameters"),
])
def test_rendering_is_not_suggested_where_it_cannot_work(check, release, reason):
    said = check({"a.yaml": [source(URL), release]}).expect(2).cluster.said("unknown",
                                                                            "not-rendered")
    assert reason in said and "--render" not in said


@pytest.mark.parametrize("reference", [
    {"kustomization.yaml": kustomization("../base")},
    {"a.yaml": flux_kustomization("./base")},
    {"a.yaml": application(argo_folder("base"))},
    {"a.yaml": application_set(argo_folder("{{path}}"),
                               {"git": argo_folder(directories=[{"path": "*"}])})},
])
@pytest.mark.parametrize("hidden", [cluster_autoscaler(), helm_release()], ids=["plain", "chart"])
def test_a_reference_is_followed_out_of_the_input(check, reference, hidden):
    files = {".git/config": '[remote "origin"]\n\turl = git@git.example:team/platform.git\n',
             "base/all.yaml": hidden, "base/kustomization.yaml": kustomization("all.yaml"),
             **under("prod", reference)}
    assert "not-rendered" in check(files, "-f", "repo/prod").expect(2).cluster.codes("unknown")


def test_a_folder_of_another_repository_is_not_taken_for_ours(check):
    files = {".git/config": '[remote "origin"]\n\turl = https://git.example/team/platform\n',
             "app/all.yaml": old_install(),
             "a.yaml": application(argo_folder("app", "theirs"), name="karpenter")}
    assert "app is not in this repository" in check(files).expect(2).cluster.said("unknown")


def test_a_kustomization_on_stdin_is_noticed(drarbac):
    drarbac.check("-f", "-", stdin=stream(old_install(), kustomization("all.yaml"))).expect(0)
    result = drarbac.check("-f", "-", stdin=stream(old_install(), kustomization(images=NEW_TAG)))
    assert "-k" in result.expect(2).cluster.said("unknown", "not-rendered")


def test_kustomizations_that_use_each_other_end(check):
    check({**overlay(components=["../b"]), "b/kustomization.yaml": kustomization("../app", "."),
           "c/kustomization.yaml": kustomization("../b", images=NEW_TAG)}).expect(2)


def test_terraform_gets_one_line(check, drarbac):
    files = under("terraform", HARMLESS["Terraform of other software"])
    assert "helm template" in check({**HEALTHY, **files}).expect(0).cluster.said("note",
                                                                                 "terraform")
    for path in ("repo/terraform", "repo/terraform/a.tf"):
        assert "Terraform files are not read" in drarbac("check", "-f", path).expect(2).stderr


def test_many_references_are_summed_up(check):
    releases = [helm_release(f"scaler-{number}") for number in range(50)]
    assert "30 more" in check({"a.yaml": releases}).cluster.said("unknown", "not-rendered")


def test_no_program_runs_and_no_socket_opens(check, tmp_path):
    for name in ("helm", "kubectl", "kustomize", "helmfile", "git"):
        write(tmp_path, {f"bin/{name}": f"#!/bin/sh\n: >{tmp_path}/ran\n"})
        (tmp_path / "bin" / name).chmod(0o755)
    with chart_server() as server:
        files = {**overlay(images=NEW_TAG), **under("addon", wrapper_chart(server.url)),
                 "remote/kustomization.yaml": kustomization(f"{server.url}/karpenter.yaml"),
                 "a.yaml": [source(server.url), helm_release(values=RAISED),
                            application(argo_chart(server.url)), flux_kustomization("./app")]}
        check(files, env={"PATH": tmp_path / "bin"}).expect(2)
        assert not server.requests and not (tmp_path / "ran").exists()
    check({}, "-f", "repo", "-R", "--render", env={"PATH": tmp_path / "bin"})
    assert (tmp_path / "ran").exists()
