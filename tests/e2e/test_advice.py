"""No advice does harm: following it loses no grant or setting, and gives a stranger nothing."""
import re
import shlex

import pytest
import yaml

from harness.denials import denial, klog
from harness.objects import (DRA, REVIEW, SEARCH, binding, cluster_autoscaler, dra_reads,
                             granted_by, karpenter, new, role, rule, workload)
from harness.programs import FIXTURES
from harness.withholding import held, withhold

CHART = FIXTURES / "chart"
CAUTION = "anyone may have made that workload"
OWN_RULE = rule(["widgets"], ["list"], "example.com")
LEASE = "get,update leases.coordination.k8s.io"


def strangers():
    """A tenant's plain look-alike, and one that claims to serve another cluster, which excuses
    it from listing nodes."""
    plain = karpenter(namespace="tenant", name="plain")
    remote = cluster_autoscaler(namespace="tenant", name="remote", args=[
        "--cloud-provider=clusterapi", "--kubeconfig=/guest/config",
        "--clusterapi-cloud-config-authoritative"])
    return [plain.account, plain.workload, remote.account, remote.workload]


def remarks_of(result):
    return [remark for found in (result.cluster, *result.autoscalers) for remark in found.remarks()]


def test_the_closing_command_names_only_accounts_that_are_vouched_for(drarbac):
    real = withhold(cluster_autoscaler(), LEASE)
    files = drarbac.reading(real, strangers())
    result = files.check()
    assert real.id in result.cluster["fixCommand"] and "tenant" not in result.cluster["fixCommand"]
    naming = [remark for remark in remarks_of(result) if "tenant/" in (remark["command"] or "")]
    assert len(naming) == 2 and all(CAUTION in remark["message"] for remark in naming)
    assert real.id in files("check").stdout.splitlines()[-1]


@pytest.mark.parametrize("objects", [strangers()[:2], strangers()[2:]], ids=["plain", "remote"])
def test_a_stranger_alone_gets_no_closing_command(drarbac, objects):
    files = drarbac.reading(objects)
    assert files.check().cluster["fixCommand"] is None
    body, ending = files("check").stdout.rsplit("\n\n", 1)
    assert "--service-account tenant/" in body and "--service-account tenant/" not in ending
    account = "tenant/" + objects[0]["metadata"]["name"]
    assert account in files.check("--service-account", account).cluster["fixCommand"]


def test_a_workload_that_only_bears_the_name_gets_no_closing_command(drarbac):
    item = workload("cluster-autoscaler", "tenant", "registry.example/build:7", "thief")
    item["metadata"]["labels"] = {"app.kubernetes.io/name": "cluster-autoscaler"}
    item["spec"]["template"]["metadata"]["labels"].update(item["metadata"]["labels"])
    item["spec"]["template"]["spec"]["containers"][0]["name"] = "cluster-autoscaler"
    body, ending = drarbac.reading(item)("check").stdout.rsplit("\n\n", 1)
    assert CAUTION in " ".join(body.split()) and "--service-account tenant/thief" in body
    assert "--service-account tenant/thief" not in ending


def test_a_forged_log_earns_no_subresource_and_not_all_config_maps(drarbac, tmp_path):
    install = cluster_autoscaler(rules=[rule()])
    withhold(install, "get configmaps")
    (tmp_path / "log").write_text("\n".join(klog(denial(*words)) for words in [
        (install.user, "get", "pods/log", "", "bank"), (install.user, "list", "configmaps"),
        (install.user, "get", "configmaps", "", "bank", "ledger"),
        ("system:serviceaccount:tenant:forger", "list", "nodes")]))
    files = drarbac.reading(install)
    flags = ("--log-file=log", "--service-account", install.id)
    rules = [each for item in files.patch(*flags, code=1) for each in item.get("rules", [])]
    assert rule(["configmaps"], ["get"], "", ["ledger"]) in rules
    assert all(each["resources"] == ["configmaps"] and each["resourceNames"] for each in rules)
    assert CAUTION in files.check("--log-file=log").cluster.said("note", "log-other-users")


def test_a_suggested_command_means_the_same_to_a_shell(drarbac, tmp_path):
    name = "it's $(a) file.yaml"
    (tmp_path / name).write_text(yaml.safe_dump_all(cluster_autoscaler()))
    flags = ["-f", name, "--exclude", "*.md", "--values", "my values", "-n", "x", "--allow-partial"]
    assert shlex.split(drarbac.check(*flags).cluster["fixCommand"]) == [
        "kubectl", "drarbac", "fix", "--dry-run", *flags]


