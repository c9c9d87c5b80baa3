"""Files of each form in which a repository installs an autoscaler, or only seems to."""
import json

from .gitops import (CHART, IMAGE, RAISED, application, application_set, argo_chart, argo_folder,
                     chart_files, custom, flux_kustomization, helm_release, k3s_chart,
                     kustomization, source, stream, under, wrapper_chart)
from .objects import cluster_autoscaler, new, workload

URL = "https://charts.example"
WEB = workload("web", "shop", "registry.example/web:1")
NEW_TAG = [{"name": IMAGE, "newTag": "v1.35.0"}]


def old_install(**options):
    """Healthy as it stands, and broken by a move to 1.35."""
    return cluster_autoscaler("1.34.0", namespace="orchard", name="grower", **options)


def overlay(**fields):
    return {"app/all.yaml": old_install(),
            "app/kustomization.yaml": kustomization("all.yaml", **fields)}


def operations(kind, *steps, **target):
    return [{"target": {"kind": kind, **target}, "patch": json.dumps(steps)}]


def fragment(**container):
    return new("Deployment", "grower", "orchard",
               spec={"template": {"spec": {"containers": [{"name": "main", **container}]}}})


def chart_of(*references):
    """A chart whose template is these references, as an app of apps often is."""
    return {"Chart.yaml": "apiVersion: v2\nname: apps\nversion: 0.1.0\n",
            "templates/a.yaml": "# {{ .Release.Name }}\n" + stream(references)}


def installed_by(reference):
    return {"app/all.yaml": old_install(), "sync.yaml": reference}


def kops(**spec):
    return custom("kops.k8s.io/v1alpha2", "Cluster", "x", None, **spec)


EKSCTL = {"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig"}
DROP_A_RULE = operations("ClusterRole", {"op": "remove", "path": "/rules/0"})
TEMPLATED = {"repoURL": URL, "chart": "{{ .addon }}"}

# Kustomize alone can build these, and each then has gaps.
BUILT = {
    "new tag": overlay(images=NEW_TAG),
    "patch of the role": overlay(patches=DROP_A_RULE),
    "patch in a file": {**overlay(patches=[{"path": "patch.yaml"}]),
                        "app/patch.yaml": fragment(image=f"{IMAGE}:v1.35.0")},
    "patch of the flags": overlay(patchesStrategicMerge=[json.dumps(
        fragment(args=["--enable-dynamic-resource-allocation"]))]),
    "patch by a pattern": overlay(patches=operations(
        "Deployment", {"op": "add", "path": "/spec/template/spec/serviceAccountName", "value": "x"},
        name="gro.*")),
    "component": {**overlay(components=["../part"]),
                  "part/kustomization.yaml": kustomization(kind="Component", images=NEW_TAG)},
    "overlay of a base": {**overlay(),
                          "prod/kustomization.yaml": kustomization("../app", images=NEW_TAG)},
    "renamed image": {
        "app/all.yaml": old_install(image="placeholder", command=[]),
        "app/kustomization.yaml": kustomization("all.yaml", images=[
            {"name": "placeholder", "newName": IMAGE, "newTag": "v1.35.0"}])},
    "Flux images": installed_by(flux_kustomization("./app", images=NEW_TAG)),
    "Flux patches": {**overlay(), "sync.yaml": flux_kustomization("./app", patches=DROP_A_RULE)},
    "Argo CD images": {**overlay(), "sync.yaml": application(
        argo_folder("app", kustomize={"images": [f"{IMAGE}:v1.35.0"]}))},
}

