"""Needs that only warn, until an object in the cluster or the files makes them certain."""
import pytest

from harness.cluster_api import INFRASTRUCTURE, TEMPLATES, node_group, scaler
from harness.objects import REVIEW, SEARCH, cluster_autoscaler, grant, karpenter, rule
from harness.withholding import gaps, parse, warned, withhold

DELETE_PODS = "delete pods"
READ_TEMPLATES = f"list,watch {TEMPLATES}.{INFRASTRUCTURE}"
BUFFERS = "autoscaling.x-k8s.io"
TEMPLATE_WRITES = parse("get,create,update podtemplates")
FINALIZERS = parse(f"update capacitybuffers.{BUFFERS}/finalizers")


def node_pool(name, **fields):
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": name},
            "spec": {"template": {"spec": {"expireAfter": "720h", **fields}}}}


def test_a_drain_deadline_in_the_files_makes_it_delete_pods(drarbac):
    install = withhold(karpenter(dra=False), DELETE_PODS)
    found = drarbac.reading(install, node_pool("calm")).check().expect(0).autoscaler
    assert warned(found) == parse(DELETE_PODS)
    found = drarbac.reading(install, node_pool("calm"),
                            node_pool("hasty", terminationGracePeriod="1h")).check().autoscaler
    assert gaps(found) == parse(DELETE_PODS) and "hasty" in found.said("effect")


def test_a_drain_deadline_in_the_cluster_does_too(live, cluster, drarbac):
    admin = live(karpenter(dra=False))
    with cluster.audit() as events:
        admin.check().expect(0)
    assert not [event for event in events if "/nodepools" in event["requestURI"]]

    live(withhold(karpenter(dra=False), DELETE_PODS)).check().expect(0)
    cluster.api.call("POST", "/apis/karpenter.sh/v1/nodepools",
                     node_pool("hasty", terminationGracePeriod="1h"))
    assert gaps(admin.check().autoscaler) == parse(DELETE_PODS)
    blind = drarbac.using(cluster.token_user(SEARCH, REVIEW)).check().expect(2).autoscaler
    assert "may not list nodepools" in blind.said("unknown", "unseen-objects")


@pytest.mark.parametrize("replicas, metadata, flags, verdict", [
    (1, {}, [], "ok"), (0, {}, [], "gaps"), (0, {"annotations": {}}, [], "gaps"),
    (0, {}, ["--node-group-auto-discovery=clusterapi:clusterName=other"], "ok")])
def test_a_group_at_zero_makes_it_read_the_template(drarbac, replicas, metadata, flags, verdict):
    group = node_group(**metadata)
    group["spec"]["replicas"] = replicas
    install = withhold(scaler(*flags, version="1.33.2"), READ_TEMPLATES)
    found = drarbac.reading(install, group).check().autoscaler
    assert (found["verdict"], gaps(found)) == (
        verdict, parse(READ_TEMPLATES) if verdict == "gaps" else set())


def buffer(kind=None, group=None, **spec):
    target = {"scalableRef": {"apiGroup": group, "kind": kind, "name": "web"}} if kind else {
        "podTemplateRef": {"name": "web"}}
    return {"apiVersion": f"{BUFFERS}/v1beta1", "kind": "CapacityBuffer",
            "metadata": {"name": "spare", "namespace": "shop"}, "spec": {**target, **spec}}


def buffer_controller(*rules):
    return cluster_autoscaler(args=["--capacity-buffer-controller-enabled"], rules=[
        rule(["*"], ["list", "watch"], "*"),
        rule(["capacitybuffers/status"], ["update"], BUFFERS), *rules])


@pytest.mark.parametrize("item, lacks, warns", [
    (buffer(), set(), TEMPLATE_WRITES),
    (buffer("Deployment", "apps"), TEMPLATE_WRITES, parse("get deployments.apps/scale")),
    (buffer("Job", "batch"), TEMPLATE_WRITES, set()),
    (buffer("Proxy", "mesh.example"), TEMPLATE_WRITES | parse("get proxies.mesh.example/scale"),
     set()),
    (buffer("Proxy", "mesh.example", provisioningStrategy="example/standby"), set(),
     TEMPLATE_WRITES)])
def test_a_buffer_needs_what_its_scalable_ref_names(drarbac, item, lacks, warns):
    found = drarbac.reading(buffer_controller(), item).check().autoscaler
    assert (gaps(found), warned(found)) == (lacks, warns)


def test_a_role_in_the_buffers_namespace_will_do(drarbac):
    install = buffer_controller()
    local = grant("local", [rule(["podtemplates"], ["get", "create", "update"], ""),
                            rule(["proxies/scale"], ["get"], "mesh.example", ["web"])],
                  install.subject, "shop")
    drarbac.reading(install, local, buffer("Proxy", "mesh.example")).check().expect(0)


def test_on_openshift_a_buffer_with_a_scalable_ref_needs_its_finalizers(live, cluster, drarbac):
    cluster.define(BUFFERS, "capacitybuffers", "CapacityBuffer", "v1beta1", "Namespaced")
    cluster.define("config.openshift.io", "clusterversions", "ClusterVersion")
    admin = live(buffer_controller(rule(["podtemplates"], ["get", "create", "update"], "")))
    admin.check().expect(0)
    cluster.ensure_namespace("shop")
    cluster.api.call("POST", f"/apis/{BUFFERS}/v1beta1/namespaces/shop/capacitybuffers",
                     buffer("Job", "batch"))
    assert gaps(admin.check().autoscaler) == FINALIZERS
    blind = drarbac.using(cluster.token_user(SEARCH, REVIEW)).check().autoscaler
    assert not gaps(blind) and "may not list capacitybuffers" in blind.said("unknown")
