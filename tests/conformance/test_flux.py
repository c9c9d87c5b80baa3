"""Our objects beside those of the real `flux build kustomization`, on generated repositories.

That command ignores substituteFrom and any .sourceignore above its folder, reads ignored files in a
subfolder that has a kustomization, and has the rule for images from before Flux 2.9. So no
repository here depends on those.
"""
import json
import os
import random
import shutil
import subprocess

import pytest
import yaml

from harness.gitops import CHECKOUT, IMAGE, flux_kustomization, kustomization, under, write
from harness.objects import cluster_autoscaler, grant, new, rule
from harness.programs import BINARY

OBJECTS = BINARY.parent / "conformance" / "objects"
SEEDS = range(int(os.environ.get("DRARBAC_REPOSITORIES", 150)))
OWNER_LABELS = ("kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace")
VARIABLES = {"WORD": "Scale-up-scale", "NUMBER": "12", "TRUTH": "true", "EMPTY": "",
             "LIST": "[get, list]", "TAG": "v1.35.1", "PATH_": "a/b/c.tar.gz"}
EXPRESSIONS = [
    "${WORD}", "x-${WORD}-${NUMBER}", "${NUMBER}", "${TRUTH}", "${EMPTY}", "${LIST}", "$WORD",
    "$${WORD}", "$$", "a$", "${UNSET:=spare}", "${UNSET:-7}", "${UNSET=spare}", "${WORD:=spare}",
    "${EMPTY:=spare}", "${EMPTY:-spare}", "${UNSET:+spare}", "${WORD^^}", "${WORD,,}", "${WORD,}",
    "${PATH_^}", "${WORD:2}", "${WORD:2:3}", "${WORD:40}", "${WORD/up/down}", "${WORD//cale/x}",
    "${#WORD}", "${PATH_#*/}", "${PATH_##*/}", "${PATH_%.*}", "${PATH_%%.*}", "${WORD/#Scale/x}",
    "${WORD/%scale/x}", r"${PATH_//\//-}",
    "${UNSET:=${WORD}}", "two\nlines ${NUMBER}\n", "- ${NUMBER}",
    "a: ${NUMBER}", "${UNSET:=\"7\"}", "${NUMBER} ${NUMBER}", "${NUMBER}.${NUMBER}0"]
IGNORED = ["extra.yaml", "/extra.yaml", "more/", "*.yml", "**/deep", "more/**", "e?tra.*",
           "*.yaml\n!app.yaml\n!probe.yaml\n!built/*",
           "more/*\n!more/deep", "# extra.yaml", "[a-f]xtra.yaml",
           "more/**/grant.yml", ".*", " extra.yaml", "extra.yaml \r", "# a\0b\nextra.yaml",
           "extra.yaml\n !extra.yaml"]
FAULTS = [{"components": ["../parts/none"]}, {"postBuild": {"substitute": {"OTHER": "a"}}},
          {"patches": [{"patch": json.dumps(new("ConfigMap", "none"))}]}]


def probe(name, **spec):
    """A custom resource, which the product keeps whole."""
    return {"apiVersion": "example.com/v1", "kind": "Probe", "spec": spec,
            "metadata": {"name": name, "namespace": "kube-system"}}


def patch(chance):
    verbs = chance.sample(["get", "list", "watch"], 2)
    return chance.choice([
        {"target": {"kind": "ClusterRole"}, "patch": json.dumps(
            [{"op": "add", "path": "/rules/-", "value": rule(verbs=verbs)}])},
        {"target": {"kind": "ClusterRole", "name": "kube-system.*"},
         "patch": json.dumps([{"op": "remove", "path": "/rules/0"}])},
        {"target": {"kind": "Deployment"}, "patch": json.dumps(new(
            "Deployment", "any", spec={"template": {"spec": {"serviceAccountName": verbs[0]}}}))},
        {"target": {"kind": "ClusterRoleBinding", "labelSelector": "spare=yes"},
         "patch": json.dumps({**new("ClusterRoleBinding", "any"), "$patch": "delete"})},
        {"patch": json.dumps(probe("first", verbs=verbs))}])


def edits(chance, odds):
    """Fields that a kustomization and a Flux Kustomization have in common."""
    mark = chance.choice("abc")
    fields = {"namePrefix": f"{mark}-", "nameSuffix": f"-{mark}",
              "patches": [patch(chance) for _ in range(chance.randint(1, 3))],
              "images": [{"name": IMAGE, "newName": f"{mark}.example/cluster-autoscaler",
                          **chance.choice([{"newTag": f"v1.3{chance.randint(3, 6)}.0"},
                                           {"digest": "sha256:" + mark * 64}])}]}
    return {key: value for key, value in fields.items() if chance.random() < odds}