NOTICED = {
    **BUILT,
    "labels": overlay(labels=[{"pairs": {"team": "x"}}]),
    "annotations": overlay(commonAnnotations={"a": "b"}),
    "patch of memory": {**overlay(patches=[{"path": "patch.yaml"}]),
                        "app/patch.yaml": fragment(resources={"limits": {"memory": "1Gi"}})},
    "script": {"up.sh": "helm upgrade --install x \\\n  oci://r.example/karpenter/karpenter\n"},
    "script with a URL": {"Makefile": f"up:\n\tkubectl apply -f {URL}/karpenter-all.yaml\n"},
    "Pulumi": {"a.ts": 'new k8s.helm.v3.Release("a", { chart: "cluster-autoscaler" });\n'},
    "CDK": {"a.ts": "const all = [new blueprints.addons.ClusterAutoScalerAddOn()];\n"},
    "template with only the executable": {
        "a.yaml.in": "containers:\n- image: @IMAGE@\n  command:\n  - ./cluster-autoscaler\n"},
    "values": {"values-prod.yaml": f"image:\n  repository: {IMAGE}\n"},
    "namespace": overlay(namespace="meadow"),
    "name prefix": overlay(namePrefix="prod-"),
    "replacements": overlay(replacements=[{"source": {"kind": "ConfigMap"}}]),
    "remote resource": {"kustomization.yaml": kustomization(f"{URL}/cluster-autoscaler/all.yaml")},
    "helmCharts": {"kustomization.yaml": kustomization(helmCharts=[{"name": CHART, "repo": URL}])},
    "chart of a generator": {
        "kustomization.yaml": kustomization(generators=["chart.yaml"]),
        "chart.yaml": {"apiVersion": "builtin", "kind": "HelmChartInflationGenerator",
                       "metadata": {"name": "x"}, "name": CHART, "repo": URL}},
    "reference in a ConfigMap": {
        "a.yaml": new("ConfigMap", "x", "y", data={"addon.yaml": stream(helm_release())})},
    "invalid kustomization": {**overlay(), "app/kustomization.yaml": "images: [\n"},
    "Flux targetNamespace": installed_by(flux_kustomization("./app", targetNamespace="meadow")),
    "Flux folder elsewhere": {"sync.yaml": flux_kustomization("./addons/karpenter")},
    "Flux variable chart": {
        "app/a.yaml": helm_release("${APP}", chart="${APP}"),
        "sync.yaml": flux_kustomization("./app", postBuild={"substitute": {"APP": "karpenter"}})},
    "patch of a chart's name": {
        "a.yaml": helm_release(chart="base"),
        "kustomization.yaml": kustomization("a.yaml", patches=operations(
            "HelmRelease", {"op": "replace", "path": "/spec/chart/spec/chart", "value": CHART}))},
    "HelmRelease": {"a.yaml": [source(URL), helm_release(values=RAISED)]},
    "HelmRelease without its source": {"a.yaml": helm_release(chart="karpenter")},
    "vendor's chart": {"a.yaml": helm_release(chart="aws-cluster-autoscaler-chart")},
    "chartRef": {"a.yaml": [source("oci://registry.example/karpenter/karpenter", "OCIRepository"),
                            helm_release(chartRef={"kind": "OCIRepository", "name": "charts"})]},
    "generic chart": {"a.yaml": helm_release(chart="app",
                                             values={"main": {"image": {"repository": IMAGE}}})},
    "release's name": {"a.yaml": helm_release("cluster-autoscaler", chart="app")},
    "Application": {"a.yaml": application(argo_chart(URL))},
    "second source": {"a.yaml": application(argo_folder(ref="values"), argo_chart(URL))},
    "Argo CD folder elsewhere": {"a.yaml": application(argo_folder("charts/karpenter/prod"))},
    "chart of Applications": {"a.yaml": application(argo_chart(
        URL, "apps", values="applications:\n  one:\n    source:\n      chart: karpenter\n"))},
    "local chart of Applications": {
        **under("boot", chart_of(application(argo_folder("addons/karpenter")))),
        "a.yaml": application(argo_folder("boot"), name="root")},
    "ApplicationSet": {"a.yaml": application_set(argo_chart(URL))},
    "list generator": {"a.yaml": application_set(TEMPLATED,
                                                 {"list": {"elements": [{"addon": "karpenter"}]}})},
    "empty submodule": {"a.yaml": flux_kustomization("./vendor/karpenter"),
                        "vendor/karpenter/.keep": ""},
    "Jsonnet": {"a.yaml": application(argo_folder("lib/karpenter")),
                "lib/karpenter/main.jsonnet": "{}", "lib/karpenter/a.yaml": new("Namespace", "x")},
    "repository's name": {"a.yaml": application(argo_folder("deploy", "karpenter"))},
    "source's name": {"a.yaml": custom(
        "kustomize.toolkit.fluxcd.io/v1", "Kustomization", "x", "flux-system", path="./deploy",
        sourceRef={"kind": "OCIRepository", "name": "karpenter"}), "deploy/a.yaml": WEB},
    "chart of add-ons": {"a.yaml": helm_release(chart="addons",
                                                values={"karpenter": {"enabled": True}})},
    "Crossplane": {"a.yaml": custom("helm.crossplane.io/v1beta1", "Release", "x", None,
                                    forProvider={"chart": {"name": "karpenter"}})},
    "ResourceSet": {"a.yaml": custom(
        "fluxcd.controlplane.io/v1", "ResourceSet", "x", "y",
        resources=[helm_release(chartRef={"kind": "OCIRepository", "name": "karpenter"})])},
    "k3s": {"a.yaml": k3s_chart(URL)},
    "another tool": {"a.yaml": custom("addons.example/v1", "Addon", "x", None, chartName=CHART)},
    "chart's address": {"a.yaml": custom("helm.crossplane.io/v1beta1", "Release", "x", None,
                                         forProvider={"chart": {"url": f"{URL}/{CHART}-9.tgz"}})},
    "Skaffold": {"a.yaml": {"apiVersion": "skaffold/v4", "kind": "Config", "deploy": {
        "helm": {"releases": [{"remoteChart": "oci://registry.example/karpenter"}]}}}},
    "eksctl": {"a.yaml": {**EKSCTL, "karpenter": {"version": "1.14.0"}}},
    "kOps": {"a.yaml": kops(clusterAutoscaler={"enabled": True})},
    "kOps with Karpenter": {"a.yaml": kops(karpenter={"enabled": True})},
    "list of add-ons": {"a.yaml": {"apiVersion": "kubeone.k8c.io/v1beta2", "kind": "KubeOneCluster",
                                   "addons": {"addons": [{"name": CHART}]}}},
    "OpenShift": {"a.yaml": custom("autoscaling.openshift.io/v1", "ClusterAutoscaler", "x", None)},
    "add-on by a parameter": {"a.yaml": application(argo_chart(
        URL, "addons", parameters=[{"name": "karpenter.enabled", "value": "true"}]))},
    "add-on in a value file": {
        "a.yaml": application(argo_chart(URL, "addons", valueFiles=["$own/on/values.yaml"]),
                              argo_folder(ref="own")),
        "on/values.yaml": "karpenter:\n  enabled: true\n"},
    "add-on of a chart elsewhere": {"a.yaml": application(argo_folder(
        "chart", "theirs", helm={"values": "clusterAutoscaler:\n  enable: true\n"}))},
    "add-on of a set": {"a.yaml": application_set(argo_chart(
        URL, "addons", valuesObject={"karpenter": {"enable": True}}))},
    "template": {"a.yaml.j2": stream(old_install(image=IMAGE + ":{{ tag }}"))},
    "template of a reference": {"a.tftpl": stream(application(argo_chart(URL)))},
    "helmfile": {"helmfile.yaml": "releases:\n- name: x\n  chart: scalers/cluster-autoscaler\n"},
    "helmfile template": {
        "helmfile.d/a.yaml.gotmpl": "{{ if true }}\n- chart: oci://x/karpenter\n"},
    "wrapper chart": under("addon", wrapper_chart(URL)),
    "invalid chart": {"addon/Chart.yaml": "dependencies:\n\t- name: karpenter\n"},
    "chart's source": under("chart", chart_files()),
    "Terraform release": {"a.tf": 'resource "helm_release" "x" {\n  chart = "karpenter"\n}\n'},
    "Terraform module": {"a.tf": 'module "addons" {\n  enable_cluster_autoscaler = true\n}\n'},
}

