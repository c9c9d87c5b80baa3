"""`--log-file`: what a denial in a log requires, and what it can never be granted."""
import csv
import gzip
import io
import json

import pytest

from harness.denials import denial, klog, observed
from harness.objects import (KARPENTER_WRITES, account_subject, cluster_autoscaler, grant,
                             granted_by, karpenter, new, rule)
from harness.scheduler import Scheduler, scheduler_rules
from harness.terminal import Terminal

GROUP = "future.example"
HEALTHY = cluster_autoscaler(rules=[rule()])
FUTURE = cluster_autoscaler("1.99.0", rules=[rule(), rule(["devicetaintrules"])])
NAMED = ("--service-account", HEALTHY.id)
GADGETS = denial(HEALTHY.user, "list", "gadgets", GROUP)
GADGETS_OBSERVED = ("list", "gadgets", None, None)
OWNER_REFUSAL = ('nodes "a" is forbidden: cannot set blockOwnerDeletion if an ownerReference '
                 "refers to a resource you can't set finalizers on: , <nil>")


@pytest.fixture
def log(tmp_path):
    """`log(MESSAGE...)` writes these errors as klog does, and gives the flag for the file."""
    def write(*messages):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.log"
        path.write_text("".join(f"{klog(message, f'08:00:{second:02}')}\n"
                                for second, message in enumerate(messages)))
        return f"--log-file={path}"
    return write


@pytest.fixture
def healthy(drarbac):
    return drarbac.reading(HEALTHY)


def test_a_denial_that_still_holds_is_required_with_its_count_and_time(either, log):
    found = either(HEALTHY).check(log(GADGETS, GADGETS, GADGETS)).expect(1).autoscaler
    assert GADGETS_OBSERVED in observed(found)
    assert {cell["verb"] for cell in found.cells(resource="gadgets", need="required")} == {
        "list", "watch"}
    [remark] = found.remarks(code="observed")
    assert "3 times" in remark["message"] and "Mar 01 08:00:02" in remark["message"]


def test_a_denial_that_is_allowed_now_is_history(either, log):
    install = cluster_autoscaler(rules=[rule(), rule(["gadgets"], group=GROUP)])
    flag = log(GADGETS, denial(install.user, "list", "nodes"))
    found = either(install).check(flag).expect(0).autoscaler
    [remark] = found.remarks(code="log-history")
    assert "gadgets" in remark["message"] and "nodes" in remark["message"]


def test_a_logged_denial_is_not_told_as_the_result_of_an_upgrade(healthy, log):
    found = healthy.check(log(GADGETS), "--target-version=1.36").expect(1).autoscaler
    assert "If you make that change" not in found.said("effect")


@pytest.mark.parametrize("flag", ["--log-file", "-f"])
def test_a_pasted_command_says_that_it_waits_for_its_input(drarbac, flag):
    terminal = Terminal(drarbac, "check", flag, "-", columns=200)
    terminal.wait_for("Ctrl-D")
    terminal.type("\x04")
    terminal.finish().expect(2)


def test_stdin_and_several_files_add_up(healthy, log):
    found = healthy.check(log(GADGETS), "--log-file", "-", stdin=GADGETS).autoscaler
    assert "2 times" in found.remarks(code="observed")[0]["message"]


def test_the_namespace_is_kept_and_the_name_unless_several_were_refused(healthy, log):
    flag = log(*(denial(HEALTHY.user, "get", resource, GROUP, "web", name) for resource, name in
                 [("gadgets", "one"), ("widgets", "one"), ("widgets", "two")]))
    assert observed(healthy.check(flag).autoscaler) == {
        ("get", "gadgets", "web", "one"), ("get", "widgets", "web", None)}
    [role] = [item for item in healthy.patch(flag, *NAMED) if "rules" in item]
    assert (role["kind"], role["metadata"]["namespace"]) == ("Role", "web")
    assert role["rules"] == [rule(["widgets"], ["get"], GROUP),
                             rule(["gadgets"], ["get"], GROUP, ["one"])]


