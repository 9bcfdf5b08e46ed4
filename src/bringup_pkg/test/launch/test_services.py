"""The simulation_interfaces services, and /diagnostics."""

import math
import re

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rig import ask_world, position, stamp, twist, yaw
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, Imu, JointState
from simulation_interfaces import srv
from simulation_interfaces.msg import EntityState, Result, SimulationState

CRATE = (
    "<sdf version='1.9'><model name='crate'><pose>0 9 3 0 0 0</pose><link name='l'>"
    "<collision name='c'><geometry><box><size>1 1 1</size></box></geometry></collision>"
    "</link></model></sdf>"
)


def at(x, y, z, heading=0.0):
    state = EntityState()
    place, turn = state.pose.position, state.pose.orientation
    place.x, place.y, place.z = float(x), float(y), float(z)
    turn.z, turn.w = math.sin(heading / 2), math.cos(heading / 2)
    return state


def entity(probe, name):
    return probe.call(srv.GetEntityState, "/get_entity_state", entity=name)


def test_a_users_test_can_place_pause_step_and_reset(start, watch):
    start("velocity", world="slope:10", namespace="alfa", x=2).ready()
    probe = watch("alfa")
    odometry, battery = probe.listen(Odometry, "odom"), probe.listen(BatteryState, "battery")
    probe.run(1)
    first = position(probe.truth)
    probe.run(5, {"cmd_vel": twist(3)})
    moving = entity(probe, "alfa").state
    assert moving.twist.linear.x == pytest.approx(3 / math.hypot(1, 0.1), abs=0.1)
    assert moving.twist.linear.z == pytest.approx(0.3, abs=0.05)
    assert entity(probe, "nobody").result.result == Result.RESULT_NOT_FOUND
    step = {"kind": srv.StepSimulation, "service": "/step_simulation", "steps": 40}
    assert probe.call(**step).result.result == Result.RESULT_OPERATION_FAILED

    assert probe.set_state(SimulationState.STATE_PAUSED) == Result.RESULT_OK
    assert probe.set_state(SimulationState.STATE_PAUSED) == 101
    state = probe.call(srv.GetSimulationState, "/get_simulation_state").state.state
    assert state == SimulationState.STATE_PAUSED
    before = stamp(entity(probe, "alfa").state)
    assert probe.call(**step).result.result == Result.RESULT_OK
    assert stamp(entity(probe, "alfa").state) - before == pytest.approx(40 * 0.005, abs=1e-6)

    place = {"kind": srv.SetEntityState, "service": "/set_entity_state", "entity": "alfa"}
    assert "under the ground" in probe.call(**place, state=at(50, -7, 0, 1)).result.error_message
    assert probe.call(**place, state=at(math.nan, 0, 0)).result.result == 101
    assert probe.set_state(SimulationState.STATE_PLAYING) == Result.RESULT_OK
    probe.run(2)
    assert position(probe.truth) == pytest.approx((50, -7, 5), abs=0.4)
    assert yaw(probe.truth.pose.pose.orientation) == pytest.approx(1, abs=0.05)

    ask_world("create", "EntityFactory", f'sdf: "{CRATE}"')
    probe.run(0.5)
    assert entity(probe, "crate").result.result == Result.RESULT_OK
    assert battery[-1].percentage < 0.8999
    probe.run(2, {"cmd_vel": twist(2, 0.2)})
    assert probe.call(srv.ResetSimulation, "/reset_simulation").result.result == Result.RESULT_OK
    probe.run(2)
    assert position(probe.truth) == pytest.approx(first, abs=0.1)
    assert position(odometry[-1])[:2] == pytest.approx((2, 0), abs=0.1)
    assert battery[-1].percentage == pytest.approx(0.9, abs=2e-5)
    assert entity(probe, "crate").result.result == Result.RESULT_NOT_FOUND
    only_time = probe.call(srv.ResetSimulation, "/reset_simulation", scope=1)
    assert only_time.result.result == Result.RESULT_FEATURE_UNSUPPORTED
    probe.run(4, {"cmd_vel": twist(2)})
    assert probe.speed == pytest.approx(2, abs=0.1)


def test_diagnostics_tell_of_a_low_battery_and_of_a_command_that_stops(start, watch, tmp_path):
    (tmp_path / "low.yaml").write_text("battery: {state_of_charge: 0.1}")
    start("velocity", vehicle="low.yaml").ready()
    probe = watch()
    heard = probe.listen(DiagnosticArray, "/diagnostics")

    def levels():
        return {each.name: ord(each.level) for message in heard for each in message.status}

    probe.run(3, {"cmd_vel": twist(1)})
    assert (
        levels().items()
        >= {"panter: battery": 1, "panter: motors": 0, "panter: command": 0}.items()
    )
    probe.run(2.5)
    assert levels()["panter: command"] == 1


@pytest.mark.parametrize("paused", ["false", "true"])
def test_gazebos_own_reset_puts_the_vehicle_back_and_it_drives_on_at_once(start, watch, paused):
    launch, probe = start("velocity", x=2).ready(), watch()
    odometry, battery = probe.listen(Odometry, "odom"), probe.listen(BatteryState, "battery")
    clock, imu = probe.listen(Clock, "/clock", 1000), probe.listen(Imu, "imu")
    joints = probe.listen(JointState, "joint_states")
    probe.until(lambda: position(probe.truth)[0] > 15, {"cmd_vel": twist(4)})
    assert battery[-1].percentage < 0.8999
    wheel_angle = joints[-1].position[0]
    ask_world("control", "WorldControl", f"reset: {{all: true}}, pause: {paused}")
    launch.wait_for("Gazebo has been reset")
    probe.set_state(SimulationState.STATE_PLAYING)
    probe.catch_up()
    probe.run(1)
    assert position(probe.truth)[:2] == pytest.approx((2, 0), abs=0.1)
    assert position(odometry[-1])[:2] == pytest.approx((2, 0), abs=0.1)
    assert battery[-1].percentage == pytest.approx(0.9, abs=5e-5)
    assert joints[-1].position[0] >= wheel_angle > 30, "the encoder must not go back to zero"
    probe.run(4, {"cmd_vel": twist(2, 0.2)})
    assert (probe.speed, probe.yaw_rate) == pytest.approx((2, 0.2), rel=0.03)
    assert stamp(imu[-1]) == pytest.approx(stamp(probe.truth), abs=1)
    times = [(each.clock.sec, each.clock.nanosec) for each in clock]
    assert times == sorted(times)
    assert not re.search(r"\bnan\b|jump back", launch.log_file, re.IGNORECASE)
