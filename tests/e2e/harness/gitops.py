"""Builders for GitOps repositories, and a chart repository and registry on loopback."""
import contextlib
import functools
import hashlib
import http.server
import io
import json
import os
import tarfile
from pathlib import Path

from .loopback import serving
from .objects import cluster_autoscaler, flatten, rule
from .programs import tool

IMAGE = "registry.example/autoscaling/cluster-autoscaler"
CHART = "cluster-autoscaler"
# The first has no DRA rule unless `extraRules` gives one. Both run 1.34 unless `image.tag` is set.
OLD_CHART, NEW_CHART = "1.0.0", "1.1.0"
CHECKOUT = {".git/config": '[remote "origin"]\n\turl = git@git.example:team/platform.git\n'}
RAISED = {"image": {"tag": "v1.35.0"}}
MENDED = {**RAISED, "extraRules": [rule()]}


def chart_files(version=OLD_CHART):
    """A working install as a chart. Like many, it leaves its objects' namespace to the tool."""
    install = cluster_autoscaler(
        name="{{ .Release.Name }}", namespace="{{ .Release.Namespace }}",
        image="{{ .Values.image.repository }}:{{ .Values.image.tag }}",
        rules=[rule()] if version == NEW_CHART else [],
        args=["--cluster-name={{ .Values.clusterName }}"])
    del install.account["metadata"]["namespace"], install.workload["metadata"]["namespace"]
    install.workload["metadata"]["annotations"] = {"built-for": "{{ .Capabilities.KubeVersion }}"}
    role = json.dumps(install.role).replace(
        '"rules": [', '"rules": [{{ range .Values.extraRules }}{{ toJson . }}, {{ end }}')
    return {
        "Chart.yaml": json.dumps({"apiVersion": "v2", "name": CHART, "version": version}),
        "values.yaml": json.dumps({"image": {"repository": IMAGE, "tag": "v1.34.0"},
                                   "clusterName": "none", "extraRules": [], "bind": True}),
        "raised.yaml": json.dumps(RAISED),
        "templates/role.yaml": role,
        "templates/binding.yaml": "{{ if .Values.bind }}\n" + stream(install.binding) + "{{ end }}",
        "templates/pod.yaml": stream(install.account, install.workload),
    }


