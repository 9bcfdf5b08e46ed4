import math

import pytest

from panter_common.errors import InputError
from panter_control.control.commands import Velocity
from panter_control.control.watchdog import Watchdog
from panter_description.vehicle_file.reader import load_vehicle

STILL = [0.0] * 4


def watchdog(timeout=0.5):
    return Watchdog(load_vehicle(), timeout)


def is_parked(dog):
    request = dog.request(STILL)
    return request.brake == 1 and not any(request.torques)


def test_brakes_until_the_first_command():
    dog = watchdog(timeout=0)
    dog.set_brake(0.0)
    dog.set_steering([0.1, 0.1])
    assert is_parked(dog)


def test_a_command_holds_until_the_timeout_and_never_comes_back():
    dog = watchdog()
    dog.set_torques([10, 20, 30, 40])
    assert not dog.advance(0.49)
    assert dog.request(STILL).torques == (10, 20, 30, 40)
    assert dog.advance(0.02)
    dog.set_brake(0.0)
    dog.set_steering([0.1, 0.1])
    assert is_parked(dog)


def test_a_timeout_of_zero_holds_the_last_command():
    dog = watchdog(timeout=0)
    dog.set_torques([50] * 4)
    assert not dog.advance(3600)
    assert dog.request(STILL).torques == (50,) * 4


@pytest.mark.parametrize(
    "bad",
    [
        lambda dog: dog.set_torques([1, 2, 3]),
        lambda dog: dog.set_torques([1, 2, 3, math.inf]),
        lambda dog: dog.set_twist(math.nan, 0),
        lambda dog: dog.set_ackermann(1, math.nan),
        lambda dog: dog.set_steering([0.3]),
        lambda dog: dog.set_brake(math.nan),
        lambda dog: dog.set_brake(1.5),
    ],
)
def test_a_bad_message_changes_nothing_and_is_not_a_live_command(bad):
    dog = watchdog()
    dog.set_torques([50] * 4)
    before = dog.request(STILL)
    dog.advance(0.4)
    with pytest.raises(InputError):
        bad(dog)
    assert dog.request(STILL) == before
    dog.advance(0.2)
    assert is_parked(dog)


def test_brake_and_steering_hold_but_do_not_keep_a_command_alive():
    dog = watchdog()
    dog.set_torques([50] * 4)
    dog.advance(0.4)
    dog.set_brake(0.3)
    dog.set_steering([0.2, 0.1])
    dog.advance(0.2)
    assert is_parked(dog)
    dog.set_torques([50] * 4)
    assert dog.request(STILL) == ((50,) * 4, (0.2, 0.1), 0.3)


def test_a_parked_vehicle_stays_parked_with_no_timeout_until_the_next_command():
    dog = watchdog(timeout=0)
    dog.set_torques(STILL)
    dog.set_brake(1.0)
    dog.set_brake(0.0)
    assert is_parked(dog)
    dog.set_torques(STILL)
    assert dog.request(STILL).brake == 0


def test_a_stop_that_times_out_is_not_reported():
    dog = watchdog()
    dog.set_twist(0.0, 0.0)
    assert not dog.advance(1.0)


def test_a_timeout_leaves_the_steering_where_it_was():
    dog = watchdog()
    dog.set_twist(2.0, 0.2)
    steering = dog.request(STILL).steering
    dog.advance(1.0)
    assert dog.request(STILL).steering == steering != (0, 0)


def test_an_ackermann_command_steers_at_a_standstill():
    dog = watchdog()
    dog.set_ackermann(0.0, 0.2)
    left, right = dog.request(STILL).steering
    assert (1 / math.tan(left) + 1 / math.tan(right)) / 2 == pytest.approx(1 / math.tan(0.2))


@pytest.mark.parametrize(("speed", "yaw_rate"), [(1e308, 1e308), (-1e308, 1.0), (5e-324, 1e308)])
def test_extreme_finite_twists_give_finite_requests(speed, yaw_rate):
    dog = watchdog()
    dog.set_twist(speed, yaw_rate)
    request, twist = dog.request(STILL), dog.ideal_twist()
    assert all(map(math.isfinite, (*request.torques, *request.steering, request.brake)))
    assert abs(twist.speed) <= 15.28
    assert abs(twist.yaw_rate) <= abs(twist.speed) / 5.9


def test_in_ideal_mode_a_brake_or_a_timeout_is_a_zero_twist():
    dog = watchdog()
    dog.set_twist(2.0, 0.2)
    assert dog.ideal_twist() == Velocity(2.0, 0.2)
    dog.set_brake(0.5)
    assert dog.ideal_twist() == Velocity(0)
    dog.set_brake(0.0)
    dog.advance(0.6)
    assert dog.ideal_twist() == Velocity(0)
