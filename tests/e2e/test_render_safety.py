"""A stranger's pull request reads nothing outside the checkout, and leaves nothing behind."""
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from harness.forms import NEW_TAG, old_install, overlay
from harness.gitops import (CHART, OLD_CHART, application, argo_chart, argo_folder, chart_files,
                            flux_kustomization, helm_release, kustomization, source, stream, under,
                            wrapper_chart, write)
from harness.objects import cluster_autoscaler, new
from harness.programs import wait_for
from harness.repository import AT_THE_ROOT, Link

SECRET = "hush-4417"
# Were one of these read, the report would name the workload or quote the text.
OUTSIDE = {
    "outside/all.yaml": cluster_autoscaler(name=SECRET),
    "outside/kustomization.yaml": kustomization("all.yaml"),
    "outside/values.yaml": json.dumps({"image": {"tag": SECRET}}),
    "outside/schema.json": json.dumps({"properties": {"clusterName": {"const": SECRET}}}),
    "outside/text": f"{SECRET}: [\n",
    **under("outside/chart", {**chart_files(), "templates/a.yaml": f'{{{{ fail "{SECRET}" }}}}'}),
    "repo/.git/token.yaml": json.dumps({"image": {"tag": SECRET}}),
}
VARIABLES = {"TOKEN": SECRET, "HELM_NAMESPACE": SECRET, "NO_PROXY": "127.0.0.1",
             "HTTPS_PROXY": f"http://robot:{SECRET}@127.0.0.1:1"}
CHART_APP = {**under("app", chart_files()), "sync.yaml": application(argo_folder("app"))}


def with_helm(**helm):
    return {**CHART_APP, "sync.yaml": application(argo_folder("app", helm=helm))}


def inflated(**chart):
    return {**under(f"app/charts/{CHART}", chart_files()),
            "app/kustomization.yaml": kustomization(helmCharts=[
                {"name": CHART, "releaseName": "scaler", **chart}])}


def listing(path):
    return {**overlay(), "app/kustomization.yaml": kustomization("all.yaml", path)}


def ways_out(outside):
    """`outside` is the way from the folder `app` to the one beside the checkout."""
    generator = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "a"},
                 "path": f"{outside}/text"}
    return {
        "a base": listing(outside),
        "a resource": listing(f"{outside}/all.yaml"),
        "by way of an absent folder": listing(f"none/../{outside}/all.yaml"),
        "a linked base": {**listing("way"), "app/way": Link(outside)},
        "a file behind a link": {**listing("way/all.yaml"), "app/way": Link(outside)},
        "a local git repository": listing(f"file://{outside}"),
        "a patch": overlay(patches=[{"path": f"{outside}/text"}]),
        "a generator's file": overlay(configMapGenerator=[{"name": "a",
                                                           "envs": [f"{outside}/text"]}]),
        "a generator's variable": {**overlay(images=NEW_TAG, configMapGenerator=[
            {"name": "a", "envs": ["a.env"]}], replacements=[{
                "source": {"kind": "ConfigMap", "fieldPath": "data.TOKEN"},
                "targets": [{"select": {"kind": "Deployment"}, "fieldPaths": ["metadata.name"]}]}]),
            "app/a.env": "TOKEN\n"},
        "a transformer's file": {**overlay(transformers=["a.yaml"]), "app/a.yaml": generator},
        "a transformer as text": overlay(transformers=[json.dumps(generator)]),
        "a linked kustomization": {"app/all.yaml": old_install(),
                                   "app/kustomization.yaml": Link(f"{outside}/text")},
        "Flux's path": {"sync.yaml": flux_kustomization(f"app/{outside}", CHART)},
        "Flux's component": {**overlay(),
                             "sync.yaml": flux_kustomization("app", components=[outside])},
        "Flux's variables": {"app/a.yaml": old_install(image=f"r.example/{CHART}:${{TOKEN}}"),
                             "sync.yaml": flux_kustomization(
                                 "app", postBuild={"substitute": {"A": "b"}})},
        "a linked .sourceignore": {**overlay(), "app/.sourceignore": Link(f"{outside}/text"),
                                   "sync.yaml": flux_kustomization("app")},
        "a linked manifest": {"app/a.yaml": Link(f"{outside}/all.yaml"),
                              "sync.yaml": application(argo_folder("app"))},
        "a linked source file": {**CHART_APP, "app/.argocd-source.yaml": Link(f"{outside}/text")},
        "a value file": with_helm(valueFiles=[f"{outside}/values.yaml"]),
        "a value file of git's": with_helm(valueFiles=["../.git/token.yaml"]),
        "a file parameter": with_helm(fileParameters=[{"name": "image.tag",
                                                       "path": f"{outside}/text"}]),
        "Argo CD's variables": with_helm(parameters=[{"name": "image.tag", "value": "$TOKEN"}]),
        "linked values": {**CHART_APP, "app/values.yaml": Link(f"{outside}/values.yaml")},
        "a linked subchart": {**CHART_APP, "app/charts": Link(outside)},
        "a dependency": {**CHART_APP, **under("app", wrapper_chart(f"file://{outside}/chart"))},
        "a schema": {**CHART_APP, "app/values.schema.json": json.dumps(
            {"$ref": f"file://{outside}/schema.json"})},
        "values under helmCharts": inflated(valuesFile=f"{outside}/values.yaml"),
        "the charts' home": {"app/kustomization.yaml": kustomization(
            helmGlobals={"chartHome": outside}, helmCharts=[{"name": "chart"}], images=NEW_TAG)},
    }


