import csv
import io
import json
import math
import re
import resource
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from panter.reporting.folder import Manifest, ResultFolder, open_result_folder
from panter.reporting.formats import Origin, as_csv, as_json
from panter.reporting.html_report import as_html
from panter.reporting.result import Column, Plot, Result, Series, parameters_under
from panter_common.errors import InputError
from panter_common.files.fingerprint import fingerprint
from panter_description.vehicle_file.reader import load_vehicle

HOSTILE = '<script>alert("$x_$")</script><img src=x>'
ORIGIN = Origin("panter try --speed 5", "9.8.7")
OURS, THEIRS = Manifest("panter climb", "1"), Manifest("panter brake", "2")


def result_of(rows, **rest):
    return Result("Title", "The answer.", [Column(key, key) for key in rows[0]], rows, **rest)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def limit_file_size():
    """Imitates a full disk: a file can be created, but a write beyond the size fails."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_json_is_strict_whatever_numbers_the_rows_hold():
    row = {"a": np.float64(0.1), "b": np.True_, "c": math.nan, "d": math.inf, "e": np.arange(2)}
    document = json.loads(as_json(result_of([row]), ORIGIN), parse_constant=pytest.fail)
    assert document["rows"] == [{"a": 0.1, "b": True, "c": None, "d": None, "e": [0, 1]}]


def test_csv_keeps_every_digit_and_leaves_a_missing_value_empty():
    text = as_csv(result_of([{"a": -1 / 3, "b": None, "c": True, "d": 'x,"y"\nz'}]))
    assert list(csv.DictReader(io.StringIO(text))) == [
        {"a": repr(-1 / 3), "b": "", "c": "true", "d": 'x,"y"\nz'}
    ]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-a.tir", "@SUM(A1)", "\t=1", " =1"])
def test_text_that_a_spreadsheet_would_run_stays_text(name):
    assert list(csv.reader(io.StringIO(as_csv(result_of([{name: name}]))))) == [[f"'{name}"]] * 2


def test_users_text_stays_text_everywhere_in_a_report():
    plot = Plot(HOSTILE, HOSTILE, HOSTILE, [Series(HOSTILE, [HOSTILE], [1.0], "points")])
    result = result_of([{HOSTILE: HOSTILE}], plots=[plot], notes=[HOSTILE])
    result = replace(result, title=HOSTILE, answer=HOSTILE)
    page = Page(as_html(result, Origin(HOSTILE, "1", [HOSTILE])))
    assert not page.tags & {"script", "img"}
    assert page.text.count(HOSTILE) == 13


def test_a_report_needs_nothing_else_and_reads_answer_table_plots_values_command():
    plot = Plot("A plot", "Time (s)", "Speed (m/s)", [Series("a", [0, 1], [None, 2], "marked")])
    parameters = parameters_under(load_vehicle(), "ice", "chassis.drag_area", "geometry.track")
    html = as_html(result_of([{"cell": 12345}], plots=[plot], parameters=parameters), ORIGIN)
    page = Page(html)
    assert all(link.startswith("#") for link in page.links)
    assert not re.search(r"@import|url\((?!#)", html)
    order = ["The answer.", "12345", "Speed (km/h)", "Assumed", "drag_area", "ice.peak_friction"]
    order += ["Other values", "geometry.track", "measured", "9.8.7", ORIGIN.command]
    positions = [page.text.index(text) for text in order]
    assert positions == sorted(positions)
    assert "gravel" not in page.text


def test_results_of_a_different_command_are_never_overwritten(tmp_path):
    with open_result_folder(tmp_path, "climb", OURS) as folder:
        folder.write({"results.csv": "ours"})
    with pytest.raises(InputError, match="different command: panter climb"):
        open_result_folder(tmp_path, "brake", THEIRS).__enter__()
    with open_result_folder(tmp_path, "climb", OURS) as folder:
        assert (folder.path / "results.csv").read_text() == "ours"


def test_a_strangers_report_is_never_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        open_result_folder(tmp_path, "climb", OURS).__enter__()
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with open_result_folder(tmp_path, "climb", OURS), pytest.raises(InputError, match="in use"):
        open_result_folder(tmp_path, "climb", OURS).__enter__()


def test_runs_in_the_same_second_get_folders_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_result_folder(None, "climb", OURS) as a, open_result_folder(None, "climb", OURS) as b:
        assert a.path != b.path
        assert a.path.parent.name == b.path.parent.name == "results"


def test_a_full_disk_is_found_before_the_run_and_leaves_nothing(tmp_path, limit_file_size):
    limit_file_size(500_000)
    with pytest.raises(InputError, match="a disk with room"):
        open_result_folder(tmp_path / "out", "climb", OURS).__enter__()
    assert not list(tmp_path.iterdir())


def test_a_write_that_fails_midway_leaves_the_earlier_results_whole(tmp_path, limit_file_size):
    folder = ResultFolder(tmp_path)
    folder.write({"report.html": "old", "results.csv": "old"})
    limit_file_size(500_000)
    with pytest.raises(InputError, match="cannot write"):
        folder.write({"report.html": "new", "results.csv": "x" * 600_000})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old", "old"]


def test_a_case_cut_short_is_dropped_and_spoils_no_later_one(tmp_path):
    folder = ResultFolder(tmp_path)
    folder.add_case({"number": 0})
    with (tmp_path / "cases.jsonl").open("a") as file:
        file.write('\n{"number": 1, "ro')
    folder.add_case({"number": 2})
    assert list(folder.cases()) == [{"number": 0}, {"number": 2}]


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "command.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="format_version 2 is newer"):
        open_result_folder(tmp_path, "climb", OURS).__enter__()


def test_a_fingerprint_follows_contents():
    laden = {"payload.mass": 100}
    assert fingerprint(load_vehicle(None, laden)) == fingerprint(load_vehicle(None, laden))
    assert fingerprint(load_vehicle(None, laden)) != fingerprint(load_vehicle())
    heights = np.zeros(5000)
    assert fingerprint(heights) != fingerprint(np.where(np.arange(5000) == 2500, 1.0, heights))
