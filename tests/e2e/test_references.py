"""What Flux, Argo CD and k3s make of each field and mark, and so which verdict is right."""
import json
from types import SimpleNamespace

import pytest

from harness.forms import NEW_TAG, WEB, old_install, operations
from harness.gitops import (CHART, IMAGE, MENDED, NEW_CHART, RAISED, application, argo_chart,
                            argo_folder, chart_files, custom, flux_kustomization, helm_release,
                            k3s_chart, kustomization, source, under, wrapper_chart)
from harness.objects import cluster_autoscaler, grant, new, role, rule
from harness.repository import Link

BROKEN = cluster_autoscaler(namespace="orchard", name="grower")
FLUX_MARK = "kustomize.toolkit.fluxcd.io/"
ENCRYPTED = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"
SOPS = {"sops": {"mac": ENCRYPTED, "version": "3.9.0"}}


def devices(**metadata):
    """The grant that BROKEN lacks, with this metadata on its binding."""
    granting, binding = grant("devices", [rule()], BROKEN.subject)
    binding["metadata"].update(metadata)
    return [granting, binding]


def app(*grants, **fields):
    """A folder with BROKEN and a grant; with `fields`, a kustomization of them."""
    files = {"app/all.yaml": BROKEN, "app/grant.yaml": list(grants) or devices()}
    return {**files, "app/kustomization.yaml": kustomization(
        "all.yaml", "grant.yaml", **fields)} if fields else files


def aggregated():
    """The grant counts once its part is labelled."""
    whole, binding = devices()
    whole.update(rules=[], aggregationRule={"clusterRoleSelectors": [{"matchLabels": {"a": "b"}}]})
    return [whole, binding, role("part", [rule()])]


def flux(files, *others, **spec):
    return {**files, "sync.yaml": [flux_kustomization("./app", **spec), *others]}


def git(**spec):
    return source("https://git.example/team/platform", "GitRepository", "flux-system",
                  "flux-system", **spec)


def argo(files, spec=None, **fields):
    reference = application(argo_folder("app", **fields))
    reference["spec"].update(spec or {})
    return {**files, "sync.yaml": reference}


def settings(**data):
    return new("ConfigMap", "settings", "flux-system", data=data)


def from_settings(kind="ConfigMap", **more):
    return {"substituteFrom": [{"kind": kind, "name": "settings"}], **more}


def with_flag(flag):
    return {"app/all.yaml": old_install(args=[flag])}


def ignoring(*differences):
    return {"ignoreDifferences": list(differences),
            "syncPolicy": {"syncOptions": ["RespectIgnoreDifferences=true"]}}


def chart_in_git(files=(), **spec):
    release = helm_release(chart="app", source_kind="GitRepository", values=spec.pop("values", {}))
    release["spec"]["chart"]["spec"].update(spec)
    return {**under("app", chart_files()), **dict(files), "sync.yaml": release}


