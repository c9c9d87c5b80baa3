"""Many contexts at once."""
import json
import re
import subprocess
import sys

import pytest
import yaml

from harness.loopback import Relay, dead_port, serving
from harness.objects import cluster_autoscaler, karpenter, rule
from harness.terminal import Terminal, screen


@pytest.fixture
def fleet(drarbac, cluster, tmp_path):
    """`fleet({NAME: CHANGES})` gives a runner with these contexts; each may change `server` or
    `user`, and otherwise reaches the cluster as its administrator."""
    def write(contexts):
        admin = {"token": cluster.tokens["admin"]}
        path = tmp_path / "fleet.kubeconfig"
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config",
            "clusters": [{"name": name, "cluster": {
                **cluster.connection(), "server": changes.get("server", cluster.url)}}
                for name, changes in contexts.items()],
            "users": [{"name": name, "user": changes.get("user", admin)}
                      for name, changes in contexts.items()],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}
                         for name in contexts]}))
        return drarbac.using(path)
    cluster.apply(cluster_autoscaler(rules=[rule()]))
    return write


def at(port):
    return {"server": f"https://127.0.0.1:{port}"}


def verdicts(result):
    return [(each["context"], each["verdict"]) for each in result.json["clusters"]]


def test_twenty_contexts_of_which_three_are_broken(fleet):
    with dead_port() as refusing, dead_port(hang=True) as hanging:
        broken = {"c03": at(refusing), "c00": at(hanging), "c11": {"user": {"token": "wrong"}}}
        names = [f"c{number:02}" for number in range(20)]
        run = fleet({name: broken.get(name, {}) for name in reversed(names)})
        result = run.check("--all-contexts", "--request-timeout=10s", timeout=19).expect(2)
    assert verdicts(result) == [(name, "unknown" if name in broken else "ok") for name in names]
    assert {each["context"] for each in result.json["clusters"] if each["error"]} == set(broken)
    assert result.stderr == ""


def test_contexts_run_side_by_side_on_one_connection_each(fleet, cluster):
    with serving(Relay(cluster.port, gather=6)) as relay:
        fleet({f"c{n}": {"server": relay.url} for n in range(6)}).check("--all-contexts").expect(0)
    assert relay.connections == 6


def test_concurrency_is_bounded(fleet, cluster):
    # The first two wait in vain for a third, which may start only once one has given up.
    with serving(Relay(cluster.port, gather=3)) as relay:
        run = fleet({f"c{number}": {"server": relay.url} for number in range(3)})
        result = run.check("--all-contexts", "--concurrency=2", "--request-timeout=1s")
    assert "unknown" in dict(verdicts(result)).values()


def test_globs(fleet):
    run = fleet({name: {} for name in ("prod-eu", "prod-us", "dev", "arn:x:cluster/prod")})
    for globs, expected in {"prod-*": ["prod-eu", "prod-us"], "prod-e?,dev,d*": ["dev", "prod-eu"],
                            "*prod": ["arn:x:cluster/prod"]}.items():
        assert verdicts(run.check("--contexts", globs)) == [(name, "ok") for name in expected]
    for globs in ("staging-*", "dev,prdo-*"):
        assert globs.split(",")[-1] in run("check", "--contexts", globs).expect(2).stderr


def test_one_row_for_each_autoscaler_then_each_finding_once(fleet, cluster):
    cluster.apply(karpenter())
    with dead_port() as port:
        run = fleet({"one": {}, "two\x1b[2J": {}, "dead": at(port)})
        text = run("check", "--all-contexts").expect(2).stdout
        assert text == run("check", "--all-contexts").stdout and "\x1b" not in text
    summary, details = text.split("\n\n", 1)
    release = run.check("--context=one").cluster["kubernetesVersion"]
    rows = [row.split() for row in summary.splitlines()[1:]]
    assert [(row[0][:3], row[1], row[2], row[5].rstrip(",")) for row in rows] == [
        ("dea", "-", "-", "UNKNOWN"),
        *[(name, release, *rest) for name in ("one", "two")
          for rest in [("cluster-autoscaler", "OK"), ("karpenter", "GAPS")]]]
    assert details.count("Missing") == run("check", "--context=one").stdout.count("Missing")
    assert re.search(r"In +one, two", details) and re.search(r"In +dead\n +Error", details)
    totals, *ending = details.split("\n\n")[-1].splitlines()
    commands = [line for line in ending if "kubectl drarbac" in line]
    assert totals.startswith("UNKNOWN: in 3 clusters, 2 autoscalers have gaps and 2 are OK. "
                             "1 cluster could not be checked")
    assert commands[0] == "  kubectl drarbac fix --context one" and len(commands) == 2