def repository(chance):
    """The files, and the Flux Kustomization that installs the folder `site` of them."""
    def maybe(odds=0.4):
        return chance.random() < odds

    spec, has_variables = edits(chance, 0.4), maybe(0.6)
    install = cluster_autoscaler(image=IMAGE + (":${TAG}" if has_variables and maybe() else ":v1"))
    spare = grant("spare", [rule()], install.subject)
    spare[1]["metadata"]["labels"] = {"spare": "yes"}
    probes = [probe(name, **{f"field{index}": text for index, text in
                             enumerate(chance.sample(EXPRESSIONS, 3))})
              for name in ("first", "second")]
    if maybe():
        probes[1]["metadata"][chance.choice(["labels", "annotations"])] = {
            "kustomize.toolkit.fluxcd.io/substitute": "disabled"}
    elif maybe():
        probes[1]["metadata"]["annotations"] = {
            "config.kubernetes.io/local-config": chance.choice(["true", "false"])}
    own = {"app.yaml": install, "probe.yaml": yaml.safe_dump_all(probes), "extra.yaml": spare}
    files = {**CHECKOUT, "parts/more/kustomization.yaml": kustomization(
        "grant.yaml", kind="Component", **edits(chance, 0.2)),
        "parts/more/grant.yaml": grant("part", [rule()], install.subject, "kube-system")}

    layout = chance.choice(["generated", "generated", "listed", "overlay"])
    if layout == "generated":
        files |= under("site", {
            **own, "more/deep/grant.yml": grant("deep", [rule()], install.subject),
            ".hidden/probe.yaml": probe("hidden"), "probe.json": json.dumps(probe("json")),
            "built/kustomization.yaml": kustomization("in.yaml", namePrefix="built-"),
            "built/in.yaml": probe("in"), "built/out.yaml": probe("out")})
        if maybe(0.6):
            files[chance.choice(["site", "site", "site/more"]) + "/.sourceignore"] = (
                chance.choice(IGNORED) + "\n")
    else:
        fields = {**edits(chance, 0.3), **({"namespace": "own"} if maybe() else {})}
        if layout == "overlay":
            files |= under("base", {
                **own, "kustomization.yaml": kustomization(*own, **edits(chance, 0.2))})
        else:
            files |= under("site", own)
        files["parts/loose.yaml"] = probe("loose")
        files["site/" + chance.choice(["kustomization.yaml", "kustomization.yml"])] = kustomization(
            *(["../base"] if layout == "overlay" else own),
            *(["../parts/loose.yaml"] if maybe() else []), **fields)

    if maybe():
        spec["targetNamespace"] = "target"
    if maybe():
        spec["components"] = ["../parts/more"]
        if maybe():
            spec |= {"components": ["../parts/none", "../parts/more"],
                     "ignoreMissingComponents": True}
    if maybe():
        spec["commonMetadata"] = {"labels": {"spare": "no", "team": "${WORD}"},
                                  "annotations": {"note": "common"}}
    if has_variables:
        spec["postBuild"] = {"substitute": VARIABLES}
    if maybe(0.15):
        spec |= chance.choice(FAULTS)
    return files, flux_kustomization("./site", interval="1h", prune=True, **spec)


def by_identity(objects):
    """Without the labels by which Flux marks what it owns."""
    found = {}
    for item in filter(None, objects):
        metadata = item["metadata"]
        for key in OWNER_LABELS:
            metadata.get("labels", {}).pop(key, None)
        item["metadata"] = {key: value for key, value in metadata.items() if value}
        found[item["kind"], metadata.get("namespace"), metadata["name"]] = item
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_a_flux_kustomization_gives_the_objects_that_flux_builds(oracle, tmp_path, seed):
    def run(*words, folder):
        return subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=120, env={
            "PATH": str(oracle("kustomize").parent), "HOME": str(tmp_path),
            "KUBECONFIG": str(tmp_path / "kubeconfig")})

    def kept(name):
        result = run(OBJECTS, name, folder=ours)
        assert result.returncode == 0, result.stderr
        return by_identity(json.loads(line) for line in result.stdout.splitlines())

    files, reference = repository(random.Random(seed))
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    write(tmp_path, {"kubeconfig": ""})
    write(ours, {**files, "sync.yaml": yaml.safe_dump(reference)})
    # flux writes in the folder that it builds.
    shutil.copytree(ours, theirs)
    built = run(oracle("flux"), "build", "kustomization", "addons", "--path=site", "--dry-run",
                "--kustomization-file=sync.yaml", "--strict-substitute", folder=theirs)
    if built.returncode != 0:
        assert run(OBJECTS, "sync.yaml", folder=ours).returncode == 2, built.stderr
        return

    rendered = kept("sync.yaml")
    write(ours, {"built.yaml": built.stdout})
    assert rendered == kept("built.yaml")
    # Both of those went through our parser, so the probes are also held to another one.
    everything = by_identity(yaml.safe_load_all(built.stdout))
    assert rendered.keys() == everything.keys()
    assert all(rendered[key] == item for key, item in everything.items() if key[0] == "Probe")