def flux_folders(_):
    dra = "--enable-dynamic-resource-allocation="

    def kubeconfig(key):
        return {"secretRef": {"name": "clusters", "key": key}}

    def artifact(tag):
        return source("oci://r.example/a", "OCIRepository", "a", "flux-system", ref={"tag": tag})

    oci = {"kind": "OCIRepository", "name": "a"}
    listed = app(sortOptions={"order": "fifo"})
    return {
        "a folder with no kustomization": ("ok", flux(app())),
        "JSON is not taken": ("gaps", flux({"app/all.yaml": BROKEN, "app/grant.json": json.dumps(
            {"kind": "List", "apiVersion": "v1", "items": devices()})})),
        "a hidden folder is taken": ("ok", flux({"app/all.yaml": BROKEN,
                                                 "app/.more/grant.yml": devices()})),
        "a subfolder's kustomization decides": ("gaps", flux({
            "app/all.yaml": BROKEN, "app/more/grant.yaml": devices(), "app/more/web.yaml": WEB,
            "app/more/kustomization.yaml": kustomization("web.yaml")})),
        "YAML that is no object": ("unknown", flux({**app(), "app/values.yaml": "a: b\n"})),
        ".sourceignore at the root": ("gaps", flux({**app(), ".sourceignore": "/app/grant.*\n"})),
        ".sourceignore with an exception": ("ok", flux(
            {**app(), ".sourceignore": "/*\r\n!/app/\r\n"})),
        ".sourceignore with a NUL": ("gaps", flux(
            {**app(), ".sourceignore": "# \0\ngrant.yaml\n !grant.yaml\n"})),
        "spec.ignore comes last": ("gaps", flux({**app(), ".sourceignore": "!grant.yaml\n"},
                                                git(ignore="grant.yaml"))),
        "an ignored file that is listed": ("unknown", flux(
            {**listed, "app/.sourceignore": "grant.yaml\n"})),
        "a sparse checkout": ("unknown", flux(
            {**app(components=["../part"]), "part/kustomization.yaml": kustomization(
                kind="Component", images=NEW_TAG)}, git(sparseCheckout=["app"]))),
        "a link is dropped": ("gaps", flux({**app(), "app/grant.yaml": Link("../a.txt"),
                                            "a.txt": devices()})),
        "a link that is listed": ("unknown", flux({**listed, "app/grant.yaml": Link("../a.txt"),
                                                   "a.txt": devices()})),
        "a link as the path": ("unknown", flux({**under("real", app()), "app": Link("real/app")})),
        "an included repository": ("unknown", flux(app(), git(include=[{"toPath": "app"}]))),
        "a pinned tag": ("partial", flux(app(), git(ref={"tag": "v1"}))),
        "a branch by its full name": ("ok", flux(app(), git(ref={"name": "refs/heads/main"}))),
        "an artifact of a release": ("partial", flux(app(), artifact("v1.2.0"), sourceRef=oci)),
        "an artifact that moves": ("ok", flux(app(), artifact("main"), sourceRef=oci)),
        "a reference that is not applied": ("partial", flux({
            **under("inner", app()), "app/a.yaml": {**flux_kustomization("inner/app"), "metadata": {
                "name": "inner", "labels": {FLUX_MARK + "ssa": "Ignore"}}}})),
        "one patch, and no list": ("unknown", flux(app(), patches={"patch": "[]"})),
        "suspended": ("partial", flux(app(), suspend=True)),
        "keeps live rules": ("partial", flux(app(), ignore=[{"paths": ["/rules"]}])),
        "keeps a live template": ("partial", flux(app(), ignore=[{"paths": ["/spec/template"]}])),
        "keeps live replicas": ("ok", flux(app(), ignore=[{"paths": ["/spec/replicas"]}])),
        "reconcile: disabled": ("gaps", flux(app(*devices(
            labels={FLUX_MARK + "reconcile": "Disabled"})))),
        "ssa: IfNotPresent": ("partial", flux(app(*devices(
            annotations={FLUX_MARK + "ssa": "IfNotPresent"})))),
        "hooks mean nothing": ("ok", flux(app(*devices(
            annotations={"argocd.argoproj.io/hook": "Skip"})))),
        "commonMetadata aggregates": ("ok", flux(app(*aggregated()),
                                                 commonMetadata={"labels": {"a": "b"}})),
        "commonMetadata switches it off": ("gaps", flux(app(), commonMetadata={
            "annotations": {FLUX_MARK + "ssa": "Ignore"}})),
        "a prefix replaces the own one": ("ok", flux(app(namePrefix="a-"), namePrefix="b-")),
        "half an image in each place": ("unknown", flux(
            app(images=NEW_TAG), images=[{"name": IMAGE, "newName": f"mirror/{CHART}"}])),
        "a missing component": ("unknown", flux(app(), components=["../none"])),
        "a missing component that may be": ("ok", flux(app(), components=["../none"],
                                                       ignoreMissingComponents=True)),
        "a switch in a variable": ("gaps", flux(with_flag(dra + "${DRA}"), settings(DRA="true"),
                                                postBuild=from_settings())),
        "substitute comes last": ("ok", flux(with_flag(dra + "${DRA}"), settings(DRA="true"),
                                             postBuild=from_settings(substitute={"DRA": "false"}))),
        "a switch in a Secret": ("unknown", flux(with_flag(dra + "${DRA:=false}"),
                                                 postBuild=from_settings("Secret"))),
        "a variable that is trimmed": ("gaps", flux(
            with_flag(dra + "${DRA#*=}"), postBuild={"substitute": {"DRA": "dra=true"}})),
        "a verb in a Secret": ("unknown", flux(app(*grant(
            "devices", [rule(verbs=["list", "${VERB}"])], BROKEN.subject)),
            postBuild=from_settings("Secret"))),
        "two kustomizations": ("unknown", flux({**listed, "app/Kustomization": kustomization()})),
        "a patch of the path": ("gaps", flux(
            {"app/a.yaml": flux_kustomization("web", "inner"), "web/a.yaml": WEB,
             "other/a.yaml": BROKEN}, patches=operations(
                 "Kustomization", {"op": "replace", "path": "/spec/path", "value": "other"}))),
        "a patch of our role, in a folder elsewhere": ("unknown", flux(
            app(), flux_kustomization("none", "far", patches=[
                {"patch": json.dumps(role("devices", []))}]))),
        "a grant under another key of one Secret": ("gaps", flux(
            {"app/a.yaml": BROKEN, "grant/a.yaml": devices()},
            flux_kustomization("grant", "grant", kubeConfig=kubeconfig("staging")),
            kubeConfig=kubeconfig("prod"))),
        "an image in a ConfigMap": ("gaps", flux(
            {"app/all.yaml": old_install(image="${IMAGE}", command=[])},
            settings(IMAGE=f"{IMAGE}:v1.35.0"), postBuild=from_settings())),
        "an encrypted flag": ("unknown", flux(
            {"app/all.yaml": [*list(old_install())[:3],
                              {**old_install(args=[ENCRYPTED]).workload, **SOPS}]},
            decryption={"provider": "sops"})),
        "an encrypted variable": ("unknown", flux(
            with_flag("${FLAG}"), {**settings(FLAG=ENCRYPTED), **SOPS}, postBuild=from_settings())),
        "a flag in a Secret": ("unknown", flux(with_flag("${FLAG}"),
                                               postBuild=from_settings("Secret"))),
        "a role beside an encrypted Secret": ("ok", flux(
            app(*({**item, **SOPS} for item in devices())), decryption={"provider": "sops"})),
    }


