import math

import pytest

from panter_control.control.commands import Torque, Velocity
from panter_control.teleop.keys import TeleopState
from panter_control.teleop.panel import panel
from panter_description.vehicle_file.reader import load_vehicle

WHEELBASE = 2.20486


def pressed(mode, typed):
    return TeleopState.of(load_vehicle(), mode).press(typed)


@pytest.mark.parametrize(
    ("key", "direction", "side"),
    [("w", 1, 0), ("a", 1, 1), ("d", 1, -1), ("s", -1, 0), ("z", -1, 1), ("c", -1, -1)],
)
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_motion_keys_follow_the_table_in_either_case(key, direction, side, case):
    assert pressed("torque", case(key)).command == Torque(50 * direction, 0.1927 * side)
    velocity = pressed("velocity", case(key)).command
    assert velocity.speed == direction
    # Backward with the wheels to the left, the nose swings to the right.
    assert velocity.yaw_rate == pytest.approx(direction * side * math.tan(0.1927) / WHEELBASE)


def test_x_brakes_and_never_drives():
    assert pressed("torque", "w+++x").command == Torque(0, brake=1)
    assert pressed("velocity", "a+++x").command == Velocity(0)


def test_no_setting_key_brings_back_a_command_after_a_stop():
    assert pressed("velocity", "wx+-10").command == Velocity(0)


@pytest.mark.parametrize(("mode", "step", "most"), [("torque", 10, 480), ("velocity", 0.5, 15.28)])
def test_level_steps_between_zero_and_the_limit(mode, step, most):
    assert pressed(mode, "+").setpoint == pressed(mode, "").setpoint + step
    assert pressed(mode, "+" * 99).setpoint == most
    assert pressed(mode, "-" * 99).setpoint == 0


def test_steering_steps_between_straight_and_the_tightest_turn():
    assert pressed("torque", "1").steering == 0.2927
    assert pressed("torque", "0").steering == 0.0927
    assert pressed("torque", "000").steering == 0
    command = pressed("velocity", "11111a").command
    assert command.speed / command.yaw_rate == pytest.approx(5.9, abs=0.01)


def test_a_setting_changes_the_command_that_holds():
    assert pressed("torque", "w+").command == Torque(60)


@pytest.mark.parametrize("key", [" ", "\x03"])
def test_keys_typed_after_exit_do_not_drive(key):
    keys = pressed("velocity", f"w{key}w")
    assert keys.finished
    assert keys.command == Velocity(0)


def test_other_keys_change_nothing():
    assert pressed("torque", "wq\n\tñİ9") == pressed("torque", "w")


def test_panel_keeps_its_shape_whatever_the_readings():
    keys = pressed("torque", "a+")
    empty = panel(keys, {"load, N": [None] * 4})
    full = panel(keys, {"load, N": [-12345.6, 0, 1, 2100]})
    assert list(map(len, empty)) == list(map(len, full))
    assert "60 Nm" in "\n".join(full)
    assert full[-1].split()[-4:] == ["-12345.6", "0.0", "1.0", "2100.0"]