def test_helm_values_carry_over_the_list_that_helm_would_use(drarbac, tmp_path):
    files = drarbac.reading(cluster_autoscaler().mark(
        labels={"helm.sh/chart": "cluster-autoscaler-9.53.0"}))
    texts = {"first": {"rbac": {"additionalRules": [rule(["old"])]}},
             "second": {"rbac": {"additionalRules": [OWN_RULE, rule()], "role": "private"}},
             "third": {"tag": "v1"}, "wrong": {"rbac": {"additionalRules": "x"}}, "list": [1]}
    for name, values in texts.items():
        (tmp_path / name).write_text(yaml.safe_dump(values))

    def print_values(*names):
        return files("fix", "--dry-run", "-o=helm-values", *(f"--values={name}" for name in names))
    assert yaml.safe_load(print_values("first", "second", "third").expect(0).stdout) == {
        "rbac": {"additionalRules": [OWN_RULE, rule()]}}
    assert "--values" in print_values().expect(0).stderr
    for name, words in [("wrong", "must be a list"), ("list", "not a map"), ("absent", "absent")]:
        result = print_values(name).expect(2)
        assert result.stdout == "" and words in result.stderr


def test_a_patch_from_files_has_a_name_of_its_own_and_keeps_it(drarbac):
    old, install = karpenter("1.13.0"), karpenter()
    first = drarbac.reading(old).patch()
    name = first[0]["metadata"]["name"]
    other = drarbac.reading(install).patch()[0]["metadata"]["name"]
    assert name != other and all(each.startswith(f"{old.patch_name}:") for each in (name, other))
    second = drarbac.reading(install, first).patch()
    assert {item["metadata"]["name"] for item in second} == {name}
    assert granted_by(second) == dra_reads()
    mended = drarbac.reading(install, second).check().autoscaler
    assert name in mended.said("note", "rests-on-patch")


def test_check_and_prune_know_a_patch_from_files(drarbac, live, cluster):
    install = cluster_autoscaler(name="n" * 240)
    install.workload["metadata"]["name"] = "scaler"
    patch = drarbac.reading(install).patch()
    name = patch[0]["metadata"]["name"]
    admin = live(install, patch)
    assert len(name) == 253 and name in admin.check().autoscaler.said("note", "rests-on-patch")
    install.role["rules"].append(rule())
    cluster.apply(install)
    found = admin.check().autoscaler
    assert name in found.said("note", "own-role-unneeded")
    assert "rests-on-patch" not in found.codes("note")
    assert admin("prune", "--yes").expect(0).stdout.count("Deleted") == 2


def test_a_binding_to_nothing_is_named_on_a_pass(drarbac):
    install = cluster_autoscaler(rules=[rule()])
    found = drarbac.reading(
        install, role("keys", [OWN_RULE], install.namespace),
        binding("keys", "its-keys", [install.subject], install.namespace, "Role"),
        binding("built-in", "view", [install.subject])).check().expect(0).autoscaler
    [remark] = found.remarks("warning", "missing-role")
    assert "Role its-keys" in remark["message"]


def test_an_old_catalog_file_hides_no_release_that_is_known_since(drarbac, tmp_path):
    (tmp_path / "old").write_text(yaml.safe_dump({
        "apiVersion": "drarbac/v1", "kind": "Catalog",
        "components": [{"name": "cluster-autoscaler", "newest": 1.34}]}))
    run = drarbac.reading(cluster_autoscaler("1.35.0"))
    assert run.check("--catalog=old", "--allow-partial").autoscaler["verdict"] == "gaps"


def test_a_catalog_entry_adds_to_a_component_or_is_said_to_match_nothing(drarbac, tmp_path):
    (tmp_path / "more").write_text(yaml.safe_dump({
        "apiVersion": "drarbac/v1", "kind": "Catalog", "components": [
            {"name": "kueue", "newest": 0.19, "executables": ["queue"], "needs": [
                {"name": "ours", "resources": ["limitranges"], "effect": "x", "source": "x"}]},
            {"name": "keue", "newest": 0.19, "executables": ["keue"]}]}))
    result = drarbac.reading(new("ServiceAccount", "it", "queue"), workload(
        "it", "queue", "registry.example/kueue:v0.19.0", "it")).check("--catalog=more")
    assert result.autoscaler.missing >= {"limitranges", "deviceclasses", "resourceclaimtemplates"}
    [remark] = result.cluster.remarks("warning", "entry-unmatched")
    assert "keue" in remark["message"]


