"""What `fix` refuses to do, and how it reports being refused or cut short."""
import contextlib
import signal

import pytest

from harness.api import RBAC, path_to
from harness.cluster import encoded
from harness.loopback import webhook
from harness.objects import (REVIEW, SEARCH, binding, cluster_autoscaler, grant,
                             granted_by, karpenter, new, role, rule, user_subject)
from harness.programs import wait_for
from harness.terminal import Terminal
from harness.withholding import withhold

INSTALL = cluster_autoscaler()
NAME = INSTALL.patch_name
OUR_LABEL = {"app.kubernetes.io/managed-by": "kubectl-drarbac"}
WRITE_RBAC = rule(["clusterroles", "clusterrolebindings"], ["get", "list", "create", "patch"], RBAC)
LOOK_ALIKE = cluster_autoscaler(namespace="tenant")
TENANT = [LOOK_ALIKE.account, LOOK_ALIKE.workload,
          grant("own", [rule(["pods"], group="")], LOOK_ALIKE.subject, "tenant")]


def labelled(item):
    item["metadata"]["labels"] = OUR_LABEL
    return item


def written(cluster):
    return [kind for kind in ("ClusterRole", "ClusterRoleBinding") if cluster.api.get(kind, NAME)]


def test_a_tenants_look_alike_gets_nothing(live, cluster):
    admin = live(INSTALL, TENANT)
    before = cluster.versions()
    admin("fix", "--yes").expect(1)
    assert {name for _, _, name in cluster.versions().keys() - before.keys()} == {NAME}


def test_a_look_alike_is_warned_of_in_every_mode_and_patched_only_by_name(either):
    run = either(TENANT)
    result = run.check().expect(1)
    assert "cannot-list-nodes" in result.autoscaler.codes("warning")
    assert result.cluster["patch"] == []
    unnamed = run("fix", "--dry-run").expect(1)
    named = run("fix", "--dry-run", "--service-account", LOOK_ALIKE.id, "--reads-only").expect(0)
    assert unnamed.stdout == "" and LOOK_ALIKE.patch_name in named.stdout
    assert "nodes" in unnamed.stderr and "nodes" in named.stderr


def test_dra_only_does_not_lift_the_guard(either):
    result = either(TENANT)("fix", "--dry-run", "--dra-only")
    assert result.expect(1).stdout == "" and "nodes" in result.stderr


def test_a_named_account_gets_only_reads_and_never_secrets(live, cluster):
    admin = live(TENANT)
    admin("fix", "--yes", "--service-account", LOOK_ALIKE.id).expect(1)
    granted = granted_by([cluster.api.get("ClusterRole", LOOK_ALIKE.patch_name)])
    assert {verb for _, _, verb in granted} == {"get", "list", "watch"}
    assert not {"*", "secrets"} & {word for each in granted for word in each}


@pytest.mark.parametrize("squatter", [
    role(NAME, [rule(["pods"], group="")]),
    binding(NAME, "view", [user_subject("bob")]),
    labelled(role(NAME, [rule(["secrets"], group="")])),
    labelled(role(NAME, [rule(verbs=["delete"])])),
    labelled(new("ClusterRole", NAME, aggregationRule={
        "clusterRoleSelectors": [{"matchLabels": {"any": "thing"}}]})),
    labelled(binding(NAME, "view", [INSTALL.subject])),
    labelled(binding(NAME, NAME, [user_subject("bob")])),
], ids=["role", "binding", "edited: secrets", "edited: a write", "edited: aggregated",
        "edited: another role", "edited: another subject"])
def test_an_object_of_our_name_is_never_taken_over(live, cluster, squatter):
    admin = live(INSTALL, squatter)
    before = cluster.versions()
    assert "name-taken" in admin.check().autoscaler.codes("warning")
    assert admin.patch(code=2) == []
    result = admin("fix", "--yes").expect(2)
    assert NAME in result.stdout + result.stderr and cluster.versions() == before


