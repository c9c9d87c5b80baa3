"""Running an installed copy as users do, and the manifests that are published for pods."""
import yaml

from .programs import ROOT, tool

EXAMPLES = ROOT / "examples"


def example(name):
    """The objects in that file of examples/."""
    return list(yaml.safe_load_all((EXAMPLES / name).read_text()))


def through_kubectl(runner, folder, *words):
    """Runs kubectl with the runner's kubeconfig, and the plugins in `folder`."""
    assert runner.kubeconfig
    return runner(*words, program=[tool("kubectl")], env={"PATH": folder})


def assert_mends(run, cluster):
    """`run(WORD...)` finds the gap that `cluster` has, and prints a patch that closes it."""
    assert "MISSING" in run("check").expect(1).stdout
    cluster.run("kubectl", "apply", "-f", "-", stdin=run("fix", "--dry-run").expect(0).stdout)
    cluster.settle()
    run("check").expect(0)
