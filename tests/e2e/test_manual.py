"""The man page says what the help does."""
import re
import shlex

import pytest

from harness.objects import cluster_autoscaler
from harness.programs import ROOT

pytestmark = pytest.mark.plain

PAGE = (ROOT / "man" / "kubectl-drarbac.1").read_text()
USAGE = (ROOT / "docs" / "usage.md").read_text()
HEADINGS = re.findall(r"^\.It (.*)", PAGE, re.MULTILINE)
FLAG_IN_HELP = re.compile(r"^  (?:-(\w),|   ) --([\w-]+)(?:(?: |\[=)([A-Z[][^\s]*))?", re.MULTILINE)
FLAG_IN_PAGE = re.compile(r"(?:Fl (\w) , )?Fl -([\w-]+)(?:(?: Ns Op = Ns)? Ar (\S+))?")


def commands(drarbac):
    listing = drarbac("--help").expect(0).stdout.split("Commands:")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, re.MULTILINE)


def helps(drarbac):
    return [drarbac("help", topic).expect(0).stdout for topic in [*commands(drarbac), "options"]]


def flags(pattern, texts):
    """Each flag's letter, name and the name of its value."""
    return {(letter, name, value.lower().rstrip("]"))
            for text in texts for letter, name, value in pattern.findall(text)}


def test_it_has_the_same_commands(drarbac):
    assert [line.split()[1] for line in HEADINGS if line.startswith("Cm ")] == commands(drarbac)


def test_it_has_the_same_flags(drarbac):
    in_help = flags(FLAG_IN_HELP, helps(drarbac))
    assert ("n", "namespace", "ns") in in_help
    assert flags(FLAG_IN_PAGE, HEADINGS) == in_help


def test_it_has_every_choice_of_value(drarbac):
    listed = re.findall(r"--([\w-]+).* \((\w+(?:, [\w-]+)+)\)$",
                        re.sub(r"\n {20,}", " ", "\n".join(helps(drarbac))), re.MULTILINE)
    assert {"output", "color", "dry-run"} <= {name for name, _ in listed}
    for name, choices in listed:
        [entry] = [entry for entry in PAGE.split("\n.It ") if re.match(rf".*Fl -{name}\b", entry)]
        assert set(choices.split(", ")) <= set(re.findall(r"[\w-]+", entry))


def test_the_usage_page_has_every_command_and_flag(drarbac):
    named = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`(.*?)`", USAGE))))
    own = flags(FLAG_IN_HELP, helps(drarbac)[:-1])
    assert {*commands(drarbac), *(f"--{name}" for _, name, _ in own)} - named == set()


def test_help_lists_flags_in_short_groups(drarbac):
    for command in ("check", "fix"):
        groups = [part for part in drarbac("help", command).stdout.split("\n\n")
                  if FLAG_IN_HELP.search(part)]
        assert all(re.match("To .*:\n", group) for group in groups)
        assert max(len(FLAG_IN_HELP.findall(group)) for group in groups) <= 10
        [upgrade] = [group for group in groups if group.startswith("To plan an upgrade")]
        assert "--upgrade-to" in upgrade
        assert any(group.startswith("To change") for group in groups) == (command == "fix")


def test_each_commands_help_has_examples(drarbac):
    for command in commands(drarbac):
        examples = drarbac(command, "--help").expect(0).stdout.split("Examples:")[1]
        assert f"  kubectl drarbac {command}" in examples


def test_its_examples_run(live):
    admin = live(cluster_autoscaler("1.34.1"))
    examples = re.findall(r"^\.Dl kubectl drarbac (.*)", PAGE, re.MULTILINE)
    assert examples
    for line in examples:
        admin(*shlex.split(line)).expect(0)
