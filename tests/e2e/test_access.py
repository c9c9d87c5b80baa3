"""Answers are about the right account, also through a proxy, and also with no review at all."""
import json

import pytest

from harness.api import RBAC
from harness.faulty import JSON, Answer, Upstream, front
from harness.objects import (CLUSTER_AUTOSCALER_WRITES, SEARCH, binding, cluster_autoscaler, grant,
                             group_subject, rule, user_subject)

INSTALL = cluster_autoscaler()
LEASES = rule(["leases"], ["create", "get", "update"], "coordination.k8s.io")
ALL_BUT_LEASES = [write for write in CLUSTER_AUTOSCALER_WRITES if write[1] != ("leases",)]


def decisions(found):
    return [{**cell, "reason": None} for cell in found["permissions"]]


def check_through(proxy, cluster, caller):
    """Checks through `proxy(upstream, request)`; gives the result and the requests."""
    upstream = Upstream(cluster, frozen=True)
    with front(upstream, lambda request: proxy(upstream, request)) as served:
        return caller.check("--dra-only", f"--server={served.url}"), served.requests


def with_headers(request, **changes):
    headers = {**request.headers, **{name.replace("_", "-"): value
                                     for name, value in changes.items()}}
    return request._replace(headers={name: value for name, value in headers.items() if value})


def when_impersonating(**changes):
    return lambda upstream, request: upstream(
        with_headers(request, **changes) if "impersonate-user" in request.headers else request)


def without_self_subject_reviews(upstream, request):
    if request.path.endswith("/selfsubjectreviews"):
        return Answer(404, b'{"kind": "Status", "message": "no such resource"}', JSON)
    return upstream(request)


def test_a_proxy_that_changes_the_identity_gives_no_verdict(live, cluster):
    """The caller, bob and the testers all hold the reads that the autoscaler lacks."""
    impersonate = rule(["serviceaccounts", "users", "groups"], ["impersonate"], "")
    caller = live(INSTALL, grant("testers", [rule()], group_subject("testers"))).using(
        cluster.token_user(SEARCH, impersonate))
    assert check_through(when_impersonating(), cluster, caller)[0].autoscaler["verdict"] == "gaps"
    for proxy, said in [(when_impersonating(impersonate_user=None), "took you for alice"),
                        (when_impersonating(impersonate_user="bob"), "took you for bob"),
                        (when_impersonating(impersonate_group="testers"), "other groups"),
                        (without_self_subject_reviews, "did not confirm")]:
        result, requests = check_through(proxy, cluster, caller)
        assert said in result.expect(2).autoscaler.said("unknown", "cannot-ask")
        assert {request.path.rsplit("/", 1)[1] for request in requests
                if "impersonate-user" in request.headers} == {"selfsubjectreviews"}


def test_constrained_impersonation_is_recognised(live, cluster):
    """The test's server is older than 1.36, so the front lets the impersonation through."""
    become = rule(["serviceaccounts"], ["impersonate:serviceaccount"], "authentication.k8s.io",
                  [INSTALL.name])
    create = [rule([resource], ["impersonate-on:serviceaccount:create"], group)
              for resource, group in [("selfsubjectreviews", "authentication.k8s.io"),
                                      ("selfsubjectaccessreviews", "authorization.k8s.io")]]
    as_from_1_36 = when_impersonating(authorization=f"Bearer {cluster.tokens['admin']}")
    admin = live(INSTALL, grant("become", [become], user_subject("alice"), INSTALL.namespace))

    result, requests = check_through(
        as_from_1_36, cluster, admin.using(cluster.token_user(SEARCH, create[1])))
    assert "impersonate-on:serviceaccount:create" in result.autoscaler.said("unknown", "cannot-ask")
    assert not [request for request in requests if "impersonate-user" in request.headers]

    caller = admin.using(cluster.token_user(SEARCH, *create))
    found = check_through(as_from_1_36, cluster, caller)[0].expect(1).autoscaler
    assert found["askedBy"] == "impersonation"
    assert decisions(found) == decisions(admin.check("--dra-only").autoscaler)
    assert "HTTP 403" in caller.check().expect(2).autoscaler.said("unknown", "cannot-ask")


