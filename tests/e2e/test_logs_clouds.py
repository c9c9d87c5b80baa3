"""Audit logs as GKE, AKS and EKS export them give the report of the API server's own events."""
import csv
import io
import json

import pytest
import yaml

from harness.objects import cluster_autoscaler, rule

SCALER = cluster_autoscaler(rules=[rule()])
GROUP = "parts.example.com"
QUOTED = (f'widgets.{GROUP} is forbidden: User "{SCALER.user}" cannot list resource "widgets" in '
          f'API group "{GROUP}" at the cluster scope')
REFUSED = {("gadgets", "", "list", None, None),
           ("levers", "", "watch", None, None), ("levers", "", "list", None, None),
           ("gears", "status", "patch", "shop", "big"),
           ("limitranges", "", "get", "shop", "small")}


def event(number, verb, group, path, target, code=403, decision="forbid", **more):
    prefix = f"/apis/{group}/v1" if group else "/api/v1"
    return {"auditID": f"{number:08}-0000-4000-8000-000000000000", "stage": "ResponseComplete",
            "requestURI": f"{prefix}/{path}?timeout=5s", "verb": verb,
            "user": {"username": SCALER.user}, "objectRef": {"apiGroup": group, **target},
            "responseStatus": {"code": code, **({"reason": "Forbidden"} if code == 403 else {})},
            "stageTimestamp": f"2026-03-01T08:00:0{number}.5Z",
            "annotations": {"authorization.k8s.io/decision": decision}, **more}


EVENTS = [
    event(1, "list", GROUP, "gadgets", {"resource": "gadgets"}),
    event(2, "list", GROUP, "gadgets", {"resource": "gadgets"}),
    event(3, "list", GROUP, "levers", {"resource": "levers"}),
    event(4, "watch", GROUP, "levers", {"resource": "levers"}, stage="ResponseStarted"),
    event(4, "watch", GROUP, "levers", {"resource": "levers"}),
    event(5, "patch", GROUP, "namespaces/shop/gears/big/status",
          {"resource": "gears", "namespace": "shop", "name": "big", "subresource": "status"}),
    event(6, "get", "", "namespaces/shop/limitranges/small",
          {"resource": "limitranges", "namespace": "shop", "name": "small"}),
    event(7, "create", "", "namespaces/shop/events", {"resource": "events", "namespace": "shop"},
          201, "allow", requestObject={"kind": "Event", "message": QUOTED}),
    event(8, "create", "", "namespaces/shop/pods", {"resource": "pods", "namespace": "shop"},
          403, "allow"),
]


def gke(item):
    target = item["objectRef"]
    group = target["apiGroup"] or "core"
    path = group + "/v1/" + item["requestURI"].split("/v1/")[1].split("?")[0]
    method = f"com.example.v1.{target['resource']}.{item['verb']}"
    allowed = "allow" in item["annotations"].values()
    started = item["stage"] == "ResponseStarted"
    return {
        "protoPayload": {
            "authenticationInfo": {"principalEmail": item["user"]["username"]},
            "authorizationInfo": [{"permission": method, **({"granted": True} if allowed else {})}],
            "methodName": method, "resourceName": path, "serviceName": "k8s.io",
            "request": item.get("requestObject"),
            "status": {"code": 7, "message": "PERMISSION_DENIED"}
            if item["responseStatus"]["code"] == 403 else {}},
        "insertId": item["auditID"], "timestamp": item["stageTimestamp"],
        "labels": item["annotations"],
        "operation": {"id": item["auditID"], "first": started or item["verb"] != "watch",
                      "last": not started}}


def aks(item):
    return {"TenantId": "99999999-0000-4000-8000-000000000000", "AuditId": item["auditID"],
            "Stage": item["stage"], "RequestUri": item["requestURI"], "Verb": item["verb"],
            "User": item["user"], "ResponseStatus": item["responseStatus"],
            "ObjectRef": None if item["verb"] == "list" else item["objectRef"],
            "RequestObject": item.get("requestObject"), "Annotations": item["annotations"],
            "StageReceivedTime": item["stageTimestamp"]}


