"""Seeded properties of rendering, on generated repositories."""
import copy
import json
import random

import pytest

from harness.forms import NEW_TAG, WEB, old_install, operations
from harness.gitops import (MENDED, application, argo_chart, argo_folder, flux_kustomization,
                            helm_release, k3s_chart, kustomization, source, under, write)
from harness.objects import cluster_autoscaler, grant, new, rule
from harness.repository import AT_THE_ROOT, Link

pytestmark = pytest.mark.plain

SECRET = "hush-4417"
INSTALL = old_install()
GRANT = grant("devices", [rule()], INSTALL.subject)
SHARED = {
    **under("base", {"all.yaml": INSTALL, "kustomization.yaml": kustomization("all.yaml")}),
    **under("grant", {"all.yaml": GRANT, "kustomization.yaml": kustomization("all.yaml")}),
    **under("web", {"all.yaml": WEB, "kustomization.yaml": kustomization("all.yaml")}),
    "raise/kustomization.yaml": kustomization(kind="Component", images=NEW_TAG)}
EDITS = [
    (0.5, {"images": NEW_TAG}), (0.3, {"components": ["../raise"]}), (0.3, {"namePrefix": "a-"}),
    (0.2, {"namespace": "meadow"}),
    (0.15, {"patches": operations("ClusterRoleBinding", {
        "op": "replace", "path": "/subjects/0/name", "value": "other"}, name="dev.*")})]


def random_overlay(chance):
    bases = [base for odds, base in ((1, "../base"), (0.7, "../grant"), (0.5, "../web"))
             if chance.random() < odds]
    chance.shuffle(bases)
    return kustomization(*bases, **{key: value for odds, edit in EDITS if chance.random() < odds
                                    for key, value in edit.items()})


@pytest.mark.parametrize("seed", range(6))
def test_a_repository_passes_only_if_each_overlay_passes_alone(repository, seed):
    """-k builds all of an overlay, and --render only what leads to a component."""
    chance = random.Random(seed)
    names = chance.sample(["a", "m", "z"], 2)
    repository.write({**SHARED, **{f"{name}/kustomization.yaml": random_overlay(chance)
                                   for name in names}})
    together = repository.check().environments
    for name in names:
        alone = repository.check("-k", name).json["verdict"]
        # A grant that no overlay includes may be applied apart, which makes a gap uncertain.
        assert together[name] in {alone, "unknown" if alone == "gaps" else alone}


def references(url):
    """Each passes. It has every map in which the tool knows all fields."""
    edits = {"images": NEW_TAG, "patches": operations("Deployment", {
        "op": "add", "path": "/spec/replicas", "value": 2})}
    return [
        [flux_kustomization("prod", commonMetadata={}, postBuild={"substituteFrom": [
            {"kind": "ConfigMap", "name": "a"}]}, **edits),
         source("https://git.example/platform", "GitRepository", "flux-system", "flux-system",
                ref={"branch": "main"})],
        [helm_release(values=MENDED, install={}, upgrade={}, postRenderers=[{"kustomize": {}}]),
         source(url)],
        [application(argo_chart(url, valuesObject=MENDED,
                                parameters=[{"name": "clusterName", "value": "a"}]))],
        [application(argo_folder("prod", kustomize={"namePrefix": "a-"}))],
        [application(argo_folder("plain", directory={"recurse": True}))],
        [k3s_chart(url, values=MENDED)]]


def maps(node):
    """Those that are the tool's own, and not the user's or handed on to kustomize."""
    if isinstance(node, dict):
        yield node
    for key, child in (node.items() if isinstance(node, dict) else
                       enumerate(node) if isinstance(node, list) else ()):
        if key not in ("metadata", "values", "valuesObject", "sourceRef", "target"):
            yield from maps(child)


@pytest.mark.parametrize("seed", range(len(references(""))))
def test_a_field_that_is_added_never_leaves_exit_0(repository, charts, seed):
    chance = random.Random(seed)
    objects = references(charts.url)[seed]
    flags = ("-f", "sync.yaml", "-f", "more.yaml", "--render", "--ignore-not-found")
    repository.write({
        **SHARED, "prod/kustomization.yaml": kustomization("../base", "../grant"),
        "plain/a.yaml": INSTALL, "sync.yaml": objects,
        "more.yaml": [new("ConfigMap", "a", "flux-system"), cluster_autoscaler(rules=[rule()])]})
    repository.check(*flags).expect(0)
    for index, _ in enumerate(maps(objects)):
        changed, name = copy.deepcopy(objects), f"later{chance.randrange(1000)}"
        list(maps(changed))[index][name] = chance.choice([True, False, 0, "", "a", [], {"a": 1}])
        result = repository.write({"sync.yaml": changed}).check(*flags, "--allow-partial")
        assert name in result.expect(2).everywhere.said("unknown")


@pytest.mark.parametrize("seed", range(6))
def test_a_secret_beside_the_checkout_or_in_the_environment_is_in_no_output(repository, tmp_path,
                                                                            seed):
    chance = random.Random(seed)
    secret = {"all.yaml": cluster_autoscaler(name=SECRET), "text.yaml": f"{SECRET}: [",
              "kustomization.yaml": kustomization("all.yaml")}
    write(tmp_path, {**under("outside", secret), **under("repo/.git", secret)})

    def way_out():
        folder = chance.choice(["../../outside", tmp_path / "outside", "../.git", "../way",
                                "none/../../../outside", "../base/../way/../outside"])
        return f"{folder}/{chance.choice(['', *secret])}"

    files = {**SHARED, "way": Link("../outside")}
    for name in "abcd":
        path = chance.choice([way_out(), "link.yaml"])
        files |= under(name, {"link.yaml": Link(way_out()), "all.yaml": old_install(
            args=["--${TOKEN}"]), "kustomization.yaml": kustomization("all.yaml") | chance.choice([
                {"resources": ["all.yaml", path]}, {"components": [path]}, {"crds": [path]},
                {"patches": [{"path": path}]}, {"transformers": [path]},
                {"openapi": {"path": path}},
                {"replacements": [{"path": path}]}, {"patchesStrategicMerge": [path]},
                {"secretGenerator": [{"name": "a", "files": [f"a={path}"]}]}, {},
                {"generators": [json.dumps({"apiVersion": "builtin", "kind": "ConfigMapGenerator",
                                            "metadata": {"name": "a"}, "envs": [path]})]}]),
            "sync.yaml": flux_kustomization(chance.choice([name, f"{name}/{path}"]), name,
                                            postBuild={"substitute": {"A": "b"}})})
    result = repository.write(files).run("check", *AT_THE_ROOT, "-o", chance.choice(
        ["wide", "json", "sarif"]), env={"TOKEN": SECRET})
    assert result.stdout and SECRET not in result.stdout + result.stderr
