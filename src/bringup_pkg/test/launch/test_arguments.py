"""What a launch accepts, and what it refuses before anything starts."""

import os
import re
import subprocess

import pytest
from rig import PATIENCE

from bringup_pkg import navigation
from panter_common.errors import InputError

WORLD = {"world", "surface", "gui", "paused", "step", "real_time_factor", "seed"}
VEHICLE = {"vehicle", "x", "y", "z", "yaw", "rviz", "teleop", "namespace"}
VEHICLE |= {"command_timeout", "odom_tf", "map_tf", "rviz_config"}


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("velocity", WORLD | VEHICLE | {"ideal"}),
        ("proyect_vel", WORLD | VEHICLE | {"ideal"}),
        ("torque", WORLD | VEHICLE),
        ("proyect", WORLD | VEHICLE),
        ("can", WORLD | VEHICLE | {"interface", "channel", "allow_hardware"}),
        ("world", WORLD),
        ("spawn", VEHICLE | {"mode"}),
        ("rviz", {"namespace", "rviz_config"}),
    ],
)
def test_launch_arguments_keep_their_names_and_defaults(file, names):
    command = ["ros2", "launch", "bringup_pkg", f"{file}.launch.py", "--show-args"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    defaults = dict(re.findall(r"'(\w+)':\n.*\n *\(default: '(.*)'\)", shown))
    assert set(defaults) == names
    pinned = {"world": "rough", "surface": "", "command_timeout": "0.5", "step": "0.005"}
    pinned |= dict.fromkeys(("gui", "rviz", "teleop", "odom_tf", "map_tf"), "true")
    if file == "can":
        pinned |= {"interface": "socketcan", "channel": "can0", "allow_hardware": "false"}
        pinned["command_timeout"] = "0"
    assert all(defaults[name] == pinned[name] for name in names & pinned.keys())


def test_programs_keep_their_names():
    command = ["ros2", "pkg", "executables", "control_pkg"]
    programs = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    public = {"teleop_velocity", "teleop_torque", "controlVelocidad", "keyboardcontrolTorque"}
    assert public | {"follow_route", "teleop_can"} <= set(programs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"world": "rampz"}, 'Did you mean "ramps"?'),
        ({"surface": "lava"}, "dry_asphalt, wet_asphalt"),
        ({"vehicle": "heavy.yaml"}, "heavy.yaml:2"),
        ({"step": "0.003"}, "does not divide"),
        ({"x": "nan"}, 'x:=nan: "nan" is not a number'),
        ({"world": "rough", "x": "5000"}, "off rough. Keep the vehicle on its ground, within"),
        ({"command_timeout": "-1"}, "must be 0 or more"),
        ({"teleop": "maybe"}, "teleop:=maybe must be true or false"),
        ({"namespace": "${1+1}"}, "must start with a letter"),
        ({"seed": "1.5"}, "whole number"),
        ({"rviz": "true", "rviz_config": "lost.rviz"}, "lost.rviz: cannot read it"),
        ({"surfce": "ice"}, 'Did you mean "surface"?'),
    ],
)
def test_a_bad_argument_stops_the_launch_before_anything_starts(
    start, tmp_path, arguments, message
):
    (tmp_path / "heavy.yaml").write_text("payload:\n  mass: -5\n")
    launch = start("velocity", **arguments)
    assert launch.process.wait(PATIENCE) != 0
    assert message in launch.log
    assert "process started" not in launch.log_file and "Traceback" not in launch.log


def test_a_spawn_with_no_world_says_what_to_start(start):
    launch = start("spawn")
    assert launch.process.wait(PATIENCE) != 0
    assert "First start world.launch.py" in launch.log


def test_without_nav2_its_launch_says_what_to_install(monkeypatch):
    monkeypatch.setattr(navigation, "is_installed", lambda package: package != "nav2_smac_planner")
    with pytest.raises(
        InputError, match=rf"sudo apt install ros-{os.environ['ROS_DISTRO']}-navigation2$"
    ):
        navigation.check_installed()