def files_below(folder):
    return {path: path.lstat().st_mtime_ns for path in Path(folder).rglob("*")
            if path.name != ".tmp"}


@pytest.mark.parametrize("way", ways_out(""))
def test_nothing_outside_the_checkout_is_read_or_written(repository, tmp_path, way):
    write(tmp_path, OUTSIDE)
    for outside in ("../../outside", tmp_path / "outside"):
        repository.write(ways_out(str(outside))[way])
        before = files_below(tmp_path)
        result = repository.check(env=VARIABLES)
        assert SECRET not in result.stdout + result.stderr
        assert files_below(tmp_path) == before


@pytest.mark.parametrize("name, files", [
    ("app/a.yaml", {"app/all.yaml": old_install()}),
    ("app/pipe", listing("pipe")),
    ("app/values.yaml", CHART_APP),
    ("app/kustomization.yaml", {"app/all.yaml": old_install(),
                                "sync.yaml": flux_kustomization("app")}),
    ("app/more.yaml", {"app/all.yaml": old_install(), "sync.yaml": flux_kustomization("app")})])
def test_a_pipe_is_never_opened(repository, name, files):
    repository.write({**files, name: Link("../fifo")})
    os.mkfifo(repository.root / "fifo")
    repository.check().expect(2)


def test_without_git_the_checkout_is_the_current_folder(repository):
    repository.write({**overlay(), "prod/kustomization.yaml": kustomization("../app")})
    shutil.rmtree(repository.root / ".git")
    refused = repository.paste("cd prod && kubectl-drarbac check -k .").expect(2)
    assert "run this from a folder that holds all" in refused.stderr
    repository.check("-k", "prod").expect(0)


def test_a_template_of_a_name_is_not_run_since_it_can_print_the_environment(repository):
    result = repository.write(inflated(nameTemplate='{{ env "HTTPS_PROXY" | b64enc }}')).check()
    assert "nameTemplate" in result.expect(2).cluster.said("unknown") and not result.stderr


def test_the_tools_get_a_cleaned_environment(repository, tmp_path):
    repository.write(overlay(images=NEW_TAG)).mock("kustomize", f"env >{tmp_path}/seen")
    repository.check(env={"TOKEN": SECRET, "SSH_AUTH_SOCK": SECRET, "XDG_CACHE_HOME": SECRET})
    seen = dict(line.split("=", 1) for line in (tmp_path / "seen").read_text().splitlines())
    assert SECRET not in seen.values()
    assert all(seen[name].startswith(str(repository.temporary))
               for name in ("HOME", "TMPDIR", "KUBECONFIG"))


