"""The manifests in examples/, on the real server. No pod runs: their arguments run here."""
import pytest
import yaml

from harness.cluster_api import SCALABLE, cluster_api_served, node_group, scaler
from harness.components import program
from harness.objects import binding, cluster_autoscaler, grant, granted_by, karpenter, new, rule
from harness.plugin import EXAMPLES, example
from harness.programs import FIXTURES
from harness.withholding import withhold

STRICTLY = ["--validate=strict", "--warnings-as-errors"]
USER = "system:serviceaccount:drarbac:drarbac"
LEASES = "leases.coordination.k8s.io"
TAKEN = withhold(cluster_autoscaler(namespace="taken", rules=[rule()]), f"get {LEASES}")


def as_account(drarbac, cluster, namespace, name):
    token = cluster.account_token(namespace, name)
    return drarbac.using(cluster.write_kubeconfig({"token": token}))


@pytest.fixture
def checker(drarbac, cluster):
    """Runs as the CronJob's account."""
    cluster.run("kubectl", "apply", *STRICTLY, "-f", EXAMPLES / "role.yaml",
                "-f", EXAMPLES / "cronjob.yaml")
    cluster.settle()
    return as_account(drarbac, cluster, "drarbac", "drarbac")


def varied_installs(live):
    """Enough to make a check send every kind of request, but those for Cluster API."""
    by_configmap = karpenter(kind="StatefulSet", env=[], envFrom=[{"configMapRef": {"name": "s"}}])
    by_role = cluster_autoscaler(namespace="by-role", kind="DaemonSet")
    patched = withhold(cluster_autoscaler(namespace="patched", rules=[rule()]), f"get {LEASES}")
    admin = live(patched)
    admin("fix", "--yes", "--service-account", patched.id).expect(0)
    return live(withhold(patched, f"update {LEASES}"), by_configmap, by_role,
                program("descheduler:v0.36.0", kind="CronJob"),
                withhold(cluster_autoscaler(namespace="new", rules=[rule()]), f"create {LEASES}"),
                new("ConfigMap", "s", by_configmap.namespace,
                    data={"IGNORE_DRA_REQUESTS": "false"}),
                grant("local", [rule()], by_role.subject, by_role.namespace),
                # Someone else's bindings, under the names that patches would take.
                binding(by_role.patch_name, "view", []),
                TAKEN, binding(TAKEN.patch_name, "view", [], "kube-system"))


def reports(run):
    """A patch holds a Role only for an account that is named."""
    yield run.check().json
    yield run.check("--service-account", TAKEN.id).json


@pytest.mark.plain
def test_the_role_gives_the_full_report_and_needs_all_that_it_grants(checker, live, cluster):
    [role] = example("role.yaml")
    granted = granted_by([role])
    admin = varied_installs(live)
    with cluster_api_served(cluster) as cluster_api:
        cluster_api.apply(scaler(), [node_group(kind=kind) for kind in SCALABLE])
        cluster.define("autoscaling.x-k8s.io", "capacitybuffers", "CapacityBuffer", "v1beta1")
        live(withhold(karpenter(namespace="drains"), "delete pods"), cluster_autoscaler(
            namespace="buffers", args=["--capacity-buffer-controller-enabled"]))
        full = list(reports(admin))
        with cluster.audit() as events:
            assert list(reports(checker)) == full
        assert len(full[0]["clusters"][0]["autoscalers"]) == 8
        assert granted == {
            (event["objectRef"].get("apiGroup", ""), event["objectRef"]["resource"], event["verb"])
            for event in events if event["user"]["username"] == USER and "objectRef" in event
            and event["objectRef"]["resource"] != "selfsubjectaccessreviews"}

        def does_without(permission):
            cluster.apply({**role, "rules": [
                rule([resource], [verb], group)
                for group, resource, verb in sorted(granted - {permission})]})
            return all(mine == admins for mine, admins in zip(reports(checker), full))
        assert [each for each in sorted(granted) if does_without(each)] == []
        assert does_without(None)
        cluster_api.reset()


def test_the_role_of_the_first_release_still_gets_verdicts(checker, live, cluster):
    admin = varied_installs(live)
    cluster.apply(yaml.safe_load((FIXTURES / "released" / "role.yaml").read_text()))
    verdicts, full = ({found["workload"]["namespace"]: found["verdict"]
                       for found in run.check().autoscalers} for run in (checker, admin))
    assert set(full.values()) == {"gaps"}
    # It cannot see that the lease is absent, so it cannot tell.
    assert verdicts == {**full, "new": "unknown"}


def test_the_cronjob_fails_on_a_gap(checker, cluster):
    pod = example("cronjob.yaml")[-1]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    for rules, code in ([], 1), ([rule()], 0):
        cluster.apply(cluster_autoscaler(rules=rules))
        checker(*pod["containers"][0]["args"]).expect(code)


def test_the_init_container_changes_no_report(live, cluster):
    """test_self.py runs its arguments."""
    install = cluster_autoscaler()
    admin = live(install)
    before = admin.check().json
    cluster.run("kubectl", "patch", "--warnings-as-errors", "-n", install.namespace, "deployment",
                install.name, "--patch-file", EXAMPLES / "init-container.yaml")
    assert admin.check().json == before
