"""What each version needs under each switch, read as the program itself would read it."""
import pytest

from harness.objects import (DRA, REVIEW, SEARCH, THE_THREE, cluster_autoscaler, definition,
                             granted_by,
                             karpenter, new, rule)

FLAG = "--enable-dynamic-resource-allocation"
SWITCH = "IGNORE_DRA_REQUESTS"
ALL, NONE = set(THE_THREE), set()
FROM_CONFIG_MAP = {"name": SWITCH, "valueFrom": {"configMapKeyRef": {"name": "set", "key": SWITCH}}}
FROM_SECRET = {"name": SWITCH, "valueFrom": {"secretKeyRef": {"name": "set", "key": SWITCH}}}
SETTINGS = new("ConfigMap", "set", "karpenter", data={SWITCH: "false", "REQUESTS": "false"})


def variables(*values, name=SWITCH):
    return [{"name": name, "value": value} for value in values]


# Builder, version, further options, and the resources that are then missing.
CASES = [
    (cluster_autoscaler, "1.31.0", {}, NONE),
    (cluster_autoscaler, "1.34.1", {}, NONE),
    (cluster_autoscaler, "1.34.1", {"args": [FLAG]}, ALL),
    (cluster_autoscaler, "1.34.1", {"args": [FLAG, "false"]}, ALL),
    (cluster_autoscaler, "1.34.1", {"command": ["/cluster-autoscaler", FLAG],
                                    "args": ["--enable_dynamic_resource_allocation=false"]}, NONE),
    (cluster_autoscaler, "1.34.1", {"args": ["--feature-gates=DynamicResourceAllocation=true"]},
     NONE),
    (cluster_autoscaler, "1.34.1", {"command": ["sh", "-c", f"exec ./cluster-autoscaler '{FLAG}'"]},
     ALL),
    (cluster_autoscaler, "1.34.1", {"args": [FLAG + "=$(ON)"], "env": variables("true", name="ON")},
     ALL),
    (cluster_autoscaler, "1.36.1", {}, ALL),
    (cluster_autoscaler, "1.99.0", {}, ALL),
    (cluster_autoscaler, "1.31.0", {"without": ["volumeattachments"]}, NONE),
    (cluster_autoscaler, "1.33.0", {"without": ["volumeattachments"]}, {"volumeattachments"}),
    (cluster_autoscaler, "1.35.0", {"rules": [rule(verbs=["list", "watch"])]}, NONE),
    (karpenter, "1.12.0", {}, NONE),
    (karpenter, "1.13.0", {}, {"resourceclaims"}),
    (karpenter, "1.14.0", {}, ALL),
    (karpenter, "1.14.0", {"dra": False}, NONE),
    (karpenter, "1.14.0", {"env": []}, NONE),
    (karpenter, "1.14.0", {"env": variables("0")}, ALL),
    (karpenter, "1.14.0", {"env": variables("no")}, NONE),
    (karpenter, "1.14.0", {"args": ["-ignore-dra-requests=true"]}, NONE),
    (karpenter, "1.14.0", {"args": ["--ignore-dra-requests", "false"]}, NONE),
    (karpenter, "1.14.0", {"env": [FROM_CONFIG_MAP]}, ALL),
    (karpenter, "1.14.0", {"env": [], "envFrom": [{"configMapRef": {"name": "set"}}]}, ALL),
    (karpenter, "1.14.0", {"env": [], "envFrom": [
        {"prefix": "IGNORE_DRA_", "configMapRef": {"name": "set"}}]}, ALL),
    (karpenter, "1.14.0", {"dra": False, "envFrom": [{"configMapRef": {"name": "set"}}]}, NONE),
    (karpenter, "1.14.0", {"dra": False, "without": ["nodepools"]}, {"nodepools"}),
    (karpenter, "1.14.0", {"dra": False, "env": variables("NodeOverlay=true",
                                                          name="FEATURE_GATES")}, {"nodeoverlays"}),
]