def test_a_name_taken_while_the_prompt_waits_is_not_taken_over(live, cluster):
    terminal = Terminal(live(INSTALL), "fix")
    terminal.wait_for(r"(?i)\[y/n\]")
    cluster.apply(role(NAME, [rule(["pods"], group="")]))
    before = cluster.versions()
    terminal.type("y\n")
    assert "has changed since it was read" in " ".join(terminal.finish().expect(2).stderr.split())
    assert cluster.versions() == before


@pytest.mark.plain
def test_a_refusal_by_admission_is_not_taken_for_a_lack_of_rights(live, cluster):
    install = cluster_autoscaler(name="policed")
    admin = live(install)
    path = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
    specs = {"ies": {"matchConstraints": {"resourceRules": [{
                         "apiGroups": [RBAC], "apiVersions": ["v1"], "operations": ["CREATE"],
                         "resources": ["clusterroles"], "resourceNames": [install.patch_name]}]},
                     "validations": [{"expression": "false", "reason": "Forbidden"}]},
             "ybindings": {"policyName": "refuse", "validationActions": ["Deny"]}}
    for ending, spec in specs.items():
        cluster.api.call("POST", path + ending, {"metadata": {"name": "refuse"}, "spec": spec})
    try:
        wait_for(lambda: admin("fix", "--dry-run=server").code, "the policy", pause=0.1)
        said = admin("fix", "--yes").expect(2).stderr.split("error:")[1]
    finally:
        for ending in specs:
            cluster.api.call("DELETE", f"{path}{ending}/refuse")
    assert "owner of that policy" in said and "it takes" not in said


def test_a_role_that_another_catalog_made_is_not_blamed_on_an_edit_alone(live, cluster):
    admin = live(INSTALL)
    earlier = admin.patch()
    earlier[0]["rules"] = [rule(["widgets"], ["patch"], "example.com")]
    cluster.apply(earlier)
    assert "made with --catalog" in admin("fix", "--yes").expect(2).stderr


def test_files_are_never_applied(admin, cluster):
    with cluster.audit() as events:
        for mode in ("--yes", "--dry-run=server"):
            result = admin.reading(INSTALL)("fix", mode, "--kubeconfig", cluster.kubeconfig)
            assert "contacts no cluster" in result.expect(2).stderr
    assert events == []


@pytest.mark.parametrize("mode", ["--yes", "--dry-run=server"])
@pytest.mark.parametrize("rules, lacking", [
    ([WRITE_RBAC, rule(["resourceclaims", "resourceslices"])], "deviceclasses"),
    ([{**WRITE_RBAC, "verbs": ["get", "list"]}, rule()], "clusterroles")],
    ids=["escalation", "no write"])
def test_a_refusal_names_what_the_caller_lacks(live, cluster, mode, rules, lacking):
    caller = live(INSTALL).using(cluster.token_user(SEARCH, REVIEW, *rules))
    error = caller("fix", mode).expect(2).stderr.split("error:")[1]
    assert lacking in error and "admin" in error
    assert written(cluster) == []


@pytest.mark.parametrize("extra", [rule(), rule(["clusterroles"], ["escalate", "bind"], RBAC)],
                         ids=["holds the rules", "may escalate and bind"])
def test_a_server_dry_run_passes_for_a_caller_who_can_apply(live, cluster, extra):
    caller = live(INSTALL).using(cluster.token_user(SEARCH, REVIEW, WRITE_RBAC, extra))
    proved = caller("fix", "--dry-run=server").expect(0)
    assert proved.stdout == caller("fix", "--dry-run").stdout and written(cluster) == []
    caller("fix", "--yes").expect(0)


@pytest.mark.parametrize("rules, words", [
    ([WRITE_RBAC, rule(["clusterroles"], ["escalate"], RBAC)], "without bind on clusterroles"),
    ([{**WRITE_RBAC, "resources": ["clusterroles"]}, rule(),
      rule(["clusterrolebindings"], group=RBAC)], "create and patch on clusterrolebindings"),
    ([{**WRITE_RBAC, "resources": ["clusterroles"]}, rule(),
      rule(["clusterrolebindings"], ["get", "patch"], RBAC)], "create clusterrolebindings")],
    ids=["cannot bind", "cannot write bindings", "cannot create bindings"])
