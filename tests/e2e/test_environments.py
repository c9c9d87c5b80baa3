"""Each environment is judged alone, every next step works as printed, and every place is real."""
import json
import struct

import pytest

from harness.components import ALL, mount_config, program, second_scheduler
from harness.forms import NEW_TAG, WEB, old_install, operations, overlay
from harness.gitops import (CHART, IMAGE, MENDED, OLD_CHART, RAISED, application, argo_chart,
                            argo_folder, chart_files, flux_kustomization, helm_release,
                            kustomization, source, under, wrapper_chart)
from harness.objects import THE_THREE, cluster_autoscaler, grant, karpenter, new, rule
from harness.repository import AT_THE_ROOT, Link
from harness.withholding import withhold

BROKEN = cluster_autoscaler(namespace="orchard", name="grower")
HEALTHY = cluster_autoscaler(namespace="orchard", name="grower", rules=[rule()])
GRANT = grant("devices", [rule()], BROKEN.subject)
BASE = {"base/all.yaml": BROKEN, "base/kustomization.yaml": kustomization("all.yaml")}
OVERLAYS = {**BASE, "prod/kustomization.yaml": kustomization("../base"),
            "staging/grant.yaml": GRANT,
            "staging/kustomization.yaml": kustomization("../base", "grant.yaml")}
FOLDERS = {"app/all.yaml": BROKEN, "grant/all.yaml": GRANT}


def built(folder, *items, **fields):
    return under(folder, {"all.yaml": items, "kustomization.yaml": kustomization("all.yaml",
                                                                                 **fields)})


def bootstrapped(name, *paths):
    """A folder that Flux starts from, and that installs these others."""
    return under(f"clusters/{name}", {
        "flux-system/sync.yaml": flux_kustomization(f"./clusters/{name}", "flux-system"),
        "flux-system/kustomization.yaml": kustomization("sync.yaml"),
        **{f"{path}.yaml": flux_kustomization(f"./{path}", path) for path in paths}})


def to(cluster, path):
    return application(argo_folder(path), name=f"{path}-{cluster}", cluster=cluster)


def by_way_of(secret, path):
    return flux_kustomization(path, f"{path}-{secret}", kubeConfig={"secretRef": {"name": secret}})


