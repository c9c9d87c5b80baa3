"""A real etcd and kube-apiserver on loopback. No pod ever runs."""
import base64
import contextlib
import itertools
import json
import secrets
import subprocess
from collections import namedtuple
from urllib.parse import quote

from . import objects
from .api import KINDS, USER_AGENT, Api, path_of, path_to
from .pki import Authority
from .programs import Servers, free_ports, tool, wait_for

# Users with a static token. Only admin holds any grant to begin with.
TOKEN_USERS = {"admin": "system:masters", "alice": "testers", "bob": "testers"}

# The server's own RBAC carries this label, and reset() spares whatever does.
BUILT_IN = "kubernetes.io/bootstrapping"

# An authorizer asked before RBAC, about the accounts of one namespace. `on_failure` is NoOpinion
# or Deny.
Webhook = namedtuple("Webhook", "url namespace on_failure")


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


class Cluster:
    """Runs from construction until close(). `api` and `kubeconfig` act as the administrator."""

    def __init__(self, runtime_config=None, webhooks=(), flags=()):
        self.servers = Servers()
        self.folder = self.servers.folder
        self.tokens = {name: secrets.token_hex(16) for name in TOKEN_USERS}
        self._serial = itertools.count()
        self._namespaces = set()
        try:
            self.authority = Authority(self.folder)
            flags = [*flags, *self._security_flags(), *self._audit_flags(),
                     self._authorization_flag(webhooks)]
            self._start([*flags, f"--runtime-config={runtime_config}"] if runtime_config else flags)
            self.kubeconfig = self.token_user(name="admin").rename(self.folder / "admin.kubeconfig")
        except BaseException:
            self.close()
            raise

    def close(self):
        self.servers.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    # Starting

    def _write(self, name, document):
        path = self.folder / f"{next(self._serial)}-{name}"
        path.write_text(document if isinstance(document, str) else json.dumps(document))
        return path

    def _security_flags(self):
        serving, signing = self.authority.server(), self.authority.client("token-signer")
        tokens = "".join(f"{self.tokens[name]},{name},{name}-uid,{group}\n"
                         for name, group in TOKEN_USERS.items())
        return [f"--tls-cert-file={serving.certificate}", f"--tls-private-key-file={serving.key}",
                f"--client-ca-file={self.authority.certificate}",
                f"--token-auth-file={self._write('tokens.csv', tokens)}",
                "--service-account-issuer=https://issuer.example",
                f"--service-account-key-file={signing.certificate}",
                f"--service-account-signing-key-file={signing.key}"]

    def _audit_flags(self):
        # A request is logged before it is served, so the log is whole once a client has exited.
        policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy",
                  "omitStages": ["ResponseStarted", "ResponseComplete"],
                  "rules": [{"level": "None", "users": ["system:apiserver"]},
                            {"level": "Metadata"}]}
        return [f"--audit-policy-file={self._write('audit.json', policy)}",
                f"--audit-log-path={self.folder}/audit.log", "--audit-log-maxsize=10000"]

    def _authorization_flag(self, webhooks):
        chain = [{"type": "Webhook", "name": hook.namespace, "webhook": {
            "timeout": "10s", "authorizedTTL": "1ns", "unauthorizedTTL": "1ns",
            "failurePolicy": hook.on_failure, "subjectAccessReviewVersion": "v1",
            "matchConditionSubjectAccessReviewVersion": "v1",
            "matchConditions": [{"expression": "request.user.startsWith("
                                 f"'system:serviceaccount:{hook.namespace}:')"}],
            "connectionInfo": {"type": "KubeConfigFile", "kubeConfigFile": str(
                self.write_kubeconfig({}, {"server": hook.url}))}}} for hook in webhooks]
        configuration = {"apiVersion": "apiserver.config.k8s.io/v1",
                         "kind": "AuthorizationConfiguration",
                         "authorizers": [*chain, {"type": "RBAC", "name": "rbac"}]}
        return f"--authorization-config={self._write('authorization.json', configuration)}"

    def _start(self, flags):
        for attempts_left in (2, 1, 0):
            try:
                return self._start_on_free_ports(flags)
            except ChildProcessError as error:
                if not attempts_left or "address already in use" not in str(error):
                    raise
                self.servers.kill()

    def _start_on_free_ports(self, flags):
        self.port, *etcd_ports = free_ports(3)
        self.url = f"https://127.0.0.1:{self.port}"
        client, peer = (f"http://127.0.0.1:{port}" for port in etcd_ports)
        self.servers.start(
            "etcd", f"--data-dir=etcd-{self.port}", "--unsafe-no-fsync",
            "--heartbeat-interval=20", "--election-timeout=100",
            f"--listen-client-urls={client}", f"--advertise-client-urls={client}",
            f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}")
        self.servers.start(
            "kube-apiserver", f"--etcd-servers={client}", "--bind-address=127.0.0.1",
            f"--secure-port={self.port}", "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24", *flags)
        self.api = self.client(self.tokens["admin"])
        wait_for(self._ready, "kube-apiserver", seconds=180, pause=0.1)

    def _ready(self):
        self.servers.assert_running()
        try:
            return self.api.request("GET", "/readyz")[0] == 200
        except OSError:
            return False

    def start_role_aggregation(self):
        """Runs the one controller that fills in aggregated ClusterRoles."""
        self.servers.start("kube-controller-manager", f"--kubeconfig={self.kubeconfig}",
                           "--controllers=clusterrole-aggregation", "--leader-elect=false",
                           "--secure-port=0", "--kube-api-qps=1000")
        wait_for(lambda: self.api.get("ClusterRole", "admin")["rules"], "aggregation", pause=0.1)

    # Identities

    def client(self, token):
        return Api(self.port, self.authority.certificate, token)

    def connection(self):
        """The `cluster` part of a kubeconfig for this server."""
        return {"server": self.url,
                "certificate-authority-data": encoded(self.authority.certificate)}

    def write_kubeconfig(self, user, connection=None):
        """The path of a new kubeconfig whose one context, "test", has this `user` part."""
        return self._write("kubeconfig", {
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": connection or self.connection()}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]})

    def token_user(self, *rules, name="alice"):
        """The kubeconfig of one of TOKEN_USERS, who is granted `rules` cluster-wide."""
        if rules:
            self.apply(objects.grant(f"caller-{name}", rules, objects.user_subject(name)))
        return self.write_kubeconfig({"token": self.tokens[name]})

    def certificate_user(self, name, groups=()):
        """The kubeconfig of a user with a new client certificate."""
        pair = self.authority.client(name, groups)
        return self.write_kubeconfig({"client-certificate-data": encoded(pair.certificate),
                                      "client-key-data": encoded(pair.key)})

    def account_token(self, namespace, name, pod=None):
        """With `pod`, the token is bound to the Pod of that name, as a kubelet's would be."""
        path = path_of("ServiceAccount", name, namespace) + "/token"
        spec = {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": pod}} if pod else {}
        return self.api.call("POST", path, {"spec": spec})["status"]["token"]

    # Objects

    def apply(self, *items, manager="tests", with_crds=True):
        """Applies objects, lists of them or installs, with their namespaces, and settles.

        A Karpenter workload brings its CRDs along, as its chart would.
        """
        items = list(objects.flatten(items))
        missing = [kind for kind in objects.karpenter_kinds(items)
                   if with_crds and not self.serves(kind[1])]
        for kind in missing:
            self.api.apply(objects.definition(*kind), manager)
        for _, plural, _ in missing:
            wait_for(lambda: self.serves(plural), f"{plural} to be served")
        for item in items:
            self.ensure_namespace(item["metadata"].get("namespace"))
            self.api.apply(item, manager)
        self.settle()

    def delete(self, *items):
        for item in objects.flatten(items):
            self.api.call("DELETE", path_to(item))
        self.settle()

    def define(self, group, plural, kind, version="v1", scope="Cluster"):
        """Adds a custom resource, and waits until discovery lists it."""
        self.apply(objects.definition(group, plural, kind, version, scope))
        wait_for(lambda: self.serves(plural), f"{plural} to be served")

    def serves(self, plural):
        return f'"{plural}"'.encode() in self.api.request("GET", "/apis", headers={
            "Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"})[1]

    def versions(self):
        """The resourceVersion of every object that a run might touch, by kind and name."""
        return {(kind, item["metadata"].get("namespace"), item["metadata"]["name"]):
                item["metadata"]["resourceVersion"]
                for kind in KINDS for item in self.api.list(kind, "!" + BUILT_IN)}

    def ensure_namespace(self, name):
        if name and name not in self._namespaces:
            self.api.apply(objects.new("Namespace", name))
            self._namespaces.add(name)

    def settle(self):
        """Returns once the authorizer has seen every RBAC write so far.

        It follows each RBAC kind in order, so seeing a marker of each kind proves that.
        """
        mark = f"mark-{next(self._serial)}"
        self.ensure_namespace("default")
        scopes = {"cluster-marks": None, "marks": "default"}
        for resource, namespace in scopes.items():
            for item in objects.grant("harness-marker", [objects.rule([resource], [mark], "")],
                                      objects.user_subject(mark), namespace):
                item["metadata"]["labels"] = {BUILT_IN: "harness"}
                self.api.apply(item)
        wait_for(lambda: all(
            self.api.review(mark, verb=mark, resource=resource, namespace="default")["allowed"]
            for resource in scopes), "the authorizer")

    def reset(self):
        """Deletes what tests made, by whatever means. Namespaces stay: nothing finalizes them."""
        for kind in KINDS.keys() - {"Namespace"}:
            made = f"?labelSelector={quote('!' + BUILT_IN)}"
            if kind == "ConfigMap":
                made += ("&fieldSelector=metadata.name!=extension-apiserver-authentication,"
                         "metadata.name!=kube-apiserver-legacy-service-account-token-tracking")
            listing = self.api.call("GET", path_of(kind) + made, headers={
                "Accept": "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io"})
            for namespace in {item["metadata"].get("namespace") for item in listing["items"] or []}:
                self.api.call("DELETE", path_of(kind, namespace=namespace) + made)
            if kind == "CustomResourceDefinition":
                for item in listing["items"] or []:
                    self._await_removal(item["metadata"]["name"])

    def _await_removal(self, definition):
        plural = definition.split(".")[0]
        wait_for(lambda: not self.serves(plural), f"{plural} to go")

    @contextlib.contextmanager
    def audit(self):
        """Gives a list that, after the block, holds the audit events of all other clients."""
        events = []
        with open(self.folder / "audit.log", "rb") as log:
            log.seek(0, 2)
            yield events
            events += [event for event in map(json.loads, log)
                       if event.get("userAgent") != USER_AGENT]

    def run(self, program, *arguments, stdin="", check=True):
        """Runs kubectl or helm as the administrator, with nothing of the user's own set-up."""
        result = subprocess.run(
            [tool(program), f"--kubeconfig={self.kubeconfig}", *map(str, arguments)], input=stdin,
            env={"HOME": str(self.folder)}, capture_output=True, text=True, timeout=120)
        assert not check or result.returncode == 0, result.stderr
        return result
