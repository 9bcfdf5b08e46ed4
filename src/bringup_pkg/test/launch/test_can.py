"""Wheel speeds by topic, and can.launch.py with a computer on a pseudo-terminal."""

import math
import os
import pty
import select
import subprocess
import tty

import pytest
from rig import EFFORTS, PATIENCE, STEERING, array, twist
from sensor_msgs.msg import JointState
from simulation_interfaces.srv import ResetSimulation
from std_msgs.msg import String

from panter_common.names import WHEEL_JOINTS

WHEEL_SPEEDS = "velocity_controller/commands"
# A demand of 253 is 6541.9 rpm, through a gear of 15.
WHEEL_SPEED_PER_DEMAND = 6541.9 / 60 * math.tau / 15 / 253


def wheels(probe, field, **commands):
    message = probe.record({"joint_states": JointState}, 0.1, **commands)["joint_states"][-1]
    return [getattr(message, field)[message.name.index(name)] for name in WHEEL_JOINTS]


class SerialBus:
    """The computer's end of an slcan bus."""

    def __init__(self):
        self.ours, self.theirs = pty.openpty()
        tty.setraw(self.theirs)
        self.arguments, self._text = {"interface": "slcan", "channel": os.ttyname(self.theirs)}, ""

    def send(self, *frames):
        """Sends frames in cansend's notation. One with an "n" goes to both drives."""
        for frame in (each.replace("n", n) for each in frames for n in "12"[: 1 + ("n" in each)]):
            identifier, data = frame.split("#")
            os.write(self.ours, f"t{identifier}{len(data) // 2}{data}\r".encode())

    def has_carried(self, frame):
        while select.select([self.ours], [], [], 0)[0]:
            self._text += os.read(self.ours, 65536).decode()
        identifier, data = frame.split("#")
        return f"t{identifier}{len(data) // 2}{data}\r" in self._text


@pytest.fixture
def bus():
    for library in ("can", "canopen", "cantools"):
        pytest.importorskip(library)
    bus = SerialBus()
    yield bus
    os.close(bus.ours)
    os.close(bus.theirs)


def test_each_motor_holds_the_speed_that_the_topic_gives_it(start, watch):
    start("torque", world="slope:10").ready()
    probe = watch()
    turn = {WHEEL_SPEEDS: array(5.5, 6.2, 5.4, 6.1), STEERING: array(0.21, 0.19)}
    probe.run(4.0, turn)
    assert wheels(probe, "velocity", send=turn) == pytest.approx([5.5, 6.2, 5.4, 6.1], rel=0.01)
    torques = {EFFORTS: array(90, 90, 90, 90)}
    probe.run(1.0, torques)
    assert wheels(probe, "effort", send=torques) == pytest.approx([90] * 4, abs=0.1)
    probe.run(3.0, {WHEEL_SPEEDS: array(-3, -3, -3, -3)})
    assert probe.speed < -0.9
    probe.run(3.0)
    assert probe.drift(1.0) < 0.005, "it brakes when the commands stop"


def test_keys_reach_the_bus_and_frames_drive_it_until_a_reset(bus, screen, start, watch):
    launch, probe = start("can", screen, teleop="true", **bus.arguments).ready(), watch()
    panels = probe.listen(String, "_plant/can/panel", 1)
    probe.until(lambda: bus.has_carried("286#2000000000C00000"))
    typing = "search --sync --name teleop$ mousemove --window %1 9 9 type ga"
    subprocess.run(["xdotool", *typing.split()], env=os.environ | screen, check=True, timeout=60)
    probe.until(lambda: bus.has_carried("286#2200000000C00000"))
    probe.until(lambda: bus.has_carried("186#008C004C00000000"))

    bus.send("20n#00", "60n#2B00500234120000", "30n#0000", "60n#2F00280000000000")
    probe.until(lambda: bus.has_carried("582#6000280000000000"))
    bus.send("20n#07", "301#1E05", "302#2105")
    probe.catch_up()
    # The computer is quiet from here on, and a command by topic is refused.
    probe.run(5.0, {"cmd_vel": twist(0)})
    expected = [demand * WHEEL_SPEED_PER_DEMAND for demand in (30, 33, 30, 33)]
    assert wheels(probe, "velocity") == pytest.approx(expected, rel=0.01)
    radius = 2.20486 / math.tan(math.atan(2.20486 / 5.906) * 0.4)
    assert probe.speed / probe.yaw_rate == pytest.approx(radius, rel=0.06)
    assert "takes its commands from the CAN bus" in launch.log
    assert "operational      forward   33   302#2105" in panels[-1].data

    bus.send("201#00")
    probe.until(lambda: "neutral" in panels[-1].data)
    probe.run(1.0)
    assert wheels(probe, "effort")[::2] == pytest.approx([0, 0], abs=0.01)

    probe.call(ResetSimulation, "/reset_simulation")
    probe.until(lambda: "parked until a start" in panels[-1].data)
    probe.run(2.0)
    assert probe.drift(1.0) < 0.005

    bus.send("701#00")
    assert launch.process.wait(PATIENCE) != 0
    assert "has drive 1 on it already" in launch.log and launch.leftovers() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"interface": "socketcan", "channel": "no_such_can"}, "add dev no_such_can type vcan"),
        ({"channel": "/dev/null"}, "give allow_hardware:=true"),
        ({"command_timeout": 0.5}, "a drive holds its last demand"),
    ],
)
def test_a_bad_bus_stops_the_launch_before_anything_starts(bus, start, arguments, message):
    launch = start("can", **bus.arguments | arguments)
    assert launch.process.wait(PATIENCE) != 0
    assert message in launch.log and "process started" not in launch.log_file
