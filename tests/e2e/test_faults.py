"""A front spoils the real server's answers at each stage of a run. No verdict may be wrong."""
import concurrent.futures
import dataclasses
import gzip
import itertools
import json
import re
import signal
import zlib
from urllib.parse import unquote

import pytest

from harness.denials import denial, klog
from harness.faulty import JSON, Answer, Upstream, front
from harness.kubelet import stand_in_kubelet
from harness.objects import (CLUSTER_AUTOSCALER_WRITES, DRA, cluster_autoscaler, definition, grant,
                             karpenter, new, rule, workload)
from harness.programs import wait_for
from harness.runner import Runner

CAPI = "cluster.x-k8s.io"
HTML = {"content-type": "text/html"}
PAGE = b"<html><body>Please sign in</body></html>"
BOTH_PROTOCOLS = pytest.mark.parametrize("protocol", ["h2", "http/1.1"])


def halved(ending):
    return lambda real: dataclasses.replace(real, body=real.body[:len(real.body) // 2],
                                            ending=ending)


def endless_gzip(_real):
    """A MiB of spaces for each KiB on the wire."""
    packer = zlib.compressobj(wbits=31)
    first, more = (packer.compress(b" " * (1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
                   for _ in range(2))
    return Answer(200, itertools.chain([first], itertools.repeat(more)),
                  {**JSON, "content-encoding": "gzip"})


def mistyped(depth):
    """Gives each value at that depth of the real answer another JSON type."""
    def spoil(value, depth):
        if depth == 0:
            return {dict: [1], list: {"a": 1}, str: 7}.get(type(value), "true")
        if isinstance(value, dict):
            return {key: item if key in ("kind", "apiVersion") else spoil(item, depth - 1)
                    for key, item in value.items()}
        return [spoil(item, depth - 1) for item in value] if isinstance(value, list) else value
    return lambda real: dataclasses.replace(
        real, body=json.dumps(spoil(json.loads(real.body), depth)).encode())


def always(*fields, **named):
    return lambda _real: Answer(*fields, **named)


# Those that a retry gets past.
PASSING = {
    "truncated": halved("close"),
    "reset": always(ending="reset"),
    "reset stream": halved("reset-stream"),
    "429": always(429, b"Too many requests", {"retry-after": "0"}),
    "500": always(500, b"Internal Server Error"),
    "HTML 502": always(502, PAGE, HTML),
}
LASTING = {
    "stall": always(ending="stall"),
    "stall in the body": halved("stall"),
    "cut JSON": halved("end"),
    "redirect": always(307, b"", {"location": "/login"}),
    "401": always(401, b"Unauthorized"),
    "HTML 200": always(200, PAGE, HTML),
    "HTML 403": always(403, PAGE, HTML),
    "HTML 404": always(404, PAGE, HTML),
    "wrong type": mistyped(0),
    "endless body": endless_gzip,
}
# The client hands these on as JSON, so the reader of each stage must see through them itself.
MISLEADING = {
    "a gateway's JSON 404": always(404, b'{"message": "no route"}', JSON),
    "empty object": always(200, b"{}", JSON),
    "wrong member types": mistyped(1),
    "wrong inner types": mistyped(2),
}
FAULTS = {**PASSING, **LASTING, **MISLEADING}
# What the error says when the first listing has that fault.
CAUSES = {
    **dict.fromkeys(["truncated", "reset", "reset stream"], "broke before a whole answer"),
    **dict.fromkeys(["stall", "stall in the body"], "--request-timeout"),
    **dict.fromkeys(["cut JSON", "wrong type", "empty object", "wrong member types",
                     "wrong inner types"], "not a list of objects"),
    **{f"HTML {code}": f"HTML page (HTTP {code})" for code in (200, 403, 404, 502)},
    "429": "overloaded", "500": "HTTP 500", "redirect": 'redirects to "/login"',
    "401": "log in again", "a gateway's JSON 404": "HTTP 404", "endless body": "over the limit",
}
# What a server does to drain a connection.
ORDERLY = {
    "refused stream": always(ending="refuse-stream"),
    "goaway": lambda real: dataclasses.replace(real, ending="goaway"),
}


def stage_of(request):
    """The method and the resource, with a * for one object's name."""
    path = re.sub(r"^/(api/v1|apis/[^/]+/[^/]+)(/namespaces/[^/]+)?/", "",
                  request.path.split("?")[0])
    return request.method, re.sub(r"(?<=\w)/.*", "/*", path)


def spoiling(upstream, stage, fault, times):
    """A handler that spoils the first `times` requests of a stage."""
    count = itertools.count()

    def handle(request):
        real = upstream(request)
        return fault(real) if stage_of(request) == stage and next(count) < times else real
    return handle


class Scene:
    """One passing autoscaler, and one whose gap depends on a ConfigMap."""

    def __init__(self, cluster, home):
        switch = {"configMapKeyRef": {"name": "settings", "key": "ignore", "optional": True}}
        cluster.apply(
            cluster_autoscaler(rules=[rule()]),
            new("ConfigMap", "settings", "karpenter", data={"ignore": "false"}),
            karpenter(kind="StatefulSet",
                      env=[{"name": "IGNORE_DRA_REQUESTS", "valueFrom": switch}]))
        self.runner = Runner(home, cluster.kubeconfig)
        self.upstream = Upstream(cluster, frozen=True)
        self.truth, served = self.check(self.upstream)
        assert sorted(found["verdict"] for found in self.truth.autoscalers) == ["gaps", "ok"]
        self.stages = sorted({stage_of(request) for request in served.requests})
        assert len(self.stages) >= 10, self.stages

    def check(self, handle, *arguments, protocol="h2"):
        with front(self.upstream, handle, protocol) as served:
            return self.runner.check("--dra-only", f"--server={served.url}", *arguments), served

    def check_spoiled(self, stage, fault, times=float("inf"), protocol="h2"):
        # Only a stall needs the deadline. On a slow machine it may strike before the stage does.
        stalls = fault(Answer(200, b"{}")).ending == "stall"
        for seconds in (1, 5, 30) if stalls else (30,):
            result, served = self.check(spoiling(self.upstream, stage, fault, times),
                                        f"--request-timeout={seconds}s", protocol=protocol)
            if stage in map(stage_of, served.requests):
                return result
        raise AssertionError(f"the run never reached {stage}: {result}")

    def at_each(self, stages, run):
        assert set(stages) <= set(self.stages), self.stages
        with concurrent.futures.ThreadPoolExecutor(len(stages)) as pool:
            return zip(stages, list(pool.map(run, stages)))

    def assert_nothing_false(self, stage, result):
        """All that the report claims is true, and what it lacks makes it unknown."""
        truth = {found["component"]: found for found in self.truth.autoscalers}
        if len(result.autoscalers) < len(truth):
            assert result.json["verdict"] == "unknown", (stage, result)
        assert result.json["verdict"] in ("gaps", "unknown"), (stage, result)
        for found in result.autoscalers:
            true = truth[found["component"]]
            assert found["verdict"] in (true["verdict"], "unknown"), (stage, found["remarks"])
            assert found.missing <= true.missing, stage
            assert not true.missing & {
                cell["resource"] for cell in found.cells(decision="allowed")}, stage


@pytest.fixture(scope="class")
def scene(server, tmp_path_factory):
    yield Scene(server, tmp_path_factory.mktemp("home"))
    server.reset()


FIRST = ("GET", "deployments")
REVIEWS = ("POST", "subjectaccessreviews")
# The client treats all stages alike, but for whether a reply is streamed and may fail alone.
ONE_OF_EACH_SORT = [FIRST, REVIEWS, ("GET", "configmaps/*"), ("GET", "clusterrolebindings")]


class TestCheck:
    @pytest.mark.parametrize("name", FAULTS)
    def test_a_lasting_fault_never_gives_a_wrong_verdict(self, scene, name):
        stages = scene.stages if name in MISLEADING else ONE_OF_EACH_SORT
        for stage, result in scene.at_each(
                stages, lambda stage: scene.check_spoiled(stage, FAULTS[name])):
            scene.assert_nothing_false(stage, result)
            if stage == FIRST:
                assert CAUSES[name] in result.expect(2).cluster["error"]

    @pytest.mark.parametrize("name", [*PASSING, *ORDERLY])
    def test_a_passing_fault_changes_nothing(self, scene, name):
        fault = {**PASSING, **ORDERLY}[name]
        for stage, result in scene.at_each(
                ONE_OF_EACH_SORT, lambda stage: scene.check_spoiled(stage, fault, times=2)):
            assert result.autoscalers == scene.truth.autoscalers, (stage, result)

    @pytest.mark.parametrize("name", ["truncated", "reset", "429"])
    def test_the_same_without_http2(self, scene, name):
        passing = scene.check_spoiled(REVIEWS, FAULTS[name], 3, "http/1.1")
        assert passing.autoscalers == scene.truth.autoscalers
        lasting = scene.check_spoiled(FIRST, FAULTS[name], protocol="http/1.1")
        assert CAUSES[name] in lasting.expect(2).cluster["error"]

    @BOTH_PROTOCOLS
    def test_an_endless_plain_body_is_cut_off(self, scene, protocol):
        result = scene.check_spoiled(REVIEWS, always(200, itertools.repeat(b" " * (1 << 14))),
                                     1, protocol)
        assert "limit of 64 MiB" in result.expect(2).cluster["error"]

    def test_a_stale_group_puts_no_other_in_doubt(self, scene):
        def verdicts(stale):
            def without_dra(real):
                groups = [group for group in json.loads(real.body)["items"]
                          if group["metadata"]["name"] != DRA]
                groups.append({"metadata": {"name": stale},
                               "versions": [{"version": "v1", "freshness": "Stale"}]})
                return Answer(200, json.dumps({"kind": "APIGroupDiscoveryList",
                                               "items": groups}).encode(), JSON)
            result, _ = scene.check(spoiling(scene.upstream, ("GET", "/apis"), without_dra, 1))
            return {found["verdict"] for found in result.autoscalers}
        assert verdicts("metrics.k8s.io") == {"blocked"}
        assert verdicts(DRA) == {"gaps", "unknown"}

    @pytest.mark.parametrize("more_groups", [1, 300])
    def test_discovery_one_version_at_a_time(self, scene, more_groups):
        """As from a server without aggregated discovery. The added groups are not served."""
        def handle(request):
            real = scene.upstream(request._replace(headers={**request.headers, "accept": "*/*"}))
            if request.path != "/apis":
                return real
            groups = json.loads(real.body)["groups"] + [
                {"name": name, "versions": [{"version": "v1"}]}
                for name in (CAPI, *(f"g{number}.example" for number in range(more_groups)))]
            return Answer(200, json.dumps({"groups": groups}).encode(), JSON)
        result, served = scene.check(handle)
        assert result.autoscalers == scene.truth.autoscalers
        paths = [request.path for request in served.requests]
        assert f"/apis/{CAPI}/v1" in paths and sum(".example/" in path for path in paths) <= 1

    @pytest.mark.parametrize("name", ["401", "HTML 403"])
    def test_the_release_is_not_needed(self, scene, name):
        result = scene.check_spoiled(("GET", "/version"), FAULTS[name])
        assert [(found["verdict"], found["permissions"]) for found in result.autoscalers] == [
            (found["verdict"], found["permissions"]) for found in scene.truth.autoscalers]

    def test_goaway_after_every_few_requests(self, scene):
        count = itertools.count(1)
        result, served = scene.check(lambda request: dataclasses.replace(
            scene.upstream(request), ending="end" if next(count) % 7 else "goaway"))
        assert result.autoscalers == scene.truth.autoscalers and served.connections > 7

    @BOTH_PROTOCOLS
    def test_gzip_and_few_connections(self, scene, protocol):
        def pack(request):
            real = scene.upstream(request)
            return Answer(real.status, gzip.compress(real.body),
                          {**real.headers, "content-encoding": "gzip"})
        result, served = scene.check(pack, protocol=protocol)
        assert result.autoscalers == scene.truth.autoscalers
        assert {request.headers["accept-encoding"] for request in served.requests} == {"gzip"}
        assert served.connections <= (1 if protocol == "h2" else 8)

    @pytest.mark.parametrize("name", ["401", "HTML 403"])
    def test_a_refused_login_or_a_sign_in_page_costs_one_request(self, scene, name):
        result, served = scene.check(FAULTS[name], "--self")
        assert CAUSES[name] in result.expect(2).cluster["error"] and len(served.requests) == 1

    def test_a_redirect_is_not_followed(self, scene):
        with front(scene.upstream) as elsewhere:
            result, _ = scene.check(always(302, b"", {"location": elsewhere.url}))
        assert "never followed" in result.expect(2).cluster["error"] and elsewhere.connections == 0

    def test_a_wait_past_the_deadline_is_not_begun(self, scene):
        result, served = scene.check(always(429, b"", {"retry-after": "3600"}))
        assert "overloaded" in result.expect(2).cluster["error"]
        assert [stage_of(request) for request in served.requests] == [FIRST]

    def test_a_warning_is_shown_once_and_escaped(self, scene):
        headers = {"warning": '299 - "an \\"old\\" API\u009b", 199 - "x"'}
        result, _ = scene.check(
            lambda request: dataclasses.replace(scene.upstream(request), headers=headers))
        assert re.fullmatch(r'Warning: an "old" API[ -~]+\n', result.stderr), result

    def test_ctrl_c_ends_a_run_that_waits(self, scene):
        with front(scene.upstream, always(ending="stall")) as served:
            process = scene.runner.start("check", f"--server={served.url}", "--request-timeout=0")
            wait_for(lambda: served.requests, "a request")
            process.send_signal(signal.SIGINT)
            assert scene.runner.finish(process).expect(-signal.SIGINT).stdout == ""


LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
EACH_MISLEADING = pytest.mark.parametrize("name", MISLEADING)
EACH_FURTHER_READ = pytest.mark.parametrize("resource, arguments", [
    ("leases/*", []), ("machinedeployments", []), ("roles/*", []), ("roles/*", ["--from-rbac"])])


def certain_gaps(found):
    return {cell["resource"]
            for cell in found.cells(need="required", decision="not-allowed", conditional=False)}


class TestFurtherReads:
    """A Cluster API autoscaler. Its lease exists, and a Role lets it use but not create one."""

    @pytest.fixture(scope="class")
    def check(self, server, tmp_path_factory):
        kinds = {"machines": "Machine", "machinesets": "MachineSet",
                 "machinedeployments": "MachineDeployment"}
        for plural, kind in kinds.items():
            item = definition(CAPI, plural, kind)
            item["spec"]["scope"] = "Namespaced"
            server.apply(item)
        install = cluster_autoscaler(
            args=["--cloud-provider=clusterapi"],
            writes=[write for write in CLUSTER_AUTOSCALER_WRITES if write[1] != ("leases",)],
            rules=[rule(), rule(kinds, ["get", "list", "watch", "update"], CAPI),
                   rule(["machinesets/scale"], ["get", "patch"], CAPI),
                   rule(["*"], group=f"infrastructure.{CAPI}")])
        server.apply(install, grant("lease", [rule(["leases"], ["get", "update"],
                                                   "coordination.k8s.io")],
                                    install.subject, install.namespace))
        server.api.call("POST", LEASES, {"metadata": {"name": "cluster-autoscaler"}})
        group = {"apiVersion": f"{CAPI}/v1", "kind": "MachineDeployment", "metadata": {
            "name": "workers",
            "annotations": {f"{CAPI}/cluster-api-autoscaler-node-group-max-size": "3"}}}
        wait_for(lambda: server.api.request(
            "POST", f"/apis/{CAPI}/v1/namespaces/default/machinedeployments", group)[0] == 201,
            "MachineDeployments to be served")
        runner = Runner(tmp_path_factory.mktemp("home"), server.kubeconfig)
        upstream = Upstream(server, frozen=True)

        def check(stage, fault, *arguments, times=float("inf")):
            with front(upstream, spoiling(upstream, stage, fault, times)) as served:
                result = runner.check(f"--server={served.url}", *arguments)
            assert stage in map(stage_of, served.requests)
            return result
        truth = check(FIRST, lambda real: real).autoscaler
        assert (truth["verdict"], truth.missing) == ("gaps", {"machinedeployments"}), truth
        yield check
        server.api.call("DELETE", f"{LEASES}/cluster-autoscaler")
        server.reset()

    @EACH_MISLEADING
    def test_a_lease_that_was_not_read_is_not_absent(self, check, name):
        found = check(("GET", "leases/*"), FAULTS[name]).autoscaler
        assert certain_gaps(found) == {"machinedeployments"}

    @EACH_MISLEADING
    def test_node_groups_that_were_not_read_are_no_pass(self, check, name):
        found = check(("GET", "machinedeployments"), FAULTS[name]).autoscaler
        assert "could not be listed" in found.said("unknown")

    @EACH_MISLEADING
    @pytest.mark.parametrize("resource", ["roles/*", "rolebindings"])
    def test_a_grant_that_was_not_read_is_not_missing(self, check, resource, name):
        found = check(("GET", resource), FAULTS[name], "--from-rbac").autoscaler
        assert {cell["decision"] for cell in found.cells(resource="leases")} == {"unknown"}

    @EACH_FURTHER_READ
    def test_a_lasting_fault_gives_the_true_gap_or_exit_2(self, check, resource, arguments):
        for name in ("HTML 403", "HTML 404", "cut JSON", "redirect", "401", "429"):
            result = check(("GET", resource), FAULTS[name], *arguments)
            missing = {each for found in result.autoscalers for each in certain_gaps(found)}
            assert missing <= {"machinedeployments"}, (name, result)
            assert result.code == 2 or (result.code == 1 and missing), (name, result)

    @EACH_FURTHER_READ
    def test_a_passing_fault_changes_nothing(self, check, resource, arguments):
        truth = check(FIRST, lambda real: real, *arguments).autoscaler
        for name in ("truncated", "reset stream", "500"):
            found = check(("GET", resource), FAULTS[name], *arguments, times=1).expect(1).autoscaler
            assert found["permissions"] == truth["permissions"], name


@pytest.fixture
def upstream(cluster):
    return Upstream(cluster)


def test_a_log_that_was_not_read_is_not_called_clean(live, cluster, upstream):
    install = cluster_autoscaler(rules=[rule()])
    admin = live(install)

    def check(stage, name, times=float("inf")):
        with front(upstream, spoiling(upstream, stage, FAULTS[name], times)) as served:
            return admin.check("--logs", f"--server={served.url}")

    pods, log = ("GET", "pods"), ("GET", "pods/*")
    with stand_in_kubelet(cluster) as kubelet:
        kubelet.run(install.workload, "leader",
                    [klog(denial(install.user, "list", "gadgets", "future.example"))])
        for stage, names in [(pods, ["HTML 200", *MISLEADING]),
                             (log, ["HTML 200", "HTML 403", "redirect", "401"])]:
            for name in names:
                found = check(stage, name).autoscaler
                assert found.said("unknown", "log-unread"), (stage, name)
                assert not found.remarks(code="log-read"), (stage, name)
            for name in ("truncated", "500"):
                assert check(stage, name, times=1).expect(1).autoscaler.missing == {"gadgets"}


@pytest.mark.parametrize("stage", [("PATCH", "clusterroles/*"), ("PATCH", "clusterrolebindings/*")])
def test_fix_claims_no_write_that_did_not_happen(live, upstream, stage):
    admin = live(cluster_autoscaler())
    for name in ("HTML 200", "redirect", "reset stream"):
        answer = FAULTS[name](Answer(200, b"{}"))
        with front(upstream, lambda request: answer if stage_of(request) == stage
                   else upstream(request)) as served:
            result = admin("fix", "--yes", "--dra-only", f"--server={served.url}")
        assert CAUSES[name] in " ".join(result.expect(2).stderr.split())

    with front(upstream, spoiling(upstream, stage, PASSING["truncated"], 1)) as served:
        admin("fix", "--yes", "--dra-only", f"--server={served.url}").expect(0)
    admin.check().expect(0)


class TestPages:
    @pytest.fixture(scope="class")
    def paged(self, server, tmp_path_factory):
        """Checks a cluster whose pages hold one object, and whose autoscaler is on the last."""
        server.apply([workload(f"app-{number}", "default", "registry.example/app")
                      for number in range(3)], cluster_autoscaler())
        upstream = Upstream(server)

        def check(later_page):
            def handle(request):
                real = upstream(request._replace(path=re.sub(
                    r"limit=\d+", "limit=1", request.path.replace("resourceVersion=0", "a=b"))))
                later = stage_of(request) == FIRST and "continue=" in request.path
                return later_page(request, real) if later else real
            with front(upstream, handle) as served:
                return Runner(tmp_path_factory.mktemp("home"), server.kubeconfig).check(
                    "--dra-only", "--ignore-not-found", f"--server={served.url}")
        yield check
        server.reset()

    @staticmethod
    def expired(token):
        return Answer(410, json.dumps({"kind": "Status", "reason": "Expired", "message": "too old",
                                       "metadata": {"continue": token}}).encode(), JSON)

    @pytest.mark.parametrize("resumable", [True, False])
    def test_an_expired_token_is_survived(self, paged, resumable):
        count = itertools.count()

        def expire_once(request, real):
            token = re.search("continue=([^&]*)", request.path)[1] if resumable else ""
            return real if next(count) else self.expired(token)
        assert paged(expire_once).expect(1).autoscaler["verdict"] == "gaps"
        assert next(count) > 1

    def test_tokens_that_always_expire_are_no_pass(self, paged):
        result = paged(lambda request, real: self.expired(""))
        assert "too old (HTTP 410)" in result.expect(2).cluster["error"]

    def test_pages_in_a_circle_are_no_pass(self, paged):
        def circle(request, real):
            token = unquote(re.search("continue=([^&]*)", request.path)[1])
            page = {**json.loads(real.body), "metadata": {"continue": token}}
            return Answer(200, json.dumps(page).encode(), JSON)
        assert "pages without end" in paged(circle).expect(2).cluster["error"]

    def test_a_damaged_workload_is_not_passed_over(self, paged):
        result = paged(lambda request, real: dataclasses.replace(
            real, body=re.sub(rb'"image":"[^"]*"', b'"image":7', real.body).replace(
                b"autoscaler", b"x")))
        assert "image must be a string" in result.expect(2).cluster["error"]

    def test_an_autoscaler_is_found_however_its_json_is_escaped(self, paged):
        result = paged(lambda request, real: dataclasses.replace(
            real, body=real.body.replace(b"autoscal", rb"aut\u006fscal")))
        assert result.expect(1).autoscaler["verdict"] == "gaps"
