"""A perfect localization: the map to odom transform that puts the vehicle where it truly is."""

import math
from typing import Any

from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

from panter_common.names import WORLD_FRAME
from panter_common.topics import GROUND_TRUTH
from panter_control.nodes.process import Process, seconds, xyz
from panter_description.schema import Vector

# The ground truth is carried to an odometry's stamp over no longer than this (s).
_FRESH = 0.2
# Another localization has ended when it has been silent for this long (s).
_SILENCE = 10.0
_QUEUE = 100


class Localization:
    """A frame can have one parent, so this stands aside while another node gives odom one."""

    def __init__(self, process: Process) -> None:
        self._node = node = process.node
        self._odom, self._base = process.frame("odom"), process.frame("base_footprint")
        self._odom_on_the_wire = f"{self._odom}\0".encode()
        self._truth: Odometry | None = None
        self._sent: dict[float, Vector] = {}
        self._silent_until = -math.inf
        self._publisher = node.create_publisher(TFMessage, "/tf", _QUEUE)
        node.create_subscription(Odometry, GROUND_TRUTH, self._on_truth, 1)
        node.create_subscription(TFMessage, "/tf", self._on_moving, _QUEUE, raw=True)
        latched = QoSProfile(depth=_QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(TFMessage, "/tf_static", self._on_fixed, latched)

    def _on_truth(self, truth: Odometry) -> None:
        self._truth = truth

    def _on_fixed(self, message: TFMessage) -> None:
        if any(each.child_frame_id == self._odom for each in message.transforms):
            self._stand_aside(math.inf)

    def _on_moving(self, raw: Any) -> None:
        # Most of /tf is the links' transforms, which are costly to unpack.
        if self._truth is None or self._odom_on_the_wire not in raw:
            return
        for each in deserialize_message(raw, TFMessage).transforms:
            if each.child_frame_id == self._odom and not self._is_ours(each):
                self._stand_aside(seconds(self._truth.header.stamp) + _SILENCE)
            elif (each.header.frame_id, each.child_frame_id) == (self._odom, self._base):
                self._correct(each, self._truth)

    def _is_ours(self, transform: TransformStamped) -> bool:
        sent = self._sent.get(seconds(transform.header.stamp))
        return sent == xyz(transform.transform.translation)

    def _stand_aside(self, until: float) -> None:
        self._silent_until = max(self._silent_until, until)
        self._node.get_logger().warning(
            f"Another node gives {self._odom} a parent, so the simulator leaves that transform to "
            "it. Launch with map_tf:=false to leave it from the start.",
            once=True,
        )

    def _correct(self, odometry: TransformStamped, truth: Odometry) -> None:
        time = seconds(odometry.header.stamp)
        gap = time - seconds(truth.header.stamp)
        if abs(gap) > _FRESH or time < self._silent_until or time in self._sent:
            return
        twist, turned = truth.twist.twist, _rotation(truth.pose.pose.orientation)
        true = xyz(truth.pose.pose.position) + gap * turned.apply(xyz(twist.linear))
        turned *= Rotation.from_rotvec([gap * rate for rate in xyz(twist.angular)])
        rotation = turned * _rotation(odometry.transform.rotation).inv()
        position = tuple((true - rotation.apply(xyz(odometry.transform.translation))).tolist())
        message = TransformStamped(child_frame_id=self._odom)
        message.header.stamp, message.header.frame_id = odometry.header.stamp, WORLD_FRAME
        place, turn = message.transform.translation, message.transform.rotation
        place.x, place.y, place.z = self._sent[time] = position
        turn.x, turn.y, turn.z, turn.w = rotation.as_quat().tolist()
        if len(self._sent) > 10 * _QUEUE:
            del self._sent[next(iter(self._sent))]
        self._publisher.publish(TFMessage(transforms=[message]))


def _rotation(quaternion: Any) -> Rotation:
    return Rotation.from_quat([*xyz(quaternion), quaternion.w])
