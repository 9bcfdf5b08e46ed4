"""Keys typed into the teleop's real xterm."""

import math
import os
import subprocess

import pytest
from geometry_msgs.msg import Twist
from rig import EFFORTS, array, twist
from std_msgs.msg import Float64MultiArray

TURN = math.tan(0.1927) / 2.20486
MOTIONS = {"w": (1, 0), "a": (1, 1), "D": (1, -1), "s": (-1, 0), "Z": (-1, 1), "c": (-1, -1)}


def keyboard(screen, probe, topic):
    """A function that types into the xterm. With no window manager, keys follow the pointer."""

    def xdotool(*words):
        subprocess.run(["xdotool", *words], env={**os.environ, **screen}, check=True, timeout=60)

    def type_keys(keys):
        xdotool("type", "--", keys)
        probe.catch_up()

    xdotool("search", "--sync", "--name", "panter teleop", "mousemove", "--window", "%1", "9", "9")
    probe.until(lambda: probe.node.count_publishers(f"/{topic}"))
    return type_keys


def test_velocity_keys_then_a_users_node_then_a_killed_teleop(screen, start, watch):
    launch, probe = start("velocity", screen, teleop="true").ready(), watch()
    type_keys = keyboard(screen, probe, "cmd_vel")
    for key, (direction, side) in MOTIONS.items():
        type_keys(key)
        probe.run(3.0)
        assert probe.speed == pytest.approx(direction, abs=0.05), key
        assert probe.yaw_rate == pytest.approx(direction * side * TURN, abs=0.008), key
    type_keys("a+++-110")
    probe.run(4.0)
    assert probe.speed == pytest.approx(2.0, rel=0.03)
    lock = math.atan(2.20486 / 5.906)
    assert probe.yaw_rate == pytest.approx(2 * math.tan(lock - 0.1) / 2.20486, rel=0.04)
    type_keys("x")
    probe.run(3.0)
    assert probe.drift(1.0) < 0.005

    heard = probe.record({"cmd_vel": Twist}, 4.0, send={"cmd_vel": twist(1.5)})["cmd_vel"]
    assert {message.linear.x for message in heard} == {1.5}
    assert probe.speed == pytest.approx(1.5, rel=0.02)

    type_keys("w")
    probe.run(2.0)
    assert probe.speed > 1.5
    (teleop,) = launch.find("xterm").children()
    teleop.kill()
    probe.run(3.0)
    assert probe.drift(1.0) < 0.005


def test_torque_keys_and_x_holds_on_a_slope_with_no_timeout(screen, start, watch):
    launch = start("torque", screen, teleop="true", world="slope:5", command_timeout=0).ready()
    probe = watch()
    type_keys = keyboard(screen, probe, EFFORTS)
    efforts = probe.listen(Float64MultiArray, EFFORTS)
    type_keys("++++++-")
    for key, (direction, side) in MOTIONS.items():
        type_keys(key)
        probe.run(2.5)
        assert list(efforts[-1].data) == [100 * direction] * 4
        assert probe.speed * direction > 0.5, key
        assert probe.yaw_rate / probe.speed == pytest.approx(side * TURN, abs=0.012), key
        type_keys("x")
        probe.run(2.0)
    assert probe.drift(2.0) < 0.005

    probe.run(2.0, {EFFORTS: array(100, 100, 100, 100)})
    assert probe.speed > 0.5, "after x the brake is released for the user's own node"
    type_keys("w")
    type_keys(" ")
    launch.wait_for("teleop_torque has ended")
    probe.catch_up()
    probe.run(3.0)
    assert probe.drift(1.0) < 0.005