LAYOUTS = {
    "overlays": (OVERLAYS, {"prod": "gaps", "staging": "ok"}),
    "a component that one overlay uses": ({
        **BASE, "part/grant.yaml": GRANT,
        "part/kustomization.yaml": kustomization("grant.yaml", kind="Component"),
        "prod/kustomization.yaml": kustomization("../base"),
        "staging/kustomization.yaml": kustomization("../base", components=["../part"])},
        {"prod": "gaps", "staging": "ok"}),
    "a patch that takes a grant away": ({
        **built("base", BROKEN, GRANT), "staging/kustomization.yaml": kustomization("../base"),
        "prod/kustomization.yaml": kustomization("../base", patches=[{"patch": json.dumps(
            {**new("ClusterRoleBinding", "devices"), "$patch": "delete"})}])},
        {"prod": "gaps", "staging": "ok"}),
    "a grant in a base of its own": ({
        **BASE, **built("rbac", GRANT), **built("web", WEB),
        "prod/kustomization.yaml": kustomization("../base", "../web"),
        "staging/kustomization.yaml": kustomization("../base", "../web", "../rbac")},
        {"prod": "gaps", "staging": "ok"}),
    "Flux's folders": ({**FOLDERS, **bootstrapped("prod", "app"),
                        **bootstrapped("staging", "app", "grant")},
                       {"clusters/prod": "gaps", "clusters/staging": "ok"}),
    "Flux's hub": ({**FOLDERS, "hub.yaml": [by_way_of("prod", "app"), by_way_of("staging", "app"),
                                            by_way_of("staging", "grant")]},
                   {"flux-system/prod": "gaps", "flux-system/staging": "ok"}),
    "Argo CD's hub": ({**FOLDERS, "hub/a.yaml": to("prod", "app"),
                       "hub/b.yaml": to("staging", "app"), "hub/c.yaml": to("staging", "grant")},
                      {"prod": "gaps", "staging": "ok"}),
    "two roots of one name": ({
        **FOLDERS, "prod.yaml": application(argo_folder("app"), name="root"),
        "staging.yaml": application(argo_folder("grant"), name="root")}, {None: "unknown"}),
    "plain copies": ({"prod/all.yaml": BROKEN, "staging/all.yaml": BROKEN,
                      "staging/rbac/grant.yaml": GRANT}, {"prod": "gaps", "staging": "ok"}),
    "a file for each": ({"prod.yaml": BROKEN, "staging.yaml": HEALTHY},
                        {"prod.yaml": "gaps", "staging.yaml": "ok"}),
    "a manifest named like prose": ({"README-new.yaml": BROKEN, "README.txt": BROKEN},
                                    {None: "gaps"}),
    "a broken overlay": ({**OVERLAYS, "dev/kustomization.yaml": kustomization("../base", "none")},
                         {"dev": "unknown", "prod": "gaps", "staging": "ok"}),
    "an overlay of an overlay": ({**OVERLAYS, "eu/kustomization.yaml": kustomization("../prod")},
                                 {"eu": "gaps", "staging": "ok"}),
    "one that Flux installs is no root": ({**OVERLAYS, **bootstrapped("one", "staging")},
                                          {"clusters/one": "ok", "prod": "gaps"}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_none_borrows_from_another(repository, layout):
    files, expected = LAYOUTS[layout]
    assert repository.write(files).check().environments == expected


@pytest.mark.parametrize("order", [("prod", "staging"), ("staging", "prod")])
def test_a_later_argument_hides_no_environment(repository, order):
    repository.write({"prod/all.yaml": BROKEN, "staging/all.yaml": HEALTHY, "fix.yaml": GRANT})
    flags = ("-f", order[0], "-f", order[1])
    assert repository.check(*flags).environments == {"prod": "gaps", "staging": "ok"}
    assert repository.check(*flags, "-f", "fix.yaml").environments == {"prod": "ok",
                                                                       "staging": "ok"}


def test_fix_says_which_environment_it_chose(repository):
    result = repository.write(OVERLAYS).run("fix", "--dry-run", *AT_THE_ROOT).expect(0)
    assert "environment prod " in result.stderr


def test_one_is_chosen_by_the_name_in_the_report(repository):
    repository.write({**OVERLAYS, "it's new/kustomization.yaml": kustomization("../base")})
    assert repository.check(more=["--environment=staging"]).environments == {"staging": "ok"}
    assert "prod" in repository.run("check", *AT_THE_ROOT, "--environment=none").expect(2).stderr
    assert "--environment" in repository.run("fix", "--dry-run", *AT_THE_ROOT).expect(2).stderr
    entry = repository.check().json["clusters"][0]
    assert entry["context"] == "it's new"
    repository.write({"it's new/fix.yaml": repository.paste(entry["fixCommand"]).expect(0).stdout,
                      "it's new/kustomization.yaml": kustomization("../base", "fix.yaml")})
    assert repository.check().environments == {"it's new": "ok", "prod": "gaps", "staging": "ok"}


@pytest.mark.parametrize("pattern, left", [
    ("old", {"new"}), ("./old", {"new", "deep/old"}), ("deep/old/", {"new", "old"}),
    ("**/o?d", {"new"}), ("*/*/all.yaml", {"new", "old"}), ("d*", {"new", "old"})])
def test_exclude_takes_a_path_or_a_name_at_any_depth(repository, pattern, left):
    repository.write({f"site/{name}/all.yaml": BROKEN for name in ("new", "old", "deep/old")})
    result = repository.check("-R", "-f", "site", "--exclude", pattern)
    assert {found["location"]["file"] for entry in result.json["clusters"]
            for found in entry["autoscalers"]} == {f"site/{name}/all.yaml" for name in left}
    assert "--exclude left out" in result.everywhere.said("note")


def test_a_named_chart_is_rendered_with_the_values_in_their_order(repository):
    repository.write({**under("chart", chart_files()), "a.yaml": MENDED,
                      "b.yaml": {"extraRules": []}})
    flags = ("-f", "chart", "--render", "-n", "orchard")
    assert repository.check(*flags).expect(0).autoscaler["version"] == "1.34.0"
    repository.check(*flags, "--values=b.yaml", "--values=a.yaml").expect(0)
    found = repository.check(*flags, "--values=a.yaml", "--values=b.yaml").expect(1).autoscaler
    assert (found["serviceAccount"]["namespace"], found.missing) == ("orchard", set(THE_THREE))
    assert repository.line(found["location"]) == "tag: v1.35.0"
    assert "none.yaml" in repr(repository.run("check", *flags, "--values=none.yaml").expect(2))


def test_no_patch_binds_the_account_of_a_release_that_has_no_name(repository):
    repository.write({**under("chart", chart_files()), "a.yaml": RAISED})
    flags = ("-f", "chart", "--render", "--values=a.yaml", "-n", "orchard")
    refused = repository.run("fix", "--dry-run", *flags).expect(1)
    assert "kind:" not in refused.stdout and "named after the release" in repr(refused)


TEMPLATE = f"image: {IMAGE}:{{{{ tag }}}}\n{{% end %}}\n"
# Files, the flags of a check that is no pass, and the exit code of each command that it prints.
STEPS = {
    "render": (overlay(images=NEW_TAG), ["-f", "app"], 1),
    "recurse": ({"a.yaml": HEALTHY, "gpu/a.yaml": cluster_autoscaler()}, ["-f", "."], 1),
    "name the chart": ({**under("my chart", chart_files()), "a.yaml": HEALTHY}, AT_THE_ROOT, 0),
    "render the named chart": (under("chart", chart_files()), ["-f", "chart"], 0),
    "a template": ({"a.yaml": HEALTHY, "new/[x] *.yaml.j2": TEMPLATE}, AT_THE_ROOT, 0),
    "a template, in a subfolder": ({"site/a.yaml": HEALTHY, "site/a.tpl": TEMPLATE,
                                    "site/b/b.yaml": TEMPLATE}, ["-R", "-f", "site"], 0),
    "a scaffold": ({**built("prod", HEALTHY), "scaffold/all.yaml": BROKEN}, AT_THE_ROOT, 0),
    "a scaffold beside Flux": ({**FOLDERS, **bootstrapped("prod", "app", "grant"),
                                **built("templates/new", BROKEN)}, AT_THE_ROOT, 0),
    "a link to nowhere": ({"a.yaml": HEALTHY, "b.yaml": Link("none")}, AT_THE_ROOT, 0),
    "a stray grant": ({**built("app", BROKEN), "grant.yaml": GRANT}, AT_THE_ROOT, 0),
    "a stray overlay": ({**built("app", BROKEN), **built("rbac", GRANT)}, AT_THE_ROOT, 0),
    "a stray reference": ({**built("app", BROKEN), "grant/all.yaml": GRANT,
                           "sync.yaml": flux_kustomization("grant")}, AT_THE_ROOT, 0),
}


@pytest.mark.parametrize("step", STEPS)
def test_the_next_step_gives_a_firm_verdict_when_pasted(repository, step):
    files, flags, code = STEPS[step]
    result = repository.write(files).check(*flags)
    commands = {remark["command"] for remark in result.everywhere["remarks"]} - {None}
    assert result.code != 0 and commands, result
    for command in commands:
        repository.paste(command).expect(code)


def test_the_pipe_for_a_helmfile_says_that_it_runs_code(repository):
    repository.write({"it's/helmfile.yaml": f"releases:\n- chart: shelf/{CHART}\n",
                      "out.md": BROKEN})
    repository.mock("helmfile", 'test -f "$2" && cat out.md')
    [remark] = repository.check().expect(2).everywhere.remarks("unknown", "not-rendered")
    assert "own code" in remark["message"]
    repository.paste(remark["command"]).expect(1)


def places(charts):
    """Files, and the file and the line at which the finding should be."""
    patch = {"apiVersion": "apps/v1", "kind": "Deployment",
             "metadata": {"name": "grower", "namespace": "orchard"},
             "spec": {"template": {"spec": {"containers": [{"name": "main",
                                                            "image": f"{IMAGE}:v1.35.0"}]}}}}
    raised = f"image: {IMAGE}:v1.35.0"
    on = {"extraArgs": 1, "clusterName": "x\", \"--enable-dynamic-resource-allocation"}
    return {
        "a base": ({**BASE, "prod/kustomization.yaml": kustomization("../base", namePrefix="a-")},
                   "base/all.yaml", raised),
        "a new tag": (overlay(images=NEW_TAG), "app/kustomization.yaml", "newTag: v1.35.0"),
        "a patch": ({**overlay(patches=[{"path": "a.yaml"}]), "app/a.yaml": patch},
                    "app/a.yaml", raised),
        "a JSON patch": (overlay(patches=operations("Deployment", {
            "op": "replace", "path": "/spec/template/spec/containers/0/image",
            "value": f"{IMAGE}:v1.35.0"})), "app/kustomization.yaml", "v1.35.0"),
        "Flux's images": ({"app/all.yaml": old_install(), "sync.yaml": [
            WEB, flux_kustomization("app", images=NEW_TAG)]}, "sync.yaml", "newTag: v1.35.0"),
        "Flux's variable": ({"app/all.yaml": old_install(image=IMAGE + ":${TAG}"), "sync.yaml": [
            new("ConfigMap", "a", "flux-system", data={"TAG": "v1.35.0"}),
            flux_kustomization("app", postBuild={"substituteFrom": [
                {"kind": "ConfigMap", "name": "a"}]})]}, "sync.yaml", "TAG: v1.35.0"),
        "a release's values": (built("prod", source(charts.url), helm_release(values=RAISED)),
                               "prod/all.yaml", "tag: v1.35.0"),
        "a release's version": (built("prod", source(charts.url), helm_release(values=on)),
                                "prod/all.yaml", f"version: {OLD_CHART}"),
        "an overlay's values": ({
            **built("base", source(charts.url), helm_release()),
            "prod/a.yaml": helm_release(values=RAISED),
            "prod/kustomization.yaml": kustomization("../base", patches=[{"path": "a.yaml"}])},
            "prod/a.yaml", "tag: v1.35.0"),
        "a value file": ({"env/a.yaml": RAISED, "sync.yaml": application(
            argo_folder(ref="own"), argo_chart(charts.url, valueFiles=["$own/env/a.yaml"]))},
            "env/a.yaml", "tag: v1.35.0"),
        "a wrapper's dependency": ({
            "app/Chart.yaml": json.loads(wrapper_chart(charts.url)["Chart.yaml"]),
            "app/values.yaml": {CHART: on}, "sync.yaml": application(argo_folder("app"))},
            "app/Chart.yaml", f"version: {OLD_CHART}"),
    }


@pytest.mark.parametrize("form", places(type("Nowhere", (), {"url": ""})))
def test_a_finding_is_at_the_line_that_one_edits(repository, charts, form):
    files, name, text = places(charts)[form]
    result = repository.write(files).run("check", *AT_THE_ROOT, "-o", "sarif").expect(1)
    where = next(found for found in result.json["runs"][0]["results"]
                 if found["level"] == "error")["locations"][0]["physicalLocation"]
    place = {"file": where["artifactLocation"]["uri"], "line": where["region"]["startLine"]}
    assert place["file"] == name and text in repository.line(place)


def test_only_what_leads_to_a_component_is_built_or_fetched(repository, charts):
    nowhere = charts.url + "/unrelated"
    result = repository.write({
        **BASE, **built("web", WEB, source(nowhere), helm_release("web", chart="web")),
        "shop/kustomization.yaml": kustomization(f"{nowhere}/shop.yaml", namespace="shop"),
        "prod/kustomization.yaml": kustomization("../base", "../web", "../shop")}).check()
    assert result.expect(1).stderr.count("Running") == 1
    assert not [path for path in charts.requests if "unrelated" in path]


def own_scheduler(**options):
    install = second_scheduler(name="sorter", image="sorter:2.4.0", **options)
    return [install, mount_config(install, "config", {"kind": "KubeSchedulerConfiguration"})]


def own_driver():
    install = program("fpga-dra-driver:1", kind="DaemonSet",
                      volumeMounts=[{"name": "v", "mountPath": "/v"}])
    install.pod["volumes"] = [{"name": "v",
                               "hostPath": {"path": "/var/lib/kubelet/plugins_registry"}}]
    return install


def generated_config():
    install, config = own_scheduler(without=["csinodes"])
    [(name, text)] = config["data"].items()
    return {f"own/{name}": text, **built("own", install, configMapGenerator=[
        {"name": config["metadata"]["name"], "namespace": install.namespace, "files": [name]}])}


@pytest.mark.parametrize("files", [
    built("own", own_scheduler(without=["csinodes"]), namePrefix="a"), generated_config(),
    built("own", own_driver(), namePrefix="a")], ids=["scheduler", "generated config", "driver"])
def test_an_own_build_is_rendered_and_is_an_environment(repository, files):
    repository.write({**built("scaler", HEALTHY), **files})
    assert "own" not in repository.check().expect(0).stderr
    assert repository.check(more=[ALL]).environments == {"own": "gaps", "scaler": "ok"}


def test_an_object_that_makes_a_need_counts_in_its_own_environment(repository):
    pool = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "a"},
            "spec": {"template": {"spec": {"terminationGracePeriod": "1h"}}}}
    repository.write({**built("app", withhold(karpenter(dra=False), "delete pods")),
                      **built("pools", pool), **bootstrapped("prod", "app", "pools"),
                      **bootstrapped("staging", "app")})
    assert repository.check().environments == {"clusters/prod": "gaps", "clusters/staging": "ok"}