@pytest.mark.parametrize("field", ["reason", "evaluationError"])
def test_a_token_that_an_authorizer_echoes_is_hidden(live, cluster, field):
    def echo(upstream, request):
        if not request.path.endswith("/subjectaccessreviews"):
            return upstream(request)
        status = {"allowed": False, field: f"no rule for {request.headers['authorization']}"}
        return Answer(201, json.dumps({"status": status}).encode(), JSON)
    result, _ = check_through(echo, cluster, live(INSTALL))
    assert "no rule for Bearer " in result.stdout
    assert cluster.tokens["admin"][:12] not in result.stdout + result.stderr


def reader(cluster, *without):
    """The kubeconfig of a caller who may read workloads and RBAC, and may not ask."""
    resources = {"clusterrolebindings", "rolebindings", "clusterroles", "roles"} - set(without)
    return cluster.token_user(SEARCH, rule(sorted(resources), ["get", "list"], RBAC))


class TestFromRbac:
    def test_it_gives_the_authorizers_answers_with_no_review(self, live, cluster):
        install = cluster_autoscaler(writes=[])
        admin = live(
            install, grant("lease", [LEASES], install.subject, install.namespace),
            grant("all", [rule(["deviceclasses"])], group_subject("system:serviceaccounts")),
            grant("too-narrow", [rule(["resourceclaims"])], install.subject, install.namespace),
            binding("to-nothing", "absent", [install.subject]))
        caller = admin.using(reader(cluster))
        assert "--from-rbac" in caller.check().expect(2).autoscaler.said("unknown", "cannot-ask")
        with cluster.audit() as events:
            result = caller.check("--from-rbac").expect(1)
        found, expected = result.autoscaler, admin.check().autoscaler
        assert found["askedBy"] == "rbac" and decisions(found) == decisions(expected)
        assert found.remarks("cause") == expected.remarks("cause")
        assert {event["verb"] for event in events} == {"get", "list"}
        lists = [event["requestURI"] for event in events if event["verb"] == "list"]
        assert len(lists) == len(set(lists)) and "from-rbac" in result.cluster.codes("note")

    def test_fix_confirms_its_patch_from_rbac_too(self, live, cluster):
        admin = live(INSTALL)
        with cluster.audit() as events:
            admin("fix", "--yes", "--from-rbac").expect(0)
        # The one thing that it asks is whether the caller may bind the role.
        assert {(event["objectRef"]["resource"], "impersonatedUser" in event) for event in events
                if event["requestURI"].endswith("reviews")} == {("selfsubjectaccessreviews", False)}

    def test_what_cannot_be_read_is_unknown(self, live, cluster):
        """Only a Role grants the lease."""
        install = cluster_autoscaler(rules=[rule()], writes=ALL_BUT_LEASES)
        admin = live(install, grant("lease", [LEASES], install.subject, install.namespace))
        for resource in ("roles", "rolebindings"):
            found = admin.using(reader(cluster, resource)).check("--from-rbac").expect(2).autoscaler
            assert not found.missing and all(
                f" {resource}" in cell["reason"] for cell in found.cells(resource="leases"))
        cluster.apply(grant("here", [rule(["rolebindings"], ["list"], RBAC)], user_subject("alice"),
                            install.namespace))
        admin.using(reader(cluster, "rolebindings")).check("--from-rbac").expect(0)

    @pytest.mark.parametrize("resource", ["clusterrolebindings", "clusterroles"])
    def test_a_caller_who_may_not_read_is_told_what_to_ask_for(self, live, cluster, resource):
        found = live(INSTALL).using(reader(cluster, resource)).check("--from-rbac").autoscaler
        assert f" {resource}. Ask for list on" in found.said("unknown", "cannot-ask")
        assert found["verdict"] == "unknown" and not found.missing
