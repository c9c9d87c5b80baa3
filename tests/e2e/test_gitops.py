"""Without --render: what installs or changes an autoscaler is noticed, and nothing is run."""
import shlex

import pytest

from harness.forms import (HARMLESS, LEFT_OUT, NEW_TAG, NOTICED, UNCHANGED, URL, WEB, chart_of,
                           old_install, overlay)
from harness.gitops import (CHECKOUT, RAISED, application, application_set, argo_chart, argo_folder,
                            chart_server, custom, flux_kustomization, helm_release, kustomization,
                            source, stream, under, wrapper_chart, write)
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
    result = check({**HEALTHY, **NOTICED[form]}).expect(2)
    assert result.autoscaler["verdict"] == "ok"
    assert {remark["location"]["file"] for remark in result.cluster.remarks(
        "unknown", "not-rendered")} & {f"repo/{name}" for name in NOTICED[form]}


@pytest.mark.parametrize("form", LEFT_OUT)
def test_a_grant_that_is_left_out_counts_only_once_it_is_named(check, form):
    [remark] = check(LEFT_OUT[form]).expect(2).cluster.remarks("unknown", "two-versions")
    check({}, *shlex.split(remark["command"])[3:]).expect(0)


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


def test_the_command_keeps_the_programs_flags(drarbac):
    result = drarbac("check", "-f", "-", "--", "--leader-elect=false",
                     stdin=stream(source(URL), helm_release()))
    assert "check -f - --render -- --leader-elect=false" in result.expect(2).stdout


def test_the_command_keeps_the_question(check):
    result = check(NOTICED["HelmRelease"], "-f", "repo/a.yaml", "-n", "x", "--reads-only",
                   "--target-version=karpenter=1.8", "--service-account=x/y")
    [remark] = result.cluster.remarks("unknown", "not-rendered")
    assert "HelmRelease kube-system/scaler in repo/a.yaml" in remark["message"]
    assert remark["command"] == ("kubectl drarbac check -f repo/a.yaml --render -n x "
                                 "--service-account x/y --target-version karpenter=1.8 "
                                 "--reads-only")


@pytest.mark.parametrize("release, reason", [
    (helm_release(valuesFrom=[{"kind": "ConfigMap", "name": "more"}]),
     "kube-system/more is not in"),
    (helm_release(postRenderers=[{"exec": {}}]), "spec.postRenderers.exec"),
    (helm_release(namespace="elsewhere"), "HelmRepository elsewhere/charts is not in the input"),
    (helm_release(version="${VERSION}"), "placeholder"),
    (application(argo_chart(URL, valueFiles=["$values/a.yaml"])), "$values/a.yaml is not in"),
    (application(argo_chart(URL, fileParameters=[{"name": "a", "path": "b"}])), "b is not in"),
])
def test_rendering_is_not_suggested_where_it_cannot_work(check, release, reason):
    said = check({"a.yaml": [source(URL), release]}).expect(2).cluster.said("unknown",
                                                                            "not-rendered")
    assert reason in said and "--render" not in said


@pytest.mark.parametrize("reference", [
    {"kustomization.yaml": kustomization("../base")},
    {"a.yaml": flux_kustomization("./base")},
    {"a.yaml": application(argo_folder("base"))},
    {"a.yaml": custom("argoproj.io/v1alpha1", "Application", "x", "argocd",
                      sourceHydrator={"drySource": argo_folder("base")})},
    {"a.yaml": application_set(argo_folder("{{path}}"),
                               {"git": argo_folder(directories=[{"path": "*"}])})},
])
@pytest.mark.parametrize("hidden", [cluster_autoscaler(), helm_release()], ids=["plain", "chart"])
def test_a_reference_is_followed_out_of_the_input(check, reference, hidden):
    files = {**CHECKOUT,
             "base/all.yaml": hidden, "base/kustomization.yaml": kustomization("all.yaml"),
             **under("prod", reference)}
    found = check(files, "-f", "repo/prod").cluster
    assert found["verdict"] == "gaps" or "not-rendered" in found.codes("unknown")


