import math
import os
import pty
import select
import signal
import termios

import pytest
from geometry_msgs.msg import Twist, Vector3, Wrench
from std_msgs.msg import Float64, Float64MultiArray


class Keyboard:
    """A teleop node under a pseudo-terminal."""

    def __init__(self, graph, mode):
        self.master, self.slave = pty.openpty()
        self.settings = termios.tcgetattr(self.slave)
        self.process = graph.start(f"teleop:{mode}_main", stdin=self.slave, stdout=self.slave)
        self._screen = ""
        graph.until(lambda: "waiting for a key" in self.screen())

    def type(self, keys):
        os.write(self.master, keys.encode())

    def screen(self):
        while select.select([self.master], [], [], 0)[0]:
            self._screen += os.read(self.master, 65536).decode()
        return self._screen


def until_silent(graph, messages):
    """Wait for half a second with no message, which is ten of the teleop's periods."""
    count = -1

    def silent():
        nonlocal count
        before, count = count, len(messages)
        return before == count

    graph.until(silent, lambda: graph.spin(0.5))


def test_velocity_teleop_is_silent_until_a_motion_key_and_after_x(graph):
    keyboard = Keyboard(graph, "velocity")
    twists = graph.listen(Twist, "cmd_vel")
    keyboard.type("++1\x1b[A\x1b[D\x1bOC")  # Settings and arrows are not motion keys.
    graph.until(lambda: "2.00 m/s" in keyboard.screen())
    graph.spin(0.3)
    assert twists == []

    keyboard.type("A")
    graph.until(lambda: len(twists) > 5)
    assert twists[-1].linear.x == 2.0
    assert twists[-1].angular.z == pytest.approx(2.0 * math.tan(0.2927) / 2.20486)

    keyboard.type("x+")
    until_silent(graph, twists)
    assert twists[-1] == Twist()
    twists.clear()
    keyboard.type(" ")
    assert keyboard.process.wait(30) == 0
    graph.spin(0.1)
    assert twists == []


def test_torque_teleop_steers_by_ackermann_then_brakes_and_releases(graph):
    keyboard = Keyboard(graph, "torque")
    efforts = graph.listen(Float64MultiArray, "effort_controller/commands")
    steering = graph.listen(Float64MultiArray, "steering_controller/commands")
    brakes = graph.listen(Float64, "brake")
    keyboard.type("z")
    graph.until(lambda: len(efforts) > 5 and len(steering) > 5)
    left, right = steering[-1].data
    assert list(efforts[-1].data) == [-50] * 4
    assert left > right > 0
    assert 1 / math.tan(right) - 1 / math.tan(left) == pytest.approx(1.166 / 2.20486)

    keyboard.type("x")
    until_silent(graph, efforts)
    assert list(efforts[-1].data) == [0] * 4
    assert [message.data for message in brakes[-2:]] == [1, 0]


@pytest.mark.parametrize("ending", [" ", "\x03", signal.SIGTERM, signal.SIGHUP])
def test_every_way_out_stops_the_vehicle_and_restores_the_terminal(graph, ending):
    keyboard = Keyboard(graph, "velocity")
    twists = graph.listen(Twist, "cmd_vel")
    keyboard.type("w")
    graph.until(lambda: twists)
    assert termios.tcgetattr(keyboard.slave) != keyboard.settings
    if isinstance(ending, str):
        keyboard.type(ending)
    else:
        keyboard.process.send_signal(ending)
    graph.until(lambda: keyboard.process.poll() is not None and twists[-1] == Twist())
    assert keyboard.process.returncode == 0
    assert termios.tcgetattr(keyboard.slave) == keyboard.settings
    assert keyboard.screen().endswith("\x1b[?25h\x1b[?1049l")


def test_panel_shows_each_wheels_wrench_without_scrolling(graph):
    keyboard = Keyboard(graph, "torque")
    for index, joint in enumerate(("ED_IZQ", "ED_DCH", "ET_IZQ", "ET_DCH")):
        topic = f"model/panter/{joint}_joint/sensor/force_torque_sensor/force_torque"
        publisher, wrench = graph.publisher(Wrench, topic), Wrench(force=Vector3(z=2001.0 + index))
        graph.until(
            lambda text=f"200{index + 1}.0": text in keyboard.screen(),
            lambda publisher=publisher, wrench=wrench: publisher.publish(wrench),
        )
    frames = keyboard.screen().split("\x1b[H")[1:]
    assert {frame.count("\n") for frame in frames[:-1]} == {frames[0].count("\n")}
    assert "force z, N 2001.0 2002.0 2003.0 2004.0" in " ".join(frames[-1].split())


def test_teleop_with_no_terminal_says_so_in_one_line(graph):
    assert graph.start("teleop:velocity_main").wait(60) == 2
    (line,) = graph.log.read_text().splitlines()
    assert "needs a terminal" in line
