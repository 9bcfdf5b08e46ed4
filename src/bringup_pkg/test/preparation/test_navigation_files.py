"""What navigation.launch.py writes for Nav2, checked with no ROS."""

import math
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
import yaml

from bringup_pkg.preparation.files import write_vehicle
from bringup_pkg.preparation.navigation import check_navigable, write_navigation
from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import SpawnSettings
from panter_common.errors import InputError

CONFIG = Path(__file__).parents[2] / "config"
ARGUMENTS = dict.fromkeys(("namespace", "x", "y", "z", "yaw"), "") | {"mode": "velocity"}
ARGUMENTS |= {"command_timeout": "0.5", "odom_tf": "false", "map_tf": "false"}


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    world = {"world": "flat", "surface": "dry_dirt", "seed": "0", "step": "0.005"}
    session = Session.start(world, renders=True)
    yield session
    session.close()


@pytest.fixture
def spawn_of(session, tmp_path):
    def spawn_of(text, **arguments):
        (tmp_path / "v.yaml").write_text(text)
        given = ARGUMENTS | {"vehicle": str(tmp_path / "v.yaml")} | arguments
        return SpawnSettings.parse(given, session.world_settings.world)

    return spawn_of


def nav2_of(session, spawn, index=0):
    """Returns the parameters for all distributions, or with index 1 those for the sourced one."""
    write_vehicle(session, spawn, CONFIG)
    files = write_navigation(session, spawn, (0.0,) * 6, None, CONFIG)
    nodes = yaml.safe_load(files.nav2[index].read_text())
    return {name.split("/")[-1]: node["ros__parameters"] for name, node in nodes.items()}


def test_the_footprint_the_turning_radius_and_the_speed_are_the_vehicles(session, spawn_of):
    text = "steering: {max_angle: 0.25}\nmotors: {top_speed: 1.2}\ngeometry: {track: 1.8}"
    nav2 = nav2_of(session, spawn_of(text, namespace="alfa"))
    # The inner wheel is at full lock.
    tightest = 2.2 / math.tan(0.25) + 1.8 / 2
    assert 1.1 < nav2["planner_server"]["GridBased"]["minimum_turning_radius"] / tightest < 1.4
    assert nav2["controller_server"]["FollowPath"]["desired_linear_vel"] == pytest.approx(1.2)
    corners = np.array(yaml.safe_load(nav2["local_costmap"]["footprint"]))
    assert corners[:, 1].max() > 0.9 and corners[:, 0].max() > 2.2 and corners[:, 0].min() < -0.3
    assert nav2["local_costmap"]["robot_base_frame"] == "alfa/base_planar"
    tree = ET.parse(nav2["bt_navigator"]["default_nav_to_pose_bt_xml"])
    assert {"BackUp", "Spin"} & {element.tag for element in tree.iter()} == {"BackUp"}


@pytest.mark.parametrize("distribution, separator", [("humble", "/"), ("jazzy", "::")])
def test_each_distribution_gets_its_own_plugin_names(
    session, spawn_of, monkeypatch, distribution, separator
):
    monkeypatch.setenv("ROS_DISTRO", distribution)
    nav2 = nav2_of(session, spawn_of("sensors: {lidar: {enabled: true}}"), 1)
    assert nav2["behavior_server"]["wait"]["plugin"] == f"nav2_behaviors{separator}Wait"
    # Jazzy refuses to load its own behaviour tree nodes a second time.
    assert ("bt_navigator" in nav2) == (distribution == "humble")


def test_jazzys_controller_searches_three_poses_even_if_the_planner_takes_long_steps(
    session, spawn_of, monkeypatch
):
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    nav2 = nav2_of(session, spawn_of("steering: {max_angle: 0.15}"), 1)
    # The planner turns by at least 5 degrees in each step, on no less than the turning radius.
    step = 2.2 / math.tan(0.15) * math.radians(5)
    assert nav2["controller_server"]["FollowPath"]["max_robot_pose_search_dist"] > 2 * step


@pytest.mark.parametrize(
    "text, arguments, cause",
    [
        ("sensors: {gnss: {enabled: false}}", {}, "sensors.gnss.enabled"),
        ("payload: {mass: 0}", {"command_timeout": "0"}, "drive on if Nav2 died"),
        ("payload: {mass: 0}", {"odom_tf": "true"}, "Leave out odom_tf"),
    ],
)
def test_what_cannot_navigate_is_refused(spawn_of, text, arguments, cause):
    with pytest.raises(InputError, match=cause):
        check_navigable(spawn_of(text, **arguments), renders=True)


@pytest.mark.parametrize("max_range", [5, 12, 28, 80])
def test_a_bearing_with_no_return_clears_and_is_not_marked(session, spawn_of, max_range):
    nav2 = nav2_of(
        session, spawn_of(f"sensors: {{lidar: {{enabled: true, max_range: {max_range}}}}}")
    )
    # Nav2 1.1.20 puts it here (ObstacleLayer::laserScanValidInfCallback).
    empty_point = max_range - 0.0001
    for costmap in ("local_costmap", "global_costmap"):
        scan = nav2[costmap]["obstacle_layer"]["scan"]
        assert scan["inf_is_valid"]
        # The centimetres allow for float32 and for the motion during a scan.
        assert 0.9 * min(max_range, 25) < scan["obstacle_max_range"] < empty_point - 0.05
        assert scan["raytrace_max_range"] >= scan["obstacle_max_range"]
