"""RViz, the sliders and the Gazebo window, as a user sees them.

RViz logs a plugin or a mesh that it cannot load. A display's other errors, such as a missing
transform, show only as the colour of its name, so the tests look at the screen.
"""

import functools
import json
import math
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from ament_index_python.packages import get_package_prefix
from rig import PATIENCE, gazebo_command, position, twist
from scipy import ndimage
from sensor_msgs.msg import JointState

from panter_common.gazebo import GAZEBO
from panter_description.export.urdf import RVIZ

COMPLAINT = re.compile(r"\[rviz2-\d+\].*(\[(ERROR|WARN)\]|Error|Warning|Could not|[Ff]ailed)")
# The colours of a display's name when it is well, and when it has a warning or an error.
WELL, WARNING, ERROR = (40, 120, 197), (192, 128, 0), (192, 32, 32)


class Desk:
    def __init__(self, screen, folder):
        self.environment, self._file = {**os.environ, **screen}, folder / "Xvfb_screen0"

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self.environment, timeout=PATIENCE, text=True)

    def parent(self, window):
        command = ["xwininfo", "-int", "-children", "-id", window]
        tree = subprocess.check_output(command, env=self.environment, text=True)
        return re.search(r"Parent window id: (\d+)", tree)[1]

    def move(self, title, x):
        # A search fails if any window closes meanwhile, as RViz's splash screen does.
        search = ["xdotool", "search", "--onlyvisible", "--name", title]
        look = functools.partial(subprocess.run, search, env=self.environment, capture_output=True)
        until(lambda: look().returncode == 0)
        time.sleep(1)
        found = int(look().stdout.split()[-1])
        self.xdotool("windowmove", found, x, 0, "windowraise", found)

    def picture(self):
        pixels = np.frombuffer(self._file.read_bytes()[-1600 * 1000 * 4 :], np.uint8)
        return pixels.reshape(1000, 1600, 4)[..., 2::-1].astype(int)

    def names_in(self, colour):
        """The pixels of this colour among the displays' names, which lie right of their icons."""
        return np.count_nonzero(abs(self.picture()[60:680, 46:160] - colour).max(axis=-1) < 12)

    def scene(self):
        """How many pixels of RViz's 3D view each thing has."""
        red, green, blue = np.moveaxis(self.picture()[80:740, 400:1160], -1, 0)
        shown = {
            "vehicle": (red > 150) & (green > red / 3) & (green < red / 1.8) & (blue < red / 5),
            "ground": (red > green) & (green > red / 1.5) & (green > 1.2 * blue) & (blue > 30),
            "forces": (red > 90) & (blue > 70) & (green < 30),
            "odometry": (red > 100) & (green < 20) & (blue < 20),
            "route": (blue > 200) & (red < 30) & (green < 90),
        }
        # The IMU's axes are red and blue too, so the odometry and the route count only outside the
        # rectangle that holds the vehicle's body.
        for body in ndimage.find_objects(ndimage.minimum_filter(shown["vehicle"], 5).astype(int)):
            shown["odometry"][body] = shown["route"][body] = False
        return {name: np.count_nonzero(pixels) for name, pixels in shown.items()}

    def is_well(self, **least):
        scene = self.scene()
        has_faults = self.names_in(ERROR) or self.names_in(WARNING)
        shows = all(scene[name] >= count for name, count in least.items())
        return shows and self.names_in(WELL) > 100 and not has_faults


@pytest.fixture
def desk(screen, tmp_path):
    return Desk(screen, tmp_path)


@pytest.fixture
def window_manager(desk):
    if not (shutil.which("openbox") and shutil.which("xwininfo")):
        pytest.skip("this needs a window manager. Run: sudo apt install openbox x11-utils")
    with subprocess.Popen(["openbox"], env=desk.environment) as manager:
        yield
        manager.terminate()


def until(condition, wait=lambda: time.sleep(0.5)):
    deadline = time.monotonic() + PATIENCE / 2
    while not condition():
        assert time.monotonic() < deadline, "RViz never showed it"
        wait()


def test_rviz_shows_the_vehicle_its_forces_and_the_ground_as_it_drives_away(
    screen, desk, start, watch
):
    launch, probe = start("velocity", screen, world="rough", rviz="true").ready(), watch()
    desk.move("RViz$", 0)
    probe.until(lambda: math.hypot(*position(probe.truth)[:2]) > 20, {"cmd_vel": twist(4, 0.1)})
    until(
        lambda: desk.is_well(vehicle=2000, ground=100_000, forces=1000, odometry=30),
        lambda: probe.run(0.5),
    )
    assert not COMPLAINT.search(launch.log_file)


