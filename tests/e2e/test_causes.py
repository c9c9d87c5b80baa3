"""Why a permission is missing, and the evidence that the autoscaler is stuck."""
import pytest

from harness.objects import (DRA, account_subject, binding, cluster_autoscaler, grant, new, role,
                             rule)

INSTALL = cluster_autoscaler()
SUBJECT = INSTALL.subject


def as_default():
    install = cluster_autoscaler(rules=[rule()])
    del install.pod["serviceAccountName"]
    return [install, new("ServiceAccount", "default", "kube-system")]


# The objects, the one cause, and a word that its message must hold.
CAUSES = {
    "no rule": ([INSTALL], "no-rule", INSTALL.role["metadata"]["name"]),
    "a verb short": ([cluster_autoscaler(rules=[rule(verbs=["get", "list"])])],
                     "verb-short", "watch"),
    "a Role": ([INSTALL, grant("culprit", [rule()], SUBJECT, "kube-system")],
               "namespaced-binding", "culprit"),
    "a RoleBinding of a ClusterRole":
        ([INSTALL, role("dra", [rule()]), binding("culprit", "dra", [SUBJECT], "elsewhere")],
         "namespaced-binding", "culprit"),
    "resourceNames": ([INSTALL, grant("culprit", [rule(names=["one"])], SUBJECT)],
                      "resource-names", "culprit"),
    "a subject's namespace":
        ([INSTALL, grant("culprit", [rule()], account_subject("default", INSTALL.name))],
         "wrong-subject", "culprit"),
    "a subject's name":
        ([INSTALL, grant("culprit", [rule()], account_subject("kube-system", "cluster-autoscalr"))],
         "wrong-subject", "culprit"),
    "capitals": ([cluster_autoscaler(rules=[
        rule(["ResourceClaims", "resourceslices", "deviceclasses"])])],
        "near-miss", "ResourceClaims"),
    "a singular": ([cluster_autoscaler(rules=[
        rule(["resourceclaims", "resourceslices", "deviceclass"])])], "near-miss", "deviceclass"),
    "a version in the group": ([cluster_autoscaler(rules=[rule(group=f"{DRA}/v1")])],
                               "near-miss", f"{DRA}/v1"),
    "no binding": ([INSTALL.account, INSTALL.role, INSTALL.workload], "no-binding", "leases"),
}


@pytest.mark.parametrize("case", CAUSES)
def test_cause(either, case):
    objects, code, word = CAUSES[case]
    found = either(objects).check().expect(1).autoscaler
    assert found.codes("cause") == {code} and word in found.said("cause")


def test_a_pod_that_runs_as_default(either):
    assert "default-account" in either(as_default()).check().expect(1).autoscaler.codes("cause")


def test_a_binding_to_a_missing_role(live):
    found = live(INSTALL, binding("culprit", "absent", [SUBJECT])).check().expect(1).autoscaler
    assert all(name in found.said("cause", "missing-role") for name in ("culprit", "absent"))


def test_another_installs_binding_is_not_blamed(either):
    run = either(INSTALL, cluster_autoscaler(namespace="other", rules=[rule()]),
                 new("ServiceAccount", "gpu-driver", "kube-system"),
                 grant("gpu-driver", [rule()], account_subject("kube-system", "gpu-driver")))
    found = run.check("--service-account", INSTALL.id).autoscaler
    assert found.codes("cause") == {"no-rule"}


def test_a_pass_has_no_cause(either):
    run = either(cluster_autoscaler(rules=[rule()]), binding("stale", "absent", [SUBJECT]))
    assert run.check().expect(0).autoscaler.remarks("cause") == []


def status(state, namespace="kube-system", name="cluster-autoscaler-status"):
    return new("ConfigMap", name, namespace,
               data={"status": f"time: 2026-01-01 00:00:00 +0000 UTC\nautoscalerStatus: {state}\n"})


@pytest.mark.parametrize("objects, stuck", [
    ([INSTALL, status("Initializing")], True),
    ([cluster_autoscaler(namespace="other"), status("Initializing")], True),
    ([cluster_autoscaler(args=["--namespace=other", "--status-config-map-name", "mine"]),
      status("Initializing", "other", "mine")], True),
    ([INSTALL, status("Running")], False),
    ([cluster_autoscaler(rules=[rule()]), status("Initializing")], False)],
    ids=["stuck", "pod elsewhere", "renamed", "running", "no gaps"])
def test_the_status_config_map_is_evidence(live, objects, stuck):
    found = live(objects).check().autoscaler
    assert ("stuck" in found.codes("evidence")) == stuck
    assert not stuck or "restart" in found.said("evidence")
