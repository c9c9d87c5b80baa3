"""Installs of the components that are no autoscaler."""
import json

from .objects import Install, new
from .scheduler import scheduler_rules

ALL = "--all-components"


def program(image, rules=(), name="main", namespace="batch", **workload_fields):
    """An install of any image, whose role holds just `rules`."""
    return Install(namespace, name, f"registry.example/{image}", {}, rules, **workload_fields)


def second_scheduler(version="1.34.3", image=None, without=(), rules=(), **options):
    """By default it may bind any pod that has no claim."""
    return program(image or f"kube-scheduler:v{version}", [*scheduler_rules(without), *rules],
                   **{"name": "placer", **options})


def mount_config(install, flag, document):
    """Points `flag` at a file that holds `document`, and returns that file's ConfigMap."""
    install.container["args"] = [*install.container.get("args", []), f"--{flag}=/etc/own/file.yaml"]
    install.container["volumeMounts"] = [{"name": "own", "mountPath": "/etc/own"}]
    install.pod["volumes"] = [{"name": "own", "configMap": {"name": install.name}}]
    return new("ConfigMap", install.name, install.namespace,
               data={"file.yaml": json.dumps(document)})


def gates(text):
    return [f"--feature-gates={text}"] if text else []
