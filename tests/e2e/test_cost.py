"""What a check costs in requests, connections and bytes, and that size changes no verdict."""
import collections
import dataclasses
import itertools

from harness.api import path_of
from harness.faulty import Upstream, front
from harness.loopback import Relay, serving
from harness.objects import cluster_autoscaler, karpenter, rule, workload


def through(relay, drarbac, cluster):
    return drarbac.using(cluster.write_kubeconfig(
        {"token": cluster.tokens["admin"]}, {**cluster.connection(), "server": relay.url}))


def count_requests(events):
    """A listing by label is small, and counts as the verb `select`."""
    return collections.Counter(
        ("select" if "labelSelector=" in event["requestURI"] else event["verb"],
         event.get("objectRef", {}).get("resource")) for event in events)


class TestSmallCluster:
    def test_a_pass_takes_one_connection_and_lists_no_rbac_whole(self, drarbac, cluster):
        cluster.apply(cluster_autoscaler(rules=[rule()]))
        with serving(Relay(cluster.port)) as relay, cluster.audit() as events:
            found = through(relay, drarbac, cluster).check().expect(0).autoscaler
        requests = count_requests(events)
        assert relay.connections == 1
        # One more makes RBAC tell of bindings to absent roles.
        assert requests.pop(("create", "subjectaccessreviews")) == len(found["permissions"]) + 1
        assert {resource for verb, resource in requests if verb == "list"} == {
            "deployments", "statefulsets", "daemonsets", "cronjobs"}
        assert sum(requests.values()) <= 16, requests
        cached = [event for event in events if "resourceVersion=0" in event["requestURI"]]
        assert set(count_requests(cached)) == {
            ("select", "clusterrolebindings"), ("select", "rolebindings")}

    def test_only_reviews_roles_and_the_status_come_after_the_search(self, live, cluster):
        """A check that read the account only after the search would wait here for ever."""
        admin, upstream = live(cluster_autoscaler(rules=[rule()])), Upstream(cluster)
        awaited = ("/serviceaccounts/", "/clusterroles/kubectl-drarbac", "labelSelector=")

        def late(body):
            while not all(any(part in request.path for request in served.requests)
                          for part in awaited):
                yield b""
            yield body

        def handle(request):
            real = upstream(request)
            is_last = "/daemonsets?" in request.path
            return dataclasses.replace(real, body=late(real.body)) if is_last else real
        with front(upstream, handle) as served:
            admin.check(f"--server={served.url}").expect(0)
        later = itertools.dropwhile(lambda path: not path.endswith("/subjectaccessreviews"),
                                    (request.path for request in served.requests))
        assert {path.split("/")[-2] for path in later if "reviews" not in path} == {
            "clusterroles", "roles", "configmaps"}

    def test_an_account_is_asked_each_question_once(self, live, cluster):
        def requests():
            with cluster.audit() as events:
                admin.check().expect(1)
            return count_requests(events)
        admin = live(karpenter())
        alone = requests()
        cluster.apply(karpenter(kind="DaemonSet"), karpenter(kind="StatefulSet"))
        assert requests() == alone

    def test_bindings_are_listed_once_however_many_accounts_have_gaps(self, live, cluster):
        admin = live([cluster_autoscaler(name=f"scaler-{number}") for number in range(3)])
        with cluster.audit() as events:
            admin.check().expect(1)
        assert count_requests(events)["list", "clusterrolebindings"] == 1


OPAQUE = "registry.example/platform/release:v1.35.0"


def test_size_changes_no_verdict(drarbac, cluster):
    """Behind 601 Deployments and a passing autoscaler, one that only its executable gives away."""
    cluster.apply(cluster_autoscaler(namespace="a", rules=[rule()]),
                  cluster_autoscaler(namespace="z", name="scaler", image=OPAQUE))
    for number in range(601):
        cluster.api.call("POST", path_of("Deployment", namespace="a"),
                         workload(f"web-{number}", "a", "registry.example/web:1"))
    with serving(Relay(cluster.port)) as relay, cluster.audit() as events:
        found = through(relay, drarbac, cluster).check().expect(1).autoscalers
    assert {each["workload"]["namespace"]: each["verdict"] for each in found} == {
        "a": "ok", "z": "gaps"}
    assert relay.connections == 1 and count_requests(events)["list", "deployments"] == 2
