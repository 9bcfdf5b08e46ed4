"""Vehicles that are removed and spawned again, by launch files and by the standard services."""

import math
import os
import re

import pytest
from geometry_msgs.msg import PoseStamped, Wrench
from rig import EFFORTS, PATIENCE, array, ask_world, position, stamp, twist
from sensor_msgs.msg import Imu, JointState, NavSatFix
from simulation_interfaces import srv
from simulation_interfaces.msg import EntityFilters, EntityState, Result, SimulationState

ERROR = re.compile(r".*\[(?:Err|ERROR|FATAL)\](?!.*waiting again).*")
FORCE_TORQUE = "model/panter/ED_IZQ_joint/sensor/force_torque_sensor/force_torque"
CODES = srv.SpawnEntity.Response


def models(probe, pattern=""):
    filters = EntityFilters(filter=pattern)
    return probe.call(srv.GetEntities, "/get_entities", filters=filters).entities


def spawn(probe, x=0.0, y=0.0, **fields):
    pose = PoseStamped()
    pose.pose.position.x, pose.pose.position.y = float(x), float(y)
    return probe.call(srv.SpawnEntity, "/spawn_entity", initial_pose=pose, **fields)


def delete(probe, name):
    return probe.call(srv.DeleteEntity, "/delete_entity", entity=name).result.result


def refusal(launch):
    assert launch.process.wait(PATIENCE) != 0
    return launch.log


def test_a_vehicle_and_its_launch_end_together_and_the_name_is_free_again(start, watch):
    world = start("world").wait_for("clock_bridge")
    first, probe = start("spawn", namespace="alfa", mode="ideal").ready(), watch("alfa")
    probe.until(lambda: position(probe.truth)[0] > 8, {"cmd_vel": twist(3)})
    probe.until(lambda: abs(probe.speed) < 0.001)
    beside = start("spawn", namespace="bravo", x=position(probe.truth)[0] + 1, y=1)
    assert 'inside "alfa", which stands there' in refusal(beside)
    assert 'inside "alfa", which started there' in refusal(start("spawn", namespace="bravo", x=1))
    assert first.ctrl_c() == 0
    probe.until(lambda: "alfa" not in models(probe))

    second, probe = start("spawn", namespace="alfa", y=5).ready(), watch("alfa")
    probe.run(4.0, {"cmd_vel": twist(2)})
    assert (probe.speed, position(probe.truth)[1]) == pytest.approx((2, 5), rel=0.02)
    records = probe.record({FORCE_TORQUE: Wrench, "joint_states": JointState, "imu": Imu}, 2.0)
    assert len(records[FORCE_TORQUE]) == pytest.approx(len(records["joint_states"]), rel=0.2)
    ask_world("remove", "Entity", 'name: "alfa", type: MODEL')
    second.processes()
    assert second.process.wait(PATIENCE) == 0 and second.leftovers() == []
    assert "alfa has been removed" in second.log

    third = start("spawn", namespace="alfa").ready()
    assert not ERROR.findall(world.log_file)
    assert world.ctrl_c() == 0
    assert third.process.wait(PATIENCE) == 0
    assert "The simulation has ended" in third.log


def test_the_standard_services_delete_and_spawn_vehicles(start, watch, tmp_path):
    launch, probe = start("velocity").ready(), watch()
    (tmp_path / "bad.yaml").write_text("payload: {mass: -5}")
    for code, fields in (
        (CODES.NAME_NOT_UNIQUE, {"name": "panter", "y": 9}),
        (CODES.NAME_INVALID, {"name": "two words"}),
        (CODES.NAMESPACE_INVALID, {"entity_namespace": "other"}),
        (CODES.NO_RESOURCE, {"uri": ""}),
        (CODES.UNSUPPORTED_FORMAT, {"uri": "crate.sdf"}),
        (CODES.RESOURCE_PARSE_ERROR, {"uri": (tmp_path / "bad.yaml").as_uri()}),
        (CODES.RESOURCE_PARSE_ERROR, {"uri": "panter?mode=flying"}),
        (CODES.INVALID_POSE, {"x": 2, "y": 1}),
        (CODES.INVALID_POSE, {"x": math.nan}),
    ):
        result = spawn(probe, **{"name": "bravo", "uri": "panter"} | fields).result
        assert result.result == code and result.error_message, fields
    assert delete(probe, "nobody") == Result.RESULT_NOT_FOUND

    # Gazebo keeps a removed sensor that has no reading due. That needs its start-up rush to end.
    probe.run(stamp(probe.truth))
    assert delete(probe, "panter") == Result.RESULT_OK
    assert "panter" not in models(probe)
    again = spawn(probe, y=-6, name="panter", uri="panter?mode=torque")
    assert (again.result.result, again.entity_name) == (Result.RESULT_OK, "panter")
    probe = watch()
    probe.until(lambda: probe.speed > 1, {EFFORTS: array(100, 100, 100, 100)})
    assert position(probe.truth)[1] == pytest.approx(-6, abs=0.02)
    assert probe.node.count_publishers("/odom") == 1
    # The first vehicle stood at y = 0, which is the latitude 36.715°. A degree is 110 972 m.
    fixes = probe.record({"gnss": NavSatFix}, 2.0)["gnss"]
    assert [(fix.latitude - 36.715) * 110_972 for fix in fixes] == pytest.approx(
        [-6] * len(fixes), abs=2
    )

    laden = tmp_path / "con carga.yaml"
    laden.write_text("payload: {mass: 250}")
    probe.set_state(SimulationState.STATE_PAUSED)
    renamed = spawn(probe, y=6, name="panter", uri=laden.as_uri(), allow_renaming=True)
    assert renamed.entity_name == "panter_2" and models(probe, "^pan") == ["panter", "panter_2"]
    probe.set_state(SimulationState.STATE_PLAYING)
    other = watch("panter_2")
    other.until(lambda: other.speed > 0.5, {"cmd_vel": twist(1)})
    other.until(lambda: abs(other.speed) < 0.001)
    inside = EntityState(pose=other.truth.pose.pose)
    moved = probe.call(srv.SetEntityState, "/set_entity_state", entity="panter", state=inside)
    assert 'inside "panter_2"' in moved.result.error_message
    assert not ERROR.findall(launch.log_file)
    assert launch.ctrl_c() == 0 and launch.leftovers() == []


def test_a_control_plugin_that_cannot_load_ends_the_launch_with_the_cause(start, tmp_path):
    broken = tmp_path / "broken"
    for file in (
        "share/ament_index/resource_index/packages/gz_ros2_control",
        "lib/libgz_ros2_control-system.so",
    ):
        (broken / file).parent.mkdir(parents=True)
        (broken / file).write_text("damaged")
    prefixes = f"{broken}:{os.environ['AMENT_PREFIX_PATH']}"
    launch = start("velocity", {"AMENT_PREFIX_PATH": prefixes})
    screen = refusal(launch)
    assert "cannot load the plugin gz_ros2_control-system" in screen
    assert "libgz_ros2_control-system.so: file too short" in screen
    assert "has not started the controllers" not in screen
