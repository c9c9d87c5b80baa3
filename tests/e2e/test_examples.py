"""The manifests in examples/, on the real server. No pod runs: their arguments run here."""
import pytest

from harness.objects import cluster_autoscaler, grant, karpenter, new, rule, workload
from harness.plugin import EXAMPLES, example

STRICTLY = ["--validate=strict", "--warnings-as-errors"]
USER = "system:serviceaccount:drarbac:drarbac"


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


def varied_installs():
    """Enough to make a check send every kind of request that it has."""
    by_configmap = karpenter(kind="StatefulSet", env=[], envFrom=[{"configMapRef": {"name": "s"}}])
    by_role = cluster_autoscaler(namespace="by-role", kind="DaemonSet")
    return [cluster_autoscaler(namespace="passing", rules=[rule()]), by_configmap, by_role,
            new("ConfigMap", "s", by_configmap.namespace, data={"IGNORE_DRA_REQUESTS": "false"}),
            grant("local", [rule()], by_role.subject, by_role.namespace),
            [workload(f"web-{number}", "a", "registry.example/web:1") for number in range(610)]]


def test_the_role_gives_the_full_report_and_grants_nothing_unused(checker, live, cluster):
    admin = live(varied_installs())
    with cluster.audit() as events:
        report = checker.check().expect(1)
    assert len(report.autoscalers) == 3
    assert report.json == admin.check().json

    used = {(event["verb"], event["objectRef"]["resource"]) for event in events
            if event["user"]["username"] == USER and "objectRef" in event}
    # Only a kind with many objects is fetched by name, and all three are searched alike.
    if ("get", "deployments") in used:
        used |= {("get", "daemonsets"), ("get", "statefulsets")}
    [role] = example("role.yaml")
    assert used - {("create", "selfsubjectaccessreviews")} == {
        (verb, resource) for each in role["rules"]
        for verb in each["verbs"] for resource in each["resources"]}


def test_the_cronjob_fails_on_a_gap(checker, cluster):
    pod = example("cronjob.yaml")[-1]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    for rules, code in ([], 1), ([rule()], 0):
        cluster.apply(cluster_autoscaler(rules=rules))
        checker(*pod["containers"][0]["args"]).expect(code)


def test_the_init_container_stops_the_pod_until_the_fix(drarbac, live, cluster):
    install = cluster_autoscaler()
    admin = live(install)
    before = admin.check().json
    cluster.run("kubectl", "patch", "--warnings-as-errors", "-n", install.namespace, "deployment",
                install.name, "--patch-file", EXAMPLES / "init-container.yaml")
    assert admin.check().json == before

    pod = cluster.api.get("Deployment", install.name, install.namespace)["spec"]["template"]["spec"]
    arguments = pod["initContainers"][0]["args"]
    itself = as_account(drarbac, cluster, install.namespace, install.name)
    assert "MISSING" in itself(*arguments).expect(1).stdout
    admin("fix", "--yes").expect(0)
    itself(*arguments).expect(0)