@pytest.mark.parametrize("output", ["wide", "json", "markdown", "junit"])
def test_what_a_tool_prints_is_escaped_and_loses_passwords(repository, output):
    repository.write(overlay(images=NEW_TAG)).mock("kustomize", rf"""
        printf 'Error: \033[2J\r\n::error::x \233 \377 https://robot:{SECRET}@git.example/a ' >&2
        printf 'https://robot:a/b@{SECRET}@git.example https://git.example/a?token={SECRET}' >&2
        exit 1""")
    result = repository.run("check", *AT_THE_ROOT, "-o", output).expect(2)
    said = result.stdout + result.stderr
    assert "git.example" in said and SECRET not in said
    assert not set("\033\r\x9b") & set(said) and "\n::error::x" not in said


def test_a_password_in_the_files_is_in_no_report(repository, charts):
    url = charts.url.replace("//", f"//robot:{SECRET}@")
    result = repository.write({
        "a/a.yaml": [source(url + "/none"), helm_release()],
        "b/kustomization.yaml": kustomization(f"{url}/{CHART}.yaml"),
        "c/a.yaml": application({"repoURL": url, "path": CHART}, cluster=url),
        "d/kustomization.yaml": kustomization(helmCharts=[
            {"name": CHART, "repo": url + "/none", "version": OLD_CHART}]),
        "e/a.yaml": application(argo_chart(charts.url, valueFiles=[f"{url}/a.yaml"])),
        "f/a.yaml": application(argo_chart(f"{charts.url}/none?token={SECRET}"), cluster="f"),
    }).check().expect(2)
    assert SECRET not in result.stdout + result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_a_signal_leaves_nothing_running_or_on_disk(repository, tmp_path, number):
    """The tool and its child ignore the polite signals, and the child holds a pipe open."""
    os.mkfifo(tmp_path / "alive")
    repository.write(overlay(images=NEW_TAG)).mock("kustomize", f"""
        trap '' INT TERM HUP
        mkdir -p "$HOME/a/b" && chmod 0 "$HOME/a"
        sleep 50 >{tmp_path}/alive &
        wait""")
    process = repository.start("check", *AT_THE_ROOT)
    with open(tmp_path / "alive") as alive:
        process.send_signal(number)
        assert repository.runner.finish(process, timeout=20).code not in (0, 1)
        os.set_blocking(alive.fileno(), False)
        wait_for(lambda: alive.buffer.read() == b"", "the tool's child to end", seconds=20)
    assert not list(repository.temporary.iterdir())


def test_a_tool_that_never_stops_printing_is_stopped(repository):
    repository.write(overlay(images=NEW_TAG)).mock("kustomize", "exec yes")
    assert "64 MiB" in repository.check().expect(2).everywhere.said("unknown")


def laughs(levels):
    return "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
        f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 10)}]\n"
        for level in range(1, levels))


@pytest.mark.plain
@pytest.mark.parametrize("files", [
    {f"{number}/a.yaml": stream(old_install()) + "---\nkind: A\n" + laughs(5)
     for number in range(60)},
    {**with_helm(valueFiles=[f"{number}.yaml" for number in range(60)]),
     **{f"app/{number}.yaml": laughs(5) for number in range(60)}},
    {"app/all.yaml": old_install(args=["${A}" * 4000]),
     "sync.yaml": flux_kustomization("app", postBuild={"substitute": {"A": "x" * 500000}})},
], ids=["aliases", "aliases in values", "a long variable"])
def test_what_expands_is_limited_for_the_whole_run(repository, files):
    repository.write(files)
    done = repository.paste("ulimit -d 1000000; kubectl-drarbac check -R -f . --render")
    assert "64 MiB" in done.expect(2).stdout


def test_a_chart_finds_no_cluster(repository):
    repository.write({**CHART_APP, "app/templates/a.yaml": stream(new("ConfigMap", "a")) + (
        '{{ if lookup "v1" "Namespace" "" "" }}{{ fail "found" }}{{ end }}')})
    repository.check().expect(0)
