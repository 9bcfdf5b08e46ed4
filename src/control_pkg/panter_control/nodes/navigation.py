"""The navigation node, which connects the simulation to Nav2 and robot_localization.

It publishes Nav2's map and a level frame under the vehicle. It gives the filters the world's
geographic origin (the datum), and the vehicle's new pose after a service has moved it.
"""

import array
import math
import time
from collections.abc import Callable
from typing import Any

from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.task import Future
from robot_localization.srv import SetDatum
from scipy.spatial.transform import Rotation
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from panter_common.names import PLANAR_FRAME, WORLD_FRAME
from panter_common.topics import PLACED
from panter_control.nodes.process import LATCHED, NodeProcess, run, seconds
from panter_planning.mobility.occupancy import occupancy
from panter_worlds.ground.geoid import geoid_height
from panter_worlds.running import running_record
from panter_worlds.world import World, load_world

_PLACED_VARIANCE = 1e-4
_RETRY_PERIOD = 0.7  # s, between calls to a service that is starting
_WARNING_PERIOD = 90.0  # s
# The costmaps are cleared again this long (s) after a move, when no older scan can still arrive.
_SECOND_CLEAR_DELAY = 0.5


class Navigation:
    def __init__(self, process: NodeProcess, world: World, surface: str) -> None:
        self._process, node = process, process.node
        self._start = process.parameter("start", [0.0] * 6)
        x, y, z = self._start[:3]
        occupancy_map = occupancy(
            world, surface, process.vehicle(), complex(x, y), process.parameter("map_size", 200.0)
        )
        limits = occupancy_map.limits
        node.get_logger().info(f"The {limits.describe_slope_limit(limits.surfaces)}.")
        grid = OccupancyGrid(data=array.array("b", occupancy_map.cells.tobytes()))
        grid.header.frame_id, grid.info.resolution = WORLD_FRAME, occupancy_map.resolution
        grid.info.height, grid.info.width = occupancy_map.cells.shape
        corner = grid.info.origin.position
        corner.x, corner.y, corner.z = map(float, (*occupancy_map.corner, z))
        node.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid)

        frames = {"map_filter": WORLD_FRAME, "odom_filter": process.frame("odom")}
        self._pose_publishers = {
            frame: node.create_publisher(PoseWithCovarianceStamped, f"{name}/set_pose", 1)
            for name, frame in frames.items()
        }
        self._cancel_clients: list[Any] = [
            node.create_client(CancelGoal, f"navigate_{kind}/_action/cancel_goal")
            for kind in ("to_pose", "through_poses")
        ]
        self._clear_clients: list[Any] = [
            node.create_client(ClearEntireCostmap, f"{kind}_costmap/clear_entirely_{kind}_costmap")
            for kind in ("local", "global")
        ]
        self._clear_subscription: Any = None
        self._transforms = node.create_publisher(TFMessage, "/tf", 100)
        node.create_subscription(Odometry, "odometry/filtered", self._on_filtered, 1)
        process.on_moved(PLACED, self._on_placed)

    def start(self, world: World) -> None:
        """Returns when Nav2 takes goals."""
        geo, datum = world.geo, SetDatum.Request()
        position, orientation = datum.geo_pose.position, datum.geo_pose.orientation
        position.latitude, position.longitude = geo.latitude, geo.longitude
        position.altitude = geo.elevation + (
            geoid_height(geo.latitude, geo.longitude) if world.is_above_sea_level else 0.0
        )
        orientation.z, orientation.w = math.sin(geo.heading / 2), math.cos(geo.heading / 2)
        self._call_until(SetDatum, "datum", datum, lambda _: True)
        self._call_until(
            Trigger, "lifecycle_manager/is_active", Trigger.Request(), lambda reply: reply.success
        )
        if not self._process.ending.is_set():
            # Only the service can give the datum's height, so the fixes before it were wrong.
            start = PoseStamped()
            position, orientation = start.pose.position, start.pose.orientation
            position.x, position.y, position.z = self._start[:3]
            orientation.x, orientation.y, orientation.z, orientation.w = Rotation.from_euler(
                "xyz", self._start[3:]
            ).as_quat()
            self._set_pose(WORLD_FRAME, start)
            self._process.node.get_logger().info(
                "Nav2 is ready. In RViz, choose 2D Goal Pose, and drag on the map from the goal "
                "the way to face."
            )

    def _call_until(
        self, service_type: Any, name: str, request: Any, is_done: Callable[[Any], bool]
    ) -> None:
        process = self._process
        client: Any = process.node.create_client(service_type, name)
        late = time.monotonic() + _WARNING_PERIOD
        while not process.ending.is_set():
            if time.monotonic() > late:
                late += _WARNING_PERIOD
                process.node.get_logger().warning(
                    f"Nav2 is not ready yet: the launch still waits for {client.srv_name}. "
                    "If the simulation is not paused, look for an error above, and launch again."
                )
            reply = client.call_async(request) if client.service_is_ready() else Future()
            # Nav2 needs the level frame to start, so the callbacks must run during this wait.
            deadline = time.monotonic() + _RETRY_PERIOD
            while time.monotonic() < deadline:
                process.executor.spin_once(timeout_sec=0.1)
            if reply.done() and is_done(reply.result()):
                return

    def _on_filtered(self, filtered: Odometry) -> None:
        """Publishes a level frame at height 0, directly under the vehicle.

        Nav2 plans at height 0. In the frame of a tilted vehicle high on a hill, its path would
        seem to be metres to one side.
        """
        level = TransformStamped(header=filtered.header)
        level.child_frame_id = self._process.frame(PLANAR_FRAME)
        position, q = filtered.pose.pose.position, filtered.pose.pose.orientation
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))
        level.transform.translation.x, level.transform.translation.y = position.x, position.y
        level.transform.rotation.z, level.transform.rotation.w = (
            math.sin(yaw / 2),
            math.cos(yaw / 2),
        )
        self._transforms.publish(TFMessage(transforms=[level]))

    def _on_placed(self, placed: PoseStamped) -> None:
        cancel = CancelGoal.Request()
        for client in self._cancel_clients:
            client.call_async(cancel)
        for frame in self._pose_publishers:
            self._set_pose(frame, placed)
        self._clear_costmaps()
        due = seconds(placed.header.stamp) + _SECOND_CLEAR_DELAY

        def on_odometry(odometry: Odometry) -> None:
            if seconds(odometry.header.stamp) > due:
                self._clear_costmaps()

        self._clear_subscription = self._process.node.create_subscription(
            Odometry, "odom", on_odometry, 1
        )

    def _set_pose(self, frame: str, placed: PoseStamped) -> None:
        pose = PoseWithCovarianceStamped()
        pose.header.stamp, pose.header.frame_id = placed.header.stamp, frame
        pose.pose.pose, pose.pose.covariance[::7] = placed.pose, _PLACED_VARIANCE
        self._pose_publishers[frame].publish(pose)

    def _clear_costmaps(self) -> None:
        if self._clear_subscription is not None:
            self._process.node.destroy_subscription(self._clear_subscription)
            self._clear_subscription = None
        for client in self._clear_clients:
            client.call_async(ClearEntireCostmap.Request())


def _navigate(process: NodeProcess) -> None:
    record = running_record()
    world = load_world(record["world"], int(record["seed"]))
    Navigation(process, world, record["surface"]).start(world)
    process.spin()


def main() -> int:
    return run("navigation", _navigate)
