"""Every cell of the matrix, held to what the account's own token is told by the real server."""
import pytest

from harness.cluster import Cluster, Webhook
from harness.loopback import dead_port, webhook
from harness.objects import (DRA, THE_THREE, account_subject, binding, cluster_autoscaler, grant,
                             group_subject, karpenter, rule, user_subject)

# The request that each verb stands for. Writes are dry runs, or are too empty to be accepted.
REQUESTS = {"get": ("GET", True, ""), "list": ("GET", False, "resourceVersion=0"),
            "watch": ("GET", False, "resourceVersion=0&watch=true"),
            "create": ("POST", False, "dryRun=All"), "update": ("PUT", True, "dryRun=All"),
            "patch": ("PATCH", True, "dryRun=All"), "delete": ("DELETE", True, "dryRun=All"),
            "deletecollection": ("DELETE", False, "dryRun=All")}
REFUSALS = {403: {"not-allowed", "denied"}, 500: {"unknown"}}

INSTALL = cluster_autoscaler()
SUBJECT = INSTALL.subject
# The objects beside the install, and the verdict that they lead to.
GRANTS = {
    "none": ([], "gaps"),
    "the account": (grant("g", [rule()], SUBJECT), "ok"),
    "its user name": (grant("g", [rule()], user_subject(INSTALL.user)), "ok"),
    "all accounts": (grant("g", [rule()], group_subject("system:serviceaccounts")), "ok"),
    "its namespace's accounts":
        (grant("g", [rule()], group_subject("system:serviceaccounts:kube-system")), "ok"),
    "anyone authenticated": (grant("g", [rule()], group_subject("system:authenticated")), "ok"),
    "another namespace's accounts":
        (grant("g", [rule()], group_subject("system:serviceaccounts:other")), "gaps"),
    "cluster-admin": ([binding("g", "cluster-admin", [SUBJECT])], "ok"),
    "any resource": (grant("g", [rule(["*"])], SUBJECT), "ok"),
    "any verb in any group": (grant("g", [rule(verbs=["*"], group="*")], SUBJECT), "ok"),
    "any status": (grant("g", [rule(["*/status"], ["*"])], SUBJECT), "gaps"),
    "wildcards that match nothing": (grant("g", [
        rule(["resource*", "resourceclaims/*"]), rule(group="*.k8s.io")], SUBJECT), "gaps"),
    "a RoleBinding only": (grant("g", [rule()], SUBJECT, "kube-system"), "gaps"),
    "resourceNames": (grant("g", [rule(names=["one"])], SUBJECT), "gaps"),
    "a missing role": ([binding("g", "absent", [SUBJECT])], "gaps"),
    "the wrong namespace": (grant("g", [rule()], account_subject("other", INSTALL.name)), "gaps"),
}


def real_status(client, cell):
    method, named, query = REQUESTS[cell["verb"]]
    version = "v1alpha3" if cell["resource"] == "devicetaintrules" else "v1"
    parts = [f"/apis/{cell['group']}" if cell["group"] else "/api", version,
             f"namespaces/{cell['namespace']}" if cell["namespace"] else "", cell["resource"],
             cell["name"] or ("absent" if named or cell["subresource"] else ""),
             cell["subresource"]]
    return client.request(method, "/".join(filter(None, parts)) + "?" + query)[0]


def assert_matches_the_token(cluster, install, found):
    client = cluster.client(cluster.account_token(install.namespace, install.name))
    assert found["permissions"]
    for cell in found["permissions"]:
        status = real_status(client, cell)
        assert status != 401 and cell["decision"] in REFUSALS.get(status, {"allowed"}), (
            cell, status)


def served(cluster):
    """Every (resource, verb) that discovery lists in any version of the group."""
    return {(resource["name"], verb)
            for version in cluster.api.call("GET", f"/apis/{DRA}")["versions"]
            for resource in cluster.api.call("GET", f"/apis/{version['groupVersion']}")["resources"]
            for verb in resource["verbs"]}


@pytest.mark.parametrize("case", GRANTS)
def test_rbac(live, cluster, case):
    objects, verdict = GRANTS[case]
    found = live(INSTALL, objects).check("-n", "kube-system").autoscaler
    assert found["verdict"] == verdict
    assert_matches_the_token(cluster, INSTALL, found)