def narrowed(name):
    """The healthy install's role, with no rule left."""
    return {**HEALTHY.role, "metadata": {"name": name}, "rules": []}


def renaming(name):
    """Ways to install other/, each with a role that ends up being called `name`."""
    head, tail, middle = narrowed(name[:-2]), narrowed(name[2:]), narrowed(name[2:-2])
    prefixer = {"apiVersion": "builtin", "kind": "PrefixTransformer", "metadata": {"name": "p"},
                "prefix": name[:2], "fieldSpecs": [{"path": "metadata/name"}]}
    patch = operations("ClusterRole", {"op": "replace", "path": "/metadata/name", "value": name})
    return {
        "a prefix": (built("other", tail, namePrefix=name[:2]), {}),
        "a suffix": (built("other", head, nameSuffix=name[-2:]), {}),
        "Flux's prefix": ({"other/all.yaml": tail}, {"namePrefix": name[:2]}),
        "one of each, in two places": (built("other", middle, nameSuffix=name[-2:]),
                                       {"namePrefix": name[:2]}),
        "a component's prefix": ({
            **built("inner", tail),
            "part/kustomization.yaml": kustomization(kind="Component", namePrefix=name[:2]),
            "other/kustomization.yaml": kustomization("../inner", components=["../part"])}, {}),
        "a transformer": ({**built("other", tail, transformers=["p.yaml"]),
                           "other/p.yaml": prefixer}, {}),
        "a folder of transformers": ({**built("other", tail, transformers=["../edits"]),
                                      **built("edits", prefixer)}, {}),
        "a prefix that a parent fills in": ({
            "inner/all.yaml": tail,
            "other/all.yaml": flux_kustomization("./inner", "inner", namePrefix="${HEAD}")},
            {"postBuild": {"substitute": {"HEAD": name[:2]}}}),
        "a prefix that a parent patches in": (
            {"inner/all.yaml": tail, "other/all.yaml": flux_kustomization("./inner", "inner")},
            {"patches": operations("Kustomization", {"op": "add", "path": "/spec/namePrefix",
                                                     "value": name[:2]})}),
        "a patch": (built("other", middle, patches=patch), {}),
        "a replacement": (built("other", middle, new("ConfigMap", "c", "x", data={"n": name}),
                                replacements=[{
                                    "source": {"kind": "ConfigMap", "fieldPath": "data.n"},
                                    "targets": [{"select": {"kind": "ClusterRole"},
                                                 "fieldPaths": ["metadata.name"]}]}]), {}),
        "a variable": ({"other/all.yaml": narrowed("${HEAD}" + name[2:])},
                       {"postBuild": {"substitute": {"HEAD": name[:2]}}}),
    }