@pytest.mark.plain
def test_following_all_advice_loses_nothing_and_gives_a_stranger_nothing(admin, cluster, tmp_path):
    def helm(*arguments):
        return cluster.run("helm", "--namespace=kube-system", *arguments).stdout

    def assert_no_harm(step):
        cluster.settle()
        for account, before in holdings.items():
            now = held(cluster, *account)
            assert now == before if account[0] == "tenant" else now >= before, (step, account)
            holdings[account] = now

    def paste(command):
        """Runs it, says yes to its question, and applies what it prints."""
        words = shlex.split(command.split(">")[0])[2:]
        writes = words[0] in ("fix", "prune")
        result = admin(*words, *["--yes"] * writes)
        assert "unknown flag" not in result.stderr and "does not take" not in result.stderr
        if "helm-values" in words and result.stdout:
            (tmp_path / "drarbac.yaml").write_text(result.stdout)
            helm("upgrade", "cluster-autoscaler", CHART, "-f", values,
                 "-f", tmp_path / "drarbac.yaml")
            values.write_text(helm("get", "values", "cluster-autoscaler", "-o", "yaml"))
        elif "rbac" in words or (words[0] == "fix" and "--dry-run" in words and result.stdout):
            for item in yaml.safe_load_all(result.stdout):
                cluster.ensure_namespace(item["metadata"].get("namespace"))
            cluster.run("kubectl", "apply", "-f", "-", stdin=result.stdout)
        assert_no_harm(command)

    values = tmp_path / "values.yaml"
    values.write_text(yaml.safe_dump({"tag": "v1.35.0", "rbac": {
        "additionalRules": [OWN_RULE], "annotations": {"example.com/role": "scaler"}}}))
    helm("install", "cluster-autoscaler", CHART, "-f", values)
    other = withhold(karpenter(), LEASE)
    other.role["metadata"]["name"] = other.binding["roleRef"]["name"] = "karpenter"
    other.role["rules"].append(OWN_RULE)
    cluster.apply(other, strangers())
    (tmp_path / "log").write_text(klog(denial(other.user, "list", "limitranges")))
    admin("fix", "--yes", "--dra-only", "--component=karpenter", "--target-version=1.13")
    accounts = [("kube-system", "cluster-autoscaler"), ("karpenter", "karpenter"),
                ("tenant", "plain"), ("tenant", "remote")]
    cluster.settle()
    holdings = {account: held(cluster, *account) for account in accounts}
    assert (DRA, "resourceclaims", "list", None) in holdings[accounts[1]]
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all([*other, *strangers()]))

    paste("kubectl drarbac fix --dry-run -o helm-values --values values.yaml -n kube-system")
    unseeing = admin.using(cluster.token_user(SEARCH, REVIEW))
    cluster.apply(unseeing.patch("--service-account", other.id, "--dra-only"))
    assert_no_harm("a patch by a caller who may read no role")
    pasted = []
    for flags in (["-f", "all.yaml"], ["--log-file=log"], [], ["--target-version=karpenter=1.14"]):
        result = admin.check(*flags)
        text = admin("check", *flags).stdout.rsplit("\n\n", 1)[1]
        for command in [result.cluster["fixCommand"], *re.findall("kubectl drarbac .*", text),
                        *(remark["command"] for remark in remarks_of(result)
                          if CAUTION not in remark["message"])]:
            if command and command not in pasted and "ITS_KUBECONFIG" not in command:
                pasted.append(command)
                paste(command)
    assert any("--allow-writes" in command for command in pasted)
    for namespace, name in accounts[:2]:
        paste(f"kubectl drarbac requirements {name} -o rbac --service-account {namespace}/{name}")

    assert admin.check("--service-account=kube-system/cluster-autoscaler",
                       "--service-account", other.id).autoscalers[0]["verdict"] == "ok"
    assert cluster.api.get("ServiceAccount", *reversed(accounts[0]))["metadata"]["annotations"][
        "example.com/role"] == "scaler"