def authorize(review):
    """Decides DRA requests by the account's name, and leaves the rest to RBAC."""
    spec = review["spec"]
    if spec.get("resourceAttributes", {}).get("group") != DRA:
        return {"status": {"allowed": False}}
    name = spec["user"].split(":")[-1]
    return {"status": {"allowed": name == "allowed" or (name == "by-uid" and "uid" in spec),
                       "denied": name == "denied", "reason": "the test's policy"}}


@pytest.fixture(scope="module")
def hooked_server():
    """Has webhook authorizers, and serves devicetaintrules in a version of their own."""
    with webhook(authorize) as url, dead_port() as port:
        dead = f"http://127.0.0.1:{port}"
        with Cluster(f"{DRA}/v1alpha3=true", [
                Webhook(url, "hooked", "NoOpinion"), Webhook(dead, "down", "NoOpinion"),
                Webhook(dead, "down-and-closed", "Deny")]) as started:
            yield started


@pytest.fixture
def hooked(hooked_server):
    yield hooked_server
    hooked_server.reset()


@pytest.mark.parametrize("account, rules, verdict, code", [
    ("hooked/allowed", [], "ok", None),
    ("hooked/by-uid", [], "ok", None),
    ("hooked/no-opinion", [], "gaps", None),
    ("hooked/denied", [rule()], "blocked", "denied"),
    ("down/granted", [rule()], "ok", None),
    ("down/not-granted", [], "unknown", "no-answer"),
    ("down-and-closed/granted", [rule()], "unknown", "no-answer")])
def test_webhooks(drarbac, hooked, account, rules, verdict, code):
    namespace, name = account.split("/")
    install = cluster_autoscaler(namespace=namespace, name=name, rules=rules)
    hooked.apply(install)
    admin = drarbac.using(hooked.kubeconfig)
    found = admin.check().autoscaler
    assert found["verdict"] == verdict
    assert found.codes("blocker") | found.codes("unknown") == ({code} if code else set())
    assert_matches_the_token(hooked, install, found)
    patch = admin.patch(code={"blocked": 1, "unknown": 2}.get(verdict, 0))
    assert bool(patch) == (verdict == "gaps")


def test_the_matrix_is_the_union_of_the_served_versions(drarbac, hooked):
    hooked.apply(INSTALL)
    cells = drarbac.using(hooked.kubeconfig).check().autoscaler.cells(group=DRA)
    assert ("devicetaintrules", "list") in served(hooked)
    assert sorted((f"{cell['resource']}/{cell['subresource']}".rstrip("/"), cell["verb"])
                  for cell in cells) == sorted(served(hooked))


def test_a_server_without_the_api(drarbac):
    installs = {"new": cluster_autoscaler(name="new"),
                "granted": cluster_autoscaler(name="granted", rules=[rule()]),
                "on": karpenter(name="on"), "old": cluster_autoscaler("1.34.1", name="old"),
                "off": karpenter(name="off", dra=False)}
    with Cluster(f"{DRA}/v1=false") as cluster:
        cluster.apply(installs.values())
        admin = drarbac.using(cluster.kubeconfig)
        found = {each["workload"]["name"]: each for each in admin.check().expect(1).autoscalers}
        upgraded = admin.check("--target-version=kubernetes=1.34").autoscalers
        fix = admin("fix", "--yes", "--service-account", installs["granted"].id).expect(1)
        assert cluster.api.get("ClusterRole", installs["granted"].patch_name) is None
    assert {name: each["verdict"] for name, each in found.items()} == {
        "new": "blocked", "granted": "blocked", "on": "blocked", "old": "ok", "off": "ok"}
    assert {each["workload"]["name"]: each["verdict"] for each in upgraded} == {
        "new": "gaps", "granted": "ok", "on": "gaps", "old": "ok", "off": "ok"}
    assert found["new"].required_dra == set(THE_THREE)
    advice = found["granted"].said("blocker", "api-not-served")
    assert f"{DRA}/v1" in advice and "allocation=false" not in advice + fix.stdout + fix.stderr


def test_the_exact_api_version_must_be_served(live):
    admin = live(cluster_autoscaler("1.33.0", args=["--enable-dynamic-resource-allocation"],
                                    rules=[rule()]))
    assert "v1beta1" in admin.check().expect(1).autoscaler.said("blocker", "api-not-served")
