"""The two outages that the plugin exists for, from diagnosis to cure."""
import os
import re
import subprocess

import pytest
import yaml

from harness.objects import DRA, THE_THREE, dra_reads, granted_by
from harness.programs import BINARY, FIXTURES, ROOT, tool

OUTAGES = {
    "cluster-autoscaler": ("kube-system", set(THE_THREE)),
    "karpenter": ("karpenter", {"deviceclasses", "resourceclaims"}),
}
each_outage = pytest.mark.parametrize("name", OUTAGES)


def objects_of(*names):
    return [item for name in names
            for item in yaml.safe_load_all((FIXTURES / "outages" / f"{name}.yaml").read_text())]


def real_statuses(client, resources):
    return {client.request("GET", f"/apis/{DRA}/v1/{resource}?resourceVersion=0{watch}")[0]
            for resource in resources for watch in ("", "&watch=true")}


@each_outage
def test_the_printed_patch_turns_403_into_200(live, cluster, name):
    namespace, missing = OUTAGES[name]
    admin = live(objects_of(name))
    account = cluster.client(cluster.account_token(namespace, name))
    found = admin.check().autoscaler
    assert (found["component"], found["verdict"], found.missing) == (name, "gaps", missing)
    assert real_statuses(account, missing) == {403}

    patch = admin("fix", "--dry-run").expect(0).stdout
    assert granted_by(yaml.safe_load_all(patch)) == dra_reads(missing)
    cluster.run("kubectl", "apply", "-f", "-", stdin=patch)
    cluster.settle()

    assert real_statuses(account, THE_THREE) == {200}
    admin("check").expect(0)
    assert admin("fix", "--dry-run").expect(0).stdout == ""


def test_fix_mends_both_and_touches_only_its_own_objects(live, cluster):
    admin = live(objects_of(*OUTAGES))
    before = cluster.versions()
    admin("fix", "--yes").expect(0)
    admin("check").expect(0)
    after = cluster.versions()
    assert before.items() <= after.items()
    assert after.keys() - before.keys() == {
        (kind, None, f"kubectl-drarbac:{namespace}:{name}")
        for name, (namespace, _) in OUTAGES.items()
        for kind in ("ClusterRole", "ClusterRoleBinding")}

    with cluster.audit() as events:
        admin("fix", "--yes").expect(0)
    assert {event["verb"] for event in events} <= {"get", "list", "create"}
    assert cluster.versions() == after


@pytest.mark.parametrize("command", ["check", "check -o wide", "fix --dry-run",
                                     "fix --dry-run=server", "fix --dry-run -o helm-values"])
def test_nothing_is_written_and_no_secret_is_read(live, cluster, command):
    objects = objects_of("karpenter")
    objects[-1]["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [
        {"secretRef": {"name": "settings"}}]
    admin = live(objects)
    before = cluster.versions()
    with cluster.audit() as events:
        assert admin(*command.split()).stdout
    assert events
    for event in events:
        resource = event.get("objectRef", {}).get("resource", "")
        assert resource != "secrets"
        assert (event["verb"] in ("get", "list") or resource.endswith("accessreviews")
                or "dryRun=All" in event["requestURI"]), event
    assert cluster.versions() == before


def test_it_runs_as_a_kubectl_plugin(live):
    admin = live(objects_of("karpenter"))
    arguments = ("check", "--kubeconfig", admin.kubeconfig)
    through_kubectl = admin(*arguments, program=[tool("kubectl"), "drarbac"],
                            env={"PATH": BINARY.parent}).expect(1)
    assert "MISSING" in through_kubectl.stdout
    assert through_kubectl.stdout == admin(*arguments).stdout


def test_the_fixtures_get_the_same_answer_from_files(drarbac):
    found = drarbac.check("-f", FIXTURES / "outages").autoscalers
    assert {each["component"]: each.missing for each in found} == {
        name: missing for name, (_, missing) in OUTAGES.items()}


@pytest.mark.plain
def test_the_demo_runs_and_leaves_the_users_files_alone(tmp_path):
    kubeconfig = tmp_path / "config"
    kubeconfig.write_text("not a kubeconfig, so that reading it would fail")
    demo = subprocess.run([ROOT / "scripts" / "demo.sh"], capture_output=True, text=True,
                          env={**os.environ, "KUBECONFIG": kubeconfig, "TMPDIR": tmp_path},
                          timeout=300)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    broken, mended, broken_again = re.split("Check again|A third outage", demo.stdout)
    assert "MISSING" in broken and "MISSING" not in mended and "MISSING" in broken_again
    assert list(tmp_path.iterdir()) == [kubeconfig]
