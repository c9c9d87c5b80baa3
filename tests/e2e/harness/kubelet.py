"""A stand-in kubelet on loopback, from which the real API server fetches the logs of pods."""
import contextlib
import http.server
import ssl
import threading
from urllib.parse import parse_qsl, urlsplit

from .loopback import serving
from .objects import pod_template

NODE = "stand-in"
RUNNING = {"state": {"running": {}}}
RESTARTED = {**RUNNING, "restartCount": 1, "lastState": {"terminated": {"exitCode": 255}}}
CRASH_LOOP = {**RESTARTED, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}


class Stalled(list):
    """A log that gives these lines and then nothing more, unless its end is asked for."""


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        kubelet, url = self.server.kubelet, urlsplit(self.path)
        *_, pod, container = url.path.split("/")
        query = dict(parse_qsl(url.query))
        kubelet.requests.append({"pod": pod, "container": container, **query})
        log = kubelet.logs.get((pod, query.get("previous") == "true"))
        if log is None or isinstance(log, int):
            self.send_error(log or 500)
            return
        lines = [f"2026-03-01T08:00:00.{number:09}Z {line}\n" if "timestamps" in query
                 else f"{line}\n" for number, line in enumerate(log)]
        body = "".join(lines[-int(query.get("tailLines", 0)):]).encode()
        self.send_response(200)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body[:int(query.get("limitBytes", len(body)))])
        if isinstance(log, Stalled) and "tailLines" not in query:
            kubelet.ended.wait()

    def log_message(self, *_):
        pass


class Kubelet:
    """`requests` holds the pod, the container and the query of each request for a log."""

    def __init__(self, cluster):
        self._api = cluster.api
        self.logs, self.requests, self.created = {}, [], []
        self.ended = threading.Event()

    def create(self, collection, metadata, **fields):
        self._api.call("POST", collection, {"metadata": metadata, **fields})
        self.created.append(f"{collection}/{metadata['name']}")
        return self.created[-1]

    def run(self, workload, name, log=None, previous=None, status=RUNNING, phase="Running",
            labels=None):
        """Adds a pod of the workload. A log is a list of lines, a status to fail with, or None."""
        template = pod_template(workload)
        path = self.create(f"/api/v1/namespaces/{workload['metadata']['namespace']}/pods",
                           {"name": name, "labels": labels or template["metadata"]["labels"]},
                           spec={**template["spec"], "nodeName": NODE})
        statuses = [{"name": container["name"], **status}
                    for container in template["spec"]["containers"]]
        self._api.call("PATCH", f"{path}/status",
                       {"status": {"phase": phase, "containerStatuses": statuses}},
                       {"Content-Type": "application/merge-patch+json"})
        self.logs.update({(name, False): log, (name, True): previous})


@contextlib.contextmanager
def stand_in_kubelet(cluster):
    """Gives a Kubelet with a Node of its own, and afterwards removes the node and its pods."""
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*cluster.authority.server())
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.kubelet = kubelet = Kubelet(cluster)
    with serving(server):
        try:
            kubelet.create("/api/v1/nodes", {"name": NODE}, status={
                "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
                "daemonEndpoints": {"kubeletEndpoint": {"Port": server.server_port}}})
            yield kubelet
        finally:
            kubelet.ended.set()
            for path in reversed(kubelet.created):
                cluster.api.call("DELETE", f"{path}?gracePeriodSeconds=0")