def directories(*paths, without=()):
    return {"git": argo_folder(directories=[
        *({"path": path} for path in paths),
        *({"path": path, "exclude": True} for path in without)])}


def elements(**values):
    return {"list": {"elements": [values]}}


CONFIG_FILES = {"git": argo_folder(files=[{"path": "**/config.json"}])}


@pytest.mark.parametrize("flags", [(), ("--render",)])
@pytest.mark.parametrize("template, generator, code", [
    (argo_folder("{{path}}"), directories("addons/*/*"), 2),
    (argo_folder("{{ .path.path }}"), directories("addons/*/prod"), 2),
    (argo_folder("{{ .own.path.path }}"), directories("addons/*/prod"), 2),
    (argo_folder("{{path}}", directory={"recurse": True}), directories("addons/*"), 2),
    (argo_folder("{{path}}"), directories("teams/*"), 2),
    (argo_folder("addons/one/{{name}}"), {"clusters": {}}, 2),
    (argo_folder("addons/{{ .addon | lower }}/prod"), elements(addon="one"), 2),
    (argo_folder("{{ .source.folder }}"), CONFIG_FILES, 2),
    ({"repoURL": URL, "chart": "{{ .source.chart }}"}, CONFIG_FILES, 2),
    (argo_folder("{{path}}"), directories("addons/*/*", without=["addons/one/*"]), 0),
    (argo_folder("addons/{{addon}}/prod"), elements(addon="two"), 0),
    ({"repoURL": URL, "chart": "{{ .other }}"}, CONFIG_FILES, 0),
])
def test_a_set_is_followed_through_its_generators(check, template, generator, code, flags):
    files = {**CHECKOUT, "sets/a.yaml": application_set(template, generator),
             "addons/one/prod/a.yaml": cluster_autoscaler(), "addons/two/prod/a.yaml": WEB,
             "teams/one/a.yaml": application(argo_folder("addons/one/prod")),
             "some/where/config.json": {"other": "keda", "source": {
                 "chart": "karpenter", "folder": "addons/one/prod"}}}
    check(files, "-f", "repo/sets", *flags).expect(code)


def test_a_second_working_tree_knows_its_repository(check, tmp_path):
    write(tmp_path / "first", {**CHECKOUT, ".git/worktrees/repo/commondir": "../..\n"})
    files = {".git": "gitdir: ../first/.git/worktrees/repo\n", "app/a.yaml": helm_release(),
             "sync.yaml": [flux_kustomization("./"),
                           source("https://git.example/team/platform", "GitRepository",
                                  "flux-system", "flux-system")]}
    assert "app/a.yaml" in check(files, "-f", "repo/sync.yaml").expect(2).cluster.said("unknown")


def test_a_chart_of_applications_may_install_anything(check):
    files = {**under("boot", chart_of(application(argo_folder("addons/one")))),
             "a.yaml": application(argo_folder("boot"), name="root")}
    said = check(files, "-f", "repo").expect(2).cluster.said("unknown", "not-rendered")
    assert "may install anything" in said and "--render" in said


def extra_grant():
    mended = cluster_autoscaler(rules=[rule()])
    for item in (mended.role, mended.binding):
        item["metadata"]["name"] = mended.binding["roleRef"]["name"] = "fix"
    return [mended.role, mended.binding]


def overlays(install):
    return {"base/all.yaml": install, "base/kustomization.yaml": kustomization("all.yaml"),
            "prod/kustomization.yaml": kustomization("../base"),
            "staging/kustomization.yaml": kustomization("../base", "fix.yaml")}


def copies(install):
    return {"prod/all.yaml": install, "staging/all.yaml": install}


def applications(install):
    return {**copies(install), "apps/a.yaml": [application(argo_folder(name), name=name,
                                                           cluster=name)
                                               for name in ("prod", "staging")]}


