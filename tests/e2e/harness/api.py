"""A small Kubernetes client, so that a test need not spawn kubectl for each step."""
import http.client
import json
import ssl
from collections import namedtuple
from urllib.parse import quote

USER_AGENT = "drarbac-test-harness"
RBAC = "rbac.authorization.k8s.io"

Kind = namedtuple("Kind", "api_version plural namespaced")
KINDS = {
    "Deployment": Kind("apps/v1", "deployments", True),
    "StatefulSet": Kind("apps/v1", "statefulsets", True),
    "DaemonSet": Kind("apps/v1", "daemonsets", True),
    "CronJob": Kind("batch/v1", "cronjobs", True),
    "ClusterRoleBinding": Kind(f"{RBAC}/v1", "clusterrolebindings", False),
    "ClusterRole": Kind(f"{RBAC}/v1", "clusterroles", False),
    "RoleBinding": Kind(f"{RBAC}/v1", "rolebindings", True),
    "Role": Kind(f"{RBAC}/v1", "roles", True),
    "ServiceAccount": Kind("v1", "serviceaccounts", True),
    "ConfigMap": Kind("v1", "configmaps", True),
    "Secret": Kind("v1", "secrets", True),
    "Namespace": Kind("v1", "namespaces", False),
    "ValidatingWebhookConfiguration": Kind("admissionregistration.k8s.io/v1",
                                           "validatingwebhookconfigurations", False),
    "CustomResourceDefinition": Kind("apiextensions.k8s.io/v1", "customresourcedefinitions", False),
}


def path_of(kind, name=None, namespace=None):
    api_version, plural, _ = KINDS[kind]
    parts = ["apis" if "/" in api_version else "api", api_version]
    parts += ["namespaces", namespace] if namespace else []
    parts += [plural, quote(name, safe="")] if name else [plural]
    return "/" + "/".join(parts)


def path_to(item):
    return path_of(item["kind"], item["metadata"]["name"], item["metadata"].get("namespace"))


class Api:
    """One kept-alive connection with one bearer token. Not for use from several threads."""

    def __init__(self, port, authority_file, token):
        self._connection = http.client.HTTPSConnection(
            "127.0.0.1", port, timeout=60,
            context=ssl.create_default_context(cafile=authority_file))
        self._headers = {"Authorization": f"Bearer {token}", "User-Agent": USER_AGENT,
                         "Content-Type": "application/json"}

    def request(self, method, path, body=None, headers=None):
        """Returns the status and the bytes of the reply; of a watch, only the status."""
        message = (method, path, None if body is None else json.dumps(body).encode(),
                   {**self._headers, **(headers or {})})
        try:
            reply = self._send(*message)
        except (ConnectionError, ssl.SSLError):  # The server closes idle connections.
            reply = self._send(*message)
        if "watch=true" in path and reply.status == 200:
            self.close()
            return reply.status, b""
        return reply.status, reply.read()

    def _send(self, *message):
        try:
            self._connection.request(*message)
            return self._connection.getresponse()
        except BaseException:
            self.close()
            raise

    def call(self, method, path, body=None, headers=None):
        """Returns the JSON of a reply that must be a success."""
        status, reply = self.request(method, path, body, headers)
        if status >= 300:
            raise RuntimeError(f"{method} {path}: {status} {reply.decode()}")
        return json.loads(reply)

    def get(self, kind, name, namespace=None):
        """The object, or None if there is none."""
        path = path_of(kind, name, namespace)
        status, reply = self.request("GET", path)
        if status not in (200, 404):
            raise RuntimeError(f"GET {path}: {status} {reply.decode()}")
        return json.loads(reply) if status == 200 else None

    def list(self, kind, labels=""):
        return self.call("GET", f"{path_of(kind)}?labelSelector={quote(labels)}")["items"]

    def apply(self, item, manager="tests"):
        """Server-side apply, forced."""
        return self.call("PATCH", f"{path_to(item)}?fieldManager={manager}&force=true", item,
                         {"Content-Type": "application/apply-patch+yaml"})

    def review(self, user, groups=(), **attributes):
        """The status of a SubjectAccessReview."""
        spec = {"user": user, "groups": list(groups), "resourceAttributes": attributes}
        return self.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                         {"spec": spec})["status"]

    def close(self):
        self._connection.close()
