"""At 80 by 24, the end of a text report tells all that is needed to act."""
import re

import pytest

from harness.gitops import helm_release, source, write
from harness.objects import cluster_autoscaler, karpenter, new, rule
from harness.terminal import screen
from harness.withholding import withhold

HELM = {"labels": {"app.kubernetes.io/managed-by": "Helm",
                   "helm.sh/chart": "cluster-autoscaler-9.46.0"},
        "annotations": {"meta.helm.sh/release-name": "release",
                        "meta.helm.sh/release-namespace": "kube-system"}}
STORAGE = ["csidrivers", "csinodes", "csistoragecapacities", "storageclasses", "volumeattachments"]
FATAL = ["--enable-dynamic-resource-allocation=false"]
GAPS = {"Missing", "Effect", "Cause", "Owner"}


def managed(*arguments, **options):
    return cluster_autoscaler(*arguments, **options).mark(**HELM)


def lacking_much(**options):
    return managed(writes=(), without=[*STORAGE, "pods", "services", "jobs"], **options)


# The objects, the flags, the verdict and the labels that the last screen must have.
REPORTS = {
    "outage": ([managed()], [], "GAPS", GAPS),
    "much-missing": ([lacking_much()], [], "GAPS", GAPS),
    "wide": ([lacking_much()], ["-o=wide"], "GAPS", GAPS),
    "long-names": ([lacking_much(namespace="n" * 60, name="a" * 200)], [], "GAPS", GAPS),
    "upgrade": ([managed("1.34.1"), karpenter("1.6.0", env=[])], ["--upgrade-to=1.36"], "GAPS",
                GAPS),
    "many-alike": ([managed(name=f"c{number}") for number in range(30)], [], "GAPS", GAPS),
    "many-unlike": ([managed(name=name, without=[name]) for name in STORAGE], [], "GAPS", GAPS),
    "long-command": ([withhold(managed(name=f"c{number}"), "update nodes")
                      for number in range(30)], [], "GAPS", GAPS),
    "blocked": ([managed(args=FATAL, rules=[rule()])], [], "BLOCKED", {"Blocked"}),
    "every-verdict": ([lacking_much(), cluster_autoscaler(name="b", args=FATAL),
                       cluster_autoscaler(name="u", args=["--kubeconfig=/other"]),
                       karpenter(dra=False)], [], "UNKNOWN", {"Unknown", *GAPS}),
    "newer": ([managed("1.99.0", rules=[rule()])], [], "UNKNOWN", {"Unknown"}),
    "none": ([new("Namespace", "a")], [], "UNKNOWN", {"Unknown"}),
    "unread": ([karpenter(rules=[rule()]), source("https://charts.example"), helm_release()],
               ["--dra-only"], "UNKNOWN", {"Unknown"}),
    "failing-warning": ([withhold(managed(rules=[rule()]), "create,patch events")],
                        ["--fail-on=warning"], "OK", {"Warning"}),
}


def last_screen(lines, verdict):
    """The lines from the verdict on, which must leave one of 24 for the prompt."""
    [start] = [number for number, line in enumerate(lines) if re.match(rf"{verdict}\b.*:", line)]
    assert sum(-(-len(line) // 80) for line in lines[start:]) <= 23, "\n".join(lines[start:])
    return lines[start:]


def labels(lines):
    return {line.split()[0] for line in lines if re.match(r"  [A-Z]\w+ ", line)}


@pytest.mark.parametrize("count", [1, 3, 25])
@pytest.mark.parametrize("name", REPORTS)
def test_it_holds_the_verdict_the_reasons_and_the_next_step(drarbac, tmp_path, name, count):
    objects, flags, verdict, expected = REPORTS[name]
    write(tmp_path, {"0": objects})
    for number in range(1, count if len(objects) < 5 else min(count, 2)):
        (tmp_path / str(number)).write_text((tmp_path / "0").read_text())
    inputs = [f"-f{path.name}" for path in sorted(tmp_path.glob("[0-9]*"))]
    lines = screen(drarbac, "check", *flags, *inputs, *(["--each"] if count > 1 else []))
    ending = last_screen(lines, verdict)
    text = " ".join(" ".join(ending).split())
    assert expected <= labels(ending)
    assert ("environments" in text) == (count > 1) and " clusters" not in text
    if "Cause" in expected:
        assert "drarbac fix --dry-run" in text or (
            name.startswith("long-") and "just above the verdict" in text)
    if verdict != "OK":
        assert not re.search("has what it needs|permissions let it", " ".join(lines))


@pytest.mark.parametrize("each", [[], ["--each"]])
@pytest.mark.parametrize("name", ["outage", "upgrade", "blocked", "newer", "none", "unread"])
def test_each_thing_is_said_once(drarbac, name, each):
    objects, flags, *_ = REPORTS[name]
    run = drarbac.reading(objects)
    result, text = run.check(*flags), run("check", *flags, *each).stdout
    reasons = [remark for part in (result.cluster, *result.autoscalers) for remark in part.remarks()
               if remark["kind"] in ("unknown", "blocker", "effect", "cause", "owner")]
    assert reasons and [text.count(remark["message"]) for remark in reasons] == [1] * len(reasons)
    assert text.count("drarbac fix") - text.count("Heads-up") <= 1


@pytest.mark.parametrize("flags", [[], ["--each"], ["-o=markdown"]])
def test_a_finding_is_not_called_ok_while_its_files_are_in_doubt(drarbac, flags):
    text = drarbac.reading(REPORTS["unread"][0])("check", *flags).expect(2).stdout
    assert "no gap found" in text and not re.search(r"\bOK\b|permissions let it", text)


@pytest.mark.parametrize("flags", [["--upgrade-to=1.35"], ["--enable-dra"],
                                   ["--target-version=1.35", "--each"]])
@pytest.mark.parametrize("fault", [{"without": ["pods"]}, {"writes": ()}])
def test_a_gap_of_today_is_not_worded_as_a_what_if(drarbac, fault, flags):
    run = drarbac.reading(cluster_autoscaler("1.34.1", rules=[rule()], **fault))
    text = run("check", *flags).expect(1).stdout
    assert "1 autoscaler has gaps" in text and "today" in text
    assert not re.search("would|If you make|if changed|What if", text)


def test_an_outage_comes_before_what_an_upgrade_would_break(drarbac):
    run = drarbac.reading(cluster_autoscaler("1.34.1"), karpenter())
    verdict, first, *_ = run("check", "--upgrade-to=1.35").stdout.split("\n\n")[-1].splitlines()
    assert verdict == "GAPS: 1 autoscaler has gaps and 1 would have gaps."
    assert first.startswith("karpenter, today")
