"""The steering under ROS, for a world's first vehicle and its second."""

import math

import numpy as np
import pytest
from ackermann_msgs.msg import AckermannDrive, AckermannDriveStamped
from rig import stamp, twist, without_ros
from sensor_msgs.msg import JointState
from simulation_interfaces.msg import SimulationState

STEP, SPEED, WEAVE = 0.04, 5.0, 0.1
IN_LOCKSTEP = f"""
import json, math, panter
from panter.manoeuvres.trace import trace_run
with panter.Simulation() as sim:
    step = [(s.time, s.steering[0]) for s in trace_run(sim, panter.Torque(0, {STEP}, 1), 1)]
    sim.run(panter.Velocity({SPEED}), 5)
    def weave(state):
        return panter.Velocity({SPEED}, {WEAVE} * math.sin(math.tau * state.time))
    sim.run(weave, 2)
    print(json.dumps([step, [(s.time, s.yaw_rate) for s in trace_run(sim, weave, 4)]]))
"""


def rise_time(samples):
    """From 10 to 90 %, which leaves out how long the command took to arrive."""
    times, angles = np.transpose(samples)
    shares = (angles - angles[0]) / (angles[-1] - angles[0])
    rising = slice(np.argmax(shares > 0.01) - 1, np.argmax(shares > 0.97) + 1)
    return np.diff(np.interp([0.1, 0.9], shares[rising], times[rising]))[0]


def amplitude(samples):
    times, values = np.transpose(samples)
    waves = np.column_stack([np.sin(math.tau * times), np.cos(math.tau * times), 1 + 0 * times])
    return math.hypot(*np.linalg.lstsq(waves, values, rcond=None)[0][:2])


def step_response(probe):
    joints = probe.listen(JointState, "joint_states")
    probe.until(lambda: joints)
    command = AckermannDriveStamped(drive=AckermannDrive(steering_angle=STEP))
    probe.run(1.5, {"ackermann_cmd": command})
    return [(stamp(m), m.position[m.name.index("MGD_IZQ_joint")]) for m in joints]


def weave_response(probe):
    probe.run(5.0, {"cmd_vel": twist(SPEED)})
    start = stamp(probe.truth)
    while (time := stamp(probe.truth) - start) < 6:
        probe.publish("cmd_vel", twist(SPEED, WEAVE * math.sin(math.tau * time)))
        probe.step()
    return [(stamp(m), m.twist.twist.angular.z) for m in probe.truths if stamp(m) > start + 2]


def test_a_step_and_a_weave_are_those_of_the_simulation_for_each_vehicle(start, watch):
    start("velocity").ready()
    start("spawn", namespace="second", y=8).ready()
    measured = []
    for namespace in ("", "second"):
        probe = watch(namespace, steps=10)
        measured.append((rise_time(step_response(probe)), amplitude(weave_response(probe))))
        probe.set_state(SimulationState.STATE_PLAYING)
    print("rise time and yaw rate:", measured)
    # At 0.49 rad/s, until half the error in each 10 ms is less. Then the error halves every 10 ms.
    left = math.atan(2.20486 / (2.20486 / math.tan(STEP) - 1.166 / 2))
    servo, angle = [], 0.0
    for period in range(50):
        servo.append((period / 100, angle))
        angle += min(0.0049, (left - angle) / 2)
    for rise, _ in measured:
        assert rise == pytest.approx(rise_time([(-0.01, 0.0), *servo]), rel=0.03)

    step, weave = without_ros(IN_LOCKSTEP)
    expected = (rise_time([(-0.01, step[0][1]), *step]), amplitude(weave))
    print("in lockstep:", expected)
    assert measured[0] == pytest.approx(expected, rel=0.03)
    assert measured[1] == pytest.approx(expected, rel=0.03)
