"""Camber, toe, scrub and jacking, from hard points whose answers are known."""

import math

import numpy as np
import pytest
from pytest import approx

import panter
from panter import Simulation, Torque, Velocity, load_vehicle, rigs

HALF_TRACK = 0.68178


def with_arms(lower_inner, upper_inner, **more):
    """Returns a vehicle with these inner pivots (y, z), and outer joints 0.2 and 0.45 m high."""
    points = {"lower_outer": (0.58, 0.2), "upper_outer": (0.58, 0.45)}
    points |= {"lower_inner": lower_inner, "upper_inner": upper_inner}
    keys = {f"suspension.{a}.{k}": (0, *p) for a in ("front", "rear") for k, p in points.items()}
    return load_vehicle(overrides=keys | {k.replace("__", "."): v for k, v in more.items()})


def fast(vehicle=None):
    return Simulation(vehicle, surface="dry_asphalt", engine="fast")


def test_parallel_equal_wishbones_keep_the_wheels_upright_to_the_body():
    laden = with_arms((0.18, 0.2), (0.18, 0.45), payload__mass=200)
    state = fast(laden).run(Velocity(6, 0.5), 8)
    assert min(map(abs, state.suspension_travel)) > 0.002
    assert state.cambers[2:] == approx((-state.roll, state.roll), abs=0.001)


def test_a_swing_axle_turns_its_wheel_by_its_travel_over_its_length():
    # If both inner pivots are at one point, the wheel swings about that point.
    laden = with_arms((0.1, 0.343), (0.1, 0.3431), payload__mass=250, payload__position=(1.1, 0, 1))
    state = fast(laden).state
    swung = -np.arcsin(np.divide(state.suspension_travel, HALF_TRACK - 0.1))
    assert state.cambers == approx(swung, abs=0.004)
    assert max(state.cambers) < -0.05


def test_a_high_roll_centre_rolls_less_and_jacks_the_body_up():
    level, high = (
        fast(with_arms((0.18, 0.2 + rise), (0.18, 0.45 + rise))).run(Velocity(8, 0.6), 10)
        for rise in (0, 0.15)
    )
    assert high.roll < 0.8 * level.roll
    assert np.mean(high.suspension_travel) < np.mean(level.suspension_travel) - 0.002


def test_camber_reaches_the_tyre():
    def steering(stiffness):
        vehicle = load_vehicle(overrides={"tyres.camber_stiffness": stiffness})
        state = fast(vehicle).run(Velocity(8, 0.4), 10)
        forward = state.velocity[0] * math.cos(state.yaw) + state.velocity[1] * math.sin(state.yaw)
        left = state.velocity[1] * math.cos(state.yaw) - state.velocity[0] * math.sin(state.yaw)
        return -left / forward, (state.cambers[3] - state.cambers[2]) / 2

    (plain, _), (thrust, lean) = steering(0), steering(3)
    # Wheels that lean out of the turn need that much more slip angle.
    assert thrust - plain == approx(3 / 14 * lean, rel=0.25)


def test_a_tie_rod_that_is_off_its_line_steers_the_rear_axle_in_a_turn():
    def steering(rise):
        vehicle = load_vehicle(overrides={"suspension.rear.tie_rod_rise": rise})
        state = fast(vehicle).run(Velocity(8, 0.3), 12)
        return np.mean(state.steering), np.diff(state.suspension_travel[2:])[0] / 2

    (low, travel), (high, _) = steering(-0.005), steering(0.005)
    # The tie rod is 0.365 m long and 0.01 m out of line, and the steering arm is 0.12 m long.
    assert abs(high - low) == approx(travel * 0.01 / 0.365 / 0.12, rel=0.2)


def test_scrub_holds_a_standing_vehicle_up_until_it_rolls():
    sim = fast()
    rigs.lift(sim, 0.15)
    landed = sim.run(Torque(0), 4).suspension_travel
    sim.run(Velocity(1), 5)
    rolled = sim.run(Torque(0), 3).suspension_travel
    assert abs(np.mean(landed)) > 0.003 > 3 * abs(np.mean(rolled))


def test_hard_points_that_make_no_suspension_leave_the_wheels_sliding_up():
    with pytest.warns(panter.PanterWarning, match="slide straight up"):
        vehicle = with_arms(
            (0.58, 0.2), (0.58, 0.45), payload__mass=200, payload__position=(1.1, 0, 1)
        )
    assert fast(vehicle).state.cambers == approx((0, 0, 0, 0), abs=0.01)
