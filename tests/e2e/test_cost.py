"""What a check costs in requests, connections and bytes, and that cheapness loses nothing."""
import base64
import collections
import random

import pytest

from harness.loopback import Relay, serving
from harness.objects import cluster_autoscaler, karpenter, rule, workload


def through(relay, drarbac, cluster):
    return drarbac.using(cluster.write_kubeconfig(
        {"token": cluster.tokens["admin"]}, {**cluster.connection(), "server": relay.url}))


def count_requests(events):
    return collections.Counter(
        (event["verb"], event.get("objectRef", {}).get("resource")) for event in events)


class TestSmallCluster:
    def test_a_pass_takes_one_connection_and_lists_no_rbac(self, drarbac, cluster):
        cluster.apply(cluster_autoscaler(rules=[rule()]))
        with serving(Relay(cluster.port)) as relay, cluster.audit() as events:
            found = through(relay, drarbac, cluster).check().expect(0).autoscaler
        requests = count_requests(events)
        assert relay.connections == 1
        assert requests.pop(("create", "subjectaccessreviews")) == len(found["permissions"])
        assert {resource for verb, resource in requests if verb == "list"} == {
            "deployments", "statefulsets", "daemonsets"}
        assert sum(requests.values()) <= 10, requests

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


FILLERS, FILLER_BYTES = 650, 4000
OPAQUE = "registry.example/platform/release:v1.35.0"


def disguised(namespace, name="scaler", container="main", labels=None):
    """Cluster Autoscaler under an image name that gives nothing away."""
    install = cluster_autoscaler(namespace=namespace, name=name, image=OPAQUE)
    install.container["name"] = container
    return install.mark(labels=labels or {})


class TestBigCluster:
    """Several pages of other Deployments sort ahead of the autoscalers."""

    @pytest.fixture(scope="class")
    def big(self, server):
        chance = random.Random(1)
        server.apply(workload(f"web-{number}", "a", "registry.example/web:1", args=[
            base64.b64encode(chance.randbytes(FILLER_BYTES)).decode()])
            for number in range(FILLERS))
        yield server
        server.reset()

    @staticmethod
    def search(drarbac, big, installs, *arguments):
        """The namespaces of what was found, and the bytes that it took."""
        big.apply(installs)
        with serving(Relay(big.port)) as relay:
            found = through(relay, drarbac, big).check(*arguments).autoscalers
        big.delete(installs)
        assert relay.connections == 1
        return sorted(each["workload"]["namespace"] for each in found), relay.bytes_received

    def test_the_cheap_search_loses_nothing(self, drarbac, big):
        installs = [
            cluster_autoscaler(namespace="by-image", name="scaler"),
            karpenter(namespace="by-image-too", name="scaler"),
            disguised("by-name", name="cluster-autoscaler"),
            disguised("by-container", container="aws-cluster-autoscaler"),
            *(disguised(f"by-label-{index}", name=f"labelled-{index}",
                        labels={key: "cluster-autoscaler"})
              for index, key in enumerate(["app", "k8s-app", "role", "app.kubernetes.io/name"])),
            disguised("by-chart-label", name="charted",
                      labels={"app.kubernetes.io/name": "aws-cluster-autoscaler"})]
        namesake = workload("scaler", "namesake", "registry.example/web:1")
        found, received = self.search(drarbac, big, [installs, namesake])
        assert found == sorted(install.namespace for install in installs)
        assert received < FILLERS * FILLER_BYTES

    def test_the_full_search_runs_when_the_cheap_one_finds_none(self, drarbac, big):
        found, received = self.search(drarbac, big, [disguised("by-executable")])
        assert found == ["by-executable"] and received > FILLERS * FILLER_BYTES

    def test_a_result_that_rests_on_the_cheap_search_says_so(self, drarbac, big):
        install = cluster_autoscaler(rules=[rule()])
        big.apply(install)
        report = drarbac.using(big.kubeconfig).check()
        big.delete(install)
        assert [remark["code"] for remark in report.expect(0).cluster["remarks"]] == ["sifted"]

    def test_a_hit_that_is_filtered_out_does_not_count_as_found(self, drarbac, big):
        found, _ = self.search(drarbac, big, [disguised("by-executable"), karpenter()],
                               "--component=cluster-autoscaler")
        assert found == ["by-executable"]