@pytest.mark.parametrize("prefix", ["prod-", "arn:aws:eks:eu-west-1:123456789012:cluster/prod-"])
def test_twenty_clusters_with_one_gap_take_at_most_90_lines(fleet, cluster, prefix):
    cluster.apply(karpenter())
    names = [f"{prefix}{number:02}" for number in range(20)]
    run = fleet({name: {} for name in names})
    arguments = ["check", "--all-contexts", "--component=karpenter"]
    lines = screen(run, *arguments)
    assert len(lines) <= 90 and max(map(len, lines)) <= 80
    piped = run(*arguments).expect(1).stdout.splitlines()
    assert len(piped) <= 90

    # On a terminal the commands are a loop, which a shell turns into the same twenty.
    [loop] = re.findall(r"for name in .*?\n +done", "\n".join(lines), re.S)
    commands = subprocess.check_output(
        ["sh", "-c", f'kubectl() {{ echo "  kubectl $*"; }}\n{loop}'], text=True).splitlines()
    assert [command.split()[4] for command in commands] == names
    assert "\n".join(commands) in "\n".join(piped)
    for shown in lines, piped:
        assert any(line.startswith("GAPS: in 20 clusters") for line in shown[-23:])


def test_what_only_some_share_is_told_with_their_names(drarbac, tmp_path):
    installs = {"a": cluster_autoscaler(), "b": cluster_autoscaler(name="other"),
                "c": cluster_autoscaler(), "fine": cluster_autoscaler(rules=[rule()]),
                "no-pods": cluster_autoscaler(rules=[rule()], without=["pods"])}
    for name, install in installs.items():
        (tmp_path / name).write_text(yaml.safe_dump_all(install))
    text = drarbac("check", "--each", *(f"--filename={name}" for name in installs)).expect(1).stdout
    assert re.findall(r"In +(.*)\n +Missing +list and watch on (\w+)", text) == [
        ("a, b, c", "deviceclasses"), ("no-pods", "pods")]
    assert re.findall(r"Cause .*ClusterRole (\S+).*\n +Only in (.*)\.", text) == [
        ("kube-system.cluster-autoscaler", "a and c"), ("kube-system.other", "b")]
    assert re.findall(r"fix --dry-run -f (\S+)", text) == ["a", "b", "c", "no-pods"]


def test_an_upgrade_shows_each_clusters_moves(fleet, cluster):
    cluster.apply(cluster_autoscaler("1.34.1", name="old"), karpenter("1.6.0", env=[]))
    run, arguments = fleet({"one": {}, "two": {}}), ["check", "--all-contexts", "--upgrade-to=1.35"]
    text = run(*arguments).expect(1).stdout
    assert re.findall(r"^(\w+) .* (\S+ -> \S+) .*(GAPS|OK)", text, re.M) == [
        (name, *move) for name in ("one", "two")
        for move in [("1.34.1 -> 1.35", "GAPS"), ("1.6.0 -> 1.9", "OK")]]
    assert text.endswith("kubectl drarbac fix --context two --upgrade-to 1.35\n")
    assert re.search(r"`one` \| 1\.34\.\d+ to 1\.35 ", run(*arguments, "-o=markdown").stdout)


def test_a_warning_in_one_cluster_is_shown_and_can_fail_the_fleet(fleet, cluster):
    cluster.apply(cluster_autoscaler("1.99.0", name="newer", rules=[rule()]))
    run = fleet({"one": {}, "two": {}})
    text = run("check", "--all-contexts", "--allow-partial").expect(0).stdout
    assert "OK, partial, warning" in text and "newer than the catalog" in text
    run("check", "--all-contexts", "--allow-partial", "--fail-on=warning").expect(1)


