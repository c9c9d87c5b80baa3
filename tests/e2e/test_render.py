"""-k and --render, with the real helm and kubectl, and charts from loopback."""
import json
import shlex
import subprocess

import pytest

from harness.forms import BUILT, NOTICED, chart_of, old_install, overlay
from harness.gitops import (CHART, CHECKOUT, MENDED, NEW_CHART, OLD_CHART, RAISED, application,
                            argo_chart, argo_folder, chart_files, custom, digest,
                            flux_kustomization, helm_release, k3s_chart, kustomization, pages,
                            source, stream, tools_environment, under, wrapper_chart, write)
from harness.objects import THE_THREE, new, rule
from harness.programs import BINARY
from harness.runner import Finding

RENDER = ("-f", "repo", "-R", "--render")


@pytest.fixture
def env(tmp_path):
    yield tools_environment(tmp_path)
    assert not list((tmp_path / ".tmp").iterdir()), "temporary files were left"


@pytest.fixture
def check(drarbac, tmp_path, env):
    """`check(FILES, FLAG...)` writes the files to the folder `repo`, and renders it."""
    def run(files, *flags, **options):
        write(tmp_path / "repo", files)
        return drarbac.check(*(flags or RENDER), env=env, **options)
    return run


@pytest.fixture
def shell(tmp_path, env):
    """Runs a script in `repo`, where `kubectl drarbac` is the binary under test."""
    (tmp_path / ".bin" / "kubectl-drarbac").symlink_to(BINARY)
    return lambda script: subprocess.run(["/bin/sh", "-ec", script], cwd=tmp_path / "repo", env=env,
                                         capture_output=True, text=True, timeout=60)


def config_map(name, **data):
    return new("ConfigMap", name, "kube-system", data=data)


def assert_broken(result, account="kube-system/scaler"):
    found = result.expect(1).autoscaler
    assert found.missing == set(THE_THREE) and account.replace("/", ":") in json.dumps(found)


@pytest.mark.parametrize("form", [form for form in BUILT if form != "patch by a pattern"])
def test_what_is_built_shows_its_gaps(check, form):
    assert check(BUILT[form]).expect(1).autoscaler.missing


def test_k_builds_one_kustomization_and_says_so(check):
    result = check(BUILT["overlay of a base"], "-k", "repo/prod")
    assert_broken(result, "orchard/grower")
    assert "kubectl kustomize repo/prod" in result.stderr
    assert "kubectl kustomize repo/prod" in result.cluster.said("note", "rendered")
    check({}, "-k", "repo/app").expect(0)


def test_a_gap_names_the_reference_to_edit(check, drarbac, env, charts):
    result = check({"a.yaml": [source(charts.url), helm_release(values=RAISED)]})
    assert "HelmRelease kube-system/scaler in repo/a.yaml" in result.autoscaler.said("owner")
    page = drarbac("check", *RENDER, "-o", "markdown", env=env).expect(1).stdout
    assert " `helm template --" in page and "``" not in page.replace("```", "")


def test_k_alone_does_not_run_helm(check, charts):
    result = check({"a.yaml": [source(charts.url), helm_release(values=RAISED)],
                    "kustomization.yaml": kustomization("a.yaml")}, "-k", "repo")
    assert "helm" not in result.expect(2).stderr
    [remark] = result.cluster.remarks("unknown", "not-rendered")
    assert_broken(check({}, *shlex.split(remark["command"])[3:]))


def test_a_source_may_come_from_another_argument(check, charts):
    files = {"app/a.yaml": helm_release(values=RAISED), "source.yaml": source(charts.url),
             "app/kustomization.yaml": kustomization("a.yaml")}
    flags = ("-k", "repo/app", "--render")
    assert "add the file that holds it" in check(files, *flags).expect(2).cluster.said("unknown")
    assert_broken(check({}, *flags, "-f", "repo/source.yaml"))


@pytest.mark.parametrize("files, problem", [
    ({"a.yaml": old_install()}, "not a folder with a kustomization"),
    ({"kustomization.yaml": kustomization("absent.yaml")}, "absent.yaml, which is not there"),
    ({"kustomization.yaml": kustomization("a.yaml"), "a.yaml": "a: b\n"}, "exited with status 1"),
    (NOTICED["helmCharts"], "only with --render"),
])
def test_k_says_why_it_cannot_build(drarbac, tmp_path, env, files, problem):
    write(tmp_path / "repo", files)
    assert problem in drarbac("check", "-k", "repo", env=env).expect(2).stderr