def test_a_denial_in_a_namespace_that_is_gone_warns_and_the_rest_is_mended(live, log):
    admin = live(HEALTHY)
    flag = log(*(denial(HEALTHY.user, "get", "gadgets", GROUP, namespace, "one")
                 for namespace in ("gone", "default")))
    found = admin.check(flag).expect(1).autoscaler
    assert observed(found) == {("get", "gadgets", "default", "one")}
    assert "there: gone." in found.said("warning", "not-rbac")
    admin("fix", "--yes", flag, *NAMED).expect(0)
    admin.check(flag).expect(0)


def test_any_controller_has_its_reads_mended_and_its_writes_shown(live, log):
    admin = live(new("ServiceAccount", "shop", "web"))
    user = "system:serviceaccount:web:shop"
    flags = ("--service-account", "web/shop", log(
        denial(user, "list", "pods", "", "web"), denial(user, "patch", "services", "", "web", "a")))
    assert '"verbs":["patch"]' in admin("fix", "--yes", "--allow-writes", *flags).expect(1).stderr
    assert observed(admin.check(*flags).autoscaler) == {("patch", "services", "web", "a")}


def test_the_command_that_self_suggests_keeps_the_log(live, log):
    flag = log(GADGETS)
    result = live(HEALTHY)("check", "--self", "--as", HEALTHY.user, flag).expect(1)
    assert flag.split("=")[1] in result.stdout and "--as" not in result.stdout


def test_names_that_are_allowed_now_do_not_widen_a_need(drarbac, log):
    install = cluster_autoscaler(rules=[rule(), rule(["gadgets"], ["get"], GROUP, ["one", "two"])])
    flag = log(*(denial(install.user, "get", "gadgets", GROUP, "web", name)
                 for name in ("one", "two")))
    drarbac.reading(install).check(flag).expect(0)


def test_what_the_catalog_knows_keeps_its_scope_and_effect(drarbac, log):
    rules = [each for each in HEALTHY.role["rules"] if each["resources"] != ["events"]]
    run = drarbac.reading(HEALTHY, {**HEALTHY.role, "rules": rules})
    found = run.check(log(denial(HEALTHY.user, "create", "events", "", "web"))).expect(0).autoscaler
    assert [cell["need"] for cell in found.cells(resource="events", observed=True)] == [
        "recommended"]

    run = drarbac.reading(cluster_autoscaler(rules=[rule()], writes=()))
    found = run.check(log(denial(HEALTHY.user, "update", "nodes", name="worker-1"))).autoscaler
    assert observed(found) == {("update", "nodes", None, None)}


def test_denials_of_other_users_are_a_note_with_their_command(healthy, log):
    flag = log(denial("system:serviceaccount:web:shop", "list", "gadgets", GROUP),
               denial("bob@example.com", "list", "nodes"))
    result = healthy.check(flag).expect(0)
    said = result.cluster.said("note", "log-other-users")
    assert "bob@example.com" in said and "--service-account web/shop" in said
    assert healthy.patch(flag, *NAMED) == []


@pytest.mark.parametrize("message, words", [
    ('pods "a" is forbidden: exceeded quota: small', "quota"),
    ('admission webhook "guard.example" denied the request: no', "admission"),
    ("failed to list *v1.Node: Unauthorized", "401"),
    ("AccessDenied: not authorized to perform: autoscaling:SetDesiredCapacity", "cloud"),
    ("the server could not find the requested resource", "does not serve"),
])
def test_what_only_resembles_a_denial_is_named_as_not_rbac(healthy, log, message, words):
    result = healthy.check(log(message)).expect(0)
    said = result.cluster.said("warning", "not-rbac")
    assert words in said and "not RBAC" in said
    assert not observed(result.autoscaler)