def flux_releases(charts):
    def release(*others, **spec):
        return {"sync.yaml": [source(charts.url), helm_release(**spec), *others]}

    def tagged(**ref):
        return release(source(f"{charts.oci}/{CHART}", "OCIRepository", insecure=True, ref=ref),
                       values=RAISED, chartRef={"kind": "OCIRepository", "name": "charts"})

    def renderer(**edits):
        return {"postRenderers": [{"kustomize": edits}]}

    hooked = {"app/templates/grant.yaml": [
        {**item, "metadata": {**item["metadata"], "annotations": {"helm.sh/hook": "pre-install"}}}
        for item in grant("devices", [rule()], {**BROKEN.subject, "name": "scaler",
                                                "namespace": "kube-system"})]}
    without_hooks = chart_in_git(hooked, values=RAISED)
    without_hooks["sync.yaml"]["spec"]["install"] = {"disableHooks": True}
    add_rule = operations("ClusterRole", {"op": "add", "path": "/rules/-", "value": rule()})
    return {
        "the newest chart": ("ok", release(version="*", values=RAISED)),
        "helm cannot fetch the tag latest": ("unknown", tagged()),
        "a range over a tag": ("gaps", tagged(tag=NEW_CHART, semver="1.0.x")),
        "a filtered range": ("unknown", tagged(semver="*", semverFilter="1.0.*")),
        "a post-renderer's image": ("gaps", release(**renderer(images=NEW_TAG))),
        "a post-renderer's patch": ("ok", release(values=RAISED, **renderer(patches=add_rule))),
        "hooks pass the post-renderer": ("gaps", release(postRenderStrategy="combined",
                                                         **renderer(images=NEW_TAG))),
        "hooks skip the post-renderer": ("unknown", release(postRenderStrategy="nohooks",
                                                            **renderer(images=NEW_TAG))),
        "a Secret may change all": ("partial", release(
            valuesFrom=[{"kind": "Secret", "name": "keys"}])),
        "a Secret may hold the grant": ("unknown", release(
            values=RAISED, valuesFrom=[{"kind": "Secret", "name": "keys"}])),
        "an optional key": ("ok", release(
            new("ConfigMap", "one", "kube-system", data={"a": "b"}),
            valuesFrom=[{"kind": "ConfigMap", "name": "one", "optional": True}])),
        "a ConfigMap of another namespace": ("unknown", release(
            new("ConfigMap", "one", "shop", data={"values.yaml": "{}"}),
            valuesFrom=[{"kind": "ConfigMap", "name": "one"}])),
        "preserved values": ("partial", release(upgrade={"preserveValues": True})),
        "a name of over 53": ("gaps", release(name="scaler" * 10, values=RAISED)),
        "a chart's hook": ("ok", chart_in_git(hooked, values=RAISED)),
        "hooks switched off": ("gaps", without_hooks),
        "valuesFiles from the root": ("gaps", chart_in_git(
            valuesFiles=["app/values.yaml", "./app/raised.yaml"])),
        "valuesFiles with a slash": ("gaps", chart_in_git(
            valuesFiles=["/app/values.yaml", "app/raised.yaml", "none.yaml"],
            ignoreMissingValuesFiles=True)),
        "a link in a chart is dropped": ("gaps", chart_in_git(
            {"a.txt": hooked["app/templates/grant.yaml"],
             "app/templates/grant.yaml": Link("../../a.txt")}, values=RAISED)),
        "an ignored template": ("gaps", chart_in_git(
            {**hooked, ".sourceignore": "grant.yaml\n"}, values=RAISED)),
        ".helmignore": ("gaps", chart_in_git(
            {**hooked, "app/.helmignore": "templates/grant.yaml\n"}, values=RAISED)),
    }