def as_text(row):
    return {column: json.dumps(value) if isinstance(value, dict) else str(value)
            for column, value in row.items()}


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def insights(item):
    fields = {"@timestamp": item["stageTimestamp"], "user.username": SCALER.user,
              "responseStatus.code": str(item["responseStatus"]["code"]),
              "annotations.authorization.k8s.io/decision": next(iter(item["annotations"].values())),
              "requestObject.message": item.get("requestObject", {}).get("message", ""),
              **{key: item[key] for key in ("auditID", "stage", "verb", "requestURI")}}
    return [{"field": field, "value": value} for field, value in fields.items()]


GKE = [gke(item) for item in EVENTS]
AKS = [as_text(aks(item)) for item in EVENTS]
TABLES = {"tables": [{"columns": [{"name": column} for column in AKS[0]],
                      "rows": [list(row.values()) for row in AKS]}]}
EXPORTS = {
    "gcloud json": json.dumps(GKE, indent=2, sort_keys=True),
    "gcloud yaml": yaml.safe_dump_all(GKE, explicit_start=True),
    "gke console": json.dumps(GKE, indent=2),
    "gke console, carriage returns": json.dumps(GKE, indent=2).replace("\n", "\r"),
    "gke sink": "\n".join(map(json.dumps, GKE)),
    "gke without labels": json.dumps([{**entry, "labels": {}} for entry in GKE], indent=2),
    "az json": json.dumps(AKS, indent=2, sort_keys=True),
    "az tsv": "\n".join("\t".join(row.values()) for row in AKS),
    "aks objects": "\n".join(json.dumps(aks(item)) for item in EVENTS),
    "aks csv": "\ufeff" + as_csv(AKS),
    "aks csv from a spreadsheet, with no header": as_csv(AKS, delimiter=";").split("\n", 1)[1],
    "aks rest": json.dumps(TABLES),
    "az rest": json.dumps(TABLES, indent=2),
    "insights": json.dumps({"results": [insights(item) for item in EVENTS]}, indent=4),
}


def test_each_export_gives_the_report_of_the_events_themselves(drarbac):
    files = drarbac.reading(SCALER)
    plain = files.check("--log-file=-", stdin="\n".join(map(json.dumps, EVENTS))).expect(1)
    found = plain.autoscaler
    assert {(cell["resource"], cell["subresource"], cell["verb"], cell["namespace"],
             cell.get("name")) for cell in found.cells(observed=True)} == REFUSED
    assert "6 times, last at 2026-03-01T08:00:06Z" in found.said("evidence", "observed")
    assert "admission control" in plain.stdout
    for name, export in EXPORTS.items():
        assert files.check("--log-file=-", stdin=export).stdout == plain.stdout, name


@pytest.mark.parametrize("verb, verdict", [("list", "gaps"), ("create", "unknown")])
def test_a_bare_403_is_a_denial_only_for_a_read(drarbac, verb, verdict):
    row = aks(event(1, verb, GROUP, "gadgets", {"resource": "gadgets"}))
    del row["Annotations"]
    result = drarbac.reading(SCALER).check("--log-file=-", stdin=json.dumps(row))
    assert result.json["verdict"] == verdict


@pytest.mark.parametrize("export", [
    "timestamp,protoPayload.methodName,protoPayload.status.code\n2026-03-01,io.k8s.get,7\n",
    json.dumps({"results": [[{"field": "user.username", "value": SCALER.user},
                             {"field": "objectRef.resource", "value": "gadgets"},
                             {"field": "responseStatus.code", "value": "403"}]]}, indent=4),
], ids=["a column for each field", "too few fields"])
def test_an_export_that_does_not_tell_the_request_is_not_taken_for_a_clean_log(drarbac, export):
    result = drarbac.reading(SCALER).check("--log-file=-", stdin=export)
    assert "log-unread" in result.stdout
    assert not result.autoscaler.cells(observed=True)