def test_a_late_rviz_shows_a_namespaced_vehicle_its_sensors_and_its_route(screen, desk, start):
    start("velocity", screen, world="rescue", vehicle="rescue", namespace="alfa").ready()
    program = get_package_prefix("control_pkg") + "/lib/control_pkg/follow_route"
    command = [program, "--ros-args", "-r", "__ns:=/alfa", "-p", "route:=rescue"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as follower:
        try:
            assert any("Following a route" in line for line in follower.stderr)
            late = start("rviz", screen, namespace="alfa")
            desk.move("RViz$", 0)
            until(lambda: desk.is_well(vehicle=2000, ground=100_000, forces=1000, route=500))
        finally:
            follower.terminate()
    assert not COMPLAINT.search(late.log_file)
    unknown = start("rviz", screen, namespace="bravo")
    assert unknown.process.wait(PATIENCE) != 0 and "one of these: alfa" in unknown.log


def test_the_model_view_is_well_and_its_sliders_move_every_joint(screen, desk, start, watch):
    launch, probe = start("view", screen, package="description_pkg"), watch()
    joints = probe.listen(JointState, "joint_states")
    desk.move("RViz$", 0)
    desk.move("Joint State Publisher", 1250)
    until(lambda: desk.is_well(vehicle=5000))
    probe.until(lambda: joints)
    assert len(joints[-1].name) == 10 and not any(np.round(joints[-1].position, 3))
    desk.xdotool("mousemove", 1300, 20, "click", 1)  # Randomize
    probe.until(lambda: all(np.round(joints[-1].position, 6)))
    assert not COMPLAINT.search(launch.log_file)
    assert launch.ctrl_c() == 0 and len(launch.log.splitlines()) < 6


def test_these_checks_notice_a_missing_frame_and_a_missing_plugin(screen, desk, start, tmp_path):
    start("view", package="description_pkg")
    view = yaml.safe_load((RVIZ / "view.rviz").read_text())
    displays = view["Visualization Manager"]["Displays"]
    displays[1]["TF Prefix"] = "nobody"
    log = tmp_path / "rviz.log"

    def opened(condition):
        (tmp_path / "bad.rviz").write_text(yaml.safe_dump(view))
        command = ["rviz2", "-d", tmp_path / "bad.rviz"]
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=desk.environment, stderr=output) as rviz,
        ):
            try:
                desk.move("RViz$", 0)
                until(condition)
            finally:
                rviz.kill()

    opened(lambda: desk.names_in(ERROR) > 20 and desk.names_in(WELL) > 20)
    displays[0]["Class"] = "nobody/Grid"
    opened(lambda: any(COMPLAINT.search(f"[rviz2-1] {x}") for x in log.read_text().splitlines()))


def test_the_gazebo_window_follows_the_vehicle(screen, start, watch):
    start("velocity", screen, gui="true", namespace="alfa").ready()
    probe = watch("alfa")
    probe.until(lambda: position(probe.truth)[0] > 25, {"cmd_vel": twist(5)})

    def distance():
        echoed = gazebo_command("topic", "-e", "-n", "1", "--json-output", "-t", "/gui/camera/pose")
        camera = json.loads(echoed.splitlines()[0])["position"]
        return math.dist([camera[axis] for axis in "xyz"], position(probe.truth))

    until(lambda: distance() < 8, probe.catch_up)


def test_the_teleop_opens_in_front_and_the_simulation_outlives_its_viewers(
    screen, desk, window_manager, start, watch
):
    launch = start("velocity", screen, gui="true", rviz="true", teleop="true").ready()
    probe = watch()
    probe.until(lambda: probe.node.count_publishers("/cmd_vel"))
    for title in (f"^{GAZEBO.window_title}$", "RViz$"):
        desk.xdotool("search", "--sync", "--onlyvisible", "--name", title)
    probe.run(2.0)
    terminal = desk.xdotool("getactivewindow").strip()
    assert desk.xdotool("getwindowname", terminal).strip() == "panter teleop"
    desk.xdotool("mousemove", "--sync", "--window", terminal, 200, 120)
    # xdotool may name the frame that the window manager puts round the terminal.
    under_pointer = desk.xdotool("getmouselocation").split("window:")[1].strip()
    assert under_pointer in (terminal, desk.parent(terminal)), "another window covers it"
    desk.xdotool("mousemove", 1599, 999, "type", "w")
    probe.until(lambda: probe.speed > 0.9)

    rviz = launch.find("rviz2/rviz2")
    saves_into = Path(rviz.cmdline()[rviz.cmdline().index("-d") + 1])
    rviz.kill()
    launch.find(f"{GAZEBO.command[1]} -g").kill()
    launch.wait_for("rviz2 died").wait_for("gazebo_window died")
    desk.xdotool("type", "s")
    probe.until(lambda: probe.speed < -0.9)
    assert "To open it again: ros2 launch bringup_pkg rviz.launch.py" in launch.log
    assert launch.ctrl_c() == 0
    assert saves_into.exists() and saves_into.is_relative_to(screen["XDG_CONFIG_HOME"])


def test_rviz_config_opens_the_users_own_view(screen, desk, start, tmp_path):
    shutil.copy(RVIZ / "view.rviz", tmp_path / "mi vista.rviz")
    start("velocity", screen, rviz="true", rviz_config="mi vista.rviz").ready()
    desk.move("mi vista.rviz.*RViz$", 0)
    until(lambda: desk.is_well(vehicle=5000))
