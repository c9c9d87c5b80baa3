"""Random RBAC, put to the local evaluator (`check -f`) and to the real server.

DRARBAC_QUESTIONS sets how many questions to ask at least, and DRARBAC_SEED the seed.
"""
import os
import random
from collections import Counter

from harness.cluster import Cluster
from harness.objects import (DRA, THE_THREE, account_subject, binding, flatten, group_subject, new,
                             role, user_subject)
from harness.programs import wait_for
from harness.questions import Question, asker, decisions

QUESTIONS = int(os.environ.get("DRARBAC_QUESTIONS", 2400))
SEED = int(os.environ.get("DRARBAC_SEED", 1))

ACCOUNTS = [(namespace, name) for namespace in ("a", "a-b") for name in ("c", "b-c", "d")]
NAMESPACES = ["a", "a-b", "elsewhere"]
# What is asked about. Each is namespaced, so that any question about it is a real request.
TARGETS = [(DRA, "resourceclaims"), (DRA, "resourceclaims/status"), ("", "pods"),
           ("", "pods/eviction"), ("apps", "deployments/scale"), ("apps", "deployments"),
           ("example.org", "pools/scale"), ("coordination.k8s.io", "leases")]
ASKED_VERBS = ["get", "list", "watch", "create", "update", "patch", "delete"]
ASKED_NAMES = ["one", "two"]
# What rules are made of, with much that looks right and matches nothing.
GROUPS = [*[group for group, _ in TARGETS], *[DRA] * 3, *["*"] * 5, "*.k8s.io", f"{DRA}/v1"]
RESOURCES = [*[resource for _, resource in TARGETS], *THE_THREE, "*", "*", "*/status", "*/scale",
             "*/scale", "*/eviction", "resourceclaimtemplates", "resourceclaims/*", "*/*", "pools",
             "resource*", "ResourceClaims", "status", "scale"]
VERBS = [*ASKED_VERBS, "*", "*", "deletecollection", "LIST"]
RESOURCE_NAMES = [["one"], ["one"], ["one", "two"], ["two", "*"], ["One"], ["*"], [""], []]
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
        self.unsure_in = chance.choice([None, *NAMESPACES])
        # The Roles share their names with each other and with ClusterRoles.
        local = [role(name, [self.rule(may_name_urls=False) for _ in range(3)], namespace)
                 for namespace in NAMESPACES for name in ("r0", "r1")]
        self.objects = list(flatten([
            roles, local,
            [binding(f"b{number}", chance.choice(names), self.subjects()) for number in range(7)],
            [self.local_binding(f"b{number}", namespace, names)
             for namespace in NAMESPACES for number in range(5)],
            binding("dangling", "absent", [account_subject(*self.unsure)], self.unsure_in)]))
        self.questions = [self.question() for _ in range(70)]

    def question(self):
        choose = self.chance.choice
        return Question(*choose(TARGETS), choose(ASKED_VERBS), choose([None, *NAMESPACES * 2]),
                        choose([None, *ASKED_NAMES]))

    def local_binding(self, name, namespace, cluster_roles):
        subjects = self.subjects()
        if self.chance.random() < 0.4:
            subjects[0] = {"kind": "ServiceAccount", "name": self.chance.choice(ACCOUNTS)[1]}
        if self.chance.random() < 0.5:
            return binding(name, self.chance.choice(["r0", "r1"]), subjects, namespace, "Role")
        return binding(name, self.chance.choice(cluster_roles), subjects, namespace)

    def refusal(self, account, question):
        in_reach = self.unsure_in in (None, question.namespace)
        return "unknown" if account == self.unsure and in_reach else "not-allowed"

    def some(self, choices, most):
        return self.chance.sample(choices, self.chance.randint(1, most))

    def rule(self, may_name_urls=True):
        if may_name_urls and self.chance.random() < 0.05:
            return {"nonResourceURLs": ["*"], "verbs": ["*"]}
        made = {"apiGroups": self.some(GROUPS, 3), "resources": self.some(RESOURCES, 6),
                "verbs": self.some(VERBS, 4)}
        if self.chance.random() < 0.35:
            made["resourceNames"] = self.chance.choice(RESOURCE_NAMES)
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


def server_allows(api, account, question):
    groups = ["system:serviceaccounts", f"system:serviceaccounts:{account[0]}",
              "system:authenticated"]
    resource, _, subresource = question.resource.partition("/")
    attributes = {**question._asdict(), "resource": resource, "subresource": subresource}
    return api.review("system:serviceaccount:" + ":".join(account), groups, **attributes)["allowed"]


def sorts_of(question):
    return ["questions", *["namespaced"] * bool(question.namespace),
            *["named"] * bool(question.name), *["subresource"] * ("/" in question.resource)]


def test_the_local_evaluator_agrees_with_the_server(drarbac):
    chance = random.Random(SEED)
    asked, allowed = Counter(), Counter()
    with Cluster() as cluster:
        cluster.start_role_aggregation()
        while asked["questions"] < QUESTIONS:
            world = World(chance)
            cluster.apply(world.objects)
            wait_for(lambda: world.is_aggregated(cluster.api), "aggregation")
            cluster.settle()
            decided = decisions(drarbac, [world.objects, [asker(*each) for each in ACCOUNTS]],
                                world.questions)
            assert decided.keys() == set(ACCOUNTS)
            for account in ACCOUNTS:
                drawn = set(world.questions)
                assert len(drawn & decided[account].keys()) > len(drawn) / 2
                for question, decision in decided[account].items():
                    is_allowed = server_allows(cluster.api, account, question)
                    asked.update(sorts_of(question))
                    allowed.update(sorts_of(question) * is_allowed)
                    assert decision == ("allowed" if is_allowed else world.refusal(
                        account, question)), (account, question, world.objects)
            cluster.reset()
    print(*(f"{asked[sort]} {sort} ({allowed[sort]} allowed)," for sort in asked),
          "no disagreement")
    for sort in ("questions", "namespaced", "named", "subresource"):
        assert asked[sort] > asked["questions"] / 10, sort
        assert 0.1 < allowed[sort] / asked[sort] < 0.9, sort
