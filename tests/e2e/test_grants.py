"""`grants`: what an account holds, beside what the catalog knows it to need."""
import pytest
import yaml

from harness.api import RBAC
from harness.objects import (DRA, SEARCH, binding, cluster_autoscaler, grant, group_subject,
                             karpenter, role, rule, user_subject)

SCALER = cluster_autoscaler(rules=[
    rule(),
    rule(["provisioningrequests"], ["list"], "autoscaling.x-k8s.io"),
    rule(["nodes"], ["create"], ""),
    rule(["gadgets", "gadgets/scale"], ["get"], "parts.example.com"),
    rule(["secrets"], ["get"], "", names=["cloud"]),
    rule(["*"], ["list"], "policy"),
    rule(["*/scale"], ["patch"], "apps"),
    {"nonResourceURLs": ["/metrics"], "verbs": ["get"]},
])
BY_OTHER_WAYS = [
    *grant("by-user", [rule(["pods/exec"], ["create"], "")], user_subject(SCALER.user), "shop"),
    role("shared", [rule(["limitranges"], ["list"], ""), rule(["pods"], ["list"], "")]),
    binding("by-namespace", "shared", [group_subject("system:serviceaccounts:kube-system")],
            "shop"),
    binding("twice", SCALER.role["metadata"]["name"], [SCALER.subject]),
    binding("built-in", "system:auth-delegator", [SCALER.subject]),
    *grant("for-all", [rule(["endpoints"], ["list"], "")], group_subject("system:serviceaccounts")),
    *grant("for-another", [rule(["podtemplates"], ["delete"], "")], user_subject("bob")),
]


def rows(runner, *arguments, code=0):
    return runner("grants", "-o", "json", *arguments).expect(code).autoscaler["grants"]


def judged(found):
    return {(row["verb"], f"{row['resource']}/{row['subresource']}".rstrip("/"), row["namespace"],
             row["name"]): (row["use"], row["dangerous"]) for row in found}


def test_a_cluster_and_its_files_give_the_same_rows_and_the_authorizer_allows_each(
        drarbac, live, cluster):
    admin = live(SCALER, BY_OTHER_WAYS)
    found = rows(admin)
    assert found == rows(drarbac.reading(SCALER, BY_OTHER_WAYS))
    assert len(found) == len({str({**row, "role": None}) for row in found}) > 70

    groups = ["system:serviceaccounts:kube-system"]
    for row in found:
        asked = {key: row[key] for key in ("group", "resource", "subresource", "verb", "namespace",
                                           "name") if row[key]}
        assert cluster.api.review(SCALER.user, groups, **asked)["allowed"], row


def test_each_grant_is_set_beside_the_catalog(drarbac):
    found = rows(drarbac.reading(SCALER, BY_OTHER_WAYS))
    expected = {
        ("list", "resourceslices", None, None): ("needed", False),
        ("update", "leases", None, None): ("needed", False),
        ("get", "services", None, None): ("optional", False),
        ("create", "events", None, None): ("optional", False),
        ("list", "provisioningrequests", None, None): ("optional", False),
        ("get", "gadgets/scale", None, None): ("optional", False),
        ("get", "gadgets", None, None): ("not-in-catalog", False),
        # Only the kwok provider creates nodes, and no cache is of one namespace's pods.
        ("create", "nodes", None, None): ("not-in-catalog", False),
        ("list", "pods", "shop", None): ("not-in-catalog", False),
        ("list", "limitranges", "shop", None): ("not-in-catalog", False),
        ("get", "secrets", None, "cloud"): ("not-in-catalog", True),
        ("create", "pods/exec", "shop", None): ("not-in-catalog", True),
        ("list", "*", None, None): ("not-in-catalog", True),
        ("patch", "*/scale", None, None): ("not-in-catalog", True),
        # That includes aws-auth.
        ("update", "configmaps", None, None): ("optional", True),
    }
    assert {key: judged(found).get(key) for key in expected} == expected
    assert not {"endpoints", "podtemplates", "selfsubjectreviews"} & {
        row["resource"] for row in found}
    by_target = {(row["group"], row["resource"], row["subresource"]): row for row in found}
    assert by_target["", "pods", "exec"]["role"] == {
        "kind": "Role", "namespace": "shop", "name": "by-user"}
    assert by_target["policy", "*", ""]["coversNeed"]
    assert not by_target["apps", "*", "scale"]["coversNeed"]


@pytest.mark.parametrize("arguments, use", [((), "optional"), (("--enable-dra",), "needed")])
def test_a_switch_decides_between_needed_and_optional(drarbac, arguments, use):
    found = rows(drarbac.reading(karpenter(dra=False, rules=[rule()])), *arguments)
    assert {row["use"] for row in found if row["group"] == DRA and row["verb"] != "get"} == {use}


def test_a_gap_does_not_fail_it_but_an_unread_role_does(drarbac):
    lacking = cluster_autoscaler()
    assert rows(drarbac.reading(lacking))
    for name in ("elsewhere", "view"):
        result = drarbac.reading(lacking, binding("more", name, [lacking.subject]))(
            "grants", "-o", "json").expect(2)
        assert not result.json["complete"] and result.autoscaler["grants"]
        assert name in result.autoscaler.said("unknown")


def test_it_needs_only_to_read_rbac_and_writes_nothing(live, cluster):
    admin = live(SCALER)
    reads = rule(["clusterrolebindings", "rolebindings", "clusterroles", "roles"], ["get", "list"],
                 RBAC)
    reader = admin.using(cluster.token_user(SEARCH, reads))
    with cluster.audit() as requests:
        found = rows(reader)
    assert found == rows(admin)
    assert {each["verb"] for each in requests} == {"get", "list"}

    assert "--service-account" in admin("grants", "--self").expect(2).stdout

    blind = admin.using(cluster.token_user(SEARCH, name="bob"))("grants", "-o", "json").expect(2)
    assert "list on clusterrolebindings" in blind.autoscaler.said("unknown")


def test_the_text_has_the_dangerous_ones_first_and_fits_a_screen(drarbac):
    everyone = grant("for-all", [rule(["secrets"], ["list"], "")],
                     group_subject("system:authenticated"))
    files = drarbac.reading(SCALER, everyone)
    text = files("grants").expect(0).stdout
    assert text.index("Dangerous") < text.index("secrets named cloud") < text.index("on nodes")
    assert "*.policy" in text and "ClusterRoleBinding for-all" in text and "unused" not in text
    assert sum(len(line) // 80 + 1 for line in text.splitlines()) <= 24

    document = files("grants", "-o", "json").json
    assert document["kind"] == "Grants"
    assert yaml.safe_load(files("grants", "-o", "yaml").stdout) == document
    wide = files("grants", "-o", "wide").stdout
    assert wide.count("ClusterRole kube-system.") == len(rows(files)) + 1


def test_a_failure_is_a_document_too(drarbac):
    result = drarbac("grants", "-o", "json", "-f", "absent.yaml").expect(2)
    assert result.json["kind"] == "Grants" and "absent.yaml" in result.cluster["error"]
