"""Seeded properties of folders: noise and order decide nothing, and nothing broken passes."""
import random

import pytest

from harness.forms import HARMLESS, LEFT_OUT, NOTICED, UNCHANGED, WEB, old_install
from harness.gitops import stream, under, write
from harness.objects import (account_subject, cluster_autoscaler, flatten, grant, karpenter, new,
                             rule)

SEEDS = range(3)
RELEASE = "NAME: web\nLAST DEPLOYED: today\nMANIFEST:\n" + stream(
    WEB) + "NOTES:\nThank you: it runs.\n"


def broken():
    return cluster_autoscaler(namespace="orchard", name="grower")


def as_rollout(install):
    install.workload.update(apiVersion="argoproj.io/v1alpha1", kind="Rollout")
    return install


def joined(*items):
    """Files put end to end with no --- between them."""
    return "".join(f"{key}: {stream(value)[4:] if isinstance(value, dict) else value}\n"
                   for item in items for key, value in item.items())


BROKEN = {
    **NOTICED,
    **LEFT_OUT,
    "plain": {"a.yaml": broken()},
    "another kind": {"a.yaml": as_rollout(broken())},
    "after NOTES": {"a.yaml": RELEASE + stream(broken())},
    "joined files": {"a.yaml": joined(broken().workload, WEB).replace("\n}", "\n }"),
                     "b.yaml": list(broken())[:3]},
    "two environments": {"a/all.yaml": broken(), "b/all.yaml": old_install()},
    "a grant in another environment": {
        "a/all.yaml": broken(),
        "b/all.yaml": [broken(), grant("fix", [rule()], account_subject("orchard", "grower"))]},
    "two environments, reversed": {"a/all.yaml": old_install(), "b/all.yaml": broken()},
}

UNRELATED = [
    *HARMLESS.values(),
    {"web.yaml": [WEB, new("ConfigMap", "web", "shop", data={"note": "karpenter"})]},
    {"roles.yaml": grant("web", [rule()], account_subject("shop", "web"))},
    {"README.md": "# cluster-autoscaler\n", "ci.yaml": "steps:\n- run: make\n",
     "list.json": "[1, 2]"},
    {"release.yaml": RELEASE},
]

# Each with its verdict.
INSTALLS = [
    ({"all.yaml": cluster_autoscaler(rules=[rule()])}, "ok"),
    ({"all.yaml": karpenter(rules=[rule()])}, "ok"),
    ({"all.yaml": cluster_autoscaler()}, "gaps"),
    ({"all.yaml": karpenter()}, "gaps"),
]


def scatter(chance, files):
    """The same objects, in another order and spread over files of other names."""
    items = list(flatten(files.values()))
    chance.shuffle(items)
    spread = {}
    for item in items:
        spread.setdefault(f"{chance.choice('amz')}/{chance.choice('amz')}.yaml", []).append(item)
    return spread


def shuffle_together(chance, *parts):
    """Each part, and some unrelated ones, in a folder whose name decides its place in the order."""
    parts = [*parts, *chance.sample(UNRELATED, chance.randrange(len(UNRELATED)))]
    chance.shuffle(parts)
    return {name: content for place, part in enumerate(parts)
            for name, content in under(f"{place:02}", part).items()}


def check(drarbac, folder, files):
    write(folder, files)
    return drarbac.check("-f", folder, "-R", "--ignore-not-found")


@pytest.mark.parametrize("seed", SEEDS)
def test_unrelated_files_and_order_change_no_verdict(drarbac, tmp_path, seed):
    chance = random.Random(seed)
    cases = [*((scatter(chance, files), verdict) for files, verdict in INSTALLS * 2),
             *((files, "ok") for files in UNCHANGED.values()),
             *((files, "unknown") for files in chance.sample(list(NOTICED.values()), 8)),
             ({}, "ok")]
    for number, (files, verdict) in enumerate(cases):
        result = check(drarbac, tmp_path / str(number),
                       shuffle_together(chance, files, {"web.yaml": WEB}))
        assert result.json["verdict"] == verdict, (number, result)


@pytest.mark.plain
@pytest.mark.parametrize("seed", SEEDS)
def test_a_broken_autoscaler_in_any_form_never_passes(drarbac, tmp_path, seed):
    chance = random.Random(seed)
    for number, (form, files) in enumerate(BROKEN.items()):
        healthy = scatter(chance,
                          chance.choice([INSTALLS[0][0], INSTALLS[1][0], {"web.yaml": WEB}]))
        result = check(drarbac, tmp_path / str(number), shuffle_together(chance, healthy, files))
        assert result.code != 0, (form, result)
