"""The example's init container, with a token that is bound to a real Pod. No pod runs."""
import contextlib

import pytest

from harness.objects import cluster_autoscaler, grant, karpenter, rule
from harness.plugin import example
from harness.programs import free_ports
from harness.withholding import withhold

[INIT] = example("init-container.yaml")[0]["spec"]["template"]["spec"]["initContainers"]
LEASES = "leases.coordination.k8s.io"


@pytest.fixture
def in_pod(drarbac, cluster):
    """`with in_pod(install, OBJECT...)` gives a runner with the token of a pod of that install."""
    @contextlib.contextmanager
    def start(install, *items):
        cluster.apply(install, *items)
        path = f"/api/v1/namespaces/{install.namespace}/pods"
        pod = cluster.api.call("POST", path, {
            "metadata": {"generateName": "scaler-"},
            "spec": {**install.pod, "initContainers": [INIT]}})["metadata"]["name"]
        try:
            yield drarbac.using(cluster.write_kubeconfig(
                {"token": cluster.account_token(install.namespace, install.name, pod)}))
        finally:
            cluster.api.call("DELETE", f"{path}/{pod}")
    return start


def with_lease(flags, name):
    install = withhold(cluster_autoscaler("1.34.1", args=flags), f"get,update {LEASES}")
    return install, grant("lease", [rule(["leases"], ["get", "update"], "coordination.k8s.io",
                                         [name])], install.subject, install.namespace)


MOVED = ["--leader-elect-resource-name=moved"]
PODS = {
    "healthy 1.34": ([cluster_autoscaler("1.34.1")], "ok"),
    "may only list pods": ([withhold(cluster_autoscaler("1.34.1"), "get pods")], "ok"),
    "moved lease": (with_lease(MOVED, "moved"), "ok"),
    "newer release": ([cluster_autoscaler("1.99.0", rules=[rule()])], "ok"),
    "unreadable release": ([cluster_autoscaler(image="registry.example/cluster-autoscaler")],
                           "unknown"),
    "unknown program": ([cluster_autoscaler(image="registry.example/a1", command=[])], "ok"),
    "may not read its pod": ([withhold(cluster_autoscaler("1.34.1"), "get,list pods")], "ok"),
    "raised image": ([cluster_autoscaler("1.35.0")], "gaps"),
    "missing lease": (with_lease(MOVED, "cluster-autoscaler"), "gaps"),
    "karpenter with DRA on": ([karpenter()], "gaps"),
}


@pytest.mark.parametrize("name", PODS)
def test_only_a_certain_fault_stops_the_pod(in_pod, name):
    objects, verdict = PODS[name]
    with in_pod(*objects) as run:
        result = run(*INIT["args"], "-o", "json").expect(1 if verdict == "gaps" else 0)
    assert result.json["verdict"] == verdict


def test_flags_win_over_the_pod(in_pod):
    with in_pod(*with_lease([], "moved")) as run:
        found = run.check("--self", "--", *MOVED).expect(0).autoscaler
        assert (found["workload"]["kind"], found["version"], found["coverage"]) == (
            "Pod", "1.34.1", "full")
        assert "resourceslices" in run.check("--self", "--target-version=1.35").autoscaler.missing


def test_a_pod_that_cannot_be_read_is_no_pass_without_the_flag(in_pod):
    with in_pod(withhold(cluster_autoscaler(rules=[rule()]), "get,list pods")) as run:
        assert "no-workload" in run.check("--self").expect(2).autoscaler.codes("unknown")
        assert "pods" in run.check("--self", "--component=cluster-autoscaler").autoscaler.missing


def test_an_absent_server_does_not_stop_the_pod_and_a_mistyped_flag_does(drarbac, cluster):
    [port] = free_ports(1)
    run = drarbac.using(cluster.write_kubeconfig(
        {"token": "any"}, {**cluster.connection(), "server": f"https://127.0.0.1:{port}"}))
    assert run(*INIT["args"], "-o", "json").expect(0).json["verdict"] == "unknown"
    run(*INIT["args"], "--component=no-such").expect(2)
