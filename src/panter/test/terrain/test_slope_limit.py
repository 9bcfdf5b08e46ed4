"""`terrain`, `mission` and Nav2 have one slope limit, and the simulated vehicle can drive it."""

import re
from pathlib import Path

import numpy as np
import pytest
import rasterio

from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.verdict import Ending
from panter.terrain.driven_limits import (
    DRIVEN_HEADINGS,
    DrivenGrade,
    drive_slopes,
    failure_on_slope,
    mobility_limits,
)
from panter_common.errors import PanterWarning
from panter_common.names import SURFACES
from panter_description.vehicle_file.reader import load_vehicle
from panter_planning.mobility.occupancy import FREE, occupancy
from panter_planning.mobility.statics import slope_limit
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world
from panter_worlds.world_folder import write_world_folder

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
    "light": {"chassis.mass": 350},
    "light and rear-driven": {"chassis.mass": 350} | REAR,
}
X, Y = np.meshgrid(np.arange(-30.0, 31), np.arange(-20.0, 21))


def write_plane(grade):
    """Writes a world that rises to the east at this grade (%), and returns its folder."""
    folder = Path(f"plane_{grade}")
    write_world_folder(Terrain(grade / 100 * X, (-30, -20), (1, 1), start=(0, 0, 0)), folder)
    return folder


def stated_limit(text):
    return int(re.search(r"slope limit is (\d+) %", text)[1])


@pytest.mark.parametrize("name", VEHICLES)
def test_the_vehicle_drives_its_slope_limit_at_every_heading_on_every_surface(name):
    vehicle, failures = load_vehicle(overrides=VEHICLES[name]), []
    for surface in SURFACES:
        conditions, limits = (
            Conditions(vehicle, surface, engine="fast"),
            slope_limit(vehicle, surface),
        )
        for heading in range(0, 360, 30) if limits.any() else ():
            grade = round(100 * limits[heading * len(limits) // 360])
            if ending := failure_on_slope(conditions, heading, grade):
                failures.append((surface, grade, heading, ending))
    assert not failures


@pytest.mark.parametrize(("name", "surface"), [("stock", "dry_dirt"), ("rear-driven", "gravel")])
def test_on_hard_ground_the_limit_is_not_far_under_what_the_vehicle_drives(name, surface):
    vehicle = load_vehicle(overrides=VEHICLES[name])
    driven = drive_slopes(Conditions(vehicle, surface, engine="fast"))[surface]
    steepest = min(result.grade for result in driven)
    assert 0.7 * steepest < slope_limit(vehicle, surface).min() <= steepest


@pytest.mark.parametrize(("name", "surface"), [("laden", "wet_dirt"), ("rear-driven", "gravel")])
def test_terrain_mission_and_nav2_state_and_use_the_same_limit(panter_cli, name, surface):
    vehicle = load_vehicle(overrides=VEHICLES[name])
    options = ["--surface", surface, "--jobs", 1, "--json"]
    options += [f"--set={key}={value}" for key, value in VEHICLES[name].items()]
    limit = round(100 * slope_limit(vehicle, surface).min())
    for grade, is_free in ((limit, True), (limit + 1, False)):
        world = write_plane(grade)
        terrain = panter_cli("terrain", world, *options).json
        (row,) = terrain["rows"]
        assert stated_limit(terrain["answer"]) == limit
        assert min(row["climb_limit"], row["traverse_limit"]) == limit
        assert ("traverse 100 %" in terrain["answer"]) == is_free

        out = Path(f"mission_{grade}")
        way = ("--from", "-5,0", "--to", "5,0", "--trials", 1, "--out", out)
        mission = panter_cli("mission", "--world", world, *way, *options).json
        assert stated_limit(mission["answer"]) == limit
        with rasterio.open(out / "mobility.tif") as mobility:
            classes = mobility.read(2)
        assert (np.median(classes) == 0) == is_free

        nav2 = occupancy(load_world(str(world)), surface, vehicle, 0j, 20)
        assert stated_limit(nav2.limits.describe_slope_limit([surface])) == limit
        assert (np.median(nav2.cells) == FREE) == is_free


@pytest.mark.parametrize("is_too_steep", [False, True])
def test_a_mission_warns_if_its_route_must_be_steeper_than_the_limit(panter_cli, is_too_steep):
    limits = 100 * slope_limit(load_vehicle(), "dry_dirt")
    grade = round(limits.max() + 1 if is_too_steep else limits.min())
    way = ("--from", "0,0", "--to", "0,15", "--trials", 1, "--jobs", 1, "--json")
    answer = panter_cli("mission", "--world", f"slope:{grade}", *way).json["answer"]
    assert ("Warning: no route keeps" in answer) == is_too_steep


def test_a_limit_that_the_vehicle_could_not_drive_is_lowered():
    driven = {"dry_dirt": [DrivenGrade(0.2, Ending.SLID)] * len(DRIVEN_HEADINGS)}
    with pytest.warns(PanterWarning, match="limit is lowered"):
        limits = mobility_limits(Conditions(load_vehicle()), driven)
    assert 15 <= limits.slope_limit_percent("dry_dirt") <= 0.85 * 20
