"""Plans of the real OpenTofu and its providers: the verdict on each is the one that a live check
gives once it is applied."""
import json
import os
import shutil
import subprocess

import pytest

from harness.cluster import Cluster
from harness.gitops import (CHART, MENDED, NEW_CHART, OLD_CHART, RAISED, chart_server,
                            tools_environment)
from harness.objects import THE_THREE, cluster_autoscaler, grant, rule
from harness.plans import blocks, snake

SECRET = "zq7xw9plover"
ROLE_ARN = "${terraform_data.role.id}"


@pytest.fixture(scope="module")
def server():
    with Cluster() as started:
        yield started


@pytest.fixture(scope="module")
def charts():
    with chart_server() as served:
        yield served


class Project:
    def __init__(self, tofu, folder, cluster, drarbac):
        self.tofu, self.folder, self.cluster, self.drarbac = tofu, folder, cluster, drarbac
        self.tools = tools_environment(folder)
        path = {"config_path": str(cluster.kubeconfig)}
        self.write("providers", terraform={"required_providers": {
            name: {"source": f"registry.terraform.io/hashicorp/{name}"}
            for name in ("helm", "kubernetes")}}, provider={
                "helm": {"kubernetes": path}, "kubernetes": [path, {**path, "alias": "again"}]})
        self.run("init", f"-plugin-dir={tofu.parents[1] / 'plugins'}")

    def write(self, name, **content):
        (self.folder / f"{name}.tf.json").write_text(json.dumps(content))

    def run(self, *words):
        done = subprocess.run([self.tofu, *words], cwd=self.folder, text=True, timeout=300,
                              capture_output=True, env={**self.tools, "PATH": os.defpath})
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def judge(self, *shown):
        result = self.drarbac.check("--render", "-f", "-", env=self.tools,
                                    stdin=self.run("show", "-json", *shown))
        assert SECRET not in result.stdout + result.stderr
        return result

    def change(self, verdict, *flags):
        """Plans and applies. The plan, the cluster and the state must all have that verdict."""
        self.run("plan", "-out=tfplan", *flags)
        planned = self.judge("tfplan")
        self.run("apply", "tfplan")
        self.cluster.settle()
        results = planned, self.drarbac.using(self.cluster.kubeconfig).check(), self.judge()
        assert [each.json["verdict"] for each in results] == [verdict] * 3, results
        assert len({frozenset(each.autoscaler.missing) for each in results}) == 1
        return planned.autoscaler


@pytest.fixture
def project(oracle, tmp_path, server, drarbac):
    made = Project(oracle("tofu"), tmp_path, server, drarbac)
    yield made
    made.run("destroy", "-auto-approve")
    shutil.rmtree(tmp_path / ".terraform")


@pytest.fixture
def release(project, charts):
    def write(version, *values, **attributes):
        project.write("release", resource={"terraform_data": {"role": {}}, "helm_release": {
            "scaler": {"name": "scaler", "namespace": "kube-system", "repository": charts.url,
                       "chart": CHART, "version": version, "wait": False,
                       "values": [json.dumps(each) for each in values], **attributes}}})
    return write


def typed(*items, **attributes):
    """Each object as a typed resource, in Terraform's JSON syntax."""
    return {f"kubernetes_{snake(item['kind'])}_v1": {"this": {
        **blocks({key: item[key] for key in item.keys() - {"apiVersion", "kind"}}), **attributes,
        **({"wait_for_rollout": False} if "spec" in item else {})}} for item in items}


def test_a_release_is_installed_broken_and_mended(project, release):
    release(OLD_CHART, set=[{"name": "clusterName", "value": ROLE_ARN}])
    project.change("ok")
    release(OLD_CHART, set_sensitive=[{"name": "image.tag", "value": f"v1.35.0-{SECRET}"}])
    broken = project.change("gaps")
    assert broken.missing == set(THE_THREE) and "helm_release.scaler" in broken.said("owner")
    release(NEW_CHART, RAISED)
    project.change("ok")
    release(OLD_CHART, MENDED)
    project.change("ok")


def test_an_upgrade_keeps_old_values(project, release):
    release(OLD_CHART, RAISED)
    project.change("gaps")
    release(OLD_CHART, description="no values")
    project.change("gaps")
    release(OLD_CHART, {"clusterName": "a"})
    project.change("ok")


def test_the_printed_resources_mend_until_they_are_destroyed(project, release):
    release(OLD_CHART, RAISED)
    project.change("gaps")
    patch = project.folder / "drarbac.tf"
    patch.write_text(project.drarbac(
        "fix", "--dry-run", "-o", "terraform", "--render", "-f", "-", env=project.tools,
        stdin=project.run("show", "-json")).expect(0).stdout)
    project.run("fmt", "-check", patch.name)
    project.change("ok")
    patch.unlink()
    project.change("ok", "-target=terraform_data.role")
    project.change("gaps")


def test_typed_resources_and_manifests(project):
    install = cluster_autoscaler(writes=[], env=[{"name": "AWS_ROLE_ARN", "value": ROLE_ARN}])
    project.write("install", resource={**typed(*install), "terraform_data": {"role": {}}})
    project.change("gaps")
    role, binding = grant("devices", [rule()], install.subject)
    project.write("devices", resource={"kubernetes_manifest": {
        item["kind"]: {"provider": "kubernetes.again", "manifest": item}
        for item in (role, binding)}})
    assert not project.change("gaps").missing & set(THE_THREE)
    (project.folder / "drarbac.tf").write_text(project.drarbac.using(project.cluster.kubeconfig)(
        "fix", "--dry-run", "-o", "terraform", "--allow-writes",
        "--service-account", install.id).expect(0).stdout)
    project.change("ok")


def test_a_plan_cannot_tell_kubeconfigs_apart_that_differ_only_in_their_text(project):
    for side in ("east", "west"):
        shutil.copy(project.cluster.kubeconfig, project.folder / side)
        (project.folder / f"{side}.tf").write_text(
            f'provider "kubernetes" {{\n  alias = "{side}"\n'
            f'  config_path = "${{path.module}}/{side}"\n}}\n')
    install = cluster_autoscaler()
    project.write("install", resource=typed(*install, provider="kubernetes.east"))
    for side, verdict in (("east", "ok"), ("west", "unknown")):
        project.write("devices", resource={"kubernetes_manifest": {
            item["kind"]: {"provider": f"kubernetes.{side}", "manifest": item}
            for item in grant("devices", [rule()], install.subject)}})
        project.run("plan", "-out=tfplan")
        assert project.judge("tfplan").json["verdict"] == verdict