@pytest.mark.parametrize("way", renaming("unused"))
@pytest.mark.parametrize("name, code", [(HEALTHY.role["metadata"]["name"], 2), ("bystander", 0)])
def test_a_role_that_is_overwritten_under_a_made_name_is_no_pass(repository, way, name, code):
    files, edits = renaming(name)[way]
    result = repository.write({
        **files, **bootstrapped("prod", "app"), "app/all.yaml": HEALTHY,
        "clusters/prod/other.yaml": flux_kustomization("./other", "other", **edits)}).check()
    assert ("the two differ" in result.expect(code).stdout) == (code == 2)


def test_a_base_that_gets_the_name_of_a_role_is_not_left_out_of_the_build(repository):
    name = HEALTHY.role["metadata"]["name"]
    repository.write({**built("app", HEALTHY),
                      **built("other", narrowed(name[2:]), namePrefix=name[:2]),
                      "prod/kustomization.yaml": kustomization("../app", "../other")})
    repository.check().expect(2)


def test_plain_folders_with_one_workload_are_one_environment(repository):
    repository.write({"deploy/all.yaml": BROKEN, "rbac/grant.yaml": GRANT}).check().expect(0)


def test_a_folder_of_grants_counts_for_neither_of_two_copies(repository):
    result = repository.write({"prod/all.yaml": BROKEN, "dev/all.yaml": BROKEN,
                               "staging/grant.yaml": GRANT}).check()
    assert result.environments == {"dev": "unknown", "prod": "unknown"}


