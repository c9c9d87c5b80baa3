"""Where the plugin sees only part of the truth, it must not pass, alarm or mislead on a guess."""
import shlex

import pytest

from harness.cluster_api import INFRASTRUCTURE, node_group, scaler
from harness.objects import (CLUSTER_AUTOSCALER_WRITES, REVIEW, SEARCH, cluster_autoscaler,
                             dra_reads, grant, granted_by, karpenter, rule, write_rules)


@pytest.mark.parametrize("who", ["reviewer", "self"])
def test_a_role_that_cannot_be_read_keeps_grants_outside_the_check(live, cluster, who):
    before = cluster_autoscaler("1.34.1", without=["volumeattachments"])
    admin = live(before)
    admin("fix", "--yes").expect(0)
    cluster.apply(cluster_autoscaler("1.35.0").workload)
    if who == "self":
        token = cluster.account_token(before.namespace, before.name)
        patch = admin.patch("--self", "--token", token)
    else:
        patch = admin.using(cluster.token_user(SEARCH, REVIEW)).patch("--dra-only")
    before_names = {name for _, _, name in cluster.versions()}
    assert granted_by(patch) == dra_reads()
    assert not before_names & {item["metadata"]["name"] for item in patch}


def test_a_default_namespace_hides_no_autoscaler_in_the_files(drarbac):
    found = drarbac.reading(cluster_autoscaler()).check("-n", "ci", "--ignore-not-found")
    assert found.expect(1).autoscaler["verdict"] == "gaps"


@pytest.mark.parametrize("value, code", [("false", 1), ("true", 0)])
def test_self_reads_the_switch_that_its_pod_gives_it(live, cluster, value, code):
    install = karpenter()
    admin = live(install)
    token = cluster.account_token(install.namespace, install.name)
    admin.check("--self", "--target-version=karpenter=1.14", "--token", token,
                env={"IGNORE_DRA_REQUESTS": value}).expect(code)


def test_a_heads_up_drops_the_targets_of_other_components(live):
    admin = live(cluster_autoscaler("1.34.1", rules=[rule()]), karpenter(dra=False))
    report = admin.check("--target-version", "cluster-autoscaler=1.35").expect(0)
    remark = report.cluster["autoscalers"][1]["remarks"][0]
    admin(*shlex.split(remark["command"])[2:], "--yes").expect(0)
    admin.check("--enable-dra").expect(0)


def test_a_target_that_matches_nothing_is_pointed_out(drarbac):
    files = drarbac.reading(karpenter(dra=False))
    report = files.check("--target-version", "cluster-autoscaler=1.35").expect(0)
    assert "target-unused" in {remark["code"] for remark in report.cluster["remarks"]}


@pytest.mark.parametrize("target", ["9.59.0", "kubernetes=135.0"])
def test_another_things_version_is_refused(drarbac, target):
    files = drarbac.reading(cluster_autoscaler(rules=[rule()]))
    assert "error:" in files("check", "--target-version", target).expect(2).stderr


def test_a_supposed_version_cannot_prove_it_blocked(drarbac):
    files = drarbac.reading(cluster_autoscaler(image="registry.example/release@sha256:00ff"))
    old_cluster = ("--target-version", "kubernetes=1.33")
    assert "version-unknown" in files.check(*old_cluster).expect(2).autoscaler.codes("unknown")
    stated = files.check(*old_cluster, "--target-version", "1.35").expect(1).autoscaler
    assert stated["verdict"] == "blocked"


def test_a_heads_up_names_an_api_that_is_not_served(live):
    found = live(cluster_autoscaler("1.33.0", rules=[rule()])).check().expect(0).autoscaler
    assert "v1beta1" in found.said("heads-up", "api-not-served")


def test_a_mistyped_account_gets_no_advice_to_rebind(live):
    found = live(karpenter()).check("--service-account", "karpenter/karpentr").expect(1).autoscaler
    assert (found["verdict"], found.remarks("cause")) == ("blocked", [])


def test_a_sidecar_with_the_same_variables_is_no_second_karpenter(drarbac):
    install = karpenter(env=[{"name": "KARPENTER_SERVICE", "value": "karpenter"}])
    install.pod["containers"].append({**install.container, "name": "side", "image": "proxy:1"})
    assert len(drarbac.reading(install).check().expect(0).autoscalers) == 1


def test_an_autoscaler_scaled_to_zero_is_said_to_be(drarbac):
    install = cluster_autoscaler()
    install.workload["spec"]["replicas"] = 0
    assert "scaled-to-zero" in drarbac.reading(install).check().expect(1).autoscaler.codes("note")


