"""Builders for what `terraform show -json` prints. tests/conformance has the real thing."""
import json
import re

from .gitops import CHART, OLD_CHART

UNKNOWN = object()
BLOCKS = {"rules": "rule", "subjects": "subject", "containers": "container", "env": "env"}
MAPS = {"labels", "annotations", "matchLabels", "data"}


class Sensitive:
    def __init__(self, value):
        self.value = value


def apart(node):
    """The values, and their two trees of marks: unknown and sensitive."""
    if isinstance(node, Sensitive):
        return (*apart(node.value)[:2], True)
    if isinstance(node, dict):
        parts = {key: apart(value) for key, value in node.items()}
        return ({key: part[0] for key, part in parts.items() if part[1] is not True},
                *({key: part[i] for key, part in parts.items() if part[i]} for i in (1, 2)))
    if isinstance(node, list):
        return tuple([part[i] for part in map(apart, node)] for i in range(3))
    return (None, True, False) if node is UNKNOWN else (node, False, False)


def resource(address, after, before=None, actions=None, provider=None, written=None):
    """`provider` is a key of the configuration's. `written` has the resource's expressions."""
    kind = re.sub(r'\[".*?"\]', "", address).split(".")[-2]
    (after, unknown, sensitive), (before, _, was_sensitive) = apart(after), apart(before)
    actions = actions or ["update" if before and after else "delete" if before else "create"]
    return {"address": address, "mode": "data" if address.startswith("data.") else "managed",
            "type": kind, "provider_name": f"registry.example/any/{kind.split('_')[0]}",
            "change": {"actions": actions, "before": before, "after": after,
                       "after_unknown": unknown or {}, "before_sensitive": was_sensitive,
                       "after_sensitive": sensitive},
            "declared": {"provider_config_key": provider or kind.split("_")[0],
                         "expressions": written or {}}}


def snake(name):
    return re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()


def blocks(node):
    def attribute(key, value):
        if key in BLOCKS and isinstance(value, list):
            return BLOCKS[key], [blocks(item) for item in value]
        return snake(key), [blocks(value)] if isinstance(value, dict) and key not in MAPS else value
    return dict(attribute(key, value) for key, value in node.items())


def typed(item, name="this", **options):
    """An object as a typed resource of the kubernetes provider."""
    fields = {key: value for key, value in item.items() if key not in ("apiVersion", "kind")}
    return resource(f"kubernetes_{snake(item['kind'])}_v1.{name}",
                    {**blocks(fields), "id": UNKNOWN}, **options)


def manifest(item, name="this", **options):
    return resource(f"kubernetes_manifest.{name}", {"manifest": item, "object": UNKNOWN}, **options)


def kubectl_manifest(item, name="this", **attributes):
    text = item if item is UNKNOWN or isinstance(item, str) else json.dumps(item)
    return resource(f"kubectl_manifest.{name}",
                    {"yaml_body": Sensitive(text), "yaml_body_parsed": text, **attributes})


def release_attributes(charts, values=(), **attributes):
    """As provider 3 has them. `values` are trees or texts, and `set` may be a dict."""
    for key in {"set", "set_list", "set_sensitive"} & attributes.keys():
        if isinstance(attributes[key], dict):
            attributes[key] = [{"name": name, "type": None, "value": value}
                               for name, value in attributes[key].items()]
    texts = [json.dumps(each) if isinstance(each, dict) else each for each in values]
    return {"name": "scaler", "namespace": "kube-system", "repository": charts, "chart": CHART,
            "version": OLD_CHART, "values": texts or None, "postrender": None, "wait": True,
            "manifest": UNKNOWN, "metadata": UNKNOWN, **attributes}


def release(charts, values=(), address="helm_release.scaler", before=None, provider=None,
            **attributes):
    return resource(address, release_attributes(charts, values, **attributes), before,
                    provider=provider)


def destroyed(change, action="delete"):
    return {**change, "change": {"actions": [action], "before": change["change"]["after"],
                                 "after": None, "after_unknown": {}}}


def in_state(changes):
    resources = [{**{key: each[key] for key in ("address", "mode", "type", "provider_name")},
                  "values": each["change"]["after"],
                  "sensitive_values": each["change"]["after_sensitive"]} for each in changes]
    return {"root_module": {"child_modules": [{"resources": resources}]}}


def state(*changes):
    return json.dumps({"format_version": "1.0", "terraform_version": "1.11.5",
                       "values": in_state(changes)})


def provider(key, **settings):
    """A setting is a constant, or else a tuple of what it refers to."""
    name, _, alias = key.split(":")[-1].partition(".")
    return {key: {"name": name, "full_name": f"registry.example/any/{name}",
                  **({"alias": alias} if alias else {}),
                  **({"module_address": key.split(":")[0]} if ":" in key else {}),
                  "expressions": {each: {"references": value} if isinstance(value, tuple)
                                  else {"constant_value": value}
                                  for each, value in settings.items()}}}


def plan(*changes, untouched=(), providers=(), secrets=None, **members):
    """`untouched` are only in the prior state. `secrets` are the sensitive variables."""
    root = {"variables": {name: {"sensitive": True} for name in secrets or {}}}
    for each in (*changes, *untouched):
        *calls, kind, name = re.sub(r'\[(".*?"|\d+)\]', "", each["address"]).split(".")
        module = root
        for call in calls[1::2]:
            called = module.setdefault("module_calls", {}).setdefault(call, {})
            module = called.setdefault("module", {})
        module.setdefault("resources", []).append({"address": f"{kind}.{name}", **each["declared"]})
    settings = {key: value for each in (provider("helm"), provider("kubernetes"), *providers)
                for key, value in each.items()}
    return json.dumps({
        "format_version": "1.2", "terraform_version": "1.11.5",
        "variables": {name: {"value": value} for name, value in (secrets or {}).items()},
        "planned_values": in_state(each for each in changes if each["change"]["after"]),
        "resource_changes": [{key: value for key, value in each.items() if key != "declared"}
                             for each in changes],
        "prior_state": {"values": in_state(untouched)},
        "configuration": {"provider_config": settings, "root_module": root}, "errored": False,
        **members}, separators=(",", ":"))
