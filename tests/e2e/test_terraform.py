"""Terraform's plans and state. They are made here; the real helm renders their releases."""
import io
import json
import re
import zipfile
from xml.etree import ElementTree

import pytest
import yaml

from harness.gitops import (CHART, MENDED, NEW_CHART, OLD_CHART, RAISED, chart_files, chart_server,
                            helm_release, source, stream, tools_environment, under, write)
from harness.objects import THE_THREE, cluster_autoscaler, grant, karpenter, rule
from harness.plans import (UNKNOWN, Sensitive, destroyed, kubectl_manifest, manifest, plan,
                           provider, release, release_attributes, resource, state, typed)

BROKEN = cluster_autoscaler()
INSTALL = [typed(item) for item in BROKEN]
ROLE, BINDING = grant("devices", [rule()], BROKEN.subject)
SECRET = "Zq7xw9-Plover4412"
OK, GAPS, NOT_KNOWN = "ok", "gaps", "unknown"


def devices(**options):
    return [typed(ROLE, "devices", **options), typed(BINDING, "devices", **options)]


@pytest.fixture(scope="module")
def charts():
    with chart_server() as server:
        yield server.url


@pytest.fixture
def run(drarbac, tmp_path):
    """`run(PLAN, WORD...)` pipes the plan to a command that renders."""
    env = tools_environment(tmp_path)
    return lambda text, *words: drarbac(*(words or ("check", "-o", "json")), "--render", "-f", "-",
                                        stdin=text, env=env)


def working(change=lambda install: None, make=typed, **options):
    install = cluster_autoscaler(rules=[rule()])
    change(install)
    return [make(item, f"n{number}", **options) for number, item in enumerate(install)]


def with_container(**fields):
    return working(lambda install: install.container.update(fields))


def with_unknown_account(written):
    return working(lambda install: install.pod.update(serviceAccountName=UNKNOWN),
                   written={"spec": [{"template": [{"spec": [written]}]}]})


def hide_harmless(install):
    install.mark(annotations=UNKNOWN, uid=UNKNOWN)
    install.workload["spec"].update(replicas=UNKNOWN, strategy=UNKNOWN)
    install.container.update(resources=UNKNOWN, env=[{"name": "AWS_ROLE_ARN", "value": UNKNOWN}])


NEAR = provider("kubernetes", host=("module.near.endpoint",))
# As a plan shows "${path.module}/east" and "${path.module}/west".
LOOK_ALIKES = [provider(key, config_path=("path.module",))
               for key in ("kubernetes", "kubernetes.west")]
