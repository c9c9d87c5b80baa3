"""--upgrade-to, and which components a --target-version moves."""
import shlex

import pytest

from harness.objects import THE_THREE, cluster_autoscaler, karpenter, rule


def judged(result):
    return {each["workload"]["name"]: each["judgedAs"] for each in result.autoscalers}


def test_an_upgrade_is_found_out_mended_ahead_and_its_patch_kept(live):
    admin = live(cluster_autoscaler("1.34.1"), karpenter("1.6.0", name="old", env=[]),
                 karpenter("1.14.0", name="new", dra=False))
    admin.check().expect(0)
    result = admin.check("--upgrade-to", "1.35").expect(1)
    assert judged(result) == {"cluster-autoscaler": "1.35", "old": "1.9", "new": "1.14"}
    assert {each["workload"]["name"]: (each["targetVersion"], each.missing, each["failsToday"])
            for each in result.autoscalers} == {
        "cluster-autoscaler": ("1.35", set(THE_THREE), False),
        "old": ("1.9", set(), False), "new": (None, set(), False)}
    assert result.cluster["fixCommand"].endswith(" fix --upgrade-to 1.35")
    admin(*shlex.split(result.cluster["fixCommand"])[2:], "--yes").expect(0)
    admin("prune", "--yes").expect(0)
    admin.check("--upgrade-to", "1.35").expect(0)


def test_a_cluster_is_not_moved_back(live):
    """Kubernetes 1.33 does not serve the API that this release reads."""
    found = live(cluster_autoscaler(rules=[rule()])).check("--upgrade-to=1.33").expect(0).autoscaler
    assert (found["judgedAs"], found["whatIf"]) == ("1.35", False)


@pytest.mark.parametrize("flags, expected", [
    ("--upgrade-to v1.36.2", ("1.36", "1.13")),
    ("--upgrade-to 1.34", ("1.34", "1.6")),
    ("--upgrade-to 1.31", ("1.34", "1.6")),
    ("--upgrade-to 1.36 --target-version karpenter=1.8", ("1.36", "1.8")),
    ("--upgrade-to 1.36 --target-version 1.35", ("1.35", "1.13")),
    ("--target-version 1.35", ("1.35", "1.6")),
    ("--target-version 1.14", ("1.34", "1.14")),
    ("--target-version 1.38", ("1.37", "1.6")),
    ("--target-version kubernetes=1.36", ("1.34", "1.6"))])
def test_what_moves_where(drarbac, flags, expected):
    run = drarbac.reading(cluster_autoscaler("1.34.1"), karpenter("1.6.0", env=[]))
    assert tuple(judged(run.check(*flags.split())).values()) == expected


def test_a_bare_target_spares_a_component_that_it_cannot_mean(drarbac):
    result = drarbac.reading(karpenter("1.13.0", dra=False)).check("--target-version=1.35")
    assert result.expect(0).autoscaler["judgedAs"] == "1.13"
    assert "1.35" in result.cluster.said("warning", "target-unused")
    assert "--target-version" not in result.autoscaler.said("heads-up", "enable-dra")


def test_a_target_that_looks_like_nobodys_is_ambiguous(drarbac):
    run = drarbac.reading(cluster_autoscaler(), karpenter())
    assert "--component" in run("check", "--target-version=1.99").expect(2).stderr


def test_kubernetes_alone_says_that_it_moved_nothing_and_how_to(drarbac):
    run = drarbac.reading(cluster_autoscaler("1.34.1"))
    [remark] = run.check("--target-version=kubernetes=1.36").expect(0).cluster.remarks(
        "heads-up", "not-moved")
    assert drarbac.check(*shlex.split(remark["command"])[3:]).autoscaler["judgedAs"] == "1.36"
    assert "--upgrade-to" in run.check("--target-version=kubernetes=1.34").cluster.said(
        "note", "not-moved")


def test_a_kubernetes_beyond_the_catalog_is_no_pass(drarbac):
    run = drarbac.reading(karpenter(dra=False, rules=[rule()]))
    found = run.check("--upgrade-to=1.45").expect(2).autoscaler
    assert "supports Kubernetes 1.45" in found.said("unknown", "outside-catalog")
    run.check("--upgrade-to=1.45", "--target-version=karpenter=1.14").expect(0)


def test_a_gap_of_today_is_told_apart_from_one_that_the_upgrade_opens(drarbac):
    run = drarbac.reading(cluster_autoscaler("1.34.1", without=["pods"]))
    found = run.check("--upgrade-to=1.35").expect(1).autoscaler
    assert found["whatIf"] and found["failsToday"]
    assert {each["resource"]: remark["message"].startswith("If you make")
            for remark in found.remarks("effect") for each in remark["permissions"]} == {
        "pods": False, **dict.fromkeys(THE_THREE, True)}


@pytest.mark.parametrize("version, target, verdict, today", [
    ("1.34.1", "1.35", "blocked", False), ("1.35.0", "1.36", "blocked", True),
    ("1.35.0", "1.34", "ok", False)])
def test_so_is_a_fatal_flag(drarbac, version, target, verdict, today):
    run = drarbac.reading(cluster_autoscaler(
        version, rules=[rule()], args=["--enable-dynamic-resource-allocation=false"]))
    found = run.check(f"--target-version={target}").autoscaler
    assert (found["verdict"], found["failsToday"]) == (verdict, today)


@pytest.mark.parametrize("version", ["banana", "35", "9.54", "karpenter=1.14"])
def test_only_a_kubernetes_version_is_taken(drarbac, version):
    assert "such as 1.35" in drarbac("check", f"--upgrade-to={version}").expect(2).stderr
