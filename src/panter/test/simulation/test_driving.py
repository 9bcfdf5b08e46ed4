"""Tests that the vehicle follows its commands, in real Fortress."""

import math

import numpy as np
import pytest
from pytest import approx
from trial_engine import GazeboSimulation

import panter
from panter import Simulation, Torque, Velocity, rigs
from panter.manoeuvres.trace import steered_straight, trace_run
from panter_worlds.ground.terrain import Terrain

BOTH_TYRES = pytest.mark.parametrize("model", ["magic_formula", "contact"])


def vehicle_with(**overrides):
    return panter.load_vehicle(overrides={k.replace("__", "."): v for k, v in overrides.items()})


def driven_radius(sim, command):
    """Returns the radius from the vehicle's positions, not from its reported speed and yaw rate."""
    start = sim.run(command, 5)
    end = sim.run(command, 3)
    turned = math.remainder(end.yaw - start.yaw, math.tau)
    return math.dist(start.position, end.position) / (2 * math.sin(turned / 2))


@BOTH_TYRES
def test_it_stands_on_four_wheels_with_the_measured_weight(model):
    with GazeboSimulation(vehicle_with(tyres__model=model)) as sim:
        state = sim.state
    loads = np.array(state.wheel_loads)
    assert loads.sum() == approx(8265, rel=0.01)
    assert loads[:2].sum() / loads.sum() == approx(0.515, abs=0.003)
    assert loads[::2].sum() / loads.sum() == approx(0.524, abs=0.003)
    assert loads == approx(loads.mean(), rel=0.1)
    assert (state.time, state.distance) == (0, approx(0, abs=1e-9))
    assert state.position == approx((0, 0, 0), abs=0.002)
    assert state.suspension_travel == approx((0,) * 4, abs=0.002)


@BOTH_TYRES
def test_it_reaches_top_speed_and_is_still_going_after_5_km(model):
    with GazeboSimulation(vehicle_with(tyres__model=model)) as sim:
        assert sim.run(Velocity(15.28), 15).speed == approx(15.28, rel=0.02)
        state = sim.run(Velocity(15.28), 330)
    assert state.distance > 5000
    assert state.speed == approx(15.28, rel=0.02)


def test_full_torque_levels_off_within_5_percent_above_top_speed():
    with GazeboSimulation(surface="dry_asphalt") as sim:
        assert 15.28 < sim.run(Torque(480), 15).speed < 15.28 * 1.05


@pytest.mark.parametrize("model", ["magic_formula", "hsri", "linear", "contact"])
def test_a_commanded_radius_is_met_left_and_right_forward_and_back(model):
    with GazeboSimulation(vehicle_with(tyres__model=model)) as sim:
        for speed, yaw_rate in [(2, 0.2), (2, -0.2), (-2, -0.2), (-2, 0.2)]:
            radius = driven_radius(sim, Velocity(speed, yaw_rate))
            assert radius == approx(math.copysign(10, yaw_rate), rel=0.03)
            assert sim.state.speed == approx(speed, rel=0.01)
            assert sim.state.steering[0] * speed * yaw_rate > 0


def test_a_command_beyond_full_lock_gives_the_tightest_turn_and_steers_back():
    with GazeboSimulation() as sim:
        assert driven_radius(sim, Velocity(1, 5)) == approx(5.9, rel=0.05)
        assert sim.state.steering[0] == approx(0.3927, abs=1e-3)
        assert driven_radius(sim, Torque(30, steering=-3)) == approx(-5.9, rel=0.05)


def test_the_radius_does_not_depend_on_the_track():
    with GazeboSimulation(vehicle_with(geometry__track=1.9)) as sim:
        assert driven_radius(sim, Velocity(2, 0.2)) == approx(10, rel=0.01)


def test_the_steering_takes_1_6_seconds_from_lock_to_lock():
    with GazeboSimulation() as sim:
        start = sim.run(Torque(0, steering=(-1, -1)), 2)
        end = sim.run(Torque(0, steering=(1, 1)), 3, until=lambda s: s.steering[0] > 0.39)
    assert end.time - start.time == approx(1.6, abs=0.05)


@BOTH_TYRES
def test_it_stops_holds_and_pulls_away_on_a_hill(model):
    with GazeboSimulation(vehicle_with(tyres__model=model), world="slope:30") as sim:
        assert sim.state.pitch == approx(-math.atan(0.3), abs=0.04)
        pulling_away = trace_run(sim, Velocity(0.3), 5)
        stopped = sim.run(Velocity(0), 4)
        later = sim.run(Velocity(0), 20)
    assert min(state.position[0] for state in pulling_away) > pulling_away[0].position[0] - 0.05
    assert pulling_away[-1].speed == approx(0.3, rel=0.1)
    assert math.dist(stopped.position, later.position) < 0.002
    assert later.wheel_torques == approx((0,) * 4, abs=1e-6)


