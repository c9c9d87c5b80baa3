"""Installs that lack exactly some permissions, and reading which ones a report names."""
from .objects import granted_by, rule


def parse(text):
    """From "VERB,VERB RESOURCE[.GROUP][/SUBRESOURCE]" to a set of (group, path, verb)."""
    verbs, path = text.split()
    resource, _, subresource = path.partition("/")
    resource, _, group = resource.partition(".")
    return {(group, f"{resource}/{subresource}".rstrip("/"), verb) for verb in verbs.split(",")}


def withhold(install, *texts):
    """Takes those permissions, each of which it must have, out of the install's ClusterRole."""
    held = {(group, resource, verb) for each in install.role["rules"] for group in each["apiGroups"]
            for resource in each["resources"] for verb in each["verbs"]}
    taken = {permission for text in texts for permission in parse(text)}
    assert taken <= held
    install.role["rules"] = [rule([resource], [verb], group)
                             for group, resource, verb in sorted(held - taken)]
    return install


def held(cluster, namespace, name):
    """All that the server lets the account do in its own namespace, and so cluster-wide."""
    status = cluster.api.call(
        "POST", "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews",
        {"spec": {"namespace": namespace}},
        {"Impersonate-User": f"system:serviceaccount:{namespace}:{name}"})["status"]
    return {(*permission, only) for each in status["resourceRules"]
            for permission in granted_by([{"rules": [each]}])
            for only in each.get("resourceNames") or [None]}


def triples(permissions):
    return {(each["group"], f"{each['resource']}/{each['subresource']}".rstrip("/"), each["verb"])
            for each in permissions}


def gaps(found):
    return triples(found.cells(need="required", decision="not-allowed", conditional=False))


def warned(found):
    return triples(permission for remark in found.remarks("warning", "recommended")
                   for permission in remark["permissions"])