def test_versions_and_switches(either):
    overlays = definition("karpenter.sh", "nodeoverlays", "NodeOverlay")
    run = either(overlays, SETTINGS, [
        build(version, name=f"case-{index}", **options)
        for index, (build, version, options, _) in enumerate(CASES)])
    assert {found["workload"]["name"]: (found["verdict"], found.missing)
            for found in run.check().autoscalers} == {
        f"case-{index}": ("gaps" if missing else "ok", missing)
        for index, (*_, missing) in enumerate(CASES)}


@pytest.mark.parametrize("values, missing", [(["true", "false"], ALL), (["false", "true"], NONE)])
def test_the_later_of_a_repeated_variable_wins(drarbac, values, missing):
    assert drarbac.reading(karpenter(env=variables(*values))).check().autoscaler.missing == missing


def test_a_switch_from_a_secret_is_unknown_unless_both_cases_are_covered(either):
    bare = either(karpenter(env=[FROM_SECRET])).check().expect(2).autoscaler
    assert (bare["dra"]["state"], bare.codes("unknown")) == ("unknown", {"unreadable-switch"})
    either(karpenter(env=[FROM_SECRET], rules=[rule()])).check().expect(0)


def test_a_switch_from_a_config_map_that_the_caller_may_not_read(live, cluster):
    caller = live(karpenter(env=[FROM_CONFIG_MAP]), SETTINGS).using(
        cluster.token_user(SEARCH, REVIEW))
    assert caller.check().expect(2).autoscaler.codes("unknown") == {"unreadable-switch"}
    cluster.apply(karpenter(env=[FROM_CONFIG_MAP], rules=[rule()]))
    caller.check().expect(0)


@pytest.mark.parametrize("install", [
    cluster_autoscaler(args=[FLAG + "=false"], rules=[rule()]),
    karpenter(args=["--ignore-dra-requests=False"], rules=[rule()])], ids=lambda each: each.name)
def test_a_fatal_flag_is_blocked(either, install):
    run = either(install)
    found = run.check().autoscaler
    assert (found["verdict"], found.codes("blocker")) == ("blocked", {"fatal-flag"})
    assert run.patch(code=1) == []


def test_other_reads_are_patched_unless_left_out(either):
    run = either(cluster_autoscaler(rules=[rule()], without=["volumeattachments"]))
    assert "volumeattachments" in run("check").expect(1).stdout
    assert {grant[:2] for grant in granted_by(run.patch())} == {
        ("storage.k8s.io", "volumeattachments")}
    found = run.check("--dra-only").expect(0).autoscaler
    assert {each["group"] for each in found["permissions"]} == {DRA}


@pytest.mark.parametrize("flag, custom, version, missing", [
    ("--enable-provisioning-requests", "provisioningrequests", "v1", {"podtemplates"}),
    ("--capacity-buffer-controller-enabled", "capacitybuffers", "v1beta1",
     {"podtemplates", "deployments", "resourcequotas"})])
def test_an_opt_in_feature_needs_its_api_and_its_reads(live, cluster, flag, custom, version,
                                                       missing):
    admin = live(cluster_autoscaler(args=[flag], rules=[rule()]))
    assert admin.check().autoscaler.codes("blocker") == {"api-not-served"}
    cluster.define("autoscaling.x-k8s.io", custom, "Thing", version)
    found = admin.check().autoscaler
    assert (found["verdict"], found.missing) == ("gaps", {custom, *missing})


def test_a_missing_watch_is_a_gap_with_a_milder_effect(either):
    found = either(cluster_autoscaler(rules=[rule(verbs=["list"])])).check().expect(1).autoscaler
    assert found.codes("effect") == {"stale"}


def test_a_pass_says_what_it_covers_and_an_unneeded_write_fails_nothing(either):
    run = either(cluster_autoscaler(rules=[rule(), rule(["resourceclaims"], ["delete"])]))
    assert {"coverage", "unneeded-write"} <= run.check().expect(0).autoscaler.codes("note")


def test_a_release_newer_than_the_catalog_is_said_to_be(drarbac):
    found = drarbac.reading(cluster_autoscaler("1.99.0")).check().autoscaler
    assert found["judgedAs"] in found.said("unknown", "outside-catalog")