def argo_applications(charts):
    def hook(kind, policy=None):
        return app(*devices(annotations={
            "argocd.argoproj.io/hook": kind,
            **({"helm.sh/hook-delete-policy": policy} if policy else {})}))

    def beside(files, server="in-cluster", other="in-cluster", **fields):
        """BROKEN, and a second Application for the folder `more`."""
        return {"app/a.yaml": BROKEN, **under("more", files), "sync.yaml": [
            application(argo_folder("app"), cluster=server),
            application(argo_folder("more", **fields), name="more", cluster=other)]}

    def own_chart(template, files=()):
        return {"Chart.yaml": {"apiVersion": "v2", "name": "own", "version": "1.0.0"},
                "templates/a.yaml": template, **dict(files)}

    def granting(name):
        return own_chart(grant("devices", [rule()], {**BROKEN.subject, "name": name}))

    old = {"app/all.yaml": old_install(), "app/kustomization.yaml": kustomization("all.yaml")}
    chart = under("app", chart_files())
    nested = {"app/all.yaml": BROKEN, "app/more/grant.yaml": devices()}
    role_kind = {"group": "rbac.authorization.k8s.io", "kind": "ClusterRole"}
    hydrated = argo(app())
    hydrated["sync.yaml"]["spec"]["sourceHydrator"] = {"drySource": argo_folder("dry")}
    return {
        "no recursion": ("gaps", argo(nested)),
        "recursion": ("ok", argo(nested, directory={"recurse": True})),
        "* crosses folders": ("gaps", argo(nested, directory={"recurse": True,
                                                              "exclude": "*grant.yaml"})),
        "braces": ("ok", argo(app(), directory={"include": "{a{l,m}l,grant}.y{a,}ml"})),
        "a file that asks to be skipped": ("gaps", argo({
            **app(), "app/grant.yaml": "# +argocd:skip-file-rendering\n" + "".join(
                f"---\n{json.dumps(item)}\n" for item in devices())})),
        "a link within the repository": ("ok", argo({**app(), "app/grant.yaml": Link("../a.txt"),
                                                     "a.txt": devices()})),
        "Jsonnet": ("unknown", argo({**app(), "app/more.jsonnet": "[]"})),
        "a plugin": ("unknown", argo(app(), plugin={"name": "own"})),
        "a hook that stays": ("ok", argo(hook("PreSync"))),
        "a hook of a deletion": ("gaps", argo(hook("PostDelete"))),
        "a hook that is deleted": ("gaps", argo(hook("Sync", "hook-succeeded"))),
        "Flux's marks mean nothing": ("ok", argo(app(*devices(
            annotations={FLUX_MARK + "ssa": "Ignore"})))),
        "a commit": ("partial", argo(app(), targetRevision="0a1b2c3d")),
        "a branch": ("ok", argo(app(), targetRevision="release-1.x")),
        "keeps live rules": ("partial", argo(app(), ignoring(
            {**role_kind, "jsonPointers": ["/rules"]}))),
        "keeps a live spec": ("partial", argo(app(), ignoring(
            {"group": "apps", "kind": "Deployment", "jqPathExpressions": [".spec.template"]}))),
        "keeps a manager's fields": ("partial", argo(app(), ignoring(
            {"group": "*", "kind": "*", "managedFieldsManagers": ["kubectl-edit"]}))),
        "keeps what is of no account": ("ok", argo(app(), ignoring(
            {"kind": "Deployment", "jsonPointers": ["/spec/replicas"]},
            {"kind": "ValidatingWebhookConfiguration", "jqPathExpressions": [".webhooks[].rules"]}
        ))),
        "the hydrator's source wins": ("gaps", {**hydrated, "dry/all.yaml": BROKEN}),
        "a new name drops the tag": ("ok", argo(
            {**old, "app/kustomization.yaml": kustomization("all.yaml", images=NEW_TAG)},
            kustomize={"images": [f"{IMAGE}=mirror.example:5000/{CHART}"]})),
        "* keeps the tag": ("gaps", argo(
            {**old, "app/kustomization.yaml": kustomization("all.yaml", images=NEW_TAG)},
            kustomize={"images": [f"{IMAGE}=mirror.example/{CHART}:*"]})),
        "labels aggregate": ("ok", argo(app(*aggregated(), namespace="orchard"), kustomize={
            "commonLabels": {"a": "b"}, "labelWithoutSelector": True})),
        "a label that is there": ("unknown", argo(app(commonLabels={"a": "b"}),
                                                  kustomize={"commonLabels": {"a": "c"}})),
        "another kustomize": ("unknown", argo(old, kustomize={"version": "v3"})),
        ".argocd-source.yaml": ("gaps", argo(
            {**old, "app/.argocd-source.yaml": {"kustomize": {"images": [f"{IMAGE}:v1.35.0"]}}})),
        "the app's own source file wins": ("ok", argo({
            **old, "app/.argocd-source.yaml": {"kustomize": {"images": [f"{IMAGE}:v1.35.0"]}},
            "app/.argocd-source-scaler.yaml": {"kustomize": {"images": [f"{IMAGE}:v1.34.1"]}}})),
        "a kustomization before a chart": ("ok", argo({**chart, **old, "app/values.yaml": RAISED})),
        "values pick helm": ("gaps", argo({**chart, **old, "app/templates/web.yaml": role("a", [])},
                                          helm={"valuesObject": {"bind": False}})),
        "value files from the root": ("gaps", argo({**chart, "env/a.yaml": RAISED},
                                                   helm={"valueFiles": ["/env/a.yaml"]})),
        "a value file of the app's name": ("gaps", argo({**chart, "app/scaler.yaml": RAISED}, helm={
            "valueFiles": ["${ARGOCD_APP_NAME}.yaml"]})),
        "one value file, and no list": ("unknown", argo(chart, helm={"valueFiles": "raised.yaml"})),
        "images as maps": ("unknown", argo(old, kustomize={"images": NEW_TAG})),
        "values in two documents": ("unknown", argo(chart, helm={
            "values": "a: b\n---\n" + json.dumps(RAISED)})),
        "a pattern of value files": ("unknown", argo(chart, helm={"valueFiles": ["r*.yaml"]})),
        "a file as a parameter": ("gaps", argo({**chart, "app/tag": "v1.35.0"}, helm={
            "fileParameters": [{"name": "image.tag", "path": "tag"}]})),
        "a list in parameters": ("ok", argo(chart, helm={"valuesObject": MENDED, "parameters": [
            {"name": "extraRules[0].verbs", "value": "{list,watch,get}"}]})),
        "a dependency in the checkout": ("gaps", argo({
            **under("own", chart_files()), **under("app", wrapper_chart("file://../own")),
            "app/values.yaml": {CHART: RAISED}})),
        "a vendored chart of any version": ("gaps", argo({
            **under("app", wrapper_chart(charts.url, version=NEW_CHART)),
            **under(f"app/charts/{CHART}", chart_files()), "app/values.yaml": RAISED | {
                CHART: RAISED}})),
        "a chart grants to its values": ("ok", beside(
            granting("{{ .Values.who }}"), helm={"valuesObject": {"who": "grower"}})),
        "a chart grants to its release": ("ok", beside(granting("{{ .Release.Name }}"),
                                                       helm={"releaseName": "grower"})),
        "a chart puts out a file": ("gaps", argo(under("app", own_chart(
            '{{ .Files.Get "raw/a.yaml" }}', {"raw/a.yaml": BROKEN})))),
        "a server with a slash": ("ok", beside({"a.yaml": devices()}, "https://a.example",
                                               "https://a.example/")),
        "a server named like its own": ("gaps", beside(
            {"a.yaml": devices()}, other="https://kubernetes.default.svc.far.example")),
        "a later source wins": ("gaps", {**app(), "late/a.yaml": role("devices", []),
                                         "sync.yaml": application(argo_folder("app"),
                                                                  argo_folder("late"))}),
        "a remote chart's own file": ("gaps", {"sync.yaml": application(
            argo_chart(charts.url, valueFiles=["/raised.yaml"]))}),
    }