def test_a_failed_build_counts_only_if_it_may_matter(check):
    broken = {"web/kustomization.yaml": kustomization("absent.yaml")}
    assert "repo/web" not in check({**overlay(), **broken}).expect(0).stderr
    check({"app/kustomization.yaml": kustomization("all.yaml", "absent.yaml")}).expect(2)


def releases(charts, values):
    """The same values, by every way that they can reach the old chart."""
    text, here = json.dumps(values), argo_folder(ref="values")
    manifest = pages()[f"/v2/charts/{CHART}/manifests/{OLD_CHART}"][1]
    from_registry = helm_release(values=values,
                                 chartRef={"kind": "OCIRepository", "name": "charts"})
    return {
        "inline": {"a.yaml": [source(charts.url), helm_release(values=values)]},
        "range": {"a.yaml": [source(charts.url),
                             helm_release(version=">=1.0.0 <1.1.0", values=values)]},
        "registry": {"a.yaml": [source(charts.oci, type="oci", insecure=True),
                                helm_release(values=values)]},
        "OCIRepository": {"a.yaml": [from_registry, source(
            f"{charts.oci}/{CHART}", "OCIRepository", insecure=True, ref={"semver": "1.0.x"})]},
        "digest": {"a.yaml": [from_registry, source(
            f"{charts.oci}/{CHART}", "OCIRepository", insecure=True,
            ref={"digest": digest(manifest), "tag": NEW_CHART})]},
        "HelmChart": {"a.yaml": [
            source(charts.url),
            helm_release(values=values, chartRef={"kind": "HelmChart", "name": "x"}),
            custom("source.toolkit.fluxcd.io/v1", "HelmChart", "x", "kube-system",
                   **helm_release()["spec"]["chart"]["spec"])]},
        "ConfigMaps": {"a.yaml": [
            source(charts.url), config_map("one", **{"values.yaml": "image: {tag: v1.33.0}"}),
            config_map("two", own=text), helm_release(valuesFrom=[
                {"kind": "ConfigMap", "name": "one"},
                {"kind": "ConfigMap", "name": "two", "valuesKey": "own"}])]},
        "generated ConfigMap": {
            "a.yaml": [source(charts.url, namespace=None),
                       helm_release(namespace=None,
                                    valuesFrom=[{"kind": "ConfigMap", "name": "one"}])],
            "values.yaml": text, "kustomization.yaml": kustomization(
                "a.yaml", namespace="kube-system", generatorOptions={"disableNameSuffixHash": True},
                configMapGenerator=[{"name": "one", "files": ["values.yaml"]}])},
        "chart in git": {**under("charts/mine", chart_files()), "a.yaml": helm_release(
            chart="./charts/mine", source_kind="GitRepository", values=values)},
        "Argo CD values": {"a.yaml": application(argo_chart(charts.url, values=text))},
        "Argo CD valuesObject": {"a.yaml": application(argo_chart(
            charts.url, values="bind: false", valuesObject=values))},
        "Argo CD $ref": {"env/a,b.yaml": text, "apps/a.yaml": application(here, argo_chart(
            charts.url, valueFiles=["$values/env/a,b.yaml", "$values/env/none.yaml"],
            ignoreMissingValueFiles=True))},
        "Argo CD wrapper": {
            **under("addon", wrapper_chart(charts.url, version="^1.0.0")),
            "addon/Chart.lock": json.dumps({"dependencies": [{"name": CHART,
                                                              "version": OLD_CHART}]}),
            "addon/prod.yaml": json.dumps({CHART: values}),
            "a.yaml": application(argo_folder("addon", helm={"valueFiles": ["prod.yaml"]}))},
        "chart of Applications": {
            **under("boot", chart_of(application(argo_folder("addon", helm={"values": text})))),
            **under("addon", chart_files()),
            "a.yaml": application(argo_folder("boot"), name="root")},
        "k3s": {"a.yaml": k3s_chart(charts.url, valuesContent=text)},
    }


@pytest.mark.parametrize("way", releases(type("Nowhere", (), {"url": "", "oci": ""}), {}))
def test_a_release_is_judged_broken_and_mended(check, charts, tmp_path, way):
    files = releases(charts, RAISED)[way]
    assert_broken(check(files))
    assert check(releases(charts, MENDED)[way]).expect(0).autoscaler["version"] == "1.35.0"
    written = (tmp_path / "repo").rglob("*")
    assert {str(path.relative_to(tmp_path / "repo"))
            for path in written if path.is_file()} == set(files)


