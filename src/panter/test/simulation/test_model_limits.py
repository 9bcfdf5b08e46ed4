"""Tests that the model simulates what it accepts, and refuses the rest with the key's name."""

import math
import pickle
import re

import numpy as np
import psutil
import pytest
from pytest import approx
from trial_engine import ENGINE, GazeboSimulation

from panter import InputError, PanterWarning, Simulation, Torque, Velocity, load_vehicle, rigs
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.trace import trace_run
from panter.simulation.engines.choice import ENGINES
from panter.verification.energy import centre_heights
from panter.verification.reference_vehicle import ReferenceVehicle

LIGHT_WHEELS = {"wheels.front.mass": 10, "wheels.rear.mass": 10, "motors.rotor_inertia": 0}


@pytest.mark.parametrize(
    ("overrides", "key"),
    [
        (LIGHT_WHEELS, "motors.rotor_inertia"),
        ({"tyres.relaxation_length": 0.01}, "tyres.relaxation_length"),
        ({"suspension.front.stop_length": 0.002}, "suspension.front"),
        ({"chassis.inertia": (2, 431, 432)}, "chassis.inertia"),
    ],
)
def test_a_step_that_is_too_long_is_refused_with_one_that_serves(overrides, key):
    vehicle = load_vehicle(overrides=overrides)
    with pytest.raises(InputError, match=key) as refused:
        GazeboSimulation(vehicle)
    step = float(re.search(r"smaller step: ([\d.]+) s", str(refused.value))[1])
    # An experiment takes that step by itself.
    with Conditions(vehicle).simulation() as sim:
        state = sim.run(Velocity(5), 6)
    assert (sim.step, state.speed) == (step, approx(5, rel=0.01))
    assert state.energy > vehicle.mass * 5**2 / 2


@pytest.mark.parametrize(
    ("overrides", "keys"),
    [
        ({"motors.nominal_torque": 150}, "motors.nominal_torque.*motors.peak_torque"),
        ({"motors.peak_power": 9000}, "motors.nominal_power.*motors.peak_power"),
        ({"suspension.front.spring_rate": 34.6}, "spring_rate.*chassis.mass.*N/mm"),
        ({"suspension.rear.motion_ratio": 0.1}, "motion_ratio.*chassis.mass"),
        (
            {"geometry.wheelbase": 0.5, "chassis.centre_of_mass.behind_front_axle": 0.25},
            "geometry.wheelbase.*chassis.size",
        ),
        ({"geometry.track": 13.6}, "geometry.track.*chassis.size"),
        ({"geometry.kingpin_width": 2.5}, "kingpin_width.*geometry.track"),
        ({"wheels.radius": 1.2}, "wheels.radius.*geometry.wheelbase"),
        ({"chassis.centre": (1, 0, 0.2)}, "chassis.size and chassis.centre"),
    ],
)
def test_values_that_disagree_are_refused_by_their_keys(overrides, keys):
    with pytest.raises(InputError, match=keys):
        load_vehicle(overrides=overrides)


def test_rotors_that_outweigh_the_body_are_outside_the_model():
    with pytest.raises(InputError, match=r"gear_ratio 200.*at any step"):
        GazeboSimulation(load_vehicle(overrides={"motors.gear_ratio": 200}))
    with pytest.warns(PanterWarning, match="overstates"):
        GazeboSimulation(load_vehicle(overrides={"motors.gear_ratio": 50})).close()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("ratio", [15, 40])
def test_wheels_that_spin_up_in_the_air_pitch_the_body_by_their_true_momentum(engine, ratio):
    """The rotors' angular momentum is proportional to the gear ratio, and not to its square."""
    rates = []
    for rotor in (0.0, 0.01):
        keys = {"motors.gear_ratio": ratio, "motors.rotor_inertia": rotor, "chassis.drag_area": 0}
        with Simulation(load_vehicle(overrides=keys), engine=engine, step=0.002) as sim:
            rigs.lift(sim, 20)
            start = sim.run(Torque(0), 0.6)
            sim.run(Torque(20), 0.5)
            end = sim.run(Torque(0), 0.3)
        spin_up = np.subtract(end.wheel_speeds, start.wheel_speeds)
        inertias = np.array([20.75, 20.75, 25.2, 25.2]) * 0.343**2 / 2 + rotor * ratio
        rates.append((start.angular_velocity[1] - end.angular_velocity[1]) / (inertias @ spin_up))
    # Each rate is one over the vehicle's pitch inertia, about 630 kg m² with the reflected part.
    assert 1 / rates[1] - 1 / rates[0] == approx(4 * 0.01 * ratio**2, abs=20)


