"""What `check -f` assumes of the built-in roles, held to the real server's own."""
import pytest

from harness.api import KINDS
from harness.cluster import BUILT_IN
from harness.objects import DRA, account_subject, binding
from harness.questions import Question, asker, decisions

CLUSTER_ROLES = ["cluster-admin", "system:auth-delegator", "system:basic-user", "system:discovery",
                 "system:kube-scheduler", "system:monitoring", "system:public-info-viewer",
                 "system:service-account-issuer-discovery", "system:volume-scheduler"]
EXTENSIBLE = ["view", "edit", "admin"]
READER = "extension-apiserver-authentication-reader"
VERBS = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"]
# These are in some release's table, and perhaps in no role of this server.
LATER = {(DRA, name) for name in ("deviceclasses", "devicetaintrules", "resourceslices",
                                  "resourceclaims", "resourceclaims/binding")}


@pytest.fixture(scope="module")
def dump(server):
    return [{"apiVersion": KINDS[kind].api_version, "kind": kind, **item}
            for kind in ("ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding")
            for item in server.api.list(kind, f"{BUILT_IN}=rbac-defaults")]


def account_of(role):
    return ("askers", role.replace(":", "-"))


def askers():
    """One account for each role, and one that the server's own bindings name."""
    yield asker("kube-system", "kube-scheduler")
    for role in (*CLUSTER_ROLES, *EXTENSIBLE, READER):
        scope = ("kube-system", "Role") if role == READER else ()
        yield asker(*account_of(role))
        yield binding(f"to-{role}", role, [account_subject(*account_of(role))], *scope)


def questions_about(dump, named):
    """Every verb on each resource, or each named object, in the rules of the roles above."""
    rules = [rule for item in dump for rule in item.get("rules") or []
             if item["kind"] == "Role" or item["metadata"]["name"] in CLUSTER_ROLES
             or item["metadata"]["name"].startswith("system:aggregate-to-")]
    targets = {(group, resource, name) for rule in rules for group in rule.get("apiGroups", [])
               for resource in rule["resources"] if "*" not in group + resource
               for name in (rule.get("resourceNames", []) if named else [None])}
    if not named:
        targets |= {(group, resource, None) for group, resource in LATER}
    return [Question(group, resource, verb, "kube-system", name)
            for group, resource, name in sorted(targets) for verb in VERBS
            if not (named and verb == "create")]


@pytest.mark.parametrize("named", [False, True], ids=["any object", "named"])
def test_what_is_assumed_is_what_the_server_has(drarbac, server, dump, named):
    release = server.api.call("GET", "/version")["gitVersion"]
    questions = questions_about(dump, named)
    assumed, real = (decisions(drarbac, [list(askers()), more], questions,
                               f"--target-version=kubernetes={release}") for more in ([], dump))

    assert len(assumed) == len(CLUSTER_ROLES) + len(EXTENSIBLE) + 2
    for account, decided in assumed.items():
        for question in questions:
            truth = real[account][question]
            # Only a feature gate, which the files do not show, excuses doubt about the scheduler.
            is_gated = account == account_of("system:kube-scheduler") and truth != "allowed" and (
                question.group == DRA or question.resource == "pods/finalizers")
            may_doubt = is_gated or account in map(account_of, EXTENSIBLE)
            assert truth != "unknown", (account, question)
            assert decided[question] in (truth, "unknown" if may_doubt else truth), (
                account, question)
    for role in ("system:kube-scheduler", "view", READER) if named else ("view", "admin"):
        assert "allowed" in map(assumed[account_of(role)].get, questions), role


def test_a_catalog_file_adds_a_release_of_the_built_in_roles(drarbac, tmp_path):
    added, dropped = (Question("", resource, "list", None, None)
                      for resource in ("limitranges", "services"))
    catalog = tmp_path / "catalog.yaml"
    catalog.write_text("""
apiVersion: drarbac/v1
kind: Catalog
builtIn:
  newest: 1.90
  roles:
  - name: system:kube-scheduler
    rules:
    - {name: limits, from: 1.90, resources: [limitranges], verbs: [list]}
    - {name: caches, until: 1.89}
""")
    for release, allowed in (("1.89", dropped), ("1.90", added)):
        decided = decisions(drarbac, [list(askers())], [added, dropped], f"--catalog={catalog}",
                            f"--target-version=kubernetes={release}")
        scheduler = decided[account_of("system:kube-scheduler")]
        assert [each for each in (added, dropped) if scheduler[each] == "allowed"] == [allowed]
