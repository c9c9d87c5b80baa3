"""Random RBAC, put to the local evaluator (`check -f`) and to the real server.

DRARBAC_QUESTIONS sets how many questions to ask at least, and DRARBAC_SEED the seed.
"""
import os
import random

from harness.cluster import Cluster
from harness.objects import (DRA, THE_THREE, account_subject, binding, cluster_autoscaler, flatten,
                             group_subject, new, role, user_subject)
from harness.programs import wait_for

QUESTIONS = int(os.environ.get("DRARBAC_QUESTIONS", 1200))
SEED = int(os.environ.get("DRARBAC_SEED", 1))

ACCOUNTS = [(namespace, name) for namespace in ("a", "a-b") for name in ("c", "b-c", "d")]
GROUPS = [DRA] * 6 + ["*", "*", "", "apps", "storage.k8s.io", "*.k8s.io", f"{DRA}/v1"]
RESOURCES = [*THE_THREE * 2, "*", "*", "resourceclaimtemplates", "resourceclaims/status",
             "*/status", "resourceclaims/*", "*/*", "resource*", "ResourceClaims", "status", "pods",
             "nodes", "daemonsets", "csinodes"]
VERBS = ["get", "list", "list", "watch", "watch", "*", "create", "update", "patch", "delete",
         "deletecollection", "LIST"]
# Each selector is given as a ClusterRole holds it, and as a query. Each asks for the label
# "pool", so that none takes in the server's own roles, which the files do not hold.
LEAF_SELECTORS = [
    ({"matchLabels": {"pool": "x"}}, "pool=x"),
    ({"matchLabels": {"pool": "y", "extra": "1"}}, "pool=y,extra=1"),
    ({"matchExpressions": [{"key": "pool", "operator": "In", "values": ["x", "y"]},
                           {"key": "extra", "operator": "DoesNotExist"}]}, "pool in (x,y),!extra"),
    ({"matchExpressions": [{"key": "pool", "operator": "Exists"},
                           {"key": "extra", "operator": "NotIn", "values": ["1"]}]},
     "pool,extra notin (1)"),
]
NESTED_SELECTOR = ({"matchLabels": {"aggregate": "inner"}}, "aggregate=inner")


class World:
    """One random set of roles and bindings around ACCOUNTS."""

    def __init__(self, chance):
        self.chance = chance
        self.queries = {}
        roles = [self.plain_role(f"r{number}") for number in range(8)]
        # Every selector takes in one of these two: one that took in nothing would be `unknown`.
        roles[0]["metadata"]["labels"] = {"pool": "x"}
        roles[1]["metadata"]["labels"] = {"pool": "y", "extra": "1"}
        roles += [self.aggregated_role("inner", chance.sample(LEAF_SELECTORS, 1)),
                  self.aggregated_role("outer", [NESTED_SELECTOR, chance.choice(LEAF_SELECTORS)])]
        names = [item["metadata"]["name"] for item in roles]
        # Only this account's answers may hang on a role that the files lack.
        self.unsure = chance.choice(ACCOUNTS)
        self.objects = list(flatten([
            roles, role("r0", [self.rule()], "a"),
            [binding(f"b{number}", chance.choice(names), self.subjects()) for number in range(9)],
            binding("local", "r0", self.subjects(), "a", "Role"),
            binding("local", chance.choice(names), self.subjects(), "a-b"),
            binding("dangling", "absent", [account_subject(*self.unsure)]),
            [[install.account, install.workload] for install in (
                cluster_autoscaler(namespace=space, name=name) for space, name in ACCOUNTS)]]))

    def some(self, choices, most):
        return self.chance.sample(choices, self.chance.randint(1, most))

    def rule(self):
        if self.chance.random() < 0.05:
            return {"nonResourceURLs": ["*"], "verbs": ["*"]}
        made = {"apiGroups": self.some(GROUPS, 2), "resources": self.some(RESOURCES, 4),
                "verbs": self.some(VERBS, 4)}
        if self.chance.random() < 0.2:
            made["resourceNames"] = self.chance.choice([["one"], ["*"], [""], []])
        return made

    def plain_role(self, name):
        made = role(name, [self.rule() for _ in range(self.chance.randint(0, 4))])
        labels = {"pool": self.chance.choice("xyz"), "extra": self.chance.choice("12")}
        made["metadata"]["labels"] = dict(self.some(list(labels.items()), 2))
        return made

    def aggregated_role(self, name, selectors):
        made = new("ClusterRole", name, aggregationRule={
            "clusterRoleSelectors": [selector for selector, _ in selectors]})
        made["metadata"]["labels"] = {"aggregate": name}
        self.queries[name] = [query for _, query in selectors]
        return made

    def subjects(self):
        namespace, name = self.chance.choice(ACCOUNTS)
        user = f"system:serviceaccount:{namespace}:{name}"
        return self.some([
            *[account_subject(namespace, name)] * 4, account_subject("other", name),
            user_subject(user), user_subject(name), user_subject("system:serviceaccounts"),
            user_subject("*"), group_subject(user), group_subject("system:unauthenticated"),
            group_subject(f"system:serviceaccounts:{namespace}"),
            group_subject(self.chance.choice(["system:serviceaccounts", "system:authenticated"])),
        ], 2)

    def is_aggregated(self, api):
        return all(each in (api.get("ClusterRole", name)["rules"] or [])
                   for name, queries in self.queries.items() for query in queries
                   for source in api.list("ClusterRole", query) for each in source["rules"] or [])


def server_allows(api, account, cell):
    groups = ["system:serviceaccounts", f"system:serviceaccounts:{account[0]}",
              "system:authenticated"]
    attributes = {key: cell[key] for key in ("group", "resource", "subresource", "verb")}
    return api.review("system:serviceaccount:" + ":".join(account), groups, **attributes)["allowed"]


def test_the_local_evaluator_agrees_with_the_server(drarbac):
    chance = random.Random(SEED)
    answers = []
    with Cluster() as cluster:
        cluster.start_role_aggregation()
        while len(answers) < QUESTIONS:
            world = World(chance)
            cluster.apply(world.objects)
            wait_for(lambda: world.is_aggregated(cluster.api), "aggregation")
            cluster.settle()
            autoscalers = drarbac.reading(world.objects).check().autoscalers
            assert len(autoscalers) == len(ACCOUNTS)
            for found in autoscalers:
                account = (found["serviceAccount"]["namespace"], found["serviceAccount"]["name"])
                refusal = "unknown" if account == world.unsure else "not-allowed"
                for cell in found["permissions"]:
                    answers.append(server_allows(cluster.api, account, cell))
                    assert cell["decision"] == ("allowed" if answers[-1] else refusal), (
                        account, cell, world.objects)
            cluster.reset()
    print(f"{len(answers)} questions, {sum(answers)} allowed, no disagreement")
    assert 0.1 < sum(answers) / len(answers) < 0.9
