"""Tyres, chassis and obstacles against the ground, in real Fortress."""

import dataclasses
import math
import os
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from trial_engine import GazeboSimulation

import panter
from panter import Torque, Velocity, rigs
from panter.manoeuvres.trace import trace_run
from panter_common.names import SURFACES
from panter_worlds.generated.ramps import RAMPS
from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world


def test_the_tyre_rolls_over_the_foot_of_a_ramp_with_no_jump_in_load():
    ramp = dataclasses.replace(RAMPS, grades=(40,))
    x, y = ramp.foot(40)
    with GazeboSimulation(world=ramp.terrain(), pose=(x - 5, y, 0), surface="dry_asphalt") as sim:
        sim.run(Velocity(0.5), 3)
        states = trace_run(sim, Velocity(0.5), 12)
    loads = np.array([state.wheel_loads for state in states])
    assert states[-1].pitch == approx(-math.atan(0.4), abs=0.05)
    # The load changes no faster than the slope can compress the tyre's spring.
    assert np.abs(np.diff(loads, axis=0)).max() < 83_000 * (0.5 * 0.01) * 0.4


def test_each_tyre_slides_on_the_surface_under_it():
    codes = np.full((41, 41), SURFACES.index("dry_asphalt"), np.uint8)
    codes[:, 20:] = SURFACES.index("ice")
    ground = Terrain(np.zeros((41, 41)), origin=(-40, -40), cell=(2, 2), surfaces=codes)
    vehicle = panter.load_vehicle(overrides={"chassis.drag_area": 0})
    for x, friction in [(-30, 0.75), (10, 0.07)]:
        with GazeboSimulation(vehicle, world=ground, pose=(x, 0, 0)) as sim:
            rigs.set_motion(sim, 14, wheel_speeds=(0,) * 4)
            early, late = sim.run(Torque(0, brake=1), 1), sim.run(Torque(0, brake=1), 0.5)
        assert (early.speed - late.speed) / 0.5 == approx(friction * 9.81, rel=0.03)


def test_the_chassis_grounds_on_a_ridge_higher_than_its_clearance():
    heights = np.zeros((41, 5))
    heights[20, 3:] = 0.5  # The ridge is between the wheels. The loaded clearance is 0.325 m.
    ground = Terrain(heights, origin=(-20, -5), cell=(10, 0.25))
    with GazeboSimulation(world=ground, pose=(-10, 0, 0)) as sim:
        touch = sim.run(Velocity(1), 30, until=lambda state: state.chassis_contact > 0)
    nose, underside = touch.position[0] + 1.096 + 2.62 / 2, 0.351 - 0.025
    assert ground.height(nose, 0) == approx(underside, abs=0.04)


def test_it_drives_up_a_slab_that_is_not_terrain():
    slab = Obstacle("concrete", (12, 0, 1.55), (16, 5, 0.2), (0, -0.25, 0))
    with GazeboSimulation(world=dataclasses.replace(load_world("flat"), obstacles=(slab,))) as sim:
        state = sim.run(Velocity(1), 14)
    assert state.position[2] > 1.5
    assert (state.speed, state.pitch) == approx((1, -0.25), abs=0.1)


def test_overturned_it_rests_on_its_cage_with_its_whole_weight():
    with GazeboSimulation(world="slope:10") as sim:
        rigs.lift(sim, 2.2, math.pi)
        resting = sim.run(Torque(0), 4)
        later = sim.run(Torque(0), 5)
    assert resting.chassis_contact == approx(8265, rel=0.05)
    assert resting.wheel_loads == (0,) * 4
    assert math.dist(resting.position, later.position) < 0.02


def test_leaving_the_terrain_is_an_error_that_gives_the_place():
    ground = Terrain(np.zeros((3, 3)), origin=(-10, -10), cell=(10, 10))
    with (
        GazeboSimulation(world=ground) as sim,
        pytest.raises(panter.SimulationError, match=r"x = 7\.8 m"),
    ):
        sim.run(Velocity(2), 20)


@pytest.mark.parametrize("name", ["MagicFormula52_Parameters.tir", "Polaris_Pac02Tire.tir"])
def test_on_a_tyre_from_a_file_it_runs_straight_turns_and_holds(name):
    if "PANTER_REFERENCE_DATA" not in os.environ:
        pytest.skip("PANTER_REFERENCE_DATA is not set")
    path = Path(os.environ["PANTER_REFERENCE_DATA"], "tyres", name)
    with pytest.warns(panter.PanterWarning, match="radius"):
        vehicle = panter.load_vehicle(
            overrides={"tyres.file": path, "chassis.centre_of_mass.left": 0}
        )
    with GazeboSimulation(vehicle) as sim:
        assert sim.run(Velocity(8), 12).position[1] == approx(0, abs=0.01)
        turning = sim.run(Velocity(2, 0.2), 8)
        assert turning.speed / turning.yaw_rate == approx(10, rel=0.03)
    with GazeboSimulation(vehicle, world="slope:55") as sim:
        assert math.dist(sim.state.position, sim.run(Torque(0, brake=1), 10).position) < 0.005