def test_the_speed_loop_does_not_wind_up_while_the_torque_is_at_its_limit():
    with Simulation(
        vehicle_with(motors__nominal_torque=8, motors__mass=20.15), surface="dry_asphalt"
    ) as sim:
        assert max(state.speed for state in trace_run(sim, Velocity(10), 15)) == approx(
            10, rel=0.02
        )


@pytest.mark.parametrize("surface, speed", [("ice", 2), ("wet_dirt", 5)])
def test_the_speed_loop_does_not_wind_up_while_traction_control_limits_the_torque(surface, speed):
    with GazeboSimulation(vehicle_with(motors__rating="peak"), surface=surface) as sim:
        assert max(s.speed for s in trace_run(sim, Velocity(speed), 6)) == approx(speed, rel=0.05)


@pytest.mark.parametrize(
    "overrides, grade, surface",
    [({"motors__layout": "rear"}, 35, "dry_dirt"), ({"payload__mass": 500}, 60, "dry_asphalt")],
)
def test_on_a_descent_too_steep_for_the_motors_the_brake_joins_them(overrides, grade, surface):
    with GazeboSimulation(
        vehicle_with(**overrides), world=f"slope:-{grade}", surface=surface
    ) as sim:
        descent = steered_straight(Velocity(1), sim.vehicle.geometry.wheelbase)
        assert sim.run(descent, 15).speed == approx(1, abs=0.15)
        assert sim.run(Velocity(0), 6).speed == approx(0, abs=0.01)


def test_it_changes_direction_without_locking_its_wheels():
    with GazeboSimulation() as sim:
        sim.run(Velocity(5), 5)
        states = trace_run(sim, Velocity(-2), 5)
    assert max(state.brake for state in states if state.speed > 0.3) == 0
    assert states[-1].speed == approx(-2, rel=0.01)


def test_contact_friction_on_a_mesh_is_that_on_a_plane_at_any_heading():
    mesh = Terrain(np.zeros((5, 5)), origin=(-25, -25), cell=(12.5, 12.5))
    for world, yaw in [("flat", 0), (mesh, 0), (mesh, 0.8)]:
        with GazeboSimulation(
            vehicle_with(tyres__model="contact"), world=world, pose=(1, 2, yaw)
        ) as sim:
            rigs.set_motion(sim, 8, wheel_speeds=(0,) * 4)
            early, late = sim.run(Torque(0, brake=1), 0.3), sim.run(Torque(0, brake=1), 0.6)
        assert (early.speed - late.speed) / 0.6 == approx(0.68 * 9.81, rel=0.03)


@pytest.mark.parametrize("layout, driven", [("front", (1, 1, 0, 0)), ("rear", (0, 0, 1, 1))])
def test_only_the_driven_axle_gives_torque(layout, driven):
    with GazeboSimulation(vehicle_with(motors__layout=layout)) as sim:
        assert sim.run(Torque(100), 1).wheel_torques == approx(np.multiply(driven, 100))
        assert sim.run(Velocity(3), 6).speed == approx(3, rel=0.02)


@pytest.mark.parametrize("rating, max_torque", [("nominal", 480), ("peak", 1800)])
def test_a_motor_gives_no_more_than_its_rating(rating, max_torque):
    vehicle = vehicle_with(motors__rating=rating, brakes__front=5000, brakes__rear=5000)
    with GazeboSimulation(vehicle) as sim:
        assert sim.run(Torque(1e6, brake=1), 0.5).wheel_torques == approx((max_torque,) * 4)


def test_traction_control_is_on_for_velocity_and_off_for_torque_unless_set():
    def slip(command, **overrides):
        with GazeboSimulation(vehicle_with(**overrides), surface="hard_snow") as sim:
            return max(sim.run(command, 2).wheel_slips)

    assert slip(Velocity(15)) < 0.1
    assert slip(Torque(480), motors__traction_control=True) < 0.1
    assert slip(Torque(480)) > 1
    assert slip(Velocity(15), motors__traction_control=False) > 1