def test_soft_ground_is_outside_the_model_where_it_is_driven_on():
    def with_resistance(resistance):
        gravel = {"peak_friction": 0.25, "rolling_resistance": resistance}
        return load_vehicle(overrides={"surfaces": {"gravel": gravel}})

    with pytest.raises(
        InputError, match=r"rolling_resistance.*peak_friction.*surfaces.gravel.soil"
    ):
        GazeboSimulation(with_resistance(0.3), surface="gravel", world="slope:15")
    with pytest.warns(PanterWarning, match="15 % too steep"):
        GazeboSimulation(with_resistance(0.15), surface="gravel").close()
    with GazeboSimulation(with_resistance(0.3), surface="dry_dirt") as sim:
        assert sim.run(Velocity(1), 3).speed == approx(1, rel=0.01)


@pytest.mark.parametrize("charge", [0, 1e-5])
@pytest.mark.parametrize("command", [Torque(480), Velocity(2)])
def test_it_rises_no_further_than_its_charge_can_lift_it(charge, command):
    vehicle = load_vehicle(overrides={"battery.state_of_charge": charge})
    with GazeboSimulation(vehicle, world="slope:30") as sim:
        heights = centre_heights(ReferenceVehicle(), trace_run(sim, command, 20))
    assert max(heights) - heights[0] < charge * 15 * 3.6e6 / 8265 + 0.001


@pytest.mark.parametrize("speed", [0.05, 0.1, 0.2, 2])
@pytest.mark.parametrize("traction_control", ["auto", "false"])
def test_laden_on_a_loose_slope_it_holds_any_speed(speed, traction_control):
    overrides = {"payload.mass": 250, "motors.traction_control": traction_control}
    grade = 40 if traction_control == "auto" else 30
    with Simulation(
        load_vehicle(overrides=overrides), world=f"slope:{grade}", surface="gravel"
    ) as sim:
        start, end = sim.run(Velocity(speed), 15), sim.run(Velocity(speed), 5)
    assert math.dist(start.position, end.position) / 5 == approx(speed, rel=0.02)


@pytest.mark.parametrize(
    ("overrides", "settings", "speed"),
    [
        ({}, {"world": "slope:40"}, 2),
        ({}, {"world": "slope:-45"}, 3),
        ({}, {"world": "slope:40", "pose": (0, 0, 1)}, -0.3),
        ({"motors.layout": "rear"}, {"surface": "ice"}, 10),
        ({"payload.mass": 300, "payload.position": (0, 0.3, 1)}, {}, 15.28),
        ({"motors.lag": 1.5}, {}, 5),
    ],
)
def test_a_yaw_rate_of_zero_holds_the_heading_for_two_minutes(overrides, settings, speed):
    with Simulation(load_vehicle(overrides=overrides), engine=ENGINE, **settings) as sim:
        start, end = sim.state, sim.run(Velocity(speed), 130)
    assert end.speed == approx(speed, rel=0.01)
    assert abs(end.yaw - start.yaw) < math.radians(2)


def test_a_fast_turn_has_the_yaw_rate_that_is_asked_for():
    with GazeboSimulation(load_vehicle(overrides={"motors.layout": "front"})) as sim:
        assert sim.run(Velocity(14, 0.3), 25).yaw_rate == approx(0.3, rel=0.005)


def test_simulations_on_many_meshes_keep_none_of_them():
    vehicle, sizes = load_vehicle(overrides={"tyres.model": "contact"}), []
    for seed in range(8):
        GazeboSimulation(vehicle, world="rough", seed=seed).close()
        sizes.append(psutil.Process().memory_info().rss)
    # Each mesh takes 48 MB.
    assert min(sizes[-2:]) - max(sizes[:2]) < 100e6


def test_a_vehicle_is_frozen_throughout_and_still_pickles():
    vehicle = load_vehicle()
    for mapping in (vehicle.surfaces, vehicle.sensors, vehicle.parameters):
        with pytest.raises(TypeError):
            mapping[next(iter(mapping))] = None
    assert pickle.loads(pickle.dumps(vehicle)) == vehicle


def test_on_an_empty_battery_more_throttle_does_not_roll_it_back_faster():
    vehicle, speeds = load_vehicle(overrides={"battery.state_of_charge": 0}), []
    for torque in (250, 480):
        with Simulation(vehicle, world="slope:15", surface="dry_asphalt", engine="fast") as sim:
            sim.run(Torque(torque), 6)
            states = trace_run(sim, Torque(torque), 1)
        # The motors brake on their own losses, with a steady torque.
        assert np.ptp([state.wheel_torques[0] for state in states]) < 5
        speeds.append(states[-1].speed)
    assert speeds[0] == approx(speeds[1], abs=0.01)
    assert -0.5 < speeds[0] < 0
