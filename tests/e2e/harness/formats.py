"""Reading the formats for CI with other people's parsers, as their users' tools would."""
import functools
import json
import re
import subprocess
from xml.etree import ElementTree

import jsonschema

from .programs import TOOLS, tool

RELATIVE_URI = re.compile(r"(?!/)([A-Za-z0-9._~/-]|%[0-9A-F]{2})+")
GITHUB_EXTENSIONS = ("autolink", "footnotes", "strikethrough", "table", "tasklist")


@functools.cache
def sarif_validator():
    return jsonschema.Draft4Validator(
        json.loads((TOOLS / "downloads" / "sarif-schema.json").read_text()))


def read_sarif(text):
    """The one run of a log that fits the schema, and what code scanning asks beyond it."""
    log = json.loads(text)
    sarif_validator().validate(log)
    [run] = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert len({each["id"] for each in rules}) == len(rules)
    assert all(each[key]["text"] for each in rules
               for key in ("shortDescription", "fullDescription", "help"))
    assert all(len(each["shortDescription"]["text"]) <= 1024 for each in rules)
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert RELATIVE_URI.fullmatch(place(result)[0])
        assert set(result["locations"][0]["physicalLocation"]["region"]) == {
            "startLine", "startColumn", "endLine", "endColumn"}
    assert len(fingerprints(run)) == len(run["results"])
    return run


def place(result):
    """Its URI and line."""
    [location] = result["locations"]
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def fingerprints(run):
    return {each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]}


def sarif_message(entry):
    """What a viewer shows of a message, which must hold no placeholder and no link."""
    def unescape(found):
        if found["brace"]:
            assert len(found["brace"]) == 2, entry
            return found["brace"][0]
        assert len(found["slashes"]) % 2 == 1, entry
        return "\\" * (len(found["slashes"]) // 2) + found["bracket"]
    return re.sub(r"(?P<brace>{{?|}}?)|(?P<slashes>\\*)(?P<bracket>[][])", unescape,
                  entry["message"]["text"])


def read_junit(text):
    """The root of a document whose totals are right."""
    root = ElementTree.fromstring(text.encode())
    for part in (root, *root):
        assert [int(part.get(name)) for name in ("tests", "failures", "errors")] == [
            len(part.findall(f".//{tag}")) for tag in ("testcase", "failure", "error")]
    return root


def outcomes(root):
    """By class and name, the type of each case's failure or error; None if it passes."""
    return {(case.get("classname"), case.get("name")): case[0].get("type")
            for case in root.iter("testcase")}


def render_markdown(text):
    """The HTML tree that GitHub's renderer makes, with raw HTML let through."""
    html = subprocess.run(
        [tool("cmark-gfm"), "--unsafe", *(word for name in GITHUB_EXTENSIONS
                                          for word in ("--extension", name))],
        input=text.encode(), stdout=subprocess.PIPE, check=True, timeout=60).stdout.decode()
    return ElementTree.fromstring("<body>" + re.sub("[\ufffe\uffff]", "\ufffd", html) + "</body>")


def text_of(element):
    return "".join(element.itertext())


def text_outside_code(element):
    """The text in which GitHub would go on to look for mentions, references and emoji."""
    own = "" if element.tag == "code" else element.text or ""
    return own + "".join(f"{text_outside_code(child)} {child.tail or ''}" for child in element)


def table_rows(page):
    return [[text_of(cell) for cell in row] for row in page.iter("tr")]
