"""A perfect localization: it publishes the map to odom transform that gives the true pose."""

import math
from collections import deque
from typing import Any

from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

from panter_common.names import WORLD_FRAME
from panter_common.topics import GROUND_TRUTH
from panter_control.nodes.process import NodeProcess, seconds, xyz
from panter_description.schema import Vector

# The ground truth is extrapolated to the odometry's time stamp over at most this time (s).
_MAX_EXTRAPOLATION = 0.2
# Another localization counts as ended when it has published nothing for this long (s).
_OTHER_SOURCE_TIMEOUT = 10.0
_QUEUE_DEPTH = 100
# Odometry may arrive late, as on a busy machine. So this many ground truths are kept: 4 s at 50 Hz.
_TRUTH_HISTORY = 200


class Localization:
    """Publishes map to odom, except while another node gives odom a parent. TF allows only one."""

    def __init__(self, process: NodeProcess) -> None:
        self._node = node = process.node
        self._odom, self._base = process.frame("odom"), process.frame("base_footprint")
        self._serialized_odom = f"{self._odom}\0".encode()
        self._truths: deque[tuple[float, Odometry]] = deque(maxlen=_TRUTH_HISTORY)
        self._sent: dict[float, Vector] = {}
        self._resume_time = -math.inf
        self._publisher = node.create_publisher(TFMessage, "/tf", _QUEUE_DEPTH)
        node.create_subscription(Odometry, GROUND_TRUTH, self._on_truth, 1)
        node.create_subscription(TFMessage, "/tf", self._on_tf, _QUEUE_DEPTH, raw=True)
        latched = QoSProfile(depth=_QUEUE_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(TFMessage, "/tf_static", self._on_tf_static, latched)

    def _on_truth(self, truth: Odometry) -> None:
        self._truths.append((seconds(truth.header.stamp), truth))

    def _on_tf_static(self, message: TFMessage) -> None:
        if any(each.child_frame_id == self._odom for each in message.transforms):
            self._stop_publishing(math.inf)

    def _on_tf(self, raw: Any) -> None:
        # Most /tf messages hold only the links. Searching the bytes avoids deserializing those.
        if not self._truths or self._serialized_odom not in raw:
            return
        for each in deserialize_message(raw, TFMessage).transforms:
            if each.child_frame_id == self._odom and not self._is_ours(each):
                now, _ = self._truths[-1]
                self._stop_publishing(now + _OTHER_SOURCE_TIMEOUT)
            elif (each.header.frame_id, each.child_frame_id) == (self._odom, self._base):
                self._publish_correction(each)

    def _is_ours(self, transform: TransformStamped) -> bool:
        sent = self._sent.get(seconds(transform.header.stamp))
        return sent == xyz(transform.transform.translation)

    def _stop_publishing(self, until: float) -> None:
        self._resume_time = max(self._resume_time, until)
        self._node.get_logger().warning(
            f"Another node gives {self._odom} a parent, so the simulator leaves that transform to "
            "it. Launch with map_tf:=false to leave it from the start.",
            once=True,
        )

    def _publish_correction(self, odometry: TransformStamped) -> None:
        time = seconds(odometry.header.stamp)
        truth_time, truth = min(self._truths, key=lambda each: abs(each[0] - time))
        gap = time - truth_time
        if abs(gap) > _MAX_EXTRAPOLATION or time < self._resume_time or time in self._sent:
            return
        twist, true_rotation = truth.twist.twist, _rotation(truth.pose.pose.orientation)
        true_position = xyz(truth.pose.pose.position) + gap * true_rotation.apply(xyz(twist.linear))
        true_rotation *= Rotation.from_rotvec([gap * rate for rate in xyz(twist.angular)])
        rotation = true_rotation * _rotation(odometry.transform.rotation).inv()
        offset = tuple(
            (true_position - rotation.apply(xyz(odometry.transform.translation))).tolist()
        )
        message = TransformStamped(child_frame_id=self._odom)
        message.header.stamp, message.header.frame_id = odometry.header.stamp, WORLD_FRAME
        position, orientation = message.transform.translation, message.transform.rotation
        position.x, position.y, position.z = self._sent[time] = offset
        orientation.x, orientation.y, orientation.z, orientation.w = rotation.as_quat().tolist()
        if len(self._sent) > 10 * _QUEUE_DEPTH:
            del self._sent[next(iter(self._sent))]
        self._publisher.publish(TFMessage(transforms=[message]))


def _rotation(quaternion: Any) -> Rotation:
    return Rotation.from_quat([*xyz(quaternion), quaternion.w])