UNKNOWN_SUBJECT = typed({**BINDING, "subjects": [{**BROKEN.subject, "name": UNKNOWN}]}, "some")
UNKNOWN_RULE = {**rule(), "resourceNames": [UNKNOWN]}
UNKNOWN_LABELS = typed({**ROLE, "metadata": {**ROLE["metadata"], "labels": UNKNOWN}}, "x")
OBJECTS = {
    "typed": (plan(*INSTALL), GAPS),
    "state": (state(*INSTALL, *devices()), OK),
    "kubernetes_manifest": (plan(*working(make=manifest)), OK),
    "kubectl_manifest": (plan(*working(make=kubectl_manifest)), OK),
    "its second document": (plan(*INSTALL, kubectl_manifest(stream(ROLE, BINDING))), GAPS),
    "its namespace overridden": (plan(*INSTALL[:3], *devices(), kubectl_manifest(
        BROKEN.workload, override_namespace="other")), GAPS),
    "-target": (plan(*devices(), untouched=INSTALL), OK),
    "destroyed": (plan(*map(destroyed, devices()), untouched=[*INSTALL, *devices()]), GAPS),
    "forgotten": (plan(*INSTALL, *(destroyed(each, "forget") for each in devices())), OK),
    "apply_only": (plan(*INSTALL, devices()[0],
                        destroyed(kubectl_manifest(BINDING, apply_only=True))), OK),
    "data sources": (plan(*INSTALL, *({**each, "mode": "data"} for each in devices())), GAPS),
    "deposed": (plan({**destroyed(devices()[0]), "deposed": "01"},
                     untouched=[*INSTALL, *devices()]), OK),
    "two plans": (plan(*INSTALL) + "\n" + plan(*devices()), OK),
    "one role twice": (state(*INSTALL, typed({**ROLE, "rules": []}, "far"), *devices()), NOT_KNOWN),

    "alias": (plan(*INSTALL, *devices(provider="kubernetes.far"), providers=[
        NEAR, provider("kubernetes.far", host=("module.far.endpoint",))]), GAPS),
    "alias with the same settings": (plan(*INSTALL, *devices(provider="kubernetes.too"), providers=[
        NEAR, provider("kubernetes.too", host=("module.near.endpoint",), token="a")]), OK),
    "aliases that look alike": (plan(*INSTALL, *devices(provider="kubernetes.west"),
                                     providers=LOOK_ALIKES), NOT_KNOWN),
    "the same, reversed": (plan(*(typed(each, provider="kubernetes.west") for each in BROKEN),
                                *devices(), providers=LOOK_ALIKES), NOT_KNOWN),
    "the same, with nothing borrowed": (plan(*working(), providers=LOOK_ALIKES), OK),
    "the same, with nothing to borrow": (plan(*INSTALL, providers=LOOK_ALIKES), GAPS),
    "hosts made from one variable": (plan(*INSTALL, *devices(provider="kubernetes.b"), providers=[
        provider(key, host=("var.domain",)) for key in ("kubernetes", "kubernetes.b")]), NOT_KNOWN),
    "a module's own provider": (plan(*INSTALL, *devices(provider="module.m:kubernetes"), providers=[
        NEAR, provider("module.m:kubernetes", host=("var.host",))]), GAPS),
    "so, in JSON syntax": (plan(*INSTALL, *devices(provider="module.m:kubernetes"), providers=[
        {key: {**provider(key)[key], "expressions": {"host": {
            "constant_value": "${var.host}", "references": ["var.host"]}}}}
        for key in ("kubernetes", "module.m:kubernetes")]), GAPS),
    "forgotten, in one of two clusters": (plan(
        *INSTALL, *(destroyed(each, "forget") for each in devices(provider="gone")),
        providers=[NEAR, provider("kubernetes.far", host=("var.far",))]), NOT_KNOWN),
    "provider with for_each": (plan(*working(provider="kubernetes.all"), providers=[
        provider("kubernetes.all", host=("each.value",))]), NOT_KNOWN),

    "harmless unknowns": (plan(*working(hide_harmless)), OK),
    "unknown tag": (plan(*with_container(image=UNKNOWN)), NOT_KNOWN),
    "unknown account": (plan(*with_unknown_account({"service_account_name": {}})), NOT_KNOWN),
    "account left out": (plan(*with_unknown_account({})), GAPS),
    "unknown rule": (plan(*INSTALL, typed({**ROLE, "rules": UNKNOWN}, "x"), devices()[1]),
                     NOT_KNOWN),
    "unknown subject, with gaps": (plan(*INSTALL, devices()[0], UNKNOWN_SUBJECT), NOT_KNOWN),
    "unknown subject, with none": (plan(*working(), UNKNOWN_SUBJECT), OK),
    "one more rule": (plan(*INSTALL, typed({**ROLE, "rules": [rule(), UNKNOWN_RULE]}, "x"),
                           devices()[1]), OK),
    "a rule of another role": (plan(*INSTALL, typed({**ROLE, "rules": [UNKNOWN_RULE]}, "x")), GAPS),
    "one more subject": (plan(*INSTALL, devices()[0], typed(
        {**BINDING, "subjects": [BROKEN.subject, {"kind": "User", "name": UNKNOWN}]}, "x")), OK),
    "unknown labels": (plan(*INSTALL, UNKNOWN_LABELS, devices()[1]), OK),
    "unknown labels, not bound": (plan(*INSTALL, UNKNOWN_LABELS), GAPS),
    "unknown labels, and aggregation": (plan(*INSTALL, UNKNOWN_LABELS, *map(manifest, (
        {**ROLE, "metadata": {"name": "all"}, "rules": [],
         "aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"a": "b"}}]}},
        {**BINDING, "roleRef": {**BINDING["roleRef"], "name": "all"}}), "ab")), NOT_KNOWN),
    "unknown manifest, with gaps": (plan(*INSTALL, kubectl_manifest(UNKNOWN)), NOT_KNOWN),
    "unknown node class": (plan(*working(), kubectl_manifest(UNKNOWN, "karpenter_node_class")), OK),
    "unknown autoscaler": (plan(*working(), kubectl_manifest(UNKNOWN, "karpenter")), NOT_KNOWN),
    "an edit of the workload": (plan(*working(), resource("kubernetes_env.x", {
        "metadata": [{"name": BROKEN.name}]})), NOT_KNOWN),
    "another provider's release": (plan(*working(), resource("argocd_application.x", {
        "source": [{"chart": "karpenter"}]})), NOT_KNOWN),
    "a mirror of its image": (plan(*working(), resource("aws_ecr_lifecycle_policy.x", {
        "repository": "autoscaling/cluster-autoscaler"})), OK),
    "a cloud's role": (plan(*working(), resource("aws_iam_role.karpenter", {
        "name": "karpenter", "arn": UNKNOWN})), OK),
}


@pytest.mark.parametrize("case", OBJECTS)
def test_objects_are_judged_as_the_plan_would_leave_them(run, case):
    text, verdict = OBJECTS[case]
    assert run(text).json["verdict"] == verdict


def test_an_unknown_variable_matters_if_it_is_a_switch(run):
    install = karpenter("1.13.0")
    install.container["env"] = [{"name": "IGNORE_DRA_REQUESTS", "value": UNKNOWN}]
    found = run(plan(*map(typed, install))).expect(2).autoscaler
    assert "not known before the apply" in json.dumps(found)
    assert "kubernetes_deployment_v1.this" in found.said("owner", "terraform")


def installed(values, version=OLD_CHART):
    return {"name": "scaler", "namespace": "kube-system",
            "metadata": {"values": json.dumps(values), "version": version, "revision": 1}}


TAG_TWICE = [{"name": "image.tag", "value": tag} for tag in ("v1.35.0", "v1.34.0")]
RELEASES = {
    "the next chart": ({"values": [RAISED], "version": NEW_CHART}, OK),
    "values are merged": ({"values": [MENDED, {"image": {"tag": "v1.35.1"}}]}, OK),
    "set beats values": ({"values": ["image: {tag: v1.34.0}"], "set": {"image.tag": "v1.35.0"}},
                         GAPS),
    "set_sensitive beats set": ({"set": {"image.tag": "v1.34.0"},
                                 "set_sensitive": {"image.tag": "v1.35.0"}}, GAPS),
    "a comma sets two": ({"set": {"clusterName": "a,image.tag=v1.35.0"}}, GAPS),
    "a string is true": ({"set": [{"name": "bind", "type": "string", "value": "false"}]}, OK),
    "a literal's name is whole": ({"set": [{**TAG_TWICE[0], "type": "literal"}]}, OK),
    "set_list": ({"values": [RAISED], "set_list": {
        f"extraRules[0].{key}": value for key, value in rule().items()}}, OK),
    "twice in provider 3": ({"set": TAG_TWICE}, OK),
    "twice in provider 2": ({"set": TAG_TWICE, "postrender": []}, NOT_KNOWN),
    "twice, by a comma": ({"set": {"a": "b,image.tag=v1.35.0", "image.tag": "v1.34.0"},
                           "postrender": []}, NOT_KNOWN),
    "twice, and the same": ({"set": TAG_TWICE[:1] * 2, "postrender": []}, GAPS),
    "no values keep the old": ({"before": installed(RAISED)}, GAPS),
    "any values drop the old": ({"before": installed(RAISED), "set": {"a": "b"}}, OK),
    "reset_values": ({"before": installed(RAISED), "reset_values": True}, OK),
    "reuse_values": ({"before": installed(RAISED), "set": {"a": "b"}, "reuse_values": True}, GAPS),
    "an old value is masked": ({"before": installed({"bind": "(sensitive value)"})}, NOT_KNOWN),
    "postrender": ({"postrender": {"binary_path": "/bin/cat"}}, NOT_KNOWN),
    "set_wo": ({"set_wo_revision": 1}, NOT_KNOWN),
    "a new attribute": ({"rewrite_roles": True}, NOT_KNOWN),
    "unknown text": ({"set": {"clusterName": UNKNOWN}}, OK),
    "unknown text, with gaps": ({"values": [RAISED], "set": {"clusterName": UNKNOWN}}, GAPS),
    "unknown, and never read": ({"set": {"nobody.reads-this": UNKNOWN}}, OK),
    "unknown switch": ({"set": {"bind": UNKNOWN}}, NOT_KNOWN),
    "unknown tag": ({"set": {"image.tag": UNKNOWN}}, NOT_KNOWN),
    "unknown values": ({"values": [UNKNOWN]}, NOT_KNOWN),
    "unknown set": ({"set": UNKNOWN}, NOT_KNOWN),
    "unknown version": ({"version": UNKNOWN}, NOT_KNOWN),
    "a repository's alias": ({"repository": "stable"}, NOT_KNOWN),
}


@pytest.mark.parametrize("case", RELEASES)
def test_a_release_is_rendered_as_its_provider_would(run, charts, case):
    attributes, verdict = RELEASES[case]
    address = 'module.a[0].module.b["x.y"].helm_release.this[0]'
    result = run(plan(release(charts, address=address, **attributes)))
    assert result.json["verdict"] == verdict and json.dumps(address)[1:-1] in result.stdout


def local_chart(tmp_path, folder="chart", version=OLD_CHART, **templates):
    write(tmp_path, under(folder, {**chart_files(version), **{
        f"templates/{name}.yaml": text for name, text in templates.items()}}))
    return {"chart": f"./{folder}", "version": "9.9.9"}


def test_a_chart_may_be_a_folder_or_an_archive(run, charts, tmp_path):
    local_chart(tmp_path, f"charts/{CHART}")
    for repository, chart in (("./charts", CHART), (None, f"{charts}/{CHART}-{OLD_CHART}.tgz")):
        run(plan(release(repository, [RAISED], chart=chart, version="9.9.9"))).expect(1)


@pytest.mark.parametrize("test", ["$name", 'ne (toString $name) "lab"', "lt (int $name) 3"])
def test_a_value_that_is_printed_and_also_tested_is_a_switch(run, tmp_path, test):
    role, binding = grant("devices", [rule()], {**BROKEN.subject, "name": "scaler"})
    chart = local_chart(tmp_path, more="{{ $name := .Values.clusterName }}{{ if " + test + " }}\n"
                        + stream(role, binding) + "{{ end }}")
    result = run(plan(release(None, [RAISED], set={"clusterName": UNKNOWN}, **chart))).expect(2)
    assert "the value clusterName" in result.cluster.said("unknown")


def test_a_value_without_which_nothing_runs_is_no_switch(run, tmp_path):
    chart = local_chart(tmp_path, pod="{{ if .Values.clusterName }}\n"
                        + chart_files()["templates/pod.yaml"] + "{{ end }}")
    run(plan(release(None, set={"clusterName": UNKNOWN}, **chart))).expect(0)


def test_only_what_may_be_an_autoscaler_is_rendered(run, charts):
    other = release(charts, [UNKNOWN], "helm_release.dns", name="dns", chart="external-dns")
    assert "dns" not in run(plan(release(charts), other)).expect(0).stderr


def test_each_alias_is_an_environment(run, charts):
    far = release(charts, [RAISED], "helm_release.far", provider="helm.far")
    text = plan(release(charts), far, providers=[provider("helm.far", kubernetes=("var.far",))])
    assert run(text).environments == {"stdin": OK, "helm.far": GAPS}


def test_aliases_that_look_alike_are_judged_apart(run):
    west = [typed(each, "west", provider="kubernetes.west") for each in BROKEN]
    text = plan(*working(), *west, providers=LOOK_ALIKES)
    assert run(text).environments == {"stdin": OK, "kubernetes.west": GAPS}


def test_a_reference_in_a_manifest_is_followed(run, charts):
    text = plan(manifest(source(charts), "source"),
                manifest(helm_release(values={**RAISED, "clusterName": UNKNOWN})))
    assert run(text).expect(1).autoscaler.missing == set(THE_THREE)


def test_the_lasting_fix_is_in_terraforms_terms(run, tmp_path):
    install = cluster_autoscaler().mark(labels={"helm.sh/chart": f"{CHART}-9.35.0"})
    write(tmp_path, {"chart/Chart.yaml": chart_files()["Chart.yaml"],
                     "chart/templates/all.yaml": [install]})
    said = run(plan(release(None, chart="./chart"))).autoscaler.said("owner", "terraform")
    assert "helm_release.scaler" in said and "upgrade to chart 9." in said
    said = run(plan(*INSTALL)).autoscaler.said("owner", "terraform")
    assert "kubernetes_cluster_role_v1.this" in said and "-o terraform" in said


def test_the_patch_is_printed_as_resources(run):
    text = run(plan(*INSTALL), "fix", "--dry-run", "-o", "terraform").expect(0).stdout
    assert re.findall(r'resource "(\w+)" "kubectl_drarbac_', text) == [
        "kubernetes_cluster_role_v1", "kubernetes_cluster_role_binding_v1"]
    assert f"resources  = {json.dumps(sorted(THE_THREE))}" in text


def saved_plan():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("tfplan", "a")
    return packed.getvalue()


@pytest.mark.parametrize("text, advice", [
    (saved_plan(), "terraform show -json tfplan |"),
    ('{"@level":"info","@module":"tofu.ui"}\n' * 2, "terraform plan -out=tfplan &&"),
    ('{"version":4,"terraform_version":"1.9.0","lineage":"a"}', "terraform show -json |"),
    (plan(*working())[:-99], "cut short"), (plan(*working(), errored=True), "plan again"),
    (plan(*working(), format_version="2.0"), "newer format"),
], ids=["saved", "log", "raw state", "cut", "failed", "newer"])
def test_other_files_get_the_right_command(run, text, advice):
    assert advice in run(text).expect(2).stderr


def test_a_folder_of_tf_files_gets_the_pipe_of_its_root(drarbac, tmp_path):
    write(tmp_path, {"infra/modules/scaler/a.tf":
                     'resource "helm_release" "x" {\n  chart = "karpenter"\n}\n'})
    said = drarbac.check("-R", "-f", "infra").cluster.said("unknown")
    assert "In the root module that uses it" in said and "-chdir" not in said
    write(tmp_path, {"infra/modules/eks/a.tf": 'module "a" {\n  source = "../scaler"\n}\n',
                     "infra/live/a.tf": 'module "b" {\n  source = "../modules/eks/"\n}\n'})
    assert ("terraform -chdir=infra/live show -json tfplan | kubectl drarbac check"
            in drarbac.check("-R", "-f", "infra").cluster.said("unknown"))


def broken_with(make=typed, **fields):
    return [make(item, f"n{number}") for number, item in enumerate(cluster_autoscaler(**fields))]


def renamed(install):
    install.container["name"] = Sensitive(SECRET)
    install.workload["metadata"]["name"] = Sensitive(SECRET)
    install.pod["serviceAccountName"] = Sensitive(SECRET)


def planted(charts, chart):
    """Plans whose reports would show the secret, were it not sensitive."""
    tag, image = f"v1.35.0-{SECRET}", f"r.example/{SECRET}/cluster-autoscaler:v1.35.0"
    values = Sensitive(json.dumps({"image": {"tag": tag}}))
    old = {**release_attributes(charts, [values]), **installed({"image": {"tag": tag}})}
    flag = ["--namespace", Sensitive(SECRET)]
    return {
        "set_sensitive": plan(release(charts, set_sensitive={"image.tag": tag})),
        "set": plan(release(charts, set={"image.tag": Sensitive(tag)})),
        "all of set": plan(release(charts, set=Sensitive([{"name": "image.tag", "value": tag}]))),
        "values": state(release(charts, [values])),
        "kept values": plan(release(charts, before=old)),
        "invalid values": plan(release(charts, [Sensitive(f"a: [{SECRET}")])),
        "repository": plan(release(Sensitive(f"{charts}/{SECRET}"))),
        "version": plan(release(charts, version=Sensitive(f"1.0.0-{SECRET}"))),
        "release name": plan(release(charts, name=Sensitive(SECRET.lower()))),
        "helm's error": plan(release(None, set_sensitive={"token": SECRET}, **chart)),
        "flag": plan(*broken_with(args=flag, writes=[])),
        "part of a flag": plan(*broken_with(args=[Sensitive(f"--namespace={SECRET}")], writes=[])),
        "names": plan(*working(renamed)),
        "manifest": plan(*broken_with(manifest, image=Sensitive(image))),
        "variable": plan(*broken_with(kubectl_manifest, image=image), secrets={"token": SECRET}),
        "sensitive_fields": plan(*INSTALL[:3], kubectl_manifest(
            cluster_autoscaler(image=image).workload, yaml_body_parsed=json.dumps(
                {"spec": {"template": {"spec": {"containers": "(sensitive value)"}}}}))),
    }


def assert_hidden(result):
    text = (result.stdout + result.stderr).lower()
    assert not any(part in text for part in ("zq7x", "plover", "4412", "wnE3eHc5".lower())), result


@pytest.mark.parametrize("place", planted("", {}))
def test_a_sensitive_value_is_in_no_output(run, charts, tmp_path, place):
    chart = local_chart(tmp_path, fail="{{ fail (b64enc .Values.token) }}")
    text = planted(charts, chart)[place]
    result = run(text)
    assert_hidden(result)
    assert result.json["verdict"] != OK
    assert_hidden(run(text, "fix", "--dry-run", "--allow-writes"))


@pytest.mark.parametrize("form, parse", [
    ("wide", str), ("markdown", str), ("yaml", yaml.safe_load), ("sarif", json.loads),
    ("junit", ElementTree.fromstring)])
def test_every_format_is_masked_and_stays_valid(run, form, parse):
    result = run(plan(*working(renamed)), "check", "-o", form, "--color=always").expect(1)
    assert_hidden(result)
    assert "REDACTED" in result.stdout and parse(result.stdout)


def test_a_name_that_is_not_marked_stays_though_a_secret_holds_it_too(run):
    text = plan(*broken_with(namespace="orchard"), secrets={"url": "db://orchard:Zq7xw9@host"})
    assert "namespace: orchard" in run(text, "fix", "--dry-run").expect(0).stdout


def test_a_sensitive_value_that_is_also_our_own_word_spoils_no_report(run, charts):
    values = {**RAISED, "a": [rule(), "gaps", "serviceAccount", "scaler", "not-allowed"]}
    found = run(plan(release(charts, [Sensitive(json.dumps(values))]))).expect(1).autoscaler
    assert found.missing == set(THE_THREE) and found["serviceAccount"]["name"] == "scaler"