def k3s_charts(charts):
    def config(**spec):
        return custom("helm.cattle.io/v1", "HelmChartConfig", "scaler", "kube-system", **spec)

    def chart(*others, **spec):
        return {"sync.yaml": [k3s_chart(charts.url, **spec), *others]}

    return {
        "a config wins": ("gaps", chart(config(valuesContent=json.dumps(RAISED)),
                                        values={"image": {"tag": "v1.33.0"}})),
        "set wins over that": ("ok", chart(config(values=RAISED), set={"image.tag": "v1.34.0"})),
        "False is no text": ("gaps", chart(config(values=MENDED), set={
            "bind": "False", "extraRules[0].verbs[0]": "get"})),
        "a Secret": ("partial", chart(valuesSecrets=[{"name": "keys", "keys": ["a"]}])),
        "chartContent": ("unknown", chart(chartContent="AAAA")),
    }


TABLES = (flux_folders, flux_releases, argo_applications, k3s_charts)
NOWHERE = SimpleNamespace(url="", oci="")


@pytest.mark.parametrize("table, case", [pytest.param(table, case, id=f"{table.__name__}: {case}")
                                         for table in TABLES for case in table(NOWHERE)])
def test_the_verdict_is_on_what_the_tool_would_apply(repository, charts, table, case):
    """A verdict of "partial" is unknown, and ok with --allow-partial."""
    verdict, files = table(charts)[case]
    flags = ["-f", "sync.yaml", "--ignore-not-found"]
    result = repository.write(files).check(*flags)
    if "--render" in result.stdout:
        flags.append("--render")
        result = repository.check(*flags)
    assert result.json["verdict"] == verdict.replace("partial", "unknown"), result.everywhere
    if verdict == "partial":
        result = repository.check(*flags, "--allow-partial").expect(0)
    assert verdict == "unknown" or result.autoscaler
