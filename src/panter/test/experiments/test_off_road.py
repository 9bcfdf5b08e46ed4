"""`drawbar` and `obstacles`, and the other commands on soil."""

import math

import pytest
from pytest import approx
from scipy.optimize import brentq

FAST = ("--engine", "fast", "--json", "--jobs", "1")
WEIGHT, WHEELBASE, RADIUS = 8265.4, 2.20486, 0.343


def rows_of(panter_cli, *arguments):
    return panter_cli(*arguments, *FAST).json["rows"]


def test_the_pull_on_sand_peaks_under_coulombs_bound_as_the_wheels_dig(panter_cli):
    rows = rows_of(panter_cli, "drawbar", "--surface", "dry_sand", "--slips", "0,0.1,0.2,0.5,0.8")
    pulls = [row["pull"] for row in rows]
    assert pulls[0] < 0 < pulls[1] < pulls[2] < pulls[3] > pulls[4]
    assert max(pulls) < 1040 * 4 * 0.285 * 0.3 + WEIGHT * math.tan(math.radians(28))
    assert [row["sinkage"] for row in rows] == sorted(row["sinkage"] for row in rows)
    assert pulls[2] == approx(rows[2]["theory_pull"], rel=0.1)
    # No more comes out than goes in.
    assert all(row["pull"] * (1 - row["slip"]) < 4 * row["torque"] / 0.31 for row in rows)


def test_on_ice_the_pull_is_the_friction(panter_cli):
    (row,) = rows_of(panter_cli, "drawbar", "--surface", "ice", "--slips", "0.8")
    assert (row["pull"], row["sinkage"]) == approx((0.07 * WEIGHT, 0), rel=0.03)


def rigid_step(friction):
    """Wong's limit for the rear wheels of a 4×4 with torque to spare, by its own moments."""

    def excess(height):
        edge, pitch = math.acos(1 - height / RADIUS), math.asin(height / WHEELBASE)
        up = math.cos(edge) + friction * math.sin(edge)
        front = (math.sin(edge) - friction * math.cos(edge)) / friction
        ahead = 1.135 * math.cos(pitch) - (0.663 - RADIUS) * math.sin(pitch)
        # About the rear hub, for a unit force square to the edge.
        moment = front * (WHEELBASE * math.cos(pitch) + friction * (RADIUS - height))
        return moment + friction * RADIUS - (front + up) * ahead

    return brentq(excess, 0.005, RADIUS)


@pytest.mark.parametrize(("surface", "friction"), [("wet_dirt", 0.55), ("dry_asphalt", 0.85)])
def test_the_highest_step_is_that_of_statics(panter_cli, surface, friction):
    arguments = ("--surface", surface, "--set", "motors.rating=peak")
    step, ditch, log = rows_of(panter_cli, "obstacles", *arguments)
    assert (step["obstacle"], step["limit"], step["axle"]) == ("step", "grip", "rear")
    assert step["theory_size"] == approx(rigid_step(friction), rel=0.02)
    assert step["size"] == approx(rigid_step(friction), rel=0.15)
    assert step["size"] < ditch["size"] < 2 * RADIUS
    assert log["size"] < 0.33


def test_weak_motors_are_named_as_the_limit(panter_cli):
    step, *_ = rows_of(panter_cli, "obstacles", "--set", "motors.nominal_torque=12")
    assert step["limit"] == "torque"
    assert step["size"] < 0.06


@pytest.mark.parametrize(
    "command", ["accelerate", "drawbar", "obstacles", "climb", "range", "circle"]
)
def test_in_deep_snow_each_command_says_that_it_is_stuck(panter_cli, command):
    own = {"drawbar": ("--slips", "0.2"), "climb": ("--grades", "10"), "range": ("--speeds", "2")}
    found = panter_cli(command, "--surface", "soft_snow", *own.get(command, ()), *FAST).json
    assert "stuck" in found["answer"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--surface", "soft_snow"), "chassis is aground"),
        (("--surface", "clay", "--world", "slope:28"), "dig in"),
        (("--surface", "dry_sand", "--set", "motors.nominal_torque=3"), "too little torque"),
    ],
)
def test_a_route_in_soil_ends_stuck_with_the_cause(panter_cli, tmp_path, arguments, cause):
    (tmp_path / "route.csv").write_text("x,y\n0,0\n30,0\n")
    found = panter_cli("follow", "route.csv", *arguments, *FAST[:3])
    assert (found.status, found.json["rows"][0]["ending"]) == (1, "stuck")
    assert cause in found.json["answer"]


def test_the_theory_columns_know_about_soil(panter_cli):
    sand = ("--surface", "dry_sand")
    (cruise,) = rows_of(panter_cli, "range", *sand, "--speeds", "3")
    assert cruise["consumption"] == approx(cruise["theory_consumption"], rel=0.1)
    (hill,) = rows_of(panter_cli, "climb", *sand, "--grades", "10")
    assert hill["torque"] == approx(hill["theory_torque"], rel=0.15)
    stop = rows_of(panter_cli, "brake", *sand)[-1]
    assert stop["distance"] == approx(stop["theory_distance"], rel=0.1)
