"""The docs say what the code does: its tables, its catalog format, its files."""

import re

import pytest
import yaml

from harness.programs import ROOT

pytestmark = pytest.mark.plain
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]


def read(path):
    return (ROOT / path).read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_page_of_remarks_is_the_table_of_diagnostics():
    rows = re.findall(r'ROW\(\w+,\s+(\w+),\s+"([^"]+)"', read("src/diagnostic/table.c"))
    assert len(rows) == read("src/diagnostic/table.c").count("    ROW(")
    section = read("docs/json.md").split("\n## Remarks\n")[1].split("\n## ")[0]
    assert {(kind, code) for kind, codes in re.findall(r"^\| `(.+?)` \|.*\|(.*)\|$", section, re.M)
            for code in re.findall("`(.+?)`", codes)} == {
        (kind.lower().replace("_", "-"), code) for kind, code in rows}


def test_every_key_of_the_catalog_is_explained():
    keys = set(re.findall(r'(?:OPTIONAL|REQUIRED|CHOICE|NESTED)\("(\w+)"',
                          read("src/catalog/format.c")))
    assert len(keys) > 80
    assert keys - set(re.findall(r"`(\w+)(?:: \w+)?`", read("docs/catalog.md"))) == set()


def test_the_table_of_components_is_the_catalog():
    in_catalog = {}
    for path in sorted((ROOT / "src/catalog/data").glob("*.yaml")):
        # As text, or release 1.30 would be the number 1.3.
        for component in yaml.load(path.read_text(), yaml.BaseLoader).get("components", []):
            entry = in_catalog.setdefault(component["name"], ["Any", set()])
            if "newest" in component:
                entry[0] = f"{component['oldest']} to {component['newest']}"
            entry[1] |= {provider["name"] for provider in component.get("providers", [])}

    in_table = {}
    section = read("docs/catalog.md").split("\n## What it knows\n")[1].split("\n## ")[0]
    for row in re.findall(r"^\|(.*)\|$", section, re.M)[2:]:
        name, releases, providers, basis = (cell.strip() for cell in row.split("|"))
        if name:
            entry = in_table[name.strip("`")] = [releases, set()]
        entry[1] |= set(re.findall(r"`(.+?)`", providers))
        assert basis.startswith(("Run", "Read")), row
    assert in_table == in_catalog


def test_the_catalog_examples_add_their_needs(drarbac, tmp_path):
    release, controller = re.findall(r"```yaml\n(.*?)```", read("docs/catalog.md"), re.S)
    for text, component, resource in [(release, "karpenter", "devicetaintrules"),
                                      (controller, "gpu-quota", "leases")]:
        (tmp_path / "catalog.yaml").write_text(text)
        result = drarbac("requirements", component, "--catalog", tmp_path / "catalog.yaml",
                         "-o", "json")
        assert resource in {need["resource"] for need in result.json["components"][0]["needs"]}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    for path in re.findall(r"`((?:src|include|tests|scripts|examples)/[\w./-]*)`", text):
        assert (ROOT / path).exists(), path


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/([\w-]+\.md)", read("README.md"))
    assert {page.name for page in MANUAL} == set(listed)


def test_code_and_examples_name_only_pages_that_exist():
    named = {name for folder in ("src", "include", "scripts", "examples", "man")
             for path in (ROOT / folder).rglob("*") if path.is_file()
             for name in re.findall(rb"\bdocs/([\w-]+\.md)", path.read_bytes())}
    assert b"outage.md" in named and named <= {page.name.encode() for page in MANUAL}