def test_single_values_come_last(check, charts):
    parameters = [{"name": "image.tag", "value": "v1.35.0"},
                  {"name": "bind", "value": "false", "forceString": True},
                  {"name": "clusterName", "value": "a,image.tag=v1.33.0"}]
    assert_broken(check({"a.yaml": application(argo_chart(
        charts.url, parameters=parameters, values="image: {tag: v1.33.0}"))}))
    target = {"kind": "ConfigMap", "name": "one", "valuesKey": "tag", "targetPath": "image.tag"}
    others = [source(charts.url), config_map("one", tag="v1.35.0")]
    assert_broken(check({"a.yaml": [others, helm_release(valuesFrom=[target])]}))
    twice = check({"a.yaml": [others, helm_release(
        valuesFrom=[target], values={"image": {"tag": "v1.34.0"}})]})
    assert "targetPath" in twice.expect(2).cluster.said("unknown", "not-rendered")
    assert_broken(check({"a.yaml": k3s_chart(charts.url, set={"image.tag": "v1.35.0"})}))
    assert_broken(check({"a.yaml": application(argo_chart(charts.url,
                                                          valueFiles=["raised.yaml"]))}))


def test_names_and_namespaces_are_the_tools_own(check, charts):
    for release, account in [
            (helm_release(values=RAISED, targetNamespace="meadow"), "meadow/meadow-scaler"),
            (helm_release(values=RAISED, releaseName="own"), "kube-system/own"),
            (application(argo_chart(charts.url, valuesObject=RAISED, releaseName="own"),
                         namespace="meadow"), "meadow/own")]:
        assert_broken(check({"a.yaml": [source(charts.url), release]}), account)


def test_variables_are_substituted_or_must_come_through_as_text(check, charts):
    def repository(values, **post_build):
        return {"app/a.yaml": [source(charts.url), helm_release(values=values)],
                "settings/a.yaml": new("ConfigMap", "settings", "flux-system",
                                       data={"TAG": "v1.35.0"}),
                "sync.yaml": [flux_kustomization("./app", postBuild=post_build),
                              flux_kustomization("./settings", "settings")]}

    seen, unseen = {"kind": "ConfigMap", "name": "settings"}, {"kind": "Secret", "name": "keys"}
    values = {"image": {"tag": "${TAG}"}, "clusterName": "${NAME}"}
    flags = ("-f", "repo/sync.yaml", "--render")
    assert_broken(check(repository(values, substituteFrom=[unseen, seen]), *flags))
    assert_broken(check(repository({"image": {"tag": "${NONE:=v1.35.0}"}}, substituteFrom=[seen]),
                        *flags))
    result = check(repository({"bind": "${BIND:=true}"}, substituteFrom=[unseen, seen]), *flags)
    assert "${BIND}" in result.expect(2).cluster.said("unknown", "not-rendered")


def two_environments(charts, prod_values):
    """Flux installs the HelmRelease and an overlay; an Application lies beside each overlay."""
    files = {**CHECKOUT,
             "base/release.yaml": [source(charts.url), helm_release()],
             "base/plain.yaml": old_install(rules=[rule()]),
             "base/kustomization.yaml": kustomization("release.yaml", "plain.yaml")}
    for name, values in (("prod", prod_values), ("staging", MENDED)):
        files.update({
            f"overlays/{name}/values.yaml": helm_release(values=values),
            f"overlays/{name}/kustomization.yaml": kustomization("../../base",
                                                                 patches=[{"path": "values.yaml"}]),
            f"clusters/{name}/addons.yaml": flux_kustomization(f"./overlays/{name}"),
            f"clusters/{name}/flux-system/sync.yaml": flux_kustomization(f"./clusters/{name}",
                                                                         "flux-system"),
            f"clusters/{name}/flux-system/kustomization.yaml": kustomization("sync.yaml"),
            f"values/{name}.yaml": json.dumps(values),
            f"apps/{name}/root.yaml": application(argo_folder(f"apps/{name}"), name="root"),
            f"apps/{name}/scaler.yaml": application(argo_folder(ref="values"), argo_chart(
                charts.url, valueFiles=[f"$values/values/{name}.yaml"]), name="second",
                                                    namespace="meadow")})
    return files


