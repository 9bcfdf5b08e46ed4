"""Runs each force model by itself, and compares it with its closed form."""

import math

import numpy as np
import panter_dynamics as dynamics
import pytest
from pytest import approx

from panter_description.export.model_settings import vehicle_settings
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.ground_settings import ground_settings
from panter_worlds.world import load_world

LOAD, DIRT, DT = 2100.0, (0.68, 0.65), 0.005
FORCE_MODELS = pytest.mark.parametrize("model", ["magic_formula", "hsri", "linear"])


def settings(overrides=None):
    return vehicle_settings(load_vehicle(overrides=overrides), ["dry_dirt"], DT)


@pytest.fixture
def ground_of(tmp_path):
    def make(world):
        return dynamics.Ground(ground_settings(load_world(world), "dry_dirt", tmp_path), settings())

    return make


def steady_force(vehicle, slip, load=LOAD, friction=DIRT, speed=10.0):
    tyre = dynamics.TransientSlip(vehicle, 30.0)
    for _ in range(200):
        force = tyre.step(load, np.multiply(slip, speed), speed, friction, DT)
    return np.array(force)


@FORCE_MODELS
@pytest.mark.parametrize("friction", [(0.85, 0.75), (0.1, 0.07)])
def test_a_tyre_has_its_own_stiffness_and_the_surfaces_friction(model, friction):
    tyre = settings({"tyres.model": model})
    small = steady_force(tyre, (1e-5, 1e-5), friction=friction)
    assert small / 1e-5 == approx([16 * LOAD, 14 * LOAD], rel=1e-3)
    curve = [steady_force(tyre, (s, 0), friction=friction)[0] for s in np.geomspace(0.003, 1, 80)]
    assert max(curve) == approx(friction[0] * LOAD, rel=0.005)
    assert curve[-1] == approx(friction[1] * LOAD, rel=0.005)


@FORCE_MODELS
def test_combined_slip_shares_one_friction_circle(model):
    tyre = settings({"tyres.model": model})
    for slip in np.random.default_rng(0).normal(0, 0.15, (60, 2)):
        force = steady_force(tyre, slip)
        assert np.linalg.norm(force) <= 0.68 * LOAD * (1 + 1e-9)
        assert (np.sign(force) == np.sign(slip)).all()
    assert steady_force(tyre, (-1, 0.05))[1] < 0.1 * steady_force(tyre, (0, 0.05))[1]


def test_friction_falls_with_load():
    assert steady_force(settings(), (1, 0), load=2 * LOAD)[0] == approx(0.65 * 0.96 * 2 * LOAD)


def test_the_force_builds_over_the_relaxation_length():
    tyre, speed, dt = dynamics.TransientSlip(settings(), 30.0), 0.1, 0.001
    for _ in range(round(0.25 / speed / dt)):
        _, force = tyre.step(LOAD, (0, 1e-3 * speed), speed, DIRT, dt)
    assert force == approx(14 * LOAD * 1e-3 * (1 - 1 / math.e), rel=0.01)


def test_a_tyre_at_rest_keeps_its_force():
    tyre = dynamics.TransientSlip(settings(), 30.0)
    tyre.step(LOAD, (0.001 / DT, 0), 0, DIRT, DT)
    forces = [tyre.step(LOAD, (0, 0), 0, DIRT, DT)[0] for _ in range(1000)]
    assert forces[0] == approx(16 * LOAD / 0.25 * 0.001, rel=0.01)
    assert forces[-1] == approx(forces[0], rel=1e-9)


@pytest.mark.parametrize("yaw", [0, 0.7, math.pi / 2])
def test_on_any_plane_the_carcass_is_a_linear_spring_along_the_normal(ground_of, yaw):
    normal = np.array([-0.5, 0, 1]) / math.hypot(0.5, 1)
    axle = np.cross(normal, [math.cos(yaw), math.sin(yaw), 0.5 * math.cos(yaw)])
    vehicle, ground = settings(), ground_of("slope:50")
    for depth in (-0.01, 0.001, 0.025, 0.1):
        force = dynamics.carcass_force(
            vehicle, ground, (0.343 - depth) * normal, axle / np.linalg.norm(axle)
        )
        assert force == approx(83_000 * max(depth, 0) * normal, abs=0.01)


def test_the_ground_in_cpp_has_the_same_triangles_as_in_python(ground_of):
    random = np.random.default_rng(1)
    terrain = Terrain(random.normal(500, 2, (7, 9)), origin=(-3, 10), cell=(1.5, 0.7))
    ground = ground_of(terrain)
    for x, y in random.uniform((-5, 8), (11, 16), (300, 2)):
        assert ground.height(x, y) == approx(terrain.height(x, y), abs=1e-9)


