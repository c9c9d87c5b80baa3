"""Random changes, judged with --with-cluster, then applied to the real server and judged live.

DRARBAC_CHANGES sets how many, and DRARBAC_SEED the seed.
"""
import copy
import json
import os
import random
from collections import Counter

from harness.api import path_of, path_to
from harness.cluster import Cluster
from harness.gitops import (CHECKOUT, helm_release, source, stream, tools_environment, under, write)
from harness.objects import (CLUSTER_AUTOSCALER_WRITES, THE_THREE, account_subject, binding,
                             cluster_autoscaler, group_subject, karpenter, new, role, rule,
                             user_subject, write_rules)
from harness.plans import destroyed, manifest, plan
from harness.programs import wait_for

CHANGES = int(os.environ.get("DRARBAC_CHANGES", 12))
SEED = int(os.environ.get("DRARBAC_SEED", 1))

NAMESPACE = "kube-system"
ACCOUNTS = ["grower", "spare"]
LEASE = write_rules(CLUSTER_AUTOSCALER_WRITES[-1:])
# Each binding keeps its role, as the server refuses to change that.
BOUND = {"main": "main", "devices": "devices", "gathered": "gathered", "built-in": "view",
         "dangling": "spare-part"}


def identity(item):
    return item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"]


class World:
    """Draws each object of a small cluster. Two draws of one have one identity."""

    def __init__(self, chance):
        self.chance = chance
        self.makers = [
            self.scaler, self.scaler_settings, self.karpenter, self.main_role, self.gathering_role,
            *[lambda name=name: self.part(name) for name in ("devices", "part", "spare-part")],
            *[lambda name=name: new("ServiceAccount", name, NAMESPACE) for name in ACCOUNTS],
            *[lambda name=name: binding(name, BOUND[name], self.subjects()) for name in BOUND],
            lambda: role("leader", LEASE if self.often() else [], NAMESPACE),
            lambda: binding("leader", "leader", self.subjects(), NAMESPACE, "Role")]

    def often(self):
        return self.chance.random() < 0.85

    def account(self):
        return ACCOUNTS[not self.often()]

    def scaler(self):
        install = cluster_autoscaler(self.chance.choice(["1.33.0", "1.34.0", "1.35.0", "1.35.0"]),
                                     name="grower")
        install.pod["serviceAccountName"] = self.account()
        return install.workload

    def karpenter(self):
        install = karpenter(self.chance.choice(["1.13.0", "1.14.0"]), namespace=NAMESPACE, env=[
            {"name": "IGNORE_DRA_REQUESTS",
             "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "ignore"}}}])
        install.pod["serviceAccountName"] = self.account()
        return install.workload

    def scaler_settings(self):
        return new("ConfigMap", "settings", NAMESPACE,
                   data={"ignore": self.chance.choice(["true", "false"])})

    def main_role(self):
        without = [] if self.often() else [self.chance.choice(["csinodes", "namespaces"])]
        rules = [*cluster_autoscaler(without=without).role["rules"],
                 *karpenter(without=without).role["rules"]]
        return role("main", [each for each in rules if each not in LEASE])

    def gathering_role(self):
        return new("ClusterRole", "gathered", aggregationRule={"clusterRoleSelectors": [
            {"matchLabels": {"part-of": self.chance.choice("aab")}}]})

    def part(self, name):
        made = role(name, [rule(self.chance.sample(THE_THREE, self.chance.choice([1, 2, 3])))])
        made["metadata"]["labels"] = self.chance.choice([
            {"part-of": "a"}, {"part-of": "b"}, {"other": "c"},
            {"rbac.authorization.k8s.io/aggregate-to-view": "true"}])
        return made

    def subjects(self):
        if self.often():
            return [account_subject(NAMESPACE, name) for name in ACCOUNTS]
        return [self.chance.choice([
            user_subject("nobody"), account_subject(NAMESPACE, self.account()),
            group_subject(f"system:serviceaccounts:{NAMESPACE}")])]

    def draw(self, share):
        made = [make() for make in self.makers if self.chance.random() < share]
        return {identity(item): item for item in made}


def is_aggregated(api):
    roles = {each["metadata"]["name"]: each for each in api.list("ClusterRole")}

    def rules(members):
        return {json.dumps(each, sort_keys=True) for member in members
                for each in member["rules"] or []}

    def is_whole(whole):
        [selector] = whole["aggregationRule"]["clusterRoleSelectors"]
        return rules([whole]) == rules(
            each for each in roles.values()
            if selector["matchLabels"].items() <= each["metadata"].get("labels", {}).items())

    return all(is_whole(roles[name]) for name in ("gathered", "view") if name in roles)


def settle(cluster):
    wait_for(lambda: is_aggregated(cluster.api), "aggregation")
    cluster.settle()


def gaps_of(permissions):
    return {tuple(each[key] for key in ("group", "resource", "subresource", "verb", "namespace",
                                        "name")) for each in permissions}


def outcome(result):
    return result.json["verdict"], {
        found["workload"]["name"]: (found["verdict"], gaps_of(
            found.cells(need="required", decision="not-allowed", conditional=False)))
        for found in result.autoscalers}


def said_of(found, code):
    return gaps_of(each for remark in found.remarks(code=code) for each in remark["permissions"])


def as_manifests(cluster, before, change, removed):
    """Each way gives its files, and the function that applies them."""
    cluster.apply(before.values())
    return {"change.yaml": stream(change.values(), new("ConfigMap", "unrelated", NAMESPACE))}, \
        lambda: cluster.apply(change.values())


def chart(items):
    return under("things", {
        "Chart.yaml": json.dumps({"apiVersion": "v2", "name": "things", "version": "1.0.0"}),
        "templates/all.yaml": stream(items.values())})


def as_release(cluster, before, change, removed):
    def upgrade(items):
        write(cluster.folder, chart(items))
        cluster.run("helm", "upgrade", "--install", "things", cluster.folder / "things",
                    "-n", NAMESPACE)

    held = {key: item for key, item in before.items() if key in change or key in removed}
    cluster.apply(item for key, item in before.items() if key not in held)
    upgrade(held)
    release = [helm_release("things", chart="./things", source_kind="GitRepository"),
               source("https://git.example/team/platform.git", "GitRepository")]
    return {**chart(change), "release.yaml": release}, lambda: upgrade(change)


def as_plan(cluster, before, change, removed):
    def apply():
        cluster.delete(removed.values())
        cluster.apply(change.values())

    cluster.apply(before.values())
    return {"plan.json": plan(
        *(manifest(item, f"made{number}") for number, item in enumerate(change.values())),
        *(destroyed(manifest(item, f"gone{number}"))
          for number, item in enumerate(removed.values())))}, apply


WAYS = [as_plan, as_release, as_plan, as_manifests]


def test_a_change_is_judged_as_it_turns_out(drarbac, tmp_path):
    chance = random.Random(SEED)
    world, seen, env = World(chance), Counter(), tools_environment(tmp_path)
    with Cluster() as cluster:
        cluster.start_role_aggregation()
        cluster.apply(karpenter(namespace=NAMESPACE).workload)
        cluster.delete(karpenter(namespace=NAMESPACE).workload)
        admin = drarbac.using(cluster.kubeconfig)
        for number in range(CHANGES):
            way = WAYS[number % len(WAYS)]
            before, change = world.draw(0.9), world.draw(0.2)
            removed = {key: item for key, item in before.items()
                       if key not in change and chance.random() < 0.1}
            files, apply = way(cluster, before, copy.deepcopy(change), removed)
            settle(cluster)
            write(tmp_path / str(number), {**CHECKOUT, **files})
            _, today = outcome(admin.check())
            with cluster.audit() as events:
                foreseen = admin.check("--with-cluster", "--kubeconfig", cluster.kubeconfig,
                                       "--render", "-R", "-f", number, env=env)
            ours = [event for event in events if "drarbac" in event["userAgent"]]
            assert ours and {event["verb"] for event in ours} <= {"get", "list"}
            assert not [event for event in ours if "secrets" in event["requestURI"]]
            apply()
            settle(cluster)
            verdict, after = outcome(admin.check())
            assert outcome(foreseen) == (verdict, after), f"change {number}, in {tmp_path}"
            for found in foreseen.autoscalers:
                name = found["workload"]["name"]
                old = today.get(name, (None, set()))[1]
                assert said_of(found, "there-today") == after[name][1] & old, (number, found)
                assert (said_of(found, "brought-by-change") | said_of(found, "perhaps-today")
                        == after[name][1] - old), (number, found)
                seen.update({found["verdict"], *found.codes("cause"), *found.codes("note")})
            seen["changed"] += today != after
            clear(cluster, before, change)
    print(CHANGES, "changes,", {key: seen[key] for key in (
        "changed", "ok", "gaps", "blocked", "unknown", "brought-by-change", "there-today",
        "mended-by-change")}, "and no disagreement")
    assert seen["changed"] > CHANGES / 4
    assert all(seen[key] for key in ("ok", "gaps", "brought-by-change", "there-today"))


def clear(cluster, *drawn):
    """Quicker than reset(), as it leaves Karpenter's CRDs."""
    for item in {key: item for each in drawn for key, item in each.items()}.values():
        cluster.api.request("DELETE", path_to(item))
    cluster.api.call("DELETE", path_of("Secret", namespace=NAMESPACE))