def verdicts(result):
    return {json.dumps(found["serviceAccount"]): (found["verdict"], Finding(found).missing)
            for entry in result.json["clusters"] for found in entry["autoscalers"]}


@pytest.mark.parametrize("prod_values, code", [(RAISED, 1), (MENDED, 0)], ids=["broken", "mended"])
def test_a_repository_gets_the_verdicts_of_its_rendered_output(check, shell, charts, prod_values,
                                                               code):
    check(two_environments(charts, prod_values), "-f", "repo", "-R").expect(2)
    for name, expected in (("prod", code), ("staging", 0)):
        ours = check({}, "-f", f"repo/clusters/{name}", "-f", f"repo/apps/{name}", "-R", "--render")
        template = (f"helm template {{}} {CHART} --repo {charts.url} --version {OLD_CHART} "
                    f"-f values/{name}.yaml -n {{}}")
        by_hand = {}
        for command, namespace in ((template.format("scaler", "kube-system"), "kube-system"),
                                   (template.format("second", "meadow"), "meadow"),
                                   (f"kubectl kustomize overlays/{name}", "default")):
            by_hand.update(verdicts(check({}, "-f", "-", "-n", namespace,
                                          stdin=shell(command).stdout)))
        assert verdicts(ours.expect(expected)) == by_hand and len(by_hand) == 3


def test_one_environment_never_stands_in_for_another(check, charts):
    assert check(two_environments(charts, RAISED)).environments == {
        "repo/apps/prod": "gaps", "repo/apps/staging": "ok",
        "repo/clusters/prod": "gaps", "repo/clusters/staging": "ok"}


def test_one_cluster_of_a_hub_never_stands_in_for_another(check, charts):
    def to(cluster, **values):
        return {f"{cluster}.yaml": application(argo_chart(
            charts.url, releaseName="scaler", valuesObject={**MENDED, **values}),
            name=cluster, cluster=cluster)}

    check({**to("prod"), **to("staging")}).expect(0)
    assert check(to("prod", bind=False)).environments == {"prod": "gaps", "staging": "ok"}


def test_root_applications_in_one_folder_are_told_apart(check, charts):
    files = {}
    for name in ("prod", "staging"):
        files[f"boot/{name}.yaml"] = application(argo_folder(f"apps/{name}"), name="root")
        files[f"apps/{name}/a.yaml"] = application(argo_chart(
            charts.url, valuesObject={**MENDED, "bind": name == "staging"}))
    assert check(files).environments == {"repo/boot/prod.yaml": "gaps",
                                         "repo/boot/staging.yaml": "ok"}


def test_a_grant_of_one_overlay_does_not_count_for_another(check):
    broken = BUILT["overlay of a base"]
    fix = old_install(rules=[rule()])
    for item in (fix.role, fix.binding):
        item["metadata"]["name"] = fix.binding["roleRef"]["name"] = "fix"
    result = check({**broken, "staging/fix.yaml": [fix.role, fix.binding],
                    "staging/kustomization.yaml": {
        **broken["prod/kustomization.yaml"], "resources": ["../app", "fix.yaml"]}})
    assert result.environments == {"repo/prod": "gaps", "repo/staging": "ok"}


def test_the_command_for_a_wrapper_chart_gets_an_answer(drarbac, shell, charts, tmp_path):
    write(tmp_path / "repo/addon",
          {**wrapper_chart(charts.url), "values.yaml": json.dumps({CHART: RAISED})})
    [remark] = drarbac.check("-f", "addon", cwd=tmp_path / "repo").cluster.remarks("unknown",
                                                                                   "not-rendered")
    done = shell(remark["command"])
    assert done.returncode == 1, done.stdout + done.stderr


def test_values_and_passwords_are_never_shown(check, charts):
    url = charts.url.replace("//", "//robot:hidden-password@")
    result = check({"a.yaml": application(argo_chart(
        url, values="token: hidden-value",
        parameters=[{"name": "key", "value": "hidden-parameter"}]))},
        *RENDER, "--target-version=kubernetes=1.34")
    assert "hidden" not in result.expect(0).stdout + result.stderr
    assert "--kube-version=1.34" in result.stderr and "helm pull" in result.cluster.said("note",
                                                                                         "rendered")


