"""The faults of the original workspace and of other simulators, and processes that die."""

import itertools
import math
import os
import re
import subprocess
import time

import pytest
from rig import EFFORTS, PATIENCE, array, ask_world, position, stamp, twist

FORWARD = {"cmd_vel": twist(2)}


def set_paused(paused):
    """What the window's Play and Pause button sends."""
    ask_world("control", "WorldControl", f"pause: {str(paused).lower()}")


@pytest.mark.parametrize("file", ["proyect", "proyect_vel"])
def test_with_no_display_the_default_launch_says_how_to_drive_and_ctrl_c_leaves_nothing(
    start, file
):
    launch = start(file, world=None, gui=None, rviz=None, teleop=None).ready()
    mode = "torque" if file == "proyect" else "velocity"
    assert f"ros2 run control_pkg teleop_{mode}" in launch.log
    assert len(launch.processes()) >= 6
    assert len(launch.log.splitlines()) < 10 < len(launch.log_file.splitlines())
    assert launch.ctrl_c() == 0
    assert launch.leftovers() == []
    assert len(launch.log.splitlines()) < 10
    # A node that gets the terminal's SIGINT and then the launch's may end by that signal itself.
    crash = "Traceback|Stack trace|terminate called|has died(?!.*exit code -2,)"
    assert not re.search(crash, launch.log_file)


def test_a_launch_that_is_killed_outright_leaves_nothing_and_the_next_one_starts(start):
    launch = start("velocity").ready()
    assert launch.processes()
    launch.process.kill()
    assert launch.leftovers() == []
    start("velocity").ready()


@pytest.mark.parametrize(
    ("name", "command_line"),
    [
        ("gazebo_server", "world.sdf"),
        ("clock_bridge", "clock_bridge"),
        ("vehicle_bridge", "vehicle_bridge"),
        ("robot_state_publisher", "robot_state_publisher --ros-args -r __ns"),
        ("world_publisher", "world_publisher"),
        ("drive", "control_pkg/drive"),
        ("sensors", "control_pkg/sensors"),
    ],
)
def test_a_process_that_dies_ends_the_launch_and_is_named(start, name, command_line):
    launch = start("velocity").ready()
    launch.find(command_line).kill()
    assert launch.process.wait(PATIENCE) != 0
    assert f"{name} died" in launch.log and "launch.log" in launch.log
    assert launch.leftovers() == []


@pytest.mark.parametrize("ideal", ["false", "true"])
def test_the_vehicle_stops_when_the_drive_node_hangs(start, watch, ideal):
    launch, probe = start("velocity", ideal=ideal, command_timeout=0).ready(), watch()
    probe.until(lambda: probe.speed > 1.5, FORWARD)
    probe.run(2.0)
    assert probe.speed > 1.5, "with command_timeout:=0 the last command holds"
    drive = launch.find("control_pkg/drive")
    drive.suspend()
    probe.run(3.0)
    drift = probe.drift(1.0)
    drive.resume()
    assert drift < 0.005


def test_paused_waits_longer_than_any_controller_timeout_then_drives(start, watch):
    launch = start("torque", paused="true").wait_for("wait_for_clock")
    time.sleep(12)
    assert " is ready" not in launch.log
    set_paused(False)
    launch.ready()
    probe = watch()
    probe.until(lambda: probe.speed > 1, {EFFORTS: array(100, 100, 100, 100)})
    set_paused(True)
    time.sleep(3)
    probe.catch_up()
    set_paused(False)
    probe.until(lambda: probe.speed > 3, {EFFORTS: array(100, 100, 100, 100)})
    assert "died" not in launch.log


@pytest.mark.parametrize(("file", "ideal"), [("torque", None), ("velocity", "true")])
def test_started_on_a_slope_it_does_not_roll(start, watch, file, ideal):
    probe = watch()
    start(file, world="slope:30", ideal=ideal).ready()
    probe.run(2.0)
    assert probe.drift(3.0) < 0.002
    # The body pitches on its springs and tyres, which moves base_footprint a little.
    assert math.hypot(*position(probe.truth)[:2]) < 0.03


def test_speed_saturates_at_the_true_top_speed_and_steering_at_the_tightest_turn(start, watch):
    start("velocity", surface="dry_asphalt").ready()
    probe = watch()
    probe.run(5.0, {"cmd_vel": twist(1.5, 9)})
    assert probe.speed / probe.yaw_rate == pytest.approx(5.9, rel=0.05)
    probe.run(12.0, {"cmd_vel": twist(99)})
    assert probe.speed == pytest.approx(15.28, rel=0.02)


def test_a_flood_with_nan_and_infinity_neither_stops_nor_poisons_it(start, watch):
    launch, probe = start("velocity").ready(), watch()
    messages = [twist(2), twist(math.nan), twist(2, math.inf), twist(2), twist(-math.inf)]
    flood = itertools.cycle(messages)
    probe.publish("cmd_vel", twist(0))
    timer = probe.node.create_timer(0.001, lambda: probe.publish("cmd_vel", next(flood)))
    probe.run(5.0)
    timer.cancel()
    assert probe.speed == pytest.approx(2, rel=0.02)
    probe.run(3.0, {"cmd_vel": twist(math.nan)})
    assert abs(probe.speed) < 0.01
    probe.run(4.0, {"cmd_vel": twist(-1)})
    assert probe.speed == pytest.approx(-1, rel=0.02)
    assert 0 < launch.log.count("Refused a message on /cmd_vel") < 100


def test_two_domains_do_not_hear_each_other(start, watch):
    other = int(os.environ["ROS_DOMAIN_ID"]) + 1
    start("velocity").ready()
    start("velocity", {"ROS_DOMAIN_ID": str(other)}).ready()
    here, there = watch(), watch(domain=other)
    here.until(lambda: position(here.truth)[0] > 2, FORWARD)
    there.run(1.0)
    assert max(abs(position(truth)[0]) for truth in there.truths) < 0.03
    for probe in (here, there):
        times = list(map(stamp, probe.truths))
        assert times == sorted(times)


def test_a_second_simulation_in_one_domain_is_refused_and_the_first_goes_on(start, watch):
    start("velocity").ready()
    second = start("torque")
    assert second.process.wait(PATIENCE) != 0
    assert "running already" in second.log
    probe = watch()
    probe.until(lambda: probe.speed > 1, FORWARD)


def test_a_spanish_user_with_an_awkward_home_drives_the_same_circle(start, watch, tmp_path):
    home = tmp_path / "José María"
    (home / "locales").mkdir(parents=True)
    locale = ["localedef", "-i", "es_ES", "-f", "UTF-8", home / "locales" / "es_ES.UTF-8"]
    subprocess.run(locale, check=True)
    (home / "mi vehículo.yaml").write_text("payload:\n  mass: 20.5\n")
    environment = {"LC_ALL": "es_ES.UTF-8", "LOCPATH": str(home / "locales")}
    environment |= {"HOME": str(home), "TMPDIR": str(home), "XDG_CACHE_HOME": str(home)}
    start("velocity", environment, vehicle=home / "mi vehículo.yaml", x="1,5", y="-2.5").ready()
    probe = watch()
    assert position(probe.truth)[:2] == pytest.approx((1.5, -2.5), abs=0.02)
    probe.run(6.0, {"cmd_vel": twist(2, 0.2)})
    assert (probe.speed, probe.yaw_rate) == pytest.approx((2, 0.2), rel=0.03)