def test_a_caller_who_would_stop_half_way_writes_nothing(live, cluster, rules, words):
    caller = live(INSTALL).using(cluster.token_user(SEARCH, REVIEW, *rules))
    for mode in ("--dry-run=server", "--yes"):
        assert words in " ".join(caller("fix", mode).expect(2).stderr.split())
    assert written(cluster) == []


def test_a_caller_who_cannot_write_roles_is_not_left_with_half_a_patch(live, cluster):
    admin = live(withhold(cluster_autoscaler(), "get leases.coordination.k8s.io"))
    caller = admin.using(cluster.token_user(
        SEARCH, REVIEW, WRITE_RBAC, rule(["clusterroles"], ["escalate", "bind"], RBAC)))
    result = caller("fix", "--yes", "--service-account", INSTALL.id).expect(2)
    assert "create and patch on roles" in " ".join(result.stderr.split())
    assert written(cluster) == []


def test_rights_that_are_limited_to_the_patchs_name_are_enough(live, cluster):
    live(INSTALL).using(cluster.token_user(SEARCH, REVIEW, rule(
        WRITE_RBAC["resources"], ["get", "create", "patch", "escalate", "bind"], RBAC, [NAME])))(
            "fix", "--yes").expect(0)


def test_a_caller_who_cannot_read_an_earlier_patch_does_not_replace_it(live, cluster):
    admin = live(karpenter("1.13.0"))
    admin("fix", "--yes").expect(0)
    caller = live(karpenter()).using(cluster.token_user(
        SEARCH, REVIEW, {**WRITE_RBAC, "verbs": ["create", "patch", "escalate", "bind"]}))
    before = cluster.versions()
    caller("fix", "--yes").expect(0)
    assert before.items() <= cluster.versions().items()
    admin.check().expect(0)


@contextlib.contextmanager
def bindings_refused(cluster, before_refusing=lambda: None):
    """An admission webhook refuses every real write of one of our bindings."""
    def admit(review):
        request = review["request"]
        if request["name"] == NAME and not request["dryRun"]:
            before_refusing()
        return {"response": {"uid": request["uid"], "status": {"message": "not today"},
                             "allowed": request["name"] == NAME and request["dryRun"]}}

    def probe_refused():
        probe = labelled(binding("probe", "view", []))
        return cluster.api.request("PUT", path_to(probe) + "?dryRun=All", probe)[0] >= 400

    with webhook(admit, cluster.authority.server()) as url:
        configuration = new("ValidatingWebhookConfiguration", "refuse", webhooks=[{
            "name": "refuse.test.example", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": url, "caBundle": encoded(cluster.authority.certificate)},
            "objectSelector": {"matchLabels": OUR_LABEL}, "timeoutSeconds": 30,
            "rules": [{"apiGroups": [RBAC], "apiVersions": ["v1"], "operations": ["*"],
                       "resources": ["clusterrolebindings"]}]}])
        cluster.apply(configuration)
        wait_for(probe_refused, "the webhook to be used")
        yield
        cluster.delete(configuration)
        wait_for(lambda: not probe_refused(), "the webhook to be dropped")


def assert_told_and_finished_by_a_rerun(admin, cluster, result):
    assert written(cluster) == ["ClusterRole"]
    assert "ClusterRoleBinding" in result.stderr and "again" in result.stderr
    admin.check().expect(1)
    admin("fix", "--yes").expect(0)
    admin.check().expect(0)


def test_a_failure_between_role_and_binding(live, cluster):
    admin = live(INSTALL)
    with bindings_refused(cluster):
        result = admin("fix", "--yes").expect(2)
    assert "not today" in result.stderr and "to finish" not in result.stderr
    assert_told_and_finished_by_a_rerun(admin, cluster, result)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_between_role_and_binding(live, cluster, number):
    def interrupt():
        process.send_signal(number)
        wait_for(lambda: process.returncode is not None, "the run to end", seconds=25)

    admin = live(INSTALL)
    with bindings_refused(cluster, interrupt):
        process = admin.start("fix", "--yes")
        result = admin.finish(process).expect(-number)
    assert_told_and_finished_by_a_rerun(admin, cluster, result)
