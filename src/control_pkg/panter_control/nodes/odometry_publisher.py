"""Publishes the wheel odometry, and its transform unless the user's own filter does."""

import math
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry

from panter_control.control.odometry import WheelOdometry
from panter_control.nodes.process import NodeProcess
from panter_description.vehicle import Vehicle

_PERIOD_NS = 20_000_000
# These are the rows and columns of x, y and yaw in a ROS covariance matrix.
_PLANAR = np.ix_((0, 1, 5), (0, 1, 5))
# The wheels do not measure the height, the roll or the pitch, so those get this large variance.
_UNMEASURED_VARIANCE = 1e6


class OdometryPublisher:
    def __init__(self, process: NodeProcess, vehicle: Vehicle) -> None:
        self._vehicle, self._start = vehicle, process.parameter("start", [0.0, 0.0, 0.0])
        self.restart()
        self._publisher = process.node.create_publisher(Odometry, "odom", 10)
        self._period: int | None = None
        self._message = message = Odometry()
        message.header.frame_id = process.frame("odom")
        message.child_frame_id = process.frame("base_footprint")
        message.pose.covariance[::7] = message.twist.covariance[::7] = _UNMEASURED_VARIANCE

        self._transform = TransformStamped(
            header=message.header, child_frame_id=message.child_frame_id
        )
        self._tf_publisher = None
        if process.parameter("odom_tf", True):
            # The import is here because the node tests also run where tf2 is not installed.
            from tf2_msgs.msg import TFMessage

            self._tf_message = TFMessage(transforms=[self._transform])
            self._tf_publisher = process.node.create_publisher(TFMessage, "/tf", 100)

    def restart(self) -> None:
        self._odometry = WheelOdometry(self._vehicle, self._start)

    def update(
        self,
        stamp: Time,
        wheel_angles: Sequence[float],
        wheel_speeds: Sequence[float],
        steering: Sequence[float],
    ) -> None:
        period = (stamp.sec * 1_000_000_000 + stamp.nanosec) // _PERIOD_NS
        if period == self._period:
            return
        self._period = period
        odometry, message = self._odometry, self._message
        odometry.update(wheel_angles, wheel_speeds, steering)

        message.header.stamp = stamp
        pose, twist = message.pose.pose, message.twist.twist
        pose.position.x, pose.position.y = odometry.x, odometry.y
        pose.orientation.z = math.sin(odometry.yaw / 2)
        pose.orientation.w = math.cos(odometry.yaw / 2)
        twist.linear.x, twist.angular.z = odometry.speed, odometry.yaw_rate
        message.pose.covariance.reshape(6, 6)[_PLANAR] = odometry.pose_covariance
        speed, yaw_rate = odometry.twist_variances
        message.twist.covariance.reshape(6, 6)[_PLANAR] = np.diag([speed, speed, yaw_rate])
        self._publisher.publish(message)

        if self._tf_publisher is not None:
            transform = self._transform.transform
            transform.translation.x, transform.translation.y = odometry.x, odometry.y
            transform.rotation = pose.orientation
            self._tf_publisher.publish(self._tf_message)
