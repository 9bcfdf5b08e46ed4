"""Nav2's map comes from statics, and must allow no slope that the simulated vehicle fails on."""

import math

import pytest

from panter.manoeuvres.conditions import Conditions
from panter.terrain.driven_limits import ability_of, trouble_on_slope
from panter_common.names import SURFACES
from panter_description.vehicle_file.reader import load_vehicle
from panter_planning.mobility.statics import static_ability

REAR = {"motors.layout": "rear"}
TALL = {"payload.mass": 600, "payload.position": [1.1, 0, 2.6]}
VEHICLES = {
    "stock": {},
    "rear-driven": REAR,
    "front-driven": {"motors.layout": "front"},
    "tall": TALL,
    "tall and rear-driven": TALL | REAR,
    "laden": {"payload.mass": 250},
    "weak": {"motors.nominal_torque": 10},
    "light and rear-driven": {"chassis.mass": 350} | REAR,
}


@pytest.mark.parametrize("name", VEHICLES)
def test_the_vehicle_drives_nav2s_steepest_slope_at_every_heading_on_every_surface(name):
    vehicle, failures = load_vehicle(overrides=VEHICLES[name]), []
    for surface, grades in static_ability(vehicle, SURFACES).grades.items():
        conditions = Conditions(vehicle, surface, engine="fast")
        # A simulated limit is a whole percentage, so it must reach the next one.
        grade = math.ceil(100 * grades[0])
        for heading in range(0, 360, 30) if grade else ():
            if trouble := trouble_on_slope(conditions, heading, grade, quick=True):
                failures.append((surface, grade, heading, trouble))
    assert not failures


def test_with_rear_drive_on_gravel_nav2s_limit_is_just_under_the_simulated_one():
    vehicle = load_vehicle(overrides=REAR)
    simulated = min(ability_of(Conditions(vehicle, "gravel", engine="fast")).grades["gravel"])
    assert 0.75 * simulated < static_ability(vehicle, ["gravel"]).grades["gravel"][0] <= simulated