def test_progress_shows_only_on_a_terminals_stderr(fleet):
    with dead_port(hang=True) as port:
        run = fleet({"quick": {}, "slow": at(port)})
        result = Terminal(run, "check", "--all-contexts", "--request-timeout=1s", "-o", "json",
                          streams=["stderr"]).finish().expect(2)
    assert "2" in result.stderr and len(result.json["clusters"]) == 2


PROMPTING_PLUGIN = """
import json, os, sys
os.mkdir("prompting")
print("Password:", end=" ", file=sys.stderr, flush=True)
token = input()
os.rmdir("prompting")
print(json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
                  "status": {"token": token}}))
"""


def test_exec_plugins_never_prompt_over_one_another(fleet, cluster):
    run = fleet({f"c{number}": {"user": {"exec": {
        "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Always",
        "command": sys.executable, "args": ["-c", PROMPTING_PLUGIN, str(number)]}}}
        for number in range(4)})
    terminal = Terminal(run, "check", "--all-contexts")
    for count in range(1, 5):
        terminal.wait_for(f"(?s)(Password:.*){{{count}}}")
        terminal.type(cluster.tokens["admin"] + "\n")
    terminal.finish().expect(0)


def plugin(script, mode="IfAvailable"):
    """A user whose plugin runs `script`, which may read $TOKEN, and then prints that token."""
    credential = ('{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential",'
                  '"status":{"token":"%s"}}')
    return {"user": {"exec": {
        "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": mode, "command": "sh",
        "args": ["-ec", f"{script}; printf '{credential}' \"$TOKEN\""]}}}


def test_on_a_terminal_quiet_plugins_run_at_once(fleet, cluster):
    # Each waits until all three have started.
    meet = "touch here.$$; until [ $(ls here.* | wc -l) -ge 3 ]; do sleep 0.1; done"
    run = fleet({f"c{number}": plugin(meet) for number in range(3)})
    Terminal(run, "check", "--all-contexts",
             env={"TOKEN": cluster.tokens["admin"]}).finish().expect(0)


def test_a_large_fleet_runs_only_some_plugins_at_once(fleet, cluster, tmp_path):
    # Each stays a while after the 32nd has started, and then counts those that are running.
    count = (f"cd {tmp_path}; touch started.$$ running.$$; "
             "until set -- started.*; [ $# -ge 32 ]; do sleep 0.2; done; sleep 0.5; "
             "set -- running.*; echo $# >>counts; rm running.$$")
    run = fleet({f"c{number}": plugin(f"{count}; : {number}") for number in range(40)})
    run("check", "--all-contexts", env={"TOKEN": cluster.tokens["admin"]}).expect(0)
    counts = [int(line) for line in (tmp_path / "counts").read_text().split()]
    assert (len(counts), max(counts)) == (40, 32)


def test_on_a_terminal_a_hung_plugin_holds_up_no_other(fleet, cluster):
    run = fleet({"a": plugin("sleep 600"), "b": plugin("sleep 600", "Never"), "c": plugin("true")})
    result = Terminal(run, "check", "--all-contexts", "--request-timeout=6s", "-o", "json",
                      streams=("stdin", "stderr"), env={"TOKEN": cluster.tokens["admin"]}).finish()
    assert verdicts(result.expect(2)) == [("a", "unknown"), ("b", "unknown"), ("c", "ok")]


def test_plugins_that_open_the_terminal_themselves_take_turns(fleet, cluster):
    ask = "exec 3<>/dev/tty; mkdir asking; printf PIN: >&3; read -r TOKEN <&3; rmdir asking"
    run = fleet({"a": plugin(ask, "Never"), "b": plugin(ask), "c": {}, "d": {}})
    terminal = Terminal(run, "check", "--all-contexts")
    for count in (1, 2):
        terminal.wait_for(f"(?s)(PIN:.*){{{count}}}")
        terminal.type(cluster.tokens["admin"] + "\n")
    shown = terminal.finish().expect(0).stderr
    assert shown.count("PIN:" + cluster.tokens["admin"]) == 2, "progress covered a prompt"
