"""`requirements`, and teaching the plugin with --catalog."""
import re

import pytest
import yaml

from harness.objects import (DRA, THE_THREE, Install, cluster_autoscaler, dra_reads, grant,
                             granted_by, karpenter, rule)

HEAD = "apiVersion: drarbac/v1\nkind: Catalog\ncomponents:\n"
NEW_RELEASE = HEAD + """\
- name: cluster-autoscaler
  newest: 1.90
  needs:
  - name: templates
    from: 1.90
    resources: [resourceclaimtemplates.resource.k8s.io]
    effect: It cannot tell what a pod will claim.
    source: a test
"""
NEW_CONTROLLER = HEAD + """\
- name: queue
  newest: 0.18
  vendors:
  - {name: upstream, images: [queue-manager], tags: [{from: 0.1, until: 0.99}]}
  needs:
  - name: classes
    from: 0.17
    resources: [deviceclasses.resource.k8s.io]
    effect: It admits nothing.
    source: a test
"""


@pytest.fixture
def catalog(tmp_path):
    def write(text):
        (tmp_path / "mine.yaml").write_text(text)
        return "--catalog=mine.yaml"
    return write


@pytest.mark.parametrize("install, arguments, dra", [
    (cluster_autoscaler("1.34.1"), "cluster-autoscaler --target-version 1.34", []),
    (cluster_autoscaler(), "cluster-autoscaler --target-version 1.35", THE_THREE),
    (karpenter(dra=False), "karpenter --target-version 1.14", []),
    (karpenter("1.13.0"), "karpenter --target-version 1.13 --enable-dra", ["resourceclaims"]),
    (karpenter(), "karpenter --target-version 1.14 --enable-dra", THE_THREE)])
def test_the_rules_to_paste_are_what_check_asks_for(live, drarbac, install, arguments, dra):
    vendor = ["--vendor=aws"] if install.name == "karpenter" else []
    rules = yaml.safe_load(
        drarbac("requirements", "-o", "rules", *arguments.split(), *vendor).stdout)
    assert {each for each in granted_by([{"rules": rules}]) if each[0] == DRA} == dra_reads(dra)
    admin = live(install.account, install.workload, grant("pasted", rules, install.subject))
    admin.check("--reads-only").expect(0)


def test_requirements_give_condition_effect_and_source(drarbac):
    arguments = ("requirements", "karpenter", "--target-version=1.14", "--dra-only")
    table = drarbac(*arguments).expect(0).stdout
    as_json = drarbac(*arguments, "-o", "json").expect(0)
    assert yaml.safe_load(drarbac(*arguments, "-o", "yaml").stdout) == as_json.json
    [component] = as_json.json["components"]
    assert {need["resource"] for need in component["needs"]} == set(THE_THREE)
    for need in component["needs"]:
        assert (need["condition"], need["verbs"]) == ("IGNORE_DRA_REQUESTS=false",
                                                      ["list", "watch"])
        assert all(need[field] and need[field] in table
                   for field in ("resource", "condition", "effect", "source"))


def test_requirements_cover_every_component_unless_one_is_named(drarbac):
    text = drarbac("requirements").expect(0).stdout
    assert "cluster-autoscaler" in text and "karpenter" in text
    assert "karpenter" in drarbac("requirements", "carpenter").expect(2).stderr


def test_version_names_the_newest_releases_known(drarbac):
    text = drarbac("version").expect(0).stdout
    for install in (cluster_autoscaler("1.99.0"), karpenter("1.99.0")):
        found = drarbac.reading(install).check().autoscaler
        assert re.search(f"{found['component']}.*{found['judgedAs']}", text)


def test_a_user_adds_a_release(either, catalog):
    run = either(cluster_autoscaler("1.90.0", rules=[rule()]))
    run.check().expect(2)
    found = run.check(catalog(NEW_RELEASE)).autoscaler
    assert found.missing == {"resourceclaimtemplates"} and found.required_dra > set(THE_THREE)
    assert "what a pod will claim" in found.said("effect")
    run.check(catalog(NEW_RELEASE), "--target-version=1.36").expect(0)


def test_a_user_adds_a_controller(either, drarbac, catalog):
    run = either(Install("queue", "queue", "registry.example/queue-manager:v0.17.2",
                         {"": ["nodes"]}))
    run.check().expect(2)
    found = run.check(catalog(NEW_CONTROLLER)).autoscaler
    assert (found["component"], found.missing) == ("queue", {"deviceclasses"})
    assert granted_by(run.patch(catalog(NEW_CONTROLLER))) == dra_reads(["deviceclasses"])
    assert "It admits nothing" in drarbac("requirements", "queue", catalog(NEW_CONTROLLER)).stdout


@pytest.mark.parametrize("right, wrong", [
    ("drarbac/v1", "drarbac/v9"),
    ("from: 0.17", "form: 0.17"),
    ("from: 0.17", "from: soon"),
    ("from: 0.17", "when: [no-such-switch]"),
    ("from: 0.17", "verbs: [Delete]"),
    ("from: 0.17", "from: a: b"),
    ("from: 0.17", "namespace: $(no-such-parameter)"),
    ("from: 0.17", "level: vital"),
    ("from: 0.17", "releases: [0.17...]"),
    ("[deviceclasses.resource.k8s.io]", "['*.resource.k8s.io']"),
    ("[deviceclasses.resource.k8s.io]", "{}")])
def test_a_mistake_is_reported_with_file_and_line(drarbac, catalog, right, wrong):
    line = NEW_CONTROLLER[:NEW_CONTROLLER.index(right)].count("\n") + 1
    result = drarbac("requirements", catalog(NEW_CONTROLLER.replace(right, wrong))).expect(2)
    assert f"mine.yaml:{line}:" in result.stderr and result.stdout == ""
