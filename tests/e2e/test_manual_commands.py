"""Every shell command of the README and the manual, typed at a terminal in a fitting set-up.

A block of output on such a page must be what its first command printed, but for `...` and wrapping.
"""
import json
import os
import re
import shutil

import pytest
import yaml

from harness.denials import denial, klog
from harness.gitops import (CHECKOUT, IMAGE, MENDED, RAISED, application, argo_chart, argo_folder,
                            chart_server, flux_kustomization, helm_release, kustomization, source,
                            tools_environment, write)
from harness.kubelet import stand_in_kubelet
from harness.objects import cluster_autoscaler, karpenter, new, rule, workload
from harness.plans import plan, release
from harness.programs import BINARY, FIXTURES, ROOT
from harness.terminal import Terminal
from harness.withholding import held

pytestmark = pytest.mark.plain

PAGES = {path.name: path.read_text()
         for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
STORIES = ["README.md", "outage.md", "upgrades.md"]
OWN_RULE = rule(["widgets"], ["list"], "example.com")
ACCOUNTS = [("kube-system", "cluster-autoscaler"), ("karpenter", "karpenter")]

# Commands that build or test the project itself, and the file that runs each.
RUN_BY = {
    r"make test|make dist.*": ".github/workflows/release.yaml",
    r"make|\S*python3 -m pytest .*": "scripts/test.sh",
    r"make install .*": "tests/e2e/test_packaging.py",
    r"make demo": "tests/e2e/test_outages.py",
    r"make bench.*": "scripts/bench.sh",
    r"scripts/install-(packages|tools)\.sh .*": "tests/e2e/test_setup_scripts.py",
    r"scripts/dist/sources\.sh (update|check)": "tests/e2e/pin_checks.py",
}
# The tests have neither program. These files do what it would do with our archive.
IMITATED_BY = {
    r"kubectl krew install .*": "tests/e2e/harness/krew.py",
    r"podman build .*": "tests/e2e/release_checks.py",
}
ELSEWHERE = {**RUN_BY, **IMITATED_BY}


def blocks(text, language):
    return [body for opening, body in re.findall(r"^ *```(\w*)\n(.*?)^ *```", text, re.M | re.S)
            if opening == language]


def commands(text):
    lines = "".join(blocks(text, "sh")).replace("\\\n", "").replace("|\n", "|").splitlines()
    return [" ".join(line.split(" #")[0].split()) for line in lines if line.strip()]


def runnable(text):
    return [command for command in commands(text)
            if not any(re.fullmatch(pattern, command) for pattern in ELSEWHERE)]


class User:
    """Has the plugin, kubectl and helm on PATH, and says yes to every question."""

    def __init__(self, runner, kubeconfig=None):
        self.runner, self.folder = runner, runner.home / "work"
        self.env = tools_environment(runner.home)
        (runner.home / ".bin" / "kubectl-drarbac").symlink_to(BINARY)
        self.env["PATH"] += os.pathsep + os.defpath
        self.env["KUBECONFIG"] = kubeconfig or self.env["KUBECONFIG"]
        self.folder.mkdir()

    def types(self, command):
        terminal = Terminal(self.runner, "-o", "pipefail", "-c", command, program=["bash"],
                            cwd=self.folder, env={**self.env, "NO_COLOR": "1"})
        terminal.type("y\n")
        return terminal.finish()


def test_no_command_escapes_these_tests():
    everything = [command for text in PAGES.values() for command in commands(text)]
    for pattern, path in ELSEWHERE.items():
        assert (ROOT / path).exists() and any(re.fullmatch(pattern, each) for each in everything)
    assert sum(GATES.values(), []) == runnable(PAGES["ci.md"])
    for name, text in PAGES.items():
        assert set(re.findall(r"^ *```(\w+)", text, re.M)) <= {"sh", "yaml", "text"}, name
        assert not re.findall(r"`[^`\n]*kubectl[ -]drarbac [^`\n]*`", text), name


# Pages that talk to a cluster

@pytest.fixture
def operator(drarbac, cluster):
    """Has two contexts, both of them `cluster`, and the files of this project."""
    config = json.loads(cluster.kubeconfig.read_text())
    config["contexts"] = [{**config["contexts"][0], "name": f"prod-{end}"} for end in ("eu", "us")]
    write(drarbac.home, {"fleet": json.dumps({**config, "current-context": "prod-eu"})})
    (drarbac.home / "fleet").chmod(0o600)
    user = User(drarbac, drarbac.home / "fleet")
    for name, target in {"chart": FIXTURES / "chart", "examples": ROOT / "examples",
                         "tests": ROOT / "tests"}.items():
        (user.folder / name).symlink_to(target)
    return user


@pytest.fixture
def kubelet(cluster):
    with stand_in_kubelet(cluster) as started:
        yield started


@pytest.fixture
def install(cluster, kubelet, tmp_path):
    """`install(TAG)` gives the cluster a Helm release of Cluster Autoscaler with values of its
    own, and a healthy Karpenter. Each has a pod with a log."""
    def run(tag):
        (tmp_path / "values").write_text(yaml.safe_dump({"tag": tag, "rbac": {
            "additionalRules": [OWN_RULE], "annotations": {"example.com/role": "scaler"}}}))
        cluster.run("helm", "install", "cluster-autoscaler", FIXTURES / "chart",
                    "-n", "kube-system", "-f", tmp_path / "values")
        cluster.apply(karpenter("1.6.0", dra=False))
        for namespace, name in ACCOUNTS:
            kubelet.run(cluster.api.get("Deployment", name, namespace), name, ["Started"])
    return run


def follow(user, cluster, *pages):
    """Runs the commands in order. None may fail, take a grant away, or give one to a tenant, whose
    look-alike arrives after the first. Returns what each printed."""
    stranger = karpenter(namespace="tenant", name="stranger")
    accounts = [*ACCOUNTS, (stranger.namespace, stranger.name)]
    holdings = {account: held(cluster, *account) for account in accounts}
    printed = {}
    for command in runnable("".join(PAGES[page] for page in pages)):
        result = user.types(command)
        reports_gaps = re.search("drarbac (check|fix)", command)
        assert result.code in ((0, 1) if reports_gaps else (0,)), (command, result)
        if not printed:
            cluster.apply(stranger.account, stranger.workload)
        printed[command] = result.stderr
        if re.match("kubectl drarbac (check|grants|requirements)", command):
            continue
        cluster.settle()
        for account, before in holdings.items():
            now = holdings[account] = held(cluster, *account)
            assert now >= before if account in ACCOUNTS else now == before, (command, account)
    for sample in blocks("".join(PAGES[page] for page in pages), ""):
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in sample.split("  ...\n"))
        first = next(iter(printed.values()))
        assert re.search(pattern, " ".join(first.split())), first
    return printed