CACHED = "app/node_modules/addon/all.yaml"
SECOND = cluster_autoscaler(namespace="meadow", name="sower")


def git_index(*paths, version=2):
    """Enough of git's index to show which paths it tracks."""
    entries = "".join("\0" * 62 + path + "\0" for path in paths)
    return {".git/index": struct.pack(">4sII", b"DIRC", version, len(paths)).decode() + entries}


@pytest.mark.parametrize("installer", [
    {"sync.yaml": flux_kustomization("app")},
    {"sync.yaml": application(argo_folder("app", directory={"recurse": True}))},
    {"app/kustomization.yaml": kustomization("all.yaml", "node_modules/addon/all.yaml")}],
    ids=["Flux", "Argo CD", "kustomize"])
def test_what_is_applied_from_a_cache_is_judged(repository, installer):
    repository.write({**installer, "app/all.yaml": HEALTHY, CACHED: SECOND}).check().expect(1)


@pytest.mark.parametrize("index, code", [
    (git_index("app/all.yaml", "app/node_modules.txt"), 0), (git_index(CACHED), 1),
    (git_index("app/node_modules"), 1), (git_index("app/all.yaml", version=4), 1),
    ({**git_index(), ".git/sharedindex.0": ""}, 1)],
    ids=["untracked", "tracked", "a submodule", "compressed", "split"])
def test_a_cache_that_git_does_not_track_reaches_no_cluster(repository, index, code):
    repository.write({**index, "sync.yaml": flux_kustomization("app"), "app/all.yaml": HEALTHY,
                      CACHED: SECOND}).check().expect(code)


def test_a_cache_that_nothing_installs_is_passed_over(repository):
    repository.write({"app/all.yaml": HEALTHY, CACHED: SECOND}).check().expect(0)


def test_the_only_install_is_not_to_be_left_out(repository):
    result = repository.write({"all.yaml.j2": TEMPLATE, "web.yaml": WEB}).check()
    assert "--exclude" not in result.expect(2).stdout and "-f -" in result.stdout
