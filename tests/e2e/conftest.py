"""The fixtures that every end-to-end test may use."""
import pytest

pytest.register_assert_rewrite("harness")

from harness.cluster import Cluster  # noqa: E402
from harness.gitops import chart_server  # noqa: E402
from harness.programs import unwind_on_signals  # noqa: E402
from harness.repository import Repository  # noqa: E402
from harness.runner import Runner  # noqa: E402


def pytest_configure():
    unwind_on_signals()


@pytest.fixture(scope="session")
def server():
    """The shared API server. A test that creates objects takes `cluster` instead."""
    with Cluster() as started:
        yield started


@pytest.fixture
def cluster(server):
    """The shared API server, emptied again after the test."""
    yield server
    server.reset()


@pytest.fixture
def drarbac(tmp_path):
    """Runs the binary with no kubeconfig; `drarbac.using(path)` gives it one."""
    return Runner(tmp_path)


@pytest.fixture
def repository(drarbac):
    """An empty git checkout, in which the binary finds the real helm and kubectl."""
    return Repository(drarbac)


@pytest.fixture(scope="session")
def charts():
    """A Helm repository and a registry on loopback."""
    with chart_server() as served:
        yield served


@pytest.fixture
def admin(drarbac, cluster):
    """Runs the binary as the administrator of `cluster`."""
    return drarbac.using(cluster.kubeconfig)


@pytest.fixture
def live(admin, cluster):
    """`live(OBJECT...)` puts objects in the cluster and returns `admin`."""
    def load(*items):
        cluster.apply(*items)
        return admin
    return load


@pytest.fixture(params=["live", "files"])
def either(request, drarbac):
    """Runs the test twice: as `live`, and with the same objects given by -f."""
    return request.getfixturevalue("live") if request.param == "live" else drarbac.reading
