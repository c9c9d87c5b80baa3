"""A reply that is small on the wire and huge once parsed."""
import gzip

import pytest

from harness.faulty import JSON, Answer, Upstream, front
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
