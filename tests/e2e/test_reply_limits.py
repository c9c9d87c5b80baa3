"""Replies that would fill the memory, each tried under a cap."""
import gzip
import itertools
import json

import pytest

from harness.faulty import JSON, Answer, Upstream, front
from harness.objects import workload
from harness.programs import BINARY

CAP_MB = 500


def capped(runner, *arguments):
    """AddressSanitizer reserves terabytes of addresses, so it gets a cap of its own kind."""
    if b"__asan_init" in BINARY.read_bytes():
        options = f"{runner.environment()['ASAN_OPTIONS']}:hard_rss_limit_mb={CAP_MB}"
        return runner.check(*arguments, env={"ASAN_OPTIONS": options})
    return runner.check(*arguments, program=[
        "sh", "-c", f'ulimit -v {CAP_MB << 10} && exec "$0" "$@"', BINARY])


@pytest.mark.parametrize("status", [200, 400])
def test_a_dense_reply_is_refused_before_it_is_parsed(drarbac, server, status):
    body = gzip.compress(b'{"items": [' + b"0," * 30_000_000 + b"0]}", 1)
    answer = Answer(status, body, {**JSON, "content-encoding": "gzip"})
    with front(Upstream(server), lambda request: answer) as served:
        result = capped(drarbac.using(server.kubeconfig), "--self", f"--server={served.url}")
    assert "limit of 2000000 JSON values" in result.expect(2).cluster["error"]


def listing_deployments(drarbac, server, page):
    """The error of a check whose every page of Deployments is `page()`."""
    upstream = Upstream(server, frozen=True)
    with front(upstream, lambda request: Answer(200, page(), JSON)
               if "/deployments?" in request.path else upstream(request)) as served:
        result = capped(drarbac.using(server.kubeconfig), f"--server={served.url}")
    return result.expect(2).cluster["error"]


def test_a_dense_object_in_a_page_is_refused_before_it_is_parsed(drarbac, server):
    endless = itertools.chain([b'{"kind": "DeploymentList", "items": [{"spec": ['],
                              itertools.repeat(b"0," * 8192))
    assert "4 MiB for an object" in listing_deployments(drarbac, server, lambda: endless)


@pytest.mark.plain
def test_pages_without_end_do_not_add_up(drarbac, server):
    """Each shows the same autoscaler again. Slow ones meet the deadline, in test_kube_pager.c."""
    item = workload("scaler", "default", "registry.example/cluster-autoscaler:v1.35.0")
    tokens = itertools.count()
    assert "pages without end" in listing_deployments(drarbac, server, lambda: json.dumps({
        "kind": "DeploymentList", "metadata": {"continue": str(next(tokens))},
        "items": [item]}).encode())