def archive(version):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in chart_files(version).items():
            entry = tarfile.TarInfo(f"{CHART}/{name}")
            entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def digest(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


@functools.cache
def pages():
    """Each path that the repository or the registry serves, with its media type and content."""
    def described(media, content):
        served[f"{registry}/blobs/{digest(content)}"] = (media, content)
        return {"mediaType": media, "digest": digest(content), "size": len(content)}

    registry, versions = f"/v2/charts/{CHART}", [NEW_CHART, OLD_CHART]
    index = {"apiVersion": "v1", "entries": {CHART: [
        {"apiVersion": "v2", "name": CHART, "version": version, "urls": [f"{CHART}-{version}.tgz"]}
        for version in versions]}}
    served = {"/index.yaml": ("text/yaml", json.dumps(index).encode()),
              f"{registry}/tags/list": ("application/json",
                                        json.dumps({"tags": versions}).encode())}
    for version in versions:
        chart, media = archive(version), "application/vnd.oci.image.manifest.v1+json"
        manifest = json.dumps({
            "schemaVersion": 2, "mediaType": media,
            "config": described("application/vnd.cncf.helm.config.v1+json",
                                chart_files(version)["Chart.yaml"].encode()),
            "layers": [described("application/vnd.cncf.helm.chart.content.v1.tar+gzip", chart)],
        }).encode()
        served[f"/{CHART}-{version}.tgz"] = ("application/gzip", chart)
        for name in (version, digest(manifest)):
            served[f"{registry}/manifests/{name}"] = (media, manifest)
    return served


@contextlib.contextmanager
def chart_server():
    """Gives a server whose `url` is a Helm repository, and whose `oci` is a registry's folder."""
    served = pages()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            media, content = served.get(self.path.partition("?")[0], (None, b""))
            self.send_response(200 if media else 404)
            self.send_header("Content-Type", media or "text/plain")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Docker-Content-Digest", digest(content))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.oci = f"oci://127.0.0.1:{server.server_port}/charts"
    with serving(server):
        yield server


def tools_environment(home, tools=None):
    """Variables under which the binary finds the tools, by default helm and kubectl, and they no
    cluster."""
    programs, temporary = Path(home, ".bin"), Path(home, ".tmp")
    if not programs.exists():
        programs.mkdir()
        temporary.mkdir()
        Path(home, ".kubeconfig").touch(mode=0o600)
        for path in tools or (tool("helm"), tool("kubectl")):
            (programs / Path(path).name).symlink_to(path)
    return {"PATH": str(programs), "TMPDIR": str(temporary), "HOME": str(home),
            "KUBECONFIG": os.path.join(home, ".kubeconfig")}


def stream(*items):
    return "".join(f"---\n{json.dumps(item, indent=1)}\n" for item in flatten(items))


def write(folder, files):
    """Writes each text, or each nesting of objects, under its path."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else stream(content))


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def custom(api_version, kind, name, namespace, **spec):
    return {"apiVersion": api_version, "kind": kind, "spec": spec,
            "metadata": {"name": name, **({"namespace": namespace} if namespace else {})}}


def kustomization(*resources, kind="Kustomization", **fields):
    version = "v1alpha1" if kind == "Component" else "v1beta1"
    return {"apiVersion": f"kustomize.config.k8s.io/{version}", "kind": kind,
            "resources": list(resources), **fields}


def source(url, kind="HelmRepository", name="charts", namespace="kube-system", **spec):
    return custom("source.toolkit.fluxcd.io/v1", kind, name, namespace, url=url, **spec)


def helm_release(name="scaler", namespace="kube-system", chart=CHART, version=OLD_CHART, **spec):
    if "chartRef" not in spec:
        spec["chart"] = {"spec": {"chart": chart, "version": version, "sourceRef": {
            "kind": spec.pop("source_kind", "HelmRepository"), "name": "charts"}}}
    return custom("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, namespace, **spec)


def flux_kustomization(path, name="addons", **spec):
    spec.setdefault("sourceRef", {"kind": "GitRepository", "name": "flux-system"})
    return custom("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "flux-system", path=path,
                  **spec)


def application(*sources, name="scaler", namespace="kube-system", cluster="in-cluster"):
    spec = {"source": sources[0]} if len(sources) == 1 else {"sources": list(sources)}
    return custom("argoproj.io/v1alpha1", "Application", name, "argocd",
                  destination={"name": cluster, "namespace": namespace}, **spec)


def argo_chart(url, chart=CHART, version=OLD_CHART, **helm):
    return {"repoURL": url, "chart": chart, "targetRevision": version, "helm": helm}


def argo_folder(path=None, repository="platform", **fields):
    return {"repoURL": f"https://git.example/team/{repository}.git",
            **({"path": path} if path else {}), **fields}


def application_set(template_source, *generators, name="addons"):
    return custom("argoproj.io/v1alpha1", "ApplicationSet", name, "argocd",
                  generators=list(generators) or [{"clusters": {}}],
                  template={"metadata": {"name": "{{name}}"}, "spec": {"source": template_source}})


def k3s_chart(url, chart=CHART, **spec):
    return custom("helm.cattle.io/v1", "HelmChart", "scaler", "kube-system", repo=url, chart=chart,
                  version=OLD_CHART, **spec)


def wrapper_chart(url, dependency=CHART, version=OLD_CHART):
    return {"Chart.yaml": json.dumps({
        "apiVersion": "v2", "name": "addon", "version": "0.1.0",
        "dependencies": [{"name": dependency, "version": version, "repository": url}]})}
