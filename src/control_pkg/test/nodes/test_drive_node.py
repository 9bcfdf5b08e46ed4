import math

import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray, String

from panter_common.names import STEERING_JOINTS, WHEEL_JOINTS
from panter_description.vehicle_file.reader import load_vehicle


class Rig:
    """The drive node, with joint states for its clock."""

    def __init__(self, graph, **parameters):
        self.graph, self.ticks, self.spin = graph, 0, 0.0
        self.process = graph.start("drive:main", odom_tf="false", **parameters)
        self.joints = graph.publisher(JointState, "joint_states")
        self.brakes = graph.listen(Float64, "_plant/brake")

    def tick(self):
        self.ticks += 1
        message = JointState(name=[*STEERING_JOINTS, *reversed(WHEEL_JOINTS)])
        message.header.stamp = Time(sec=self.ticks // 100, nanosec=self.ticks % 100 * 10**7)
        message.position = [0.0] * 2 + [self.spin * self.ticks / 100] * 4
        message.velocity = [0.0] * 2 + [self.spin] * 4
        self.joints.publish(message)

    def until(self, condition, *sent):
        def repeat():
            for publisher, message in sent:
                publisher.publish(message)
            self.tick()

        self.graph.until(condition, repeat)

    @property
    def braking(self):
        return bool(self.brakes) and self.brakes[-1].data == 1


def twist(speed, yaw_rate=0.0):
    return Twist(linear=Vector3(x=speed), angular=Vector3(z=yaw_rate))


def test_a_nan_twist_is_refused_and_the_next_good_one_drives(graph):
    rig = Rig(graph)
    efforts = graph.listen(Float64MultiArray, "_plant/efforts")
    commands = graph.publisher(Twist, "cmd_vel")
    rig.until(lambda: rig.braking)
    rig.until(lambda: not rig.braking, (commands, twist(1.0)))
    rig.until(lambda: rig.braking, (commands, twist(math.nan)))
    stamped = graph.publisher(TwistStamped, "cmd_vel_stamped")
    rig.until(
        lambda: efforts and efforts[-1].data[0] < 0, (stamped, TwistStamped(twist=twist(-1.0)))
    )
    rig.until(lambda: rig.braking)

    assert all(math.isfinite(torque) for message in efforts for torque in message.data)
    log = graph.log.read_text()
    assert "cmd_vel: speed is NaN" in log
    (hint,) = (line for line in log.splitlines() if "command_timeout" in line)
    assert "ros2 topic pub -r 10" in hint


def test_an_array_of_the_wrong_length_does_not_keep_the_old_torque(graph):
    rig = Rig(graph, mode="torque")
    efforts = graph.listen(Float64MultiArray, "_plant/efforts")
    commands = graph.publisher(Float64MultiArray, "effort_controller/commands")
    good, short = Float64MultiArray(data=[1.0, 2.0, 3.0, 4.0]), Float64MultiArray(data=[9.0])
    rig.until(lambda: efforts and efforts[-1] == good, (commands, good))
    rig.until(lambda: rig.braking and not any(efforts[-1].data), (commands, short))
    assert "Send 4, for ED_IZQ_joint, ED_DCH_joint" in graph.log.read_text()

    wrong_mode = graph.publisher(Twist, "cmd_vel")
    rig.until(lambda: "Use velocity.launch.py" in graph.log.read_text(), (wrong_mode, twist(1.0)))
    assert rig.braking


def test_wheel_speeds_go_to_gazebo_until_they_time_out(graph):
    rig = Rig(graph, mode="torque")
    texts = graph.listen(String, "_plant/wheel_speeds")
    commands = graph.publisher(Float64MultiArray, "velocity_controller/commands")
    good, bad = (Float64MultiArray(data=[1.5, 2.0, -3.0, last]) for last in (0.0, math.nan))
    rig.until(lambda: texts and not rig.braking, (commands, good))
    assert list(map(float, texts[0].data.split())) == [1, 0, 1.5, 0, 2, 0, -3, 0, 0]
    rig.until(lambda: rig.braking and texts[-1].data == "", (commands, bad))
    assert "ET_DCH_joint is nan" in graph.log.read_text()


def test_odometry_follows_the_wheels_in_the_namespaces_frames(graph):
    rig = Rig(graph, command_timeout=0, start=[5.0, 2.0, math.pi / 2])
    rig.spin = 3.0
    odometry = graph.listen(Odometry, "odom")
    rig.until(lambda: len(odometry) > 20)
    first, last = odometry[0], odometry[-1]
    elapsed = sum(
        sign * (m.header.stamp.sec + m.header.stamp.nanosec / 1e9)
        for sign, m in ((1, last), (-1, first))
    )
    speed = 3.0 * load_vehicle().rolling_radius
    assert last.twist.twist.linear.x == pytest.approx(speed)
    assert last.pose.pose.position.x == pytest.approx(5.0)
    assert last.pose.pose.position.y - first.pose.pose.position.y == pytest.approx(speed * elapsed)
    assert f"/{last.header.frame_id}" == f"{graph.namespace}/odom"
    assert f"/{last.child_frame_id}" == f"{graph.namespace}/base_footprint"
    assert all(last.pose.covariance[::7] > 0) and all(last.twist.covariance[::7] > 0)


def test_a_bad_parameter_ends_the_node_with_one_line(graph):
    assert graph.start("drive:main", mode="torgue").wait(60) == 2
    assert 'Did you mean "torque"?' in graph.log.read_text()
    assert "Traceback" not in graph.log.read_text()


def test_a_best_effort_publisher_is_heard(graph):
    rig = Rig(graph)
    commands = graph.node.create_publisher(Twist, "cmd_vel", qos_profile_sensor_data)
    rig.until(lambda: rig.braking)
    rig.until(lambda: not rig.braking, (commands, twist(1.0)))
    assert "incompatible QoS" not in graph.log.read_text()