def test_a_strut_acts_through_the_square_of_its_motion_ratio():
    strut = dynamics.Strut(settings(), 0)
    rest = strut.force(0, 0, 0)
    assert strut.force(0.05, 0, 0.05) - rest == approx(34_600 * 0.65**2 * 0.05)
    assert strut.force(0, 1, 0) - rest == approx(1770 * 0.65**2)
    assert strut.force(0, -1, 0) - rest == approx(-2950 * 0.65**2)


def test_the_anti_roll_bar_gives_its_moment():
    strut, track, roll = dynamics.Strut(settings(), 0), 1.36356, 0.01
    travel = roll * track / 2
    extra = strut.force(travel, 0, -travel) - strut.force(travel, 0, travel)
    assert extra * track == approx(12_000 * roll)


def test_the_stops_come_in_progressively_at_both_ends():
    with_stops, without = (
        dynamics.Strut(settings({"suspension.rear.stop_force": force}), 2) for force in (6000, 0)
    )
    travels = (0.07, 0.085, 0.1, -0.085)
    extra = [with_stops.force(x, 0, x) - without.force(x, 0, x) for x in travels]
    assert extra == approx([0, 1500, 6000, -1500], abs=1e-6)


def test_a_motor_is_limited_by_torque_then_power_then_top_speed():
    motor, top = dynamics.Motor(settings({"motors.lag": 0})), 6541.9 / 60 * math.tau / 15
    # The top speed is kept to a millimetre a second.
    limits = [motor.step(1e4, speed, DT) for speed in (0, 40, 1.025 * top, 1.05 * top)]
    assert limits == approx([480, 15_000 / 40, 15_000 / (1.025 * top) / 2, 0], abs=0.05)
    assert motor.step(-1e4, 1.1 * top, DT) == approx(-15_000 / (1.1 * top))


def test_a_motor_follows_with_its_lag():
    motor = dynamics.Motor(settings())
    impulse = sum(motor.step(100, 0, DT) for _ in range(4)) * DT
    assert impulse == approx(100 * 0.02 / math.e)


def test_a_motor_has_its_efficiency_at_the_nominal_point_and_the_same_loss_braking():
    motor, base, loss = dynamics.Motor(settings()), 15_000 / 480, 15_000 / 0.88 - 15_000
    assert motor.electrical_power(480, base) == approx(15_000 / 0.88)
    assert motor.electrical_power(-480, base) == approx(-15_000 + loss)
    assert motor.electrical_power(-480, -base) == approx(15_000 / 0.88)


def test_copper_loss_goes_with_torque_squared_and_iron_loss_with_speed():
    motor, loss = dynamics.Motor(settings()), 15_000 / 0.88 - 15_000
    stalled = [motor.electrical_power(torque, 0) for torque in (0, 240, 480)]
    assert stalled == approx([0, 0.6 * loss / 4, 0.6 * loss])
    iron = dynamics.Motor(settings({"motors.losses.copper": 0, "motors.losses.iron": 1}))
    spinning = [iron.electrical_power(48, spin) - 48 * spin for spin in (15.625, 31.25)]
    assert spinning == approx([loss * (0.5 + 0.25) / 2, loss])


def test_a_motor_gives_half_its_torque_midway_between_derating_and_cut_off():
    motor = dynamics.Motor(settings({"motors.lag": 0}))
    while motor.heat(1800, 0, DT) < 140:
        pass
    assert motor.step(1e4, 0, DT) == approx(240, rel=0.005)


@pytest.mark.parametrize("torque, acceleration", [(79, 0), (100, 10), (-100, -10)])
def test_dry_friction_holds_below_its_limit_and_slides_above(torque, acceleration):
    friction, inertia, speeds = dynamics.ShaftFriction(2.0, 0), 2.0, [0.0]
    for _ in range(400):
        speeds.append(speeds[-1] + (torque + friction.step(speeds[-1], 80, DT)) / inertia * DT)
    assert (speeds[-1] - speeds[-2]) / DT == approx(acceleration, abs=1e-9)
    assert (abs(speeds[-1]) < 1e-9) == (acceleration == 0)


def test_at_ride_height_a_step_gives_the_tyres_the_unladen_weight(ground_of):
    # The mean deflection of four tyres of 83 kN/m under 866 kg.
    height = -866 * 9.81 / 4 / 83_000 + load_vehicle().footprint_height
    rig = dynamics.Vehicle(settings(), ground_of("flat"), 700, 30)
    assert rig.step(height, 0, 0, DT)[0][2] == approx(866 * 9.81, rel=1e-6)


def test_a_copy_of_the_state_is_a_snapshot(ground_of):
    rig = dynamics.Vehicle(settings(), ground_of("flat"), 700, 30)

    def drive(rig):
        return np.array([np.hstack(rig.step(0, 0.01, 100, DT)) for _ in range(20)])

    first, snapshot = drive(rig), rig.copy()
    second = drive(rig)
    assert not np.allclose(first, second)
    assert (drive(snapshot) == second).all()
