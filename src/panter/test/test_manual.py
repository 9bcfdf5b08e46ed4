"""The manual's examples run, its links lead somewhere, and it leaves nothing public out."""

import dataclasses
import re
from pathlib import Path

import pytest
from pytest import approx

import panter
from panter.manoeuvres.conditions import Conditions

ROOT = Path(__file__).parents[3]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("doc/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def for_each_block(language):
    found = [(page.name, block) for page in PAGES for block in blocks(page, language)]
    return pytest.mark.parametrize("block", [pytest.param(block, id=name) for name, block in found])


@for_each_block("python")
def test_a_python_example_drives_the_vehicle(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec(block, names)
    if "run" in names:
        assert names["run"](Conditions(panter.load_vehicle())).rows[0]["distance"] > 1
    elif "batch" in names:
        assert names["batch"].state.distance.min() > 1
    elif "env" in names:
        assert names["info"]["is_success"]
    else:
        assert names["sim"].state.distance > 1


@for_each_block("yaml")
def test_a_vehicle_file_example_loads(block, tmp_path):
    (tmp_path / "example.yaml").write_text(block)
    assert panter.load_vehicle(tmp_path / "example.yaml") != panter.load_vehicle()


def test_the_example_experiment_coasts_as_far_as_its_resistance_allows():
    names = {}
    exec(blocks(ROOT / "CONTRIBUTING.md", "python")[0], names)
    result = names["run"](Conditions(panter.load_vehicle()), speed=2.0)
    mass_with_wheels, resistance = 842.55 + 14.4 / 0.335**2, 0.035 * 8265 + 4 * 1.2 / 0.335
    assert result.rows[0]["distance"] == approx(mass_with_wheels * 2**2 / 2 / resistance, rel=0.03)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else []
        anchors = {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}
        if not path.exists() or (anchor and anchor not in anchors):
            broken.append(f"{target}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("doc/*.md") if f"doc/{page.name}" not in readme] == []


def test_every_vehicle_key_and_state_field_is_explained():
    text = "".join((ROOT / "doc" / name).read_text() for name in ("vehicle-file.md", "sensors.md"))
    keys = {key.rpartition(".")[2] for key in panter.load_vehicle().parameters}
    assert {key for key in keys if f"`{key}`" not in text} == set()
    text = (ROOT / "doc" / "python.md").read_text()
    fields = {field.name for field in dataclasses.fields(panter.State) if field.repr}
    assert {name for name in fields if f"`{name}`" not in text} == set()
