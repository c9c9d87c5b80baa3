"""Cluster Autoscaler with the Cluster API provider: its node groups, and its two identities."""
import shlex

import pytest
import yaml

from harness.cluster_api import (CACHES, GROUP, INFRASTRUCTURE, TEMPLATES, cluster_api_served,
                                 management_rules, node_group, scaler)
from harness.objects import REVIEW, SEARCH, grant, rule
from harness.withholding import gaps, parse, warned, withhold

READ_TEMPLATES = f"list,watch {TEMPLATES}.{INFRASTRUCTURE}"
AUTHORITATIVE = "--clusterapi-cloud-config-authoritative"


def test_it_is_blocked_where_cluster_api_is_not_served(live):
    found = live(scaler(rules=[])).check().autoscaler
    assert found["verdict"] == "blocked" and GROUP in found.said("blocker", "api-not-served")


def test_the_group_comes_from_its_variable(drarbac):
    install = scaler(env=[{"name": "CAPI_GROUP", "value": "machine.example"}])
    found = drarbac.reading(install, node_group(group="machine.example")).check().autoscaler
    assert gaps(found) == {("machine.example", *rest) for _, *rest in set().union(
        *(parse(f"list,watch {name}") for name in CACHES), parse("get,update machines"),
        parse("get,patch machinedeployments/scale"))}


@pytest.mark.parametrize("version, verb", [("1.32.7", "update"), ("1.33.0", "patch")])
def test_the_verb_that_resizes_follows_the_release(drarbac, version, verb):
    install = withhold(scaler(version=version), f"patch,update machinedeployments.{GROUP}/scale")
    assert gaps(drarbac.reading(install, node_group()).check().autoscaler) == parse(
        f"{verb} machinedeployments.{GROUP}/scale")


@pytest.mark.parametrize("flags, verdict", [([], "ok"), (["--enable-dra"], "gaps")])
def test_before_1_35_templates_only_warn_unless_dra_is_on(drarbac, flags, verdict):
    install = withhold(scaler(version="1.34.1"), READ_TEMPLATES)
    found = drarbac.reading(install, node_group()).check(*flags).autoscaler
    assert (found["verdict"], gaps(found) | warned(found)) == (verdict, parse(READ_TEMPLATES))


def test_before_1_35_it_warns_if_no_template_at_all_can_be_read(drarbac):
    install = scaler(version="1.34.1")
    assert warned(drarbac.reading(install).check().expect(0).autoscaler) == set()
    found = drarbac.reading(withhold(install, READ_TEMPLATES)).check().expect(0).autoscaler
    assert f"may lack list and watch on *.{INFRASTRUCTURE}." in found.said("warning", "recommended")


def test_groups_that_name_no_template_need_none(drarbac):
    group = node_group()
    group["spec"]["template"]["spec"] = {"providerSpec": {}}
    drarbac.reading(withhold(scaler(), READ_TEMPLATES), group).check().expect(0)


def test_the_command_for_the_other_side_runs_for_a_release_below_the_catalog(live):
    admin = live(scaler("--kubeconfig=/a", version="1.21.0"))
    [remark] = admin.check().autoscaler.remarks(code="other-identity")
    words = shlex.split(remark["command"])
    assert admin.check(*words[words.index("--self"):]).autoscaler["judgedAs"] == "1.22"


def test_a_template_may_be_in_a_group_below_the_usual_one(drarbac):
    rules = [*management_rules(),
             rule(["vspheremachinetemplates"], ["list", "watch"], f"vmware.{INFRASTRUCTURE}")]
    drarbac.reading(withhold(scaler(rules=rules), READ_TEMPLATES)).check().expect(0)


def test_a_log_tells_the_template_kind_where_no_group_is_seen(drarbac, tmp_path):
    install = withhold(scaler(), READ_TEMPLATES)
    (tmp_path / "its.log").write_text(
        f'{TEMPLATES}.{INFRASTRUCTURE} is forbidden: User "system:serviceaccount:'
        f'{install.namespace}:{install.name}" cannot list resource "{TEMPLATES}" in API group '
        f'"{INFRASTRUCTURE}" at the cluster scope\n')
    found = drarbac.reading(install).check("--log-file=its.log").autoscaler
    assert (found["verdict"], gaps(found)) == ("gaps", parse(READ_TEMPLATES))


@pytest.mark.parametrize("code", ["upgrade", "enable-dra"])
def test_the_command_in_a_heads_up_grants_the_templates(drarbac, tmp_path, code):
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all(
        [*withhold(scaler(version="1.34.1"), READ_TEMPLATES), node_group()]))
    [remark] = drarbac.check("-f", "all.yaml").autoscaler.remarks("heads-up", code)
    assert TEMPLATES in drarbac(*shlex.split(remark["command"])[2:]).expect(0).stdout


def test_a_side_of_which_nothing_is_asked_leaves_no_doubt(drarbac):
    run = drarbac.reading(scaler("--cloud-config=/b"))
    run.check("--dra-only").expect(0)
    [remark] = run.check("--reads-only").expect(2).autoscaler.remarks(code="other-identity")
    assert " --reads-only " in remark["command"]