def patches(cluster):
    return cluster.api.list("ClusterRole", "app.kubernetes.io/managed-by=kubectl-drarbac")


def test_the_readme_mends_an_outage(operator, install, cluster, admin, charts):
    install("v1.35.0")
    (operator.runner.home / ".bin/terraform").touch(0o755)
    write(operator.folder, terraform(False, charts))
    (operator.folder / "planned").rename(operator.folder / "tfplan")
    follow(operator, cluster, "README.md")
    admin.check("-n", "kube-system").expect(0)


def test_the_runbook_ends_with_a_lasting_fix_and_no_patch(operator, install, cluster, admin):
    install("v1.35.0")
    printed = follow(operator, cluster, "outage.md")
    assert "Applied" in printed["kubectl drarbac fix"] and not patches(cluster)
    admin.check("-n", "kube-system").expect(0)
    account = cluster.api.get("ServiceAccount", "cluster-autoscaler", "kube-system")
    assert account["metadata"]["annotations"]["example.com/role"] == "scaler"


def test_the_upgrade_is_granted_ahead_and_kept(operator, install, cluster, admin):
    install("v1.34.1")
    follow(operator, cluster, "upgrades.md")
    admin.check("-n", "kube-system", "--upgrade-to=1.35").expect(0)
    assert "chart 9.54.0" in (operator.folder / "upgrade.md").read_text()


def test_the_commands_of_every_other_page_run(operator, install, cluster, kubelet):
    install("v1.34.1")
    shop = workload("shop", "web", "registry.example/shop:1", "shop")
    cluster.apply(shop, new("ServiceAccount", "shop", "web"))
    kubelet.run(shop, "shop", [klog(denial("system:serviceaccount:web:shop", "list", "pods"))])
    (operator.runner.home / ".local/bin").mkdir(parents=True)
    scaler = cluster_autoscaler()
    refusal = {"code": 403, "message": denial(scaler.user, "list", "limitranges")}
    write(operator.folder, {"rendered.yaml": scaler, "audit.jsonl": json.dumps({
        "kind": "Event", "apiVersion": "audit.k8s.io/v1", "user": {"username": scaler.user},
        "verb": "list", "objectRef": {"resource": "limitranges"}, "responseStatus": refusal})})
    printed = follow(operator, cluster, *(
        page for page in PAGES if page not in [*STORIES, "ci.md"]))
    assert "limitranges" in printed["kubectl drarbac check --log-file audit.jsonl"]