def test_a_mistyped_flag_still_gives_a_document(drarbac):
    assert "--bogus" in drarbac("check", "--bogus", "-o", "json").expect(2).cluster["error"]


def test_requirements_follows_a_kubernetes_target(drarbac):
    def rules(release):
        return drarbac("requirements", "kube-scheduler", "-o", "rbac", "--target-version",
                       f"kubernetes={release}").expect(0).stdout
    assert "resourceclaims/binding" in rules("1.36")
    assert "resourceclaims/binding" not in rules("1.35")


@pytest.mark.parametrize("script", [
    "(export IGNORE_DRA_REQUESTS=true); exec /controller",
    "off() { export IGNORE_DRA_REQUESTS=true; }\nexec /controller",
    "cat >/later <<END\nexport IGNORE_DRA_REQUESTS=true\nEND\nexec /controller"])
def test_a_script_that_is_not_plain_is_no_pass(drarbac, script):
    found = drarbac.reading(karpenter(command=["sh", "-c", script])).check().expect(2).autoscaler
    assert found["dra"]["state"] == "unknown"
    assert "a shell script with" in found.said("unknown", "unreadable-switch")


@pytest.mark.parametrize("placeholder", ["${IGNORE}", "{{ .Values.ignore }}", "$(IGNORE)",
                                         "%IGNORE%", "REPLACE_ME"])
def test_a_placeholder_for_a_switch_is_unknown_if_it_matters(drarbac, placeholder):
    env = [{"name": "IGNORE_DRA_REQUESTS", "value": placeholder}]
    found = drarbac.reading(karpenter(env=env)).check().expect(2).autoscaler
    assert placeholder in found.said("unknown", "unreadable-switch")
    drarbac.reading(karpenter(env=env, rules=[rule()])).check().expect(0)


def test_a_placeholder_that_reached_the_cluster_is_what_the_program_gets(live):
    install = cluster_autoscaler(args=["--leader-elect=${ELECT}"], rules=[rule()])
    assert live(install).check().expect(1).autoscaler.codes("blocker") == {"fatal-flag"}


def test_a_placeholder_in_a_flag_that_bears_on_nothing_hides_no_gap(drarbac):
    install = cluster_autoscaler(args=["--nodes={{ min }}:9:${GROUP}", "--v=${LEVEL}"])
    assert drarbac.reading(install).check().expect(1).autoscaler.codes("unknown") == set()


# Where it runs, and where it may use a lease.
@pytest.mark.parametrize("home, granted, verdict", [
    ("${NS}", "${NS}", "ok"), ("${NS}", "kube-system", "gaps"),
    ("ops", "${NS}", "ok"), ("ops", "kube-system", "unknown")])
def test_a_placeholder_for_the_namespace_of_its_lease(drarbac, home, granted, verdict):
    *writes, lease = CLUSTER_AUTOSCALER_WRITES
    install = cluster_autoscaler(namespace=home, args=["--namespace=${NS}"], rules=[rule()],
                                 writes=writes)
    files = drarbac.reading(install, grant("lease", write_rules([lease]), install.subject, granted))
    assert files.check().autoscaler["verdict"] == verdict


def test_a_placeholder_for_a_cluster_name_hides_no_gap(drarbac):
    install = scaler("--node-group-auto-discovery=clusterapi:clusterName=${NAME}", rules=[])
    found = drarbac.reading(install, node_group()).check().expect(1).autoscaler
    assert "machines" in found.missing


def test_a_placeholder_for_a_machine_template_is_no_gap(drarbac):
    group = node_group(template=("${KIND}", f"{INFRASTRUCTURE}/v1"))
    found = drarbac.reading(scaler(), group).check().expect(2).autoscaler
    assert "placeholder" in found.said("unknown", "unseen-objects")


def test_a_side_that_may_be_its_own_is_not_ignored_with_the_other_identity(drarbac):
    flags = ("--kubeconfig=/a", "--clusterapi-cloud-config-authoritative=${OWN}")
    bare = drarbac.reading(scaler(*flags, rules=[]), node_group())
    assert "${OWN}" in bare.check("--ignore-other-identity").expect(2).autoscaler.said(
        "unknown", "unreadable-switch")
    drarbac.reading(scaler(*flags), node_group()).check("--ignore-other-identity").expect(0)


def test_the_command_for_another_identity_leaves_out_no_unreadable_flag(drarbac):
    install = cluster_autoscaler(args=["--kubeconfig=/a", "--namespace=${NS}", "--token=hush"])
    [remark] = drarbac.reading(install).check().autoscaler.remarks("unknown", "other-identity")
    assert remark["command"].endswith(" -- --namespace=ITS_VALUE")