def launch_with_traction_control(surface, slip, delay):
    """Returns two states that are 0.1 s apart, at full torque and a little over 4 m/s."""
    keys = {"traction_control": True, "traction_slip": slip, "traction_delay": delay}
    motors = {f"motors.{key}": value for key, value in (keys | {"rating": "peak"}).items()}
    with Simulation(panter.load_vehicle(overrides=motors), surface=surface, engine="fast") as sim:
        before = sim.run(Torque(1800), 30, until=lambda state: state.speed > 4)
        return before, sim.run(Torque(1800), 0.1)


@pytest.mark.parametrize("surface", ["wet_dirt", "gravel"])
@pytest.mark.parametrize(("slip", "delay"), [(0.1, 0), (0.25, 0), (0.4, 0.03)])
def test_on_good_grip_traction_control_allows_its_slip_from_a_late_speed(surface, slip, delay):
    before, state = launch_with_traction_control(surface, slip, delay)
    # At a steady acceleration, the reported speed is that of `delay` seconds ago.
    reported = state.speed - delay * (state.speed - before.speed) / 0.1
    assert state.wheel_speeds[2] * 0.335 == approx((1 + slip) * reported, rel=0.015)


def test_on_ice_traction_control_allows_less_slip_and_so_keeps_the_side_grip():
    assert max(launch_with_traction_control("ice", 0.2, 0.02)[1].wheel_slips) < 0.06


def test_traction_control_does_not_cut_the_outer_wheels_in_a_hard_turn():
    tall = vehicle_with(payload__mass=250, payload__position=(0.5, 0, 1.6))
    with Simulation(tall, surface="dry_asphalt", engine="fast") as sim:
        rigs.set_motion(sim, 7)
        state = sim.run(Velocity(7, 0.8), 6)
    assert state.speed == approx(7, rel=0.01)
    assert state.wheel_torques[1::2] == approx([max(state.wheel_torques)] * 2)


def test_a_long_delay_makes_traction_control_mistake_acceleration_for_slip():
    # The allowed 0.2 m/s is all used up when the speed has risen by that much within the delay.
    before, state = launch_with_traction_control("dry_asphalt", 0.02, 0.2)
    assert 0.5 < (state.speed - before.speed) / 0.1 < 0.2 / 0.2


def test_an_empty_battery_stops_the_drive():
    with GazeboSimulation(vehicle_with(battery__sag=0, battery__state_of_charge=0.005 / 15)) as sim:
        state = sim.run(Velocity(3), 40)
    assert state.energy == approx(0.005 * 3.6e6, abs=1)
    # As it rocks to rest on its tyres, it regenerates some millijoules.
    assert state.state_of_charge == approx(0, abs=1e-6)
    assert state.wheel_torques == approx((0,) * 4, abs=0.01)
    assert state.speed == approx(0, abs=0.01)


def test_a_full_battery_takes_no_regeneration_and_the_brakes_keep_the_speed():
    # With an auxiliary load, the motors would regenerate enough to supply it.
    vehicle = vehicle_with(battery__state_of_charge=1, battery__auxiliary_power=0)
    with GazeboSimulation(vehicle, world="slope:-20") as sim:
        states = trace_run(sim, Velocity(2), 20)
    assert max(state.state_of_charge for state in states) == 1
    # The start took a little charge. The limit of 3 C, or 938 A, tapers over the last tenth.
    room = 1 - states[-1].state_of_charge
    assert room < 1e-4 and -states[-1].current == approx(937.5 * room / 0.1, rel=0.01)
    assert states[-1].speed == approx(2, rel=0.03)


def test_the_imu_reads_gravity_the_slope_and_a_turn():
    def mean_imu(sim, command):
        readings = [state.imu for state in trace_run(sim, command, 1)]
        return np.mean([(*r.acceleration, *r.angular_velocity) for r in readings], axis=0)

    with GazeboSimulation(world="slope:30") as sim:
        along = mean_imu(sim, Velocity(0))[0]
        assert along == approx(-9.81 * math.sin(sim.state.pitch), abs=0.05)
    with GazeboSimulation() as sim:
        assert mean_imu(sim, Velocity(0)) == approx([0, 0, 9.81, 0, 0, 0], abs=0.05)
        state = sim.run(Velocity(4, 0.4), 6)
        _, sideways, _, _, _, gyro = mean_imu(sim, Velocity(4, 0.4))
    assert gyro == approx(0.4, rel=0.03)
    assert sideways == approx(state.speed * gyro + 9.81 * math.sin(state.roll), rel=0.02)


def test_the_imu_reads_in_the_axes_it_is_mounted_in():
    with GazeboSimulation(vehicle_with(sensors__imu__rpy=(math.pi / 2, 0, 1))) as sim:
        assert sim.state.imu.acceleration == approx((0, 9.81, 0), abs=0.08)