@pytest.mark.parametrize("text, words", [
    (OWNER_REFUSAL, "finalizers"),
    (denial(HEALTHY.user, "get", "gadgets", GROUP, "web", "wrap\nped"), "wrapped"),
    ("", "empty"),
    ("\ufeff\r\n", "empty"),
    ("[]\n", "empty"),
    ('{"tables": [{"columns": [{"name": "Verb"}], "rows": []}]}', "empty"),
    ('{\n  "events": [],\n  "searchedLogStreams": []\n}\n', "empty"),
    ('Defaulted container "a" out of: a, b\nError from server (NotFound): pods "a" not found\n',
     "kubectl"),
    ('Error from server (Forbidden): pods "a" is forbidden: User "bob" cannot get resource '
     '"pods/log" in API group "" in the namespace "web"\n', "kubectl"),
])
def test_a_denial_without_its_details_is_unknown_and_requires_nothing(healthy, text, words):
    result = healthy.check("--log-file=-", "--allow-partial", stdin=text).expect(2)
    assert words in result.autoscaler.said("unknown", "log-unread")
    assert "not-rbac" not in result.stdout and not observed(result.autoscaler)


@pytest.mark.parametrize("owners, missing", [(["nodepools", "nodeclaims"], set()),
                                             (["nodepools"], {"nodeclaims"})])
def test_a_refused_block_owner_deletion_requires_the_finalizers_that_the_catalog_knows(
        drarbac, log, owners, missing):
    install = karpenter(dra=False, writes=[*KARPENTER_WRITES[:-1], (
        "karpenter.sh", [f"{owner}/finalizers" for owner in owners], ["update"])])
    run = drarbac.reading(install)
    run.check().expect(0)
    found = run.check(log(OWNER_REFUSAL)).expect(1 if missing else 0).autoscaler
    assert {cell["resource"] for cell in found.cells(
        subresource="finalizers", need="required", decision="not-allowed")} == missing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_log_saved_on_windows_gives_the_same_report(healthy, encoding):
    # Long enough to be read in pieces, some of which end inside a character.
    text = f"{klog(GADGETS)} {'😀' * 500}\n" * 300
    clean = healthy("check", "--log-file=-", stdin=text).expect(1).stdout
    saved = ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding)
    assert "300 times" in " ".join(clean.split())
    assert healthy("check", "--log-file=-", stdin=saved).stdout == clean


def as_csv(events):
    text = io.StringIO()
    csv.writer(text).writerows(["audit", json.dumps(event)] for event in events)
    return text.getvalue()


@pytest.mark.parametrize("export", [
    lambda events: "\n".join(json.dumps(event, indent=2) for event in events),
    lambda events: json.dumps(events, indent="\t"),
    lambda events: json.dumps({"events": [{"message": json.dumps(each)} for each in events]},
                              indent=4),
    lambda events: "\n".join(f'{{job="audit"}} {json.dumps(event)}' for event in events),
    as_csv,
], ids=["jq", "array", "cloudwatch", "loki", "csv"])
def test_exported_audit_events_give_the_same_report(healthy, export):
    event = {"kind": "Event", "auditID": "1", "stage": "ResponseComplete", "verb": "list",
             "user": {"username": HEALTHY.user}, "stageTimestamp": "2026-03-01T08:00:00Z",
             "objectRef": {"resource": "gadgets", "apiGroup": GROUP},
             "responseStatus": {"code": 403},
             "annotations": {"authorization.k8s.io/decision": "forbid"}}
    status = {"code": 403, "message": GADGETS}
    events = [event, {**event, "responseStatus": status, "responseObject": status},
              {**event, "responseStatus": {"code": 200}, "annotations": {},
               "requestObject": {"message": denial(HEALTHY.user, "list", "widgets", GROUP)}}]
    clean = healthy.check("--log-file=-", stdin="\n".join(map(json.dumps, events)))
    assert "gadgets: 2 times, last at 2026" in clean.autoscaler.said("evidence", "observed")
    assert healthy.check("--log-file=-", stdin=export(events)).stdout == clean.stdout