def test_temporary_values_are_private(drarbac, tmp_path, env):
    write(tmp_path, {"spy/helm": f'#!/bin/sh\n/bin/ls -lRA "$TMPDIR"/.. >{tmp_path}/seen\n',
                     **under("repo/chart", chart_files()),
                     "repo/a.yaml": application(argo_folder("chart", helm={"values": "a: b"}))})
    (tmp_path / "spy/helm").chmod(0o755)
    drarbac.check(*RENDER, env={**env, "PATH": tmp_path / "spy"})
    entries = [line for line in (tmp_path / "seen").read_text().splitlines() if line[1:3] == "rw"]
    assert any("values.json" in line for line in entries)
    assert {line[4:10] for line in entries} == {"------"}


def test_text_from_a_file_becomes_no_flag_and_no_path(check, charts, tmp_path):
    write(tmp_path, {"outside.yaml": RAISED, "repo/.git/config": ""})
    (tmp_path / "repo/link.yaml").symlink_to(tmp_path / "outside.yaml")
    here = argo_folder(ref="values")
    for reference in [
            application(argo_chart(charts.url, releaseName="--help")),
            application(argo_chart(charts.url), namespace="--help"),
            application(argo_chart(charts.url, "--help"), name="karpenter"),
            application(argo_chart(charts.url, "../cluster-autoscaler")),
            application(argo_chart(f"file://{tmp_path}")),
            *(application(here, argo_chart(charts.url, valueFiles=[name]))
              for name in ("$values/../outside.yaml", "$values/link.yaml", "$values/.git/config",
                           f"{charts.url}/values.yaml"))]:
        result = check({"a.yaml": reference}, "-f", "repo/a.yaml", "--render").expect(2)
        assert result.cluster.said("unknown", "not-rendered") and "Running" not in result.stderr
    escaping = application(argo_chart(charts.url, valueFiles=["../../../../outside.yaml"]))
    assert "not in the chart" in check({"a.yaml": escaping}, "-f", "repo/a.yaml", "--render").stdout
    flag = kustomization(helmCharts=[{"name": CHART, "releaseName": "--help"}])
    assert "Running" not in check({"k/kustomization.yaml": flag}, "-k", "repo/k",
                                  "--render").expect(2).stderr


def test_a_missing_tool_or_chart_is_unknown(check, drarbac, charts):
    result = check({"a.yaml": [source(charts.url), helm_release(version="9.9.9")]})
    assert "exited with status 1" in result.expect(2).cluster.said("unknown", "not-rendered")
    without = drarbac.check(*RENDER, "--ignore-not-found", env={"PATH": "/nonexistent"})
    assert "helm is not in PATH" in without.expect(2).cluster.said("unknown", "not-rendered")


def test_references_on_stdin_are_rendered(check, charts):
    text = stream(source(charts.url), helm_release(values=RAISED))
    assert_broken(check({}, "-f", "-", "--render", stdin=text))


def test_two_copies_of_a_release_are_two_environments_and_a_patch_is_none(check, charts):
    fragment = helm_release(values=RAISED)
    del fragment["spec"]["chart"]
    files = {"a.yaml": [source(charts.url), helm_release(values=RAISED)],
             "b.yaml": helm_release(values=MENDED), "patch.yaml": fragment}
    result = check(files, "-f", "repo/a.yaml", "-f", "repo/b.yaml", "--render")
    assert result.environments == {"repo/a.yaml": "gaps", "repo/b.yaml": "ok"}
    patched = check({}, "-f", "repo/a.yaml", "-f", "repo/patch.yaml", "--render")
    assert "may be a patch" in patched.expect(2).everywhere.said("unknown", "not-rendered")


def test_kustomize_is_preferred_and_may_run_helm(check, charts, tmp_path):
    write(tmp_path, {".bin/kustomize": f'#!/bin/sh\n/bin/cat {tmp_path}/out.yaml\n',
                     "out.yaml": old_install()})
    (tmp_path / ".bin/kustomize").chmod(0o755)
    result = check({"kustomization.yaml": kustomization(helmCharts=[{"name": CHART,
                                                                     "repo": charts.url}])})
    assert "Running kustomize build --enable-helm repo" in result.expect(0).stderr


def test_each_thing_is_rendered_once(check, charts):
    result = check(two_environments(charts, MENDED), "-f", "repo/clusters/prod", "-R", "--render")
    assert result.expect(0).stderr.count("helm template") == 1
    assert result.stderr.count("overlays/prod") == 1
