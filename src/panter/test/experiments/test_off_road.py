"""`drawbar` and `obstacles`, and the other commands on soil."""

import math

import hand_calculations as by_hand
import pytest
from pytest import approx
from scipy.optimize import brentq

from panter.verification.reference_vehicle import ReferenceVehicle

FAST = ("--engine", "fast", "--json", "--jobs", "1")
WEIGHT, WHEELBASE, RADIUS = 8265.4, 2.20486, 0.343
STOCK = ReferenceVehicle()
SAND = by_hand.TyresOnSoil(STOCK, "dry_sand")


def rows_of(panter_cli, *arguments):
    return panter_cli(*arguments, *FAST).json["rows"]


def test_the_pull_on_sand_peaks_under_coulombs_bound_as_the_wheels_dig(panter_cli):
    rows = rows_of(panter_cli, "drawbar", "--surface", "dry_sand", "--slips", "0,0.1,0.2,0.5,0.8")
    pulls = [row["pull"] for row in rows]
    assert pulls[0] < 0 < pulls[1] < pulls[2] < pulls[3] > pulls[4]
    assert max(pulls) < 1040 * 4 * 0.285 * 0.3 + WEIGHT * math.tan(math.radians(28))
    assert [row["sinkage"] for row in rows] == sorted(row["sinkage"] for row in rows)
    expected = SAND.thrust(0.2) - SAND.resistance
    assert [pulls[2], rows[2]["theory_pull"]] == approx([expected] * 2, rel=0.1)
    # The drawbar's power is less than the motors' power.
    for row in rows:
        assert row["pull"] * (1 - row["slip"]) < 4 * row["torque"] / STOCK.rolling_radius


def test_on_ice_the_pull_is_the_friction(panter_cli):
    (row,) = rows_of(panter_cli, "drawbar", "--surface", "ice", "--slips", "0.8")
    assert (row["pull"], row["sinkage"]) == approx((0.07 * WEIGHT, 0), rel=0.03)


def rigid_step(friction):
    """Returns the highest step (m) for the rear wheels of a rigid 4×4 that only grip limits."""

    def excess(height):
        edge, pitch = math.acos(1 - height / RADIUS), math.asin(height / WHEELBASE)
        up = math.cos(edge) + friction * math.sin(edge)
        front = (math.sin(edge) - friction * math.cos(edge)) / friction
        ahead = 1.135 * math.cos(pitch) - (0.663 - RADIUS) * math.sin(pitch)
        # The moments are about the rear hub, for a unit normal force at the edge.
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


def test_on_sand_the_range_the_climb_and_the_stop_follow_bekkers_resistance(panter_cli):
    sand = ("--surface", "dry_sand")
    (cruise,) = rows_of(panter_cli, "range", *sand, "--speeds", "3")
    force = SAND.resistance + STOCK.drag(3)
    expected = by_hand.energy_per_metre(STOCK, force, 3, SAND.slip(force)) / 3.6
    assert [cruise["consumption"], cruise["theory_consumption"]] == approx([expected] * 2, rel=0.1)

    # The formula leaves out that a slipping wheel digs, so the simulation needs more torque.
    (hill,) = rows_of(panter_cli, "climb", *sand, "--grades", "10")
    slope = math.atan(0.1)
    force = WEIGHT * math.sin(slope) + SAND.fresh_resistance * math.cos(slope)
    expected = force * STOCK.rolling_radius / 4
    assert expected < hill["torque"] < 1.15 * expected
    assert hill["theory_torque"] == approx(expected, rel=0.1)

    stop = rows_of(panter_cli, "brake", *sand)[-1]
    expected = STOCK.mass * 10**2 / 2 / (SAND.thrust(1) + SAND.resistance)
    assert [stop["distance"], stop["theory_distance"]] == approx([expected] * 2, rel=0.1)
