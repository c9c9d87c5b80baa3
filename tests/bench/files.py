"""Checks of manifests, which contact no cluster."""
from harness.gitops import write

import crowd
from cases import FAILING, PASSING
from measure import costs, size, under, within

# Ten times the input may cost this many times as much: a linear cost, with room for noise.
LINEAR = 12


def lists(bench):
    def check(megabytes, shape, ending):
        path = bench.cluster.folder / f"{megabytes}.{ending}"
        crowd.write_dump(path, megabytes, shape, FAILING)
        return bench.check("-f", path, code=1)

    for ending in ("yaml", "json"):
        small, large = costs(3, *(check(each, crowd.application, ending) for each in (5, 50)))
        yield within(f"`-f` on a 50 MB `List` in {ending.upper()}, CPU", large.cpu, "5 MB",
                     small.cpu, LINEAR)
        yield under("The same, memory", large.megabytes, "5 MB", small.megabytes, 100, size)
    # Of these, unlike workloads, every one is kept: any may bear on the verdict.
    for kinds, shape in (("ConfigMaps", crowd.settings), ("roles and bindings", crowd.grants)):
        yield under(f"50 MB of {kinds} alone in YAML, memory", check(50, shape, "yaml").megabytes(),
                    "5 MB", check(5, shape, "yaml").megabytes(), 100, size)


def check_objects(bench, name, items, code):
    path = bench.cluster.folder / f"{name}.json"
    crowd.write_list(path, items)
    return bench.check("-f", path, code=code)


def gaps(bench):
    small, large = costs(3, *(check_objects(bench, f"gaps-{count}", crowd.autoscalers(count), 1)
                              for count in (200, 2000)))
    yield within("`-f` on 2,000 autoscalers that have gaps, CPU", large.cpu, "200", small.cpu,
                 LINEAR)
    yield within("The same, memory", large.megabytes, "200", small.megabytes, LINEAR, size)


def aggregation(bench):
    def check(shape, count):
        """It passes only if the aggregation reaches the last role."""
        return check_objects(bench, f"{shape.__name__}-{count}",
                             [FAILING, shape(count, FAILING.subject)], 0)

    small, large, mutual, plain = costs(
        7, check(crowd.aggregated_roles, 200), check(crowd.aggregated_roles, 2000),
        check(crowd.mutual_roles, 300), check_objects(bench, "plain", PASSING, 0))
    yield within("`-f` on 2,000 aggregated roles, CPU", large.cpu, "200", small.cpu, 15)
    yield under("300 roles that aggregate each other", mutual.seconds, "none", plain.seconds, 1)


def repository(bench):
    def kustomization(name, items):
        return {f"{name}/all.yaml": [items],
                f"{name}/kustomization.yaml": "resources: [all.yaml]\nlabels: [pairs: {a: b}]\n"}

    root = bench.cluster.folder / "repository"
    write(root, kustomization("autoscaler", FAILING))
    for number in range(499):
        write(root, kustomization(f"app-{number}", crowd.application(number)))
    whole, alone = costs(15, *(bench.check("-R", "--render", "-f", each, code=1)
                               for each in (root, root / "autoscaler")))
    yield within("`--render` on 500 kustomizations, one of them an autoscaler's, CPU", whole.cpu,
                 "that one alone", alone.cpu, 3)
