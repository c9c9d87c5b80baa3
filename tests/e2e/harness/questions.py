"""Posing any question to the binary, through a component that a catalog file defines."""
import json
from collections import namedtuple

from .objects import new, workload

# `resource` is as a rule writes it, such as pods/status. `namespace` and `name` may be None.
Question = namedtuple("Question", "group resource verb namespace name")


def asker(namespace, name):
    """An account, and a workload of the component that runs as it."""
    return [new("ServiceAccount", name, namespace),
            workload(name, namespace, "registry.example/asker:v1.0.0", name)]


def need_of(number, question):
    plural, slash, subresource = question.resource.partition("/")
    target = {"namespace": question.namespace, "resourceName": question.name}
    return {"name": f"n{number}", "verbs": [question.verb], "effect": "None.", "source": "a test",
            "resources": [f"{plural}.{question.group}".rstrip(".") + slash + subresource],
            **{key: value for key, value in target.items() if value}}


def decisions(drarbac, objects, questions, *arguments):
    """What `check -f` decides about each asker among `objects`, by account and by question.

    The report may leave out a question that a wider one covers, and adds those of the DRA table.
    """
    (drarbac.home / "questions.yaml").write_text(json.dumps({
        "apiVersion": "drarbac/v1", "kind": "Catalog", "components": [{
            "name": "asker", "newest": "1.0", "vendors": [{"name": "ours", "images": ["asker"]}],
            "needs": [need_of(*each) for each in enumerate(questions)]}]}))
    report = drarbac.reading(objects).check("--catalog=questions.yaml", *arguments)
    return {(found["serviceAccount"]["namespace"], found["serviceAccount"]["name"]): {
        Question(each["group"], f"{each['resource']}/{each['subresource'] or ''}".rstrip("/"),
                 each["verb"], each["namespace"], each["name"]): each["decision"]
        for each in found["permissions"]} for found in report.autoscalers}
