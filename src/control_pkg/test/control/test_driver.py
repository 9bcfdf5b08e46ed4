import math

import numpy as np
import pytest
from pytest import approx

from panter_common.errors import InputError
from panter_control.control.commands import Torque, Velocity
from panter_control.control.driver import Driver
from panter_control.control.steering import SteeringGeometry
from panter_description.vehicle_file.reader import load_vehicle

GEOMETRY = SteeringGeometry.of(load_vehicle())
AT_REST = (0.0,) * 4


@pytest.mark.parametrize("curvature", [0.01, 0.1, -0.15])
def test_the_front_wheels_share_one_turning_centre(curvature):
    left, right = GEOMETRY.wheel_angles(curvature)
    assert 1 / math.tan(right) - 1 / math.tan(left) == approx(1.166 / 2.20486)
    assert GEOMETRY.curvature_of_wheels(left, right) == approx(curvature)


def test_beyond_full_lock_the_inner_wheel_is_on_its_stop():
    assert GEOMETRY.wheel_angles(-5)[1] == approx(-0.3927)
    assert 1 / GEOMETRY.max_curvature == approx(5.9, abs=0.01)


def test_a_centre_angle_is_split_by_ackermann_and_a_pair_is_kept():
    driver = Driver(load_vehicle())
    left, right = driver.request(Torque(10, steering=0.2), AT_REST, 0.01).steering
    assert GEOMETRY.curvature_of_wheels(left, right) == approx(math.tan(0.2) / 2.20486)
    assert left > 0.2 > right
    assert driver.request(Torque(10, steering=(0.1, 2)), AT_REST, 0.01).steering == (0.1, 0.3927)


def test_a_stop_holds_the_brake_and_the_steering():
    driver = Driver(load_vehicle())
    turning = driver.request(Velocity(1, 0.1), AT_REST, 0.01)
    assert driver.request(Velocity(0, 0.5), AT_REST, 0.01) == (AT_REST, turning.steering, 1)


def test_extreme_but_finite_commands_give_a_request_within_the_limits():
    for command in (Velocity(1e308, -1e308), Velocity(5e-324, 1e308), Velocity(-1e308, 1)):
        request = Driver(load_vehicle()).request(command, AT_REST, 0.01)
        assert np.abs(request.torques).max() <= 480
        assert np.abs(request.steering).max() <= 0.3927 + 1e-12


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: Velocity(math.nan), "speed is NaN"),
        (lambda: Velocity(1, math.inf), "yaw_rate is inf"),
        (lambda: Velocity("fast"), "finite number"),
        (lambda: Torque([1, 2, 3]), "3 values.*front-left"),
        (lambda: Torque([1, 2, 3, math.nan]), "wheels is NaN"),
        (lambda: Torque(0, steering=[0.1]), "left, right"),
        (lambda: Torque(0, brake=50), "from 0"),
    ],
)
def test_a_bad_command_names_its_fault(make, message):
    with pytest.raises(InputError, match=message):
        make()