def test_the_422_for_a_claims_binding_is_a_denial(healthy, log):
    flag = log('ResourceClaim.resource.k8s.io "gpu" is invalid: status.allocation: Forbidden: it '
               'requires resource="resourceclaims/binding", verb="update" permission: '
               + denial(HEALTHY.user, "update", "resourceclaims/binding", "resource.k8s.io"))
    [cell] = healthy.check(flag).expect(1).autoscaler.cells(observed=True)
    assert (cell["subresource"], cell["verb"], cell["namespace"]) == ("binding", "update", None)


def test_either_verb_for_a_claims_driver_mends_it(drarbac, log):
    flag = log(denial(HEALTHY.user, "associated-node:patch", "resourceclaims/driver",
                      "resource.k8s.io", "web", "net.example"))
    drarbac.reading(HEALTHY).check(flag).expect(1)
    drarbac.reading(cluster_autoscaler(
        rules=[rule(), rule(["resourceclaims/driver"], ["arbitrary-node:patch"])])).check(
            flag).expect(0)


def test_an_impersonated_audit_event_is_the_impersonated_accounts(healthy):
    event = {"auditID": "1", "stage": "ResponseComplete", "verb": "list",
             "user": {"username": "bob"}, "impersonatedUser": {"username": HEALTHY.user},
             "objectRef": {"resource": "gadgets", "apiGroup": GROUP},
             "responseStatus": {"reason": "Forbidden", "code": 403},
             "annotations": {"authorization.k8s.io/decision": "forbid"}}
    assert GADGETS_OBSERVED in observed(
        healthy.check("--log-file=-", stdin=json.dumps(event)).autoscaler)


@pytest.mark.parametrize("user", [HEALTHY.user, "bob"])
def test_a_quota_in_an_audit_file_concerns_only_its_own_user(healthy, user):
    event = {"auditID": "1", "stage": "ResponseComplete", "user": {"username": user},
             "responseStatus": {"message": "a is forbidden: exceeded quota: b", "code": 403}}
    result = healthy.check("--log-file=-", stdin=json.dumps(event))
    assert ("not-rbac" in result.stdout) == (user == HEALTHY.user)


def test_a_line_that_names_no_user_counts_only_where_one_account_is_checked(drarbac, log):
    flag = log("Failed to watch *v1.Rule: unknown (get devicetaintrules.resource.k8s.io)")
    run = drarbac.reading(HEALTHY, cluster_autoscaler(namespace="other", rules=[rule()]))
    assert "--service-account" in run.check(flag).expect(2).cluster.said("unknown", "log-unread")
    assert run.check(flag, *NAMED).autoscaler.missing == {"devicetaintrules"}


def test_a_refusal_on_each_of_many_objects_costs_few_questions(live, cluster):
    admin = live(HEALTHY)
    lines = "\n".join(denial(HEALTHY.user, "get", "gadgets", GROUP, name=f"gadget-{number}")
                      for number in range(5000))
    with cluster.audit() as plain:
        admin.check()
    with cluster.audit() as requests:
        found = admin.check("--log-file=-", stdin=lines).autoscaler
    assert observed(found) == {("get", "gadgets", None, None)}
    assert "5000 times" in found.said("evidence", "observed")
    assert len(requests) - len(plain) < 50


def test_past_the_limit_for_one_account_each_resource_is_still_asked(healthy):
    lines = [denial(HEALTHY.user, "list", "pods", "", f"team-{number}") for number in range(9000)]
    found = healthy.check("--log-file=-", stdin="\n".join([*lines, GADGETS])).autoscaler
    assert found.missing == {"gadgets"}
    assert "8501 were not" in found.said("unknown", "log-unread")


