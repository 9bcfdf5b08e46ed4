"""What a launch reads and writes, checked with no ROS. bringup_pkg's tests run the launches."""

import contextlib
import math
import tempfile
import xml.etree.ElementTree as ET
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from bringup_pkg.preparation.files import write_vehicle, write_world
from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import SpawnSettings
from bringup_pkg.preparation.view_files import persistent_view, user_view
from panter_common.display import can_render, has_display
from panter_common.errors import InputError, PanterWarning
from panter_common.gazebo import GAZEBO
from panter_worlds.ground.terrain import Terrain
from panter_worlds.running import network_environment, running_record
from panter_worlds.world import load_world
from panter_worlds.world_folder import write_world_folder

CONFIG = Path(__file__).parents[2] / "config"
WORLD = {"world": "flat", "surface": "gravel", "seed": "0", "step": "0.005"}
VEHICLE = dict.fromkeys(("vehicle", "namespace", "x", "y", "z", "yaw"), "")
VEHICLE |= {"mode": "velocity", "command_timeout": "0.5", "odom_tf": "true"}

PARTITION = GAZEBO.variable("PARTITION")


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delenv(PARTITION, raising=False)
    monkeypatch.setenv("ROS_DOMAIN_ID", "7")
    session = Session.start(WORLD, renders=True)
    yield session
    session.close()


def written(session, **arguments):
    spawn = SpawnSettings.parse(VEHICLE | arguments, session.world_settings.world)
    return write_vehicle(session, spawn, CONFIG)


def bridged(files):
    return {
        e["ros_topic_name"]: e["gz_topic_name"] for e in yaml.safe_load(files.bridge.read_text())
    }


@pytest.mark.parametrize(("given", "surface"), [("", "ice"), ("dry_dirt", "dry_dirt")])
def test_a_launch_has_its_world_folders_surface_by_default(session, tmp_path, given, surface):
    session.close()
    terrain = Terrain([[0, 0], [0, 0]], (-9, -9), (18, 18), default_surface="ice")
    write_world_folder(terrain, tmp_path / "site")
    arguments = WORLD | {"world": str(tmp_path / "site"), "surface": given}
    with contextlib.closing(Session.start(arguments, renders=False)):
        assert running_record()["surface"] == Session.join().world_settings.surface == surface


def test_a_spawn_joins_the_running_world_and_no_other(session, monkeypatch):
    assert Session.join().world_settings == session.world_settings
    with pytest.raises(InputError, match="running already"):
        Session.start(WORLD, renders=True)
    monkeypatch.setenv("ROS_DOMAIN_ID", "8")
    with pytest.raises(InputError, match="no simulation is running"):
        Session.join()


def test_gazebo_has_a_partition_for_each_ros_domain_unless_the_user_names_one(monkeypatch):
    monkeypatch.delenv(PARTITION, raising=False)
    monkeypatch.setenv("ROS_DOMAIN_ID", "0")
    assert PARTITION not in network_environment()
    monkeypatch.setenv("ROS_DOMAIN_ID", "10")
    assert network_environment()[PARTITION].endswith(":10")
    monkeypatch.setenv(PARTITION, "mine")
    assert network_environment()[PARTITION] == "mine"