@pytest.mark.parametrize("layout", [overlays, copies, applications])
def test_a_grant_that_only_staging_has_does_not_pass_production(check, layout):
    fix = {"staging/fix.yaml": extra_grant()}
    result = check({**layout(cluster_autoscaler()), **fix})
    assert {name.removeprefix("repo/"): verdict for name, verdict in result.environments.items()
            } == {"prod": "gaps", "staging": "ok"}
    check(layout(cluster_autoscaler("1.34.0"))).expect(0)
    check({**layout(cluster_autoscaler()), "prod/fix.yaml": extra_grant(),
           **({"prod/kustomization.yaml": kustomization("../base", "fix.yaml")}
              if layout is overlays else {})}).expect(0)


def test_a_second_autoscaler_in_one_environment_is_no_difference(check):
    second = cluster_autoscaler(rules=[rule()], namespace="meadow")
    check({**overlays(cluster_autoscaler(rules=[rule()])), "staging/fix.yaml": second}).expect(0)


def test_a_component_that_nothing_uses_grants_nothing(check):
    files = {"app/all.yaml": cluster_autoscaler(), "fix/a.yaml": extra_grant(),
             "fix/kustomization.yaml": kustomization("a.yaml", kind="Component")}
    check(files).expect(1)
    check({}, "-f", "repo/app", "-f", "repo/fix").expect(0)
    check({"app/kustomization.yaml": kustomization("all.yaml", "../fix")}).expect(0)


def test_a_folder_of_another_repository_is_not_taken_for_ours(check):
    files = {".git/config": '[remote "origin"]\n\turl = https://git.example/team/platform\n',
             "app/all.yaml": old_install(),
             "a.yaml": application(argo_folder("app", "theirs"), name="karpenter")}
    assert "theirs.git, which is no remote" in check(files).expect(2).cluster.said("unknown")
    found = check({}, "-f", "repo", "-R", "--allow-partial").expect(0).autoscaler
    assert found["coverage"] == "partial"


def test_a_kustomization_on_stdin_is_noticed(drarbac):
    drarbac.check("-f", "-", stdin=stream(old_install(), kustomization("all.yaml"))).expect(0)
    result = drarbac.check("-f", "-", stdin=stream(old_install(), kustomization(images=NEW_TAG)))
    assert "Kustomization" in result.expect(2).cluster.said("unknown", "not-rendered")


def test_kustomizations_that_use_each_other_end(check):
    check({**overlay(components=["../b"]), "b/kustomization.yaml": kustomization("../app", "."),
           "c/kustomization.yaml": kustomization("../b", images=NEW_TAG)}).expect(2)


def test_a_long_chain_of_kustomizations_is_followed(check):
    chain = {f"{level:03}/kustomization.yaml": kustomization(f"../{level - 1:03}")
             for level in range(1, 300)}
    assert check({**chain, "000/kustomization.yaml": kustomization("../app"),
                  **overlay()}).expect(0).autoscaler


def test_bases_that_are_shared_at_each_level_are_looked_at_once(check):
    levels = {f"{level}{side}/kustomization.yaml": kustomization(f"../{level + 1}a",
                                                                 f"../{level + 1}b")
              for level in range(60) for side in "ab"}
    bottom = {"60a/kustomization.yaml": kustomization("../app"),
              "60b/kustomization.yaml": kustomization()}
    check({**overlay(), **levels, **bottom}).expect(0)
    check(overlay(images=NEW_TAG)).expect(2)


def test_each_of_many_environments_has_its_own_source(check):
    files = {}
    for number in range(500):
        files.update(under(f"{number:03}", {
            "source.yaml": source(URL if number else "ftp://charts.example"),
            "release.yaml": helm_release()}))
    first, *others = check(files).expect(2).cluster.remarks("unknown", "not-rendered")
    assert "not a plain https://" in first["message"]
    assert "480 more" in others[-1]["message"]
    assert all(other["command"].endswith("--render") for other in others[:-1])


def test_a_template_that_is_named_or_lies_beside_its_output_is_no_obstacle(check):
    install = stream(old_install())
    check({"a.yaml.tpl": install}, "-f", "repo/a.yaml.tpl").expect(0)
    check({"a.yaml": install}).expect(0)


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
