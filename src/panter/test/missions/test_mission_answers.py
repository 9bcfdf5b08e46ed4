"""What `panter mission` blames, and what it refuses."""

import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from panter.manoeuvres.conditions import Conditions
from panter.missions import report
from panter.missions.odds import Odds
from panter.missions.uncertainty import Range, default_ranges
from panter_description.vehicle_file.reader import load_vehicle

GARAGE = """<sdf version="1.8"><world name="w"><model name="m"><static>true</static><link name="l">
<collision name="ground"><geometry><plane/></geometry></collision>
<collision name="roof"><pose>0 0 3.4 0 0 0</pose><geometry><box><size>8 8 0.2</size></box>
</geometry></collision></link></model></world></sdf>"""


@pytest.fixture
def mission(panter_cli):
    usual = ("mission", "--from", "0,0", "--to", "20,0", "--trials", 3, "--jobs", 1, "--json")
    return lambda *arguments: panter_cli(*usual, *arguments)


@pytest.mark.parametrize("world, charge", [("flat", 0), ("slope:30", 0.0004)])
def test_a_flat_battery_is_not_blamed_on_the_ground(mission, world, charge):
    found = mission("--world", world, "--set", f"battery.state_of_charge={charge}").json
    assert found["summary"]["length"] == approx(20, abs=0.01)
    assert {row["ending"] for row in found["rows"]} == {"out of charge"}


def test_a_battery_that_is_far_too_small_is_named(mission):
    assert "battery of 0.002 kWh" in mission("--set", "battery.capacity_kwh=0.002").json["answer"]


def test_a_step_that_blocks_the_way_is_higher_than_the_limit_that_is_quoted(mission):
    answer = mission("--world", "step:0.15").json["answer"]
    assert float(answer.split("takes steps of ")[1].split()[0]) < 0.15 and "--route" in answer


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (("--world", "garage.sdf"), "under a roof"),
        (("--uncertain", "surfaces.ice.peak_friction=0.1..0.2"), "no ice here"),
        (("--surface", "clay", "--uncertain", "surfaces.clay.peak_friction=0.1..0.2"), "is a soil"),
    ],
)
def test_what_would_give_a_misleading_answer_is_refused(mission, arguments, cause):
    Path("garage.sdf").write_text(GARAGE)
    finished = mission(*arguments)
    assert finished.status == 2 and cause in finished.stderr


def test_four_trials_show_no_influence(mission):
    assert mission("--trials", 4, "--out", "out").json["summary"]["most_important"] is None
    table = Path("out/report.html").read_text().partition("How the trials ended")[0]
    assert "Uncertain value" in table and "Influence" not in table and "Arrivals" not in table


@pytest.mark.parametrize(
    ("trials", "values", "is_significant"),
    [(4, 1, False), (6, 1, True), (6, 5, False), (40, 5, True)],
)
def test_significance_allows_for_the_number_of_trials_and_of_values(trials, values, is_significant):
    # By chance, n trials fall in order with a probability of 2 / n!, which is 0.28 % for six.
    ranges = [Range(f"key {number}", 0, trials) for number in range(values)]
    keys = ["energy", *(each.key for each in ranges)]
    rows = [{"completed": True, **dict.fromkeys(keys, number)} for number in range(trials)]
    assert Odds.of(rows, ranges).influences[0].is_significant == is_significant


def test_few_trials_are_judged_by_the_exact_p_value():
    # Two swaps among 7 give a rank correlation of 0.929. Its exact p-value is 34 / 7! = 0.67 %,
    # which is too large for two values, but the t approximation gives 0.25 %.
    energies = [1, 0, 2, 3, 4, 6, 5]
    rows = [{"completed": True, "a": n, "b": 0, "energy": e} for n, e in enumerate(energies)]
    assert not Odds.of(rows, [Range("a", 0, 7), Range("b", 0, 1)]).influences[0].is_significant


@pytest.mark.parametrize(
    ("arguments", "minimum", "maximum"),
    [((), 89.5, 90), (("--uncertain", "battery.state_of_charge=0.3..0.5", "--trials", 4), 29, 50)],
)
def test_the_charge_left_is_where_its_plot_ends(mission, monkeypatch, arguments, minimum, maximum):
    plots, make_plots = [], report.mission_plots
    monkeypatch.setattr(
        report, "mission_plots", lambda *given: plots.extend(make_plots(*given)) or plots
    )
    answer = mission(*arguments).json["answer"]
    stated = float(re.search(r"with (\S+) % of its charge left", answer)[1])
    (charge,) = plots[-1].series
    assert minimum < stated < maximum
    assert 0 <= charge.y[-1] - stated < 0.1


def test_the_default_ranges_leave_every_value_that_the_user_gave():
    given = {
        "battery.state_of_charge": 0.5,
        "payload.mass": 250,
        "chassis.centre_of_mass.height": 0.9,
        "surfaces.gravel.rolling_resistance": 0.04,
    }
    ranges = default_ranges(Conditions(load_vehicle(overrides=given)), ["gravel", "ice"])
    assert [each.key for each in ranges] == ["friction", "surfaces.ice.rolling_resistance"]


def write_world_of_boxes(*boxes):
    """Each box is its centre and its size."""
    shapes = "".join(
        f'<collision name="c{number}"><pose>{centre} 0 0 0</pose>'
        f"<geometry><box><size>{size}</size></box></geometry></collision>"
        for number, (centre, size) in enumerate(boxes)
    )
    start, end = GARAGE.index('<collision name="roof"'), GARAGE.index("</link>")
    Path("boxes.sdf").write_text(GARAGE[:start] + shapes + GARAGE[end:])


@pytest.mark.parametrize(
    ("boxes", "minimum", "maximum"),
    [
        # A wall has a gate that is 6 m wide, under a beam.
        ([("10 33 2", "1 60 4"), ("10 -33 2", "1 60 4"), ("10 0 3.5", "1 7 1")], 0, 2),
        # A wall ends 45 m to the side.
        ([("10 0 0.5", "1 90 1")], 45, 60),
    ],
    ids=["under a beam", "round a long wall"],
)
def test_it_finds_the_way_through_an_sdf_world(mission, boxes, minimum, maximum):
    write_world_of_boxes(*boxes)
    found = mission("--world", "boxes.sdf", "--trials", 1, "--out", "out").json
    assert found["summary"]["success"] == 1
    y = np.loadtxt("out/route.csv", delimiter=",", skiprows=1)[:, 1]
    assert minimum <= np.abs(y).max() < maximum