def test_with_no_display_nothing_opens_or_renders(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert not has_display() and not can_render()


@pytest.mark.parametrize("namespace", ["2nd", "a b", "a/b", "a__b", "$(id)", "${1}", "..", "ñu"])
def test_a_namespace_that_ros_or_a_shell_would_misread_is_refused(session, namespace):
    with pytest.raises(InputError, match="must start with a letter"):
        written(session, namespace=namespace)


def test_pose_takes_decimal_commas(session):
    x, y, *_, yaw = written(session, x="1,5", y="-2.5", yaw="0,25").pose
    assert (x, y, yaw) == pytest.approx((1.5, -2.5, 0.25))


def test_one_sensor_entry_gives_the_frame_the_housing_the_sensor_and_the_bridge(session, tmp_path):
    file = tmp_path / "vehicle.yaml"
    file.write_text("sensors:\n  rear_eye: {type: camera, position: [-0.2, 0, 1.5], rate: 5}\n")
    files = written(session, vehicle=str(file), namespace="alfa")
    urdf = ET.parse(files.model)
    mount = urdf.find("joint/child[@link='rear_eye_link']/../origin").get("xyz")
    assert list(map(float, mount.split())) == [-0.2, 0, 1.5]
    assert urdf.find("link[@name='rear_eye_link']/visual") is not None
    sensor = urdf.find("gazebo[@reference='rear_eye_link']/sensor")
    assert float(sensor.findtext("update_rate")) == 5
    assert sensor.findtext("gz_frame_id") == "alfa/rear_eye_optical_frame"
    assert bridged(files)["rear_eye/image"] == sensor.findtext("topic")
    assert urdf.find("link[@name='lidar_link']") is None


def test_a_vehicle_that_is_spawned_again_shares_no_sensor_topic_with_the_first(session):
    def sensor_topics():
        urdf = ET.parse(written(session).model)
        session.release("panter")
        return {topic.text for topic in urdf.findall("gazebo/sensor/topic")}

    first, second = sensor_topics(), sensor_topics()
    assert len(first) == len(second) == 6 and not first & second


def test_a_sensor_cannot_take_a_topics_name(session, tmp_path):
    file = tmp_path / "vehicle.yaml"
    file.write_text("sensors:\n  odom: {type: imu}\n")
    with pytest.raises(InputError, match=r"sensors\.odom.*another name"):
        written(session, vehicle=str(file))


def test_without_rendering_only_the_sensors_that_need_it_are_left_out(session):
    with pytest.warns(PanterWarning, match="lidar, camera.*xvfb"):
        files = written(
            Session(session.folder, session.world_settings, renders=False), vehicle="rescue"
        )
    types = {sensor.get("type") for sensor in ET.parse(files.model).iter("sensor")}
    assert types == {"force_torque", "imu", "navsat"}


def test_a_large_terrain_is_solid_only_for_contact_tyres(session, tmp_path):
    terrain = Terrain(np.zeros((600, 600)), origin=(-30.0, -30.0), cell=(0.1, 0.1))
    large = Session(
        session.folder, replace(session.world_settings, world=load_world(terrain)), False
    )
    assert ET.parse(write_world(large, None, 1.0)).find(".//collision") is None
    (tmp_path / "contact.yaml").write_text("tyres: {model: contact}")
    with pytest.raises(InputError, match="would fall through"):
        written(large, vehicle=str(tmp_path / "contact.yaml"))


def test_the_pacer_holds_the_factor_and_gazebo_has_room_above_it_unless_it_runs_free(session):
    paced = ET.parse(write_world(session, None, 0.5))
    assert paced.findtext("world/plugin[@filename='panter_pacer']/real_time_factor") == "0.5"
    assert float(paced.findtext("world/physics/real_time_factor")) > 0.5
    free = ET.parse(write_world(session, None, 0.0))
    assert free.find("world/plugin[@filename='panter_pacer']") is None
    assert float(free.findtext("world/physics/real_time_factor")) == 0


def test_two_vehicles_share_no_gazebo_topic(session):
    first = bridged(written(session, vehicle="rescue"))
    with pytest.raises(InputError, match="a place of its own"):
        written(session, vehicle="rescue", namespace="b")
    second = bridged(written(session, vehicle="rescue", namespace="b", y="5"))
    assert first.keys() == second.keys()
    assert not set(first.values()) & set(second.values())


def test_our_system_comes_after_the_controllers_that_it_limits(session):
    plugins = [p.get("filename") for p in ET.parse(written(session).model).iter("system")]
    assert plugins[-2:] == ["gz_ros2_control-system", "panter_system"]


def test_the_description_survives_being_read_as_yaml_as_gz_ros2_control_does(session):
    description = written(session).description
    assert yaml.safe_load(description).split() == description.split()


# The stock vehicle is about 1.7 m wide. It ends 0.35 m behind its rear axle, and 2.55 m ahead.
@pytest.mark.parametrize(
    ("pose", "is_inside"),
    [
        ({"y": 1.5}, True),
        ({"y": 1.9}, False),
        ({"x": 2.7}, True),
        ({"x": 3.2}, False),
        ({"x": 4.8, "yaw": math.pi}, True),
        ({"x": -1, "yaw": math.pi}, False),
        ({"x": 1, "y": -3, "yaw": math.pi / 2}, True),
        ({"x": 1, "y": -3.6, "yaw": math.pi / 2}, False),
        ({"z": 3}, False),
    ],
)
def test_no_vehicle_starts_inside_another(session, pose, is_inside):
    written(session)
    arguments = {name: str(value) for name, value in pose.items()}
    if is_inside:
        with pytest.raises(InputError, match='"b" would be inside "panter"'):
            written(session, namespace="b", **arguments)
        arguments = {"y": "9"}
    written(session, namespace="b", **arguments)
    assert session.vehicle("b").is_present


def test_a_name_and_a_place_are_free_again_once_the_launch_has_ended(session):
    other_launch = Session.join()
    written(other_launch, namespace="b")
    with pytest.raises(InputError, match='called "b" already'):
        written(session, namespace="b", y="9")
    other_launch.close()
    written(session, namespace="b")
    assert not session.has_world_ended("b")
    session.close()
    assert other_launch.has_world_ended("b")


def test_a_view_that_rviz_saved_is_kept_and_opened_for_that_vehicle_only(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    persistent_view("panter", "stock").write_text("saved by RViz")
    with pytest.warns(PanterWarning, match="the view that you saved"):
        assert persistent_view("panter", "stock").read_text() == "saved by RViz"
    assert persistent_view("panter", "with a lidar").read_text() == "with a lidar"


@pytest.mark.parametrize("text", ["", "payload: {mass: 5}", "- a list"])
def test_a_file_that_is_not_an_rviz_view_is_refused(tmp_path, text):
    (tmp_path / "view.rviz").write_text(text)
    with pytest.raises(InputError, match="not an RViz view"):
        user_view({"rviz_config": str(tmp_path / "view.rviz")})
