import csv
import json
import os
import signal
import sys
from pathlib import Path

import pytest

from panter.cli.catalogue import COMMANDS, EXPERIMENTS, command_files

FILES = command_files(EXPERIMENTS) | command_files(COMMANDS)


def test_help_lists_every_command_and_imports_nothing_heavy(programs):
    process = programs.start(sys.executable, "-X", "importtime", "-m", "panter", "--help")
    shown, imports = process.communicate()
    assert process.returncode == 0
    assert all(f" {name} " in shown for name in FILES)
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "matplotlib", "yaml", "panter.simulation.simulation"}


@pytest.mark.parametrize("name", FILES)
def test_every_command_explains_itself(panter_cli, name):
    finished = panter_cli(name, "--help")
    assert finished.status == 0
    opening = " ".join(FILES[name].read_text().strip('"').split()[:4])
    assert opening in finished.stdout
    assert opening in panter_cli("--help").stdout


def test_json_csv_and_report_hold_the_same_result(panter_cli):
    finished = panter_cli("accelerate", "--json", "--out", "año 2026/a")
    assert finished.status == 0
    folder, rows = Path("año 2026/a"), finished.json["rows"]
    assert json.loads((folder / "results.json").read_text()) == finished.json
    with (folder / "results.csv").open() as file:
        assert [float(row["time"]) for row in csv.DictReader(file)] == [r["time"] for r in rows]
    report = (folder / "report.html").read_text()
    assert finished.json["answer"] in report
    assert "panter accelerate --json --out &#39;año 2026/a&#39;" in report


def test_by_default_it_prints_a_table_and_writes_under_results(panter_cli):
    finished = panter_cli("accelerate")
    assert "(km/h)" in finished.stdout
    assert "reaches 55 km/h" in finished.stdout
    (report,) = Path("results").glob("accelerate-*/report.html")
    assert str(report) in finished.stderr


def test_record_keeps_the_run_that_the_answer_rests_on(panter_cli):
    finished = panter_cli("brake", "--speed", 3, "--json", "--out", "a", "--record", "a/stop.csv")
    with Path("a/stop.csv").open() as file:
        recorded = list(csv.DictReader(file))
    assert {float(row["command_brake"]) for row in recorded} == {1.0}
    assert len(recorded) == round(100 * finished.json["rows"][-1]["time"])


def test_only_the_same_command_may_write_to_a_folder_again(panter_cli):
    first = panter_cli("accelerate", "--out", "a", "--json")
    other = panter_cli("accelerate", "--out", "a", "--set", "payload.mass=10")
    assert other.status == 2
    assert "different command: panter accelerate --out a --json" in other.stderr
    assert Path("a/results.json").read_text() == first.stdout
    assert panter_cli("accelerate", "--jobs", "1", "--out", "a").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("climb --surface gravle", 'Did you mean "gravel"?'),
        ("ride --world ruogh", 'Did you mean "rough"?'),
        ("climb --set payload.mas=1", 'Did you mean "payload.mass"?'),
        ("climb --set payload.mass=-1", "payload.mass"),
        ("climb --set payload.mass", "KEY=VALUE"),
        ("climb --vehicle none.yaml", "none.yaml"),
        ("climb --grades 25,steep", '--grades: "steep"'),
        ("climb --grades ,", "--grades needs"),
        ("brake --speed nan", '--speed: "nan"'),
        ("brake --speed -5", "from 0.5 to 50"),
        ("range --speeds 20", "top speed"),
        ("circle --radius 3", "tightest turn"),
        ("climb --out /dev/null/a", "cannot write results in /dev/null/a"),
        ("climb --record run.txt", ".csv or .mcap"),
        ("drive", "needs a terminal"),
    ],
)
def test_bad_input_is_one_line_with_status_2_and_leaves_nothing(panter_cli, arguments, message):
    finished = panter_cli(*arguments.split())
    assert (finished.status, finished.stdout) == (2, "")
    assert message in finished.stderr
    assert len(finished.stderr.splitlines()) == 1
    assert not list(Path().glob("results/*"))


def test_a_warning_from_the_workers_is_one_plain_line_and_is_in_the_report(panter_cli):
    Path("yard.sdf").write_text(
        """<sdf version="1.8"><world name="yard"><model name="raft"><pose>0 0 -0.5 0 0 0</pose>
        <link name="link"><collision name="ground"><geometry><box><size>500 500 1</size></box>
        </geometry></collision></link><joint name="held" type="fixed"><parent>world</parent>
        <child>link</child></joint></model></world></sdf>"""
    )
    finished = panter_cli("ride", "--world", "yard.sdf", "--speeds", "14,15", "--out", "a")
    (warning,) = [line for line in finished.stderr.splitlines() if "contact" in line]
    assert warning.startswith("warning: ")
    assert "Warning: " in Path("a/report.html").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_command_leaves_no_process_and_no_result(programs, tmp_path, number):
    process = programs.panter("climb", "--jobs", "2")
    assert "0 of" in process.stderr.readline()
    programs.wait_until(lambda: len(programs.survivors(process)) >= 4)
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    _, message = process.communicate(timeout=60)
    programs.wait_until(lambda: not programs.survivors(process))
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert number == signal.SIGKILL or "Traceback" not in message
    assert not list(tmp_path.glob("results/*/re*"))


def test_doctor_drives_a_trial_and_names_the_fix_for_what_is_missing(panter_cli, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("COLUMNS", "200")
    finished = panter_cli("doctor")
    assert finished.status == 0
    assert "in a trial" in finished.stdout
    assert "missing  a display" in finished.stdout
    assert "xvfb-run" in finished.stdout