def test_a_future_release_goes_from_unknown_to_gaps_to_mended(live, log):
    admin = live(FUTURE)
    before = admin.check().expect(2)
    assert before.autoscaler["coverage"] == "partial" and "--logs" in before.stdout
    assert admin.check(log(GADGETS)).autoscaler.missing == {"gadgets"}
    assert admin.patch(log(GADGETS), code=1) == []
    admin("fix", "--yes", log(GADGETS), *NAMED).expect(0)
    after = admin.check(log(GADGETS), "--allow-partial").expect(0)
    assert after.autoscaler.remarks(code="log-history")


@pytest.mark.parametrize("verb, resource, group, name", [
    ("list", "secrets", "", None),
    ("get", "secrets", "", "token"),
    ("create", "serviceaccounts/token", "", None),
    ("get", "nodes/proxy", "", "worker-1"),
    ("get", "pods/exec", "", "etcd"),
    ("impersonate", "users", "", "admin"),
    ("escalate", "clusterroles", "rbac.authorization.k8s.io", "view"),
    ("delete", "gadgets", GROUP, "one"),
])
def test_a_forged_line_is_shown_as_a_rule_and_grants_nothing(healthy, log, verb, resource, group,
                                                             name):
    flag = log(denial(HEALTHY.user, verb, resource, group, name=name))
    result = healthy("fix", "--dry-run", "--allow-writes", flag, *NAMED).expect(1)
    assert result.stdout == "" and resource in result.stderr and verb in result.stderr


def test_a_forged_wildcard_is_no_denial(healthy, log):
    flag = log(denial(HEALTHY.user, "list", "*", "*"), denial(HEALTHY.user, "*", "nodes"))
    assert healthy.patch("--allow-writes", flag, *NAMED, code=2) == []


@pytest.mark.parametrize("output", ["wide", "json", "yaml"])
def test_no_line_of_a_log_is_printed(healthy, log, output):
    flag = log(f"password=hunter2 {GADGETS}: hunter2", "hunter2: Unauthorized")
    result = healthy("check", "-o", output, flag).expect(1)
    assert "gadgets" in result.stdout and "hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("content, words", [
    (gzip.compress(GADGETS.encode()), "zcat"),
    (GADGETS.encode("utf-16") + b"\x00\xdc" * 2, "UTF-16"),
    (GADGETS.encode("utf-16-le"), "NUL"),
    ("\n".join(denial("bob", "get", "nodes", name=f"n{n}") for n in range(10001)).encode(),
     "limit of 10000"),
], ids=["gzip", "broken-utf-16", "no-mark", "too-many"])
def test_a_log_that_cannot_be_read_is_no_pass(healthy, content, words):
    assert words in healthy("check", "--log-file=-", stdin=content).expect(2).stderr


def test_an_absent_file_is_no_pass(healthy):
    assert "absent.log" in healthy("check", "--log-file=absent.log").expect(2).stderr


def test_an_endless_line_is_refused(healthy):
    with healthy.start("check", "--log-file=-", bufsize=0) as process:
        with pytest.raises(BrokenPipeError):
            for _ in range(100):
                process.stdin.write(b"x" * 2**20)
        assert process.wait(60) == 2 and b"limit of 4 MiB" in process.stderr.read()


def test_the_real_scheduler_is_diagnosed_from_its_output_and_mended(live, cluster):
    admin = live(new("ServiceAccount", "placer", "batch"), grant(
        "placer", scheduler_rules(without=["csinodes"]), account_subject("batch", "placer")))
    named = ("--service-account", "batch/placer")
    admin.check(*named).expect(0)
    with Scheduler(cluster, "batch", "placer") as scheduler:
        pod = scheduler.add_pod("waiting")
        scheduler.await_output('cannot list resource \\"csinodes\\"')
        flags = (*named, "--log-file", scheduler.log)
        assert admin.check(*flags).expect(1).autoscaler.missing == {"csinodes"}
        assert {resource for _, resource, _ in granted_by(admin.patch(*flags))} == {"csinodes"}
        assert scheduler.node_of(pod) is None
        admin("fix", "--yes", *flags).expect(0)
        assert scheduler.await_binding(pod) == scheduler.node
        admin.check(*flags).expect(0)
