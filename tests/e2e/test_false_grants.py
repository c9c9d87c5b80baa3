"""Roles and bindings that stand in the files, and will not be in the cluster."""
import pytest

from harness.api import RBAC, path_of
from harness.objects import cluster_autoscaler, grant, group_subject, rule, user_subject

INSTALL = cluster_autoscaler()
URLS = {"nonResourceURLs": ["/metrics"], "verbs": ["get"]}


def with_rule(extra):
    return lambda role, _: role["rules"].append(extra)


def with_subject(extra):
    return lambda _, binding: binding["subjects"].append(extra)


def with_reference(**fields):
    return lambda _, binding: binding["roleRef"].update(fields)


def with_metadata(**fields):
    return lambda _, binding: binding["metadata"].update(fields)


def with_selectors(*selectors):
    """An aggregated role keeps the rules that a dump shows."""
    def change(role, _):
        role["aggregationRule"] = {"clusterRoleSelectors": list(selectors)}
        role["metadata"]["uid"] = "1"
    return change


def expression(operator, *values):
    return {"matchExpressions": [{"key": "a", "operator": operator, "values": list(values)}]}


# The API server says which of these are faults.
CHANGES = {
    "nothing": with_metadata(),
    "a rule without verbs": with_rule(rule(verbs=[])),
    "a rule without groups": with_rule({"resources": ["pods"], "verbs": ["get"]}),
    "a rule without resources": with_rule(rule([])),
    "an empty rule": with_rule(None),
    "an unknown verb": with_rule(rule(verbs=["fly"])),
    "an unknown field": with_reference(namespace="kube-system"),
    "URLs": with_rule(URLS),
    "URLs that are no list": with_rule({**URLS, "nonResourceURLs": "/metrics"}),
    "URLs and resources": with_rule({**rule(), **URLS}),
    "no selector": with_selectors(),
    "a selector": with_selectors(expression("In", "a")),
    "In without values": with_selectors(expression("In")),
    "Exists with values": with_selectors(expression("Exists", "a")),
    "an unknown operator": with_selectors(expression("Equals", "a")),
    "a version in roleRef": with_reference(apiGroup=f"{RBAC}/v1"),
    "no group in roleRef": with_reference(apiGroup=""),
    "a Role in roleRef": with_reference(kind="Role"),
    "a lower-case roleRef": with_reference(kind="clusterrole"),
    "a slash in roleRef": with_reference(name="a/b"),
    "no roleRef": lambda _, binding: binding.pop("roleRef"),
    "an account with a group": with_subject({**INSTALL.subject, "apiGroup": RBAC}),
    "an account with an empty group": with_subject({**INSTALL.subject, "apiGroup": ""}),
    "an account without a namespace": with_subject({"kind": "ServiceAccount", "name": "a"}),
    "an account with a capital": with_subject({**INSTALL.subject, "name": "Scaler"}),
    "an account with an odd namespace": with_subject({**INSTALL.subject, "namespace": "A B"}),
    "a user without a group": with_subject({"kind": "User", "name": "A User"}),
    "a user without a name": with_subject(user_subject("")),
    "a group of the wrong group": with_subject({**group_subject("a"), "apiGroup": "v1"}),
    "an unknown kind of subject": with_subject({**INSTALL.subject, "kind": "serviceaccount"}),
    "a name with a colon and capitals": with_metadata(name="A:b"),
    "a name with a percent sign": with_metadata(name="a%b"),
    "a label with a plus": with_metadata(labels={"chart": "a-1.0+b"}),
    "a long label": with_metadata(labels={"a": "b" * 64}),
    "the longest label": with_metadata(labels={"example.com/a_b": "b" * 63, "empty": ""}),
    "a number as a label": with_metadata(labels={"version": 1.5}),
    "a label with a capital prefix": with_metadata(labels={"Example.com/a": "b"}),
    "an annotation with a capital prefix": with_metadata(annotations={"Example.com/a": "b c"}),
    "an annotation with a space": with_metadata(annotations={"a b": "c"}),
    "a number as an annotation": with_metadata(annotations={"helm.sh/hook-weight": 5}),
}


@pytest.mark.parametrize("namespace", [None, INSTALL.namespace])
def test_exactly_what_the_server_rejects_is_ignored(drarbac, cluster, namespace):
    rejections = 0
    for name, change in CHANGES.items():
        items = grant("dra", [rule()], INSTALL.subject, namespace)
        change(*items)
        rejected = any(cluster.api.request(
            "POST", path_of(item["kind"], None, namespace) + "?dryRun=All", item)[0] != 201
            for item in items)
        result = drarbac.reading(INSTALL, items).check()
        assert ("grant-ignored" in result.cluster.codes("warning")) == rejected, name
        assert result.code == (1 if rejected else 0) or namespace, name
        rejections += rejected
    assert 15 < rejections < len(CHANGES) - 10


HELM, HELM_POLICY = "helm.sh/hook", "helm.sh/hook-delete-policy"
ARGO, ARGO_POLICY = "argocd.argoproj.io/hook", "argocd.argoproj.io/hook-delete-policy"


@pytest.mark.parametrize("marked", [0, 1], ids=["role", "binding"])
@pytest.mark.parametrize("annotations, stays", [
    ({HELM: "pre-install"}, True),
    ({HELM: "pre-upgrade, post-install", HELM_POLICY: "before-hook-creation,hook-failed"}, True),
    ({HELM_POLICY: "hook-succeeded"}, True),
    ({HELM: "pre-install", HELM_POLICY: "before-hook-creation, hook-succeeded"}, False),
    ({HELM: "test"}, False),
    ({HELM: "pre-delete"}, False),
    ({ARGO: "PreSync", ARGO_POLICY: "BeforeHookCreation"}, True),
    ({ARGO: "PreSync", ARGO_POLICY: "HookSucceeded"}, False),
    ({ARGO: "Skip"}, False),
    ({ARGO: "SyncFail"}, False),
])
def test_a_hook_grants_only_if_it_stays(drarbac, marked, annotations, stays):
    items = grant("dra", [rule()], INSTALL.subject)
    items[marked]["metadata"]["annotations"] = annotations
    result = drarbac.reading(INSTALL, items).check().expect(0 if stays else 1)
    assert stays or "hook" in result.cluster.said("warning", "grant-ignored")


def test_another_accounts_hook_is_not_spoken_of(drarbac):
    items = grant("migrate", [rule()], user_subject("job"))
    for item in items:
        item["metadata"]["annotations"] = {HELM: "test"}
    result = drarbac.reading(INSTALL, items).check()
    assert [remark["code"] for remark in result.cluster["remarks"]] == ["files-only"]


def test_a_rejected_object_does_not_replace_an_earlier_one(drarbac):
    healthy = cluster_autoscaler(rules=[rule()])
    result = drarbac.reading(healthy, {**healthy.role, "rules": [rule(verbs=[])]}).check()
    assert "no verbs" in result.expect(0).cluster.said("warning", "grant-ignored")


def test_files_with_no_rbac_cannot_tell(drarbac):
    result = drarbac.reading(INSTALL.account, INSTALL.workload).check().expect(2)
    assert "no-rbac" in result.cluster.codes("unknown")
    drarbac.reading(INSTALL.account).check("--ignore-not-found").expect(0)
    drarbac.reading(INSTALL.account).check("--service-account", INSTALL.id).expect(2)
