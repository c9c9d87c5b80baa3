"""The real kube-scheduler, under the role that `requirements` prints and with parts withheld."""
import pytest
import yaml

from harness.components import ALL, mount_config, program
from harness.scheduler import Scheduler
from harness.withholding import gaps, parse

pytestmark = pytest.mark.plain

LEASE = ("batch", "placer-lock")
NAMED = "--service-account=batch/placer"


def without(rules, permissions):
    return [{**each, "resources": [resource], "verbs": [verb]}
            for each in rules for resource in each["resources"] for verb in each["verbs"]
            if (each["apiGroups"][0], resource, verb) not in permissions]


@pytest.fixture
def install(drarbac, live, cluster):
    """`install(withheld)` describes the scheduler to the cluster, and grants it all but that."""
    release = cluster.api.call("GET", "/version")["gitVersion"]

    def load(withheld=()):
        rbac = list(yaml.safe_load_all(drarbac(
            "requirements", "kube-scheduler", "-o", "rbac", NAMED, f"--target-version={release}",
            "--", f"--leader-elect-resource-namespace={LEASE[0]}",
            f"--leader-elect-resource-name={LEASE[1]}").expect(0).stdout))
        for item in rbac:
            if withheld and "rules" in item:
                item["rules"] = without(item["rules"], withheld)
        placer = program(f"kube-scheduler:{release}", name="placer")
        config = mount_config(placer, "config", {
            "leaderElection": {"resourceNamespace": LEASE[0], "resourceName": LEASE[1]},
            "profiles": [{"schedulerName": "placer"}]})
        return live(placer.account, placer.workload, config, rbac)
    return load


def test_it_binds_a_pod_with_a_claim_under_exactly_the_printed_role(install, cluster):
    admin = install()
    with Scheduler(cluster, "batch", "placer", lease=LEASE) as scheduler:
        pod = scheduler.add_pod("trainer", **scheduler.add_claim("gpu"))
        assert scheduler.await_binding(pod) == scheduler.node
        admin.check(ALL, "--fail-on=warning").expect(0)
        assert "forbidden" not in scheduler.log.read_text()


@pytest.mark.parametrize("permission", [
    "list resourceslices.resource.k8s.io", "get leases.coordination.k8s.io",
    "create leases.coordination.k8s.io", "create pods/binding",
    "update resourceclaims.resource.k8s.io", "update resourceclaims.resource.k8s.io/status"])
def test_without_one_permission_it_does_not_until_fix_grants_that(install, cluster, permission):
    [(_, resource, verb)] = withheld = parse(permission)
    admin = install(withheld)
    with Scheduler(cluster, "batch", "placer", lease=LEASE) as scheduler:
        pod = scheduler.add_pod("trainer", **scheduler.add_claim("gpu"))
        scheduler.await_refusal(verb, resource)
        assert gaps(admin.check(ALL).expect(1).autoscaler) == withheld
        assert scheduler.node_of(pod) is None
        admin("fix", "--yes", "--allow-writes", NAMED).expect(0)
        assert scheduler.await_binding(pod) == scheduler.node
        admin.check(ALL).expect(0)
