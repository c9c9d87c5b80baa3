"""Lines of logs, as the API server and klog word them."""
import json


def denial(user, verb, resource, group="", namespace=None, name=None):
    """The API server's message. `resource` may have a /subresource."""
    kind = f"{resource.split('/')[0]}.{group}".rstrip(".")
    named = f' "{name}"' if name else ""
    scope = f'in the namespace "{namespace}"' if namespace else "at the cluster scope"
    return (f'{kind}{named} is forbidden: User "{user}" cannot {verb} resource "{resource}" '
            f'in API group "{group}" {scope}')


def klog(error, time="08:00:00"):
    return f'E0301 {time}.000001       1 main.go:1] "It failed" err={json.dumps(error)}'


def observed(autoscaler):
    """(verb, resource, namespace, name) of each permission that is observed and still refused."""
    return {(cell["verb"], cell["resource"], cell["namespace"], cell["name"])
            for cell in autoscaler.cells(observed=True, decision="not-allowed")}