# The gates of ci.md

@pytest.fixture(scope="module")
def charts():
    with chart_server() as server:
        yield server


def manifests(mended, charts):
    return {"deploy/scaling/all.yaml": cluster_autoscaler(rules=[rule()] * mended)}


def helm(mended, charts):
    chart = FIXTURES / "chart"
    values = {"tag": "v1.35.0", "rbac": {"additionalRules": [rule()] * mended}}
    return {"values.yaml": json.dumps(values), **{
        f"chart/{path.relative_to(chart)}": path.read_text() for path in chart.rglob("*.yaml")}}


def kustomize(mended, charts):
    return {"base/all.yaml": cluster_autoscaler("1.34.0", rules=[rule()] * mended),
            "base/kustomization.yaml": kustomization("all.yaml"),
            "overlays/staging/kustomization.yaml": kustomization("../../base"),
            "overlays/prod/kustomization.yaml": kustomization(
                "../../base", images=[{"name": IMAGE, "newTag": "v1.35.0"}])}


def flux(mended, charts):
    files = {}
    for name, values in {"prod": MENDED if mended else RAISED, "staging": MENDED}.items():
        files |= {
            f"addons/{name}/scaler.yaml": [source(charts.url), helm_release(values=values)],
            f"clusters/{name}/addons.yaml": flux_kustomization(f"./addons/{name}"),
            f"clusters/{name}/flux-system/sync.yaml": flux_kustomization(f"./clusters/{name}",
                                                                         "flux-system"),
            f"clusters/{name}/flux-system/kustomization.yaml": kustomization("sync.yaml")}
    return files


def argo_cd(mended, charts):
    files = {}
    for name, values in {"prod": MENDED if mended else RAISED, "staging": MENDED}.items():
        chart = argo_chart(charts.url, valueFiles=[f"$values/values/{name}.yaml"])
        files |= {f"values/{name}.yaml": json.dumps(values), f"apps/{name}.yaml": application(
            argo_folder(ref="values"), chart, name=name, cluster=name)}
    return files


def terraform(mended, charts):
    """With a stand-in for the program. tests/conformance runs the real one."""
    return {"planned": plan(release(charts.url, [MENDED if mended else RAISED])),
            "../.bin/terraform": """#!/bin/sh
case "$*" in
"plan -out=tfplan") cp planned tfplan ;;
"show -json tfplan") cat tfplan ;;
*) exit 2 ;;
esac
"""}


# By the heading above the commands.
REPOSITORIES = {"Plain manifests": manifests, "Helm": helm, "Kustomize": kustomize, "Flux": flux,
                "Argo CD": argo_cd, "Terraform and OpenTofu": terraform}
OVER_THE_CLUSTER = "When half of it is in the cluster"
GATES = {section.split("\n")[0]: runnable(section)
         for section in re.split(r"^#+ ", PAGES["ci.md"], flags=re.M) if runnable(section)}


@pytest.mark.parametrize("heading", sorted(GATES.keys() - {OVER_THE_CLUSTER}))
def test_each_gate_fails_until_the_repository_is_mended(drarbac, charts, heading):
    user = User(drarbac)
    (drarbac.home / ".bin/terraform").touch(0o755)
    for mended in (False, True):
        shutil.rmtree(user.folder)
        write(user.folder, {**CHECKOUT, **REPOSITORIES[heading](mended, charts)})
        for command in GATES[heading]:
            user.types(command).expect(int("drarbac check" in command and not mended))


def test_the_gate_over_the_cluster_fails_until_the_cluster_is_mended(operator, cluster):
    write(operator.folder, {"raised-image.yaml": cluster_autoscaler("1.35.0").workload})
    for mended in (False, True):
        cluster.apply(cluster_autoscaler("1.34.1", rules=[rule()] * mended))
        for command in GATES[OVER_THE_CLUSTER]:
            operator.types(command).expect(int(not mended))