# The role and the binding lie beside an autoscaler, and are not applied with it.
LEFT_OUT = {
    "unlisted": {
        "app/all.yaml": list(old_install())[::3], "app/roles.yaml": list(old_install())[1:3],
        "app/kustomization.yaml": kustomization("all.yaml")},
    "unlisted below": {
        "app/all.yaml": list(old_install())[::3], "app/rbac/a.yaml": list(old_install())[1:3],
        "app/kustomization.yaml": kustomization("all.yaml")},
    "excluded": {
        "app/all.yaml": list(old_install())[::3], "app/roles.yaml": list(old_install())[1:3],
        "a.yaml": application(argo_folder("app", directory={"exclude": "roles.yaml"}))},
}

OTHER_CHARTS = ("karpenter-crd", "cluster-proportional-autoscaler", "vertical-pod-autoscaler",
                "keda")

# None of these can change a verdict.
HARMLESS = {
    **{chart: {"a.yaml": [helm_release("karpenter", chart=chart),
                          application(argo_chart(URL, chart)),
                          application_set(argo_chart(URL, chart)), k3s_chart(URL, chart)]}
       for chart in OTHER_CHARTS},
    "node pools": {"a.yaml": [helm_release("karpenter-nodepools", chart="raw"),
                              flux_kustomization("./karpenter/nodepools", "karpenter-config")]},
    "a chart's source alone": {"a.yaml": source("oci://registry.example/karpenter",
                                                name="karpenter")},
    "overlay of other software": {"web.yaml": WEB, "kustomization.yaml": kustomization(
        "web.yaml", namespace="x", namePrefix="y-",
        images=[{"name": "registry.example/web", "newTag": "2"}])},
    "wrapper of other software": {**under("addon", wrapper_chart(URL, "karpenter-crd")),
                                  "addon/templates/a.yaml": "{{ if .Values.x }}\na: b\n{{ end }}"},
    "helmfile of other software": {"helmfile.yaml": "releases:\n- {name: x, chart: a/keda}\n"
                                                    "# - {chart: a/karpenter}\n"},
    "Terraform of other software": {"a.tf": 'module "x" {\n  enable_karpenter = false\n'
                                            '  repository = "oci://r.example/karpenter"\n}\n'},
    "chart of node pools": {
        "pools/Chart.yaml": "apiVersion: v2\nname: karpenter\nversion: 0.1.0\n",
        "pools/templates/a.yaml": 'kind: NodePool\nmetadata: {{ include "meta" . }}\n'},
    "add-on switched off": {"a.yaml": helm_release(chart="addons",
                                                   values={"karpenter": {"enabled": False}})},
    "eksctl with only an IAM role": {"a.yaml": {
        **EKSCTL, "iam": {"serviceAccounts": [{"metadata": {"name": CHART}}]},
        "addons": [{"name": "vpc-cni"}], "nodeGroups": [{"name": "karpenter"}]}},
    "kOps with both off": {"a.yaml": kops(clusterAutoscaler={"enabled": False, "version": "1"},
                                          karpenter={})},
    "dashboard": {"a.yaml": helm_release(chart="grafana", values={
        "dashboards": {"karpenter": {"enabled": True}}})},
    "chart's label": {"a.yaml": custom("monitoring.coreos.com/v1", "ServiceMonitor", "x", "y",
                                       selector={"matchLabels": {"chart": f"{CHART}-9.1.0"}})},
    "template of other software": {"a.yaml.j2": stream(WEB),
                                   "README.md.gotmpl": "chart: karpenter"},
    "cluster named karpenter": {"a.yaml": application_set(
        TEMPLATED, {"list": {"elements": [{"addon": "keda", "cluster": "karpenter"}]}})},
}

# An autoscaler that is healthy as it stands, under references that change nothing.
UNCHANGED = {
    "only a list": overlay(),
    "a Secret's generator": overlay(secretGenerator=[{"name": "keys", "literals": ["a=b"]}]),
    "a changed neighbour": {
        **overlay(), "web/a.yaml": WEB,
        "web/kustomization.yaml": kustomization("a.yaml", namePrefix="x-"),
        "kustomization.yaml": kustomization("app", "web", f"{URL}/dns.yaml")},
    "Flux with no change": installed_by(flux_kustomization("./app",
                                                           postBuild={"substitute": {"A": "b"}})),
    "Argo CD with no change": installed_by(application(argo_folder("app"),
                                                       name="cluster-autoscaler")),
}
