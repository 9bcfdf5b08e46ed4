"""A grade means the same wherever a user writes it."""

import math

import pytest
from pytest import approx

import panter
from panter.experiments import climb
from panter.logs import read_logs
from panter.sizing.requirements_file import read_requirements
from panter_common.errors import InputError
from panter_worlds.world import load_world


def in_a_world(number, unit, _):
    return load_world(f"slope:{number}{unit}").ground.grade


def in_an_option(number, unit, _):
    setting = climb.run.__annotations__["grades"].__metadata__[0]
    return setting.parse("--grades", f"{number}{unit}")


def in_requirements(number, unit, folder):
    (folder / "needs.yaml").write_text(f"requirements:\n  - climb: {number} {unit}\n")
    return read_requirements(folder / "needs.yaml")[0].task.grade


def in_a_log(number, unit, folder, only=()):
    heading = f"grade ({unit})" if unit else "grade"
    (folder / "log.csv").write_text(f"time,speed,{heading}\n0,1,0\n9,1,{number}\n")
    return 100 * read_logs([folder / "log.csv"], only=only)[0].signals["grade"].values[-1]


def in_a_cycle(number, unit, folder):
    return in_a_log(number, unit, folder, ("speed", "grade"))


FOR_EACH_READER = pytest.mark.parametrize(
    "read", [in_a_world, in_an_option, in_requirements, in_a_log, in_a_cycle]
)


@FOR_EACH_READER
@pytest.mark.parametrize(
    ("number", "unit", "percent"),
    [
        (30, "", 30),
        (1, "", 1),
        (0.5, "%", 0.5),
        (0.4, "fraction", 40),
        (30, "deg", 100 / math.sqrt(3)),
    ],
)
def test_a_grade_is_in_percent_or_in_its_own_unit(read, number, unit, percent, tmp_path):
    assert read(number, unit, tmp_path) == approx(percent)


@FOR_EACH_READER
def test_a_grade_under_1_with_no_unit_is_refused_with_both_meanings(read, tmp_path):
    with pytest.raises(InputError, match=r"could be 0\.5 % or 50 %\. (Write 0\.5%|In .*head)"):
        read(0.5, "", tmp_path)


def test_a_recording_on_a_gentle_slope_replays_with_or_without_the_unit(panter_cli, tmp_path):
    with panter.Simulation(world="slope:0.5%", engine="fast", record=tmp_path / "new.csv") as sim:
        sim.run(panter.Torque(100), 0.3)
    stored = (tmp_path / "new.csv").read_text()
    assert "slope:0.5%" in stored
    (tmp_path / "old.csv").write_text(stored.replace(",2,slope:0.5%", ",1,slope:0.5"))
    new, old = (
        panter_cli("compare", name, "--json").json["rows"] for name in ("new.csv", "old.csv")
    )
    assert old == new