class TestWithItsKinds:
    @pytest.fixture(scope="class")
    def kinds(self, server):
        with cluster_api_served(server) as served:
            yield served

    @pytest.fixture
    def live(self, kinds, admin):
        def load(*items):
            kinds.apply(*items)
            return admin
        yield load
        kinds.reset()

    def test_each_withheld_permission_is_named_and_no_other(self, either):
        texts = [*(f"list,watch {name}.{GROUP}" for name in CACHES), READ_TEMPLATES,
                 *(f"{verb} machinedeployments.{GROUP}/scale" for verb in ("get", "patch")),
                 *(f"{verb} machines.{GROUP}" for verb in ("get", "update"))]
        result = either(node_group(), scaler(name="whole"), [
            withhold(scaler(name=f"case-{index}"), text) for index, text in enumerate(texts)])
        found = {each["workload"]["name"]: each for each in result.check().autoscalers}
        assert found["whole"]["verdict"] == "ok"
        for index, text in enumerate(texts):
            case = found[f"case-{index}"]
            assert (case["verdict"], gaps(case)) == ("gaps", parse(text))

    def test_only_the_kinds_of_node_groups_that_it_scales_are_required(self, either):
        owner = {"apiVersion": f"{GROUP}/v1", "kind": "MachineDeployment", "name": "a", "uid": "1"}
        other = ("OtherMachineTemplate", f"{INFRASTRUCTURE}/v1")
        not_scaled = [
            node_group("owned", kind="MachineSet", ownerReferences=[owner], template=other),
            node_group("fixed", kind="MachinePool", annotations={}, template=other),
            node_group("bare", kind="MachineSet", labels={"pool": "b"}, template=other)]
        result = either(node_group(labels={"pool": "a"}), not_scaled, scaler(name="all"),
                        scaler("--node-group-auto-discovery=clusterapi:pool=a", name="some"))
        everything, some = result.check().autoscalers
        assert some["verdict"] == "ok"
        assert gaps(everything) == parse(f"get,patch machinesets.{GROUP}/scale") | parse(
            f"list,watch othermachinetemplates.{INFRASTRUCTURE}")

    def test_a_role_serves_for_the_discovery_namespace_and_no_other(self, either):
        installs = [scaler(*flags, name=name, rules=[]) for name, flags in (
            ("here", ["--node-group-auto-discovery=clusterapi:clusterName=guest,namespace=fleet",
                      "--node-group-auto-discovery=clusterapi:namespace=second"]),
            ("wide", []))]
        here, wide = either(node_group(), installs, [
            grant(install.name, management_rules(), install.subject, "fleet")
            for install in installs]).check().autoscalers
        assert here["verdict"] == "ok"
        # Its caches are cluster-wide, but it resizes only the groups that there are.
        assert {verb for _, _, verb in gaps(wide)} == {"list", "watch"}

    def test_with_no_group_in_sight_any_scale_will_do_but_a_template_must_be_readable(self, either):
        scale = f"get,patch,update machinedeployments.{GROUP}/scale"
        pools = [*management_rules(), rule(["machinepools/scale"], ["get", "patch"], GROUP)]
        by_pools, no_scale, no_template = either(
            withhold(scaler(name="a", rules=pools), scale), withhold(scaler(name="b"), scale),
            withhold(scaler(name="c"), READ_TEMPLATES)).check().autoscalers
        assert by_pools["verdict"] == "ok"
        assert gaps(no_scale) == parse(f"get,patch machinedeployments.{GROUP}/scale")
        assert (no_template.codes("unknown"), gaps(no_template)) == ({"unseen-objects"}, set())

    def test_groups_that_the_caller_may_not_list_are_no_pass(self, live, cluster, drarbac):
        live(scaler(), node_group(kind="MachineSet"))
        found = drarbac.using(cluster.token_user(SEARCH, REVIEW)).check().expect(2).autoscaler
        assert "may not list" in found.said("unknown", "unseen-objects")

    # The flags; whether its own account serves the workload side, and the management side.
    @pytest.mark.parametrize("flags, own_workload, own_management", [
        ([], True, True),
        (["--cloud-config=/b"], True, False),
        (["--kubeconfig=/a", AUTHORITATIVE], False, True),
        (["--kubeconfig=/a", "--cloud-config=/b"], False, False),
        (["--kubeconfig=/a"], False, False)])
    def test_each_identity_is_checked_for_its_side(self, live, cluster, drarbac, flags,
                                                   own_workload, own_management):
        lacking = ("create pods/eviction", f"update machines.{GROUP}")
        broken = withhold(scaler(*flags, name="broken"), *lacking)
        admin = live(broken, scaler(*flags, name="whole"), node_group(), grant(
            "see-groups", [rule(CACHES, ["list"], GROUP)], broken.subject))
        sides = [parse(text) for text in lacking]
        own = set().union(*(side for side, is_own in zip(sides, (own_workload, own_management))
                            if is_own))

        found, whole = admin.check().autoscalers
        assert (found["verdict"], gaps(found)) == ("gaps" if own else "unknown", own)
        assert whole["verdict"] == ("unknown" if flags else "ok")
        ignoring = admin.check("--ignore-other-identity").autoscalers[1]
        assert (ignoring["verdict"], ignoring["coverage"]) == ("ok", "partial" if flags else "full")

        # Run as that same account, the commands for the other sides find just the other gaps.
        elsewhere = set()
        kubeconfig = cluster.write_kubeconfig(
            {"token": cluster.account_token(broken.namespace, broken.name)})
        for remark in found.remarks(code="other-identity"):
            words = shlex.split(remark["command"].replace("ITS_KUBECONFIG", str(kubeconfig)))
            other = drarbac.check(*words[3:]).expect(1).autoscaler
            assert not gaps(other) & elsewhere
            elsewhere |= gaps(other)
        assert elsewhere == set().union(*sides) - own
