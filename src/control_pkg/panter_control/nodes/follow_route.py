"""The route node: takes a nav_msgs/Path, or a route file, and publishes cmd_vel."""

import math
import warnings
from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry, Path
from rclpy.qos import QoSProfile, ReliabilityPolicy

from panter_common.errors import InputError, PanterWarning
from panter_common.names import DEFAULT_SURFACE, WORLD_FRAME, check_surface
from panter_common.topics import GROUND_TRUTH, ROUTE, TWIST
from panter_control.nodes.process import LATCHED, NodeProcess, run, seconds
from panter_control.routes.follower import DEFAULT_SPEED, Follower
from panter_control.routes.progress_checker import ProgressChecker
from panter_control.routes.route import Route
from panter_control.routes.route_file import read_route
from panter_control.routes.voids import check_for_voids
from panter_worlds.running import running_record
from panter_worlds.world import World, load_world

Points = list[tuple[float, float]]

# The route that RViz shows has points this far apart (m), up to a maximum number.
_DRAWN_SPACING, _MAX_DRAWN_POINTS = 0.5, 4000
# A best-effort subscription also hears a reliable publisher, so a user may remap it to either.
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class FollowRoute:
    """Follows a route. With no route it publishes nothing, so that another node may drive."""

    def __init__(self, process: NodeProcess) -> None:
        self._node = node = process.node
        self._log, self._odom = node.get_logger(), process.frame("odom")
        self._vehicle = process.vehicle()
        self._speed = process.parameter("speed", DEFAULT_SPEED)
        self._following: tuple[Follower, ProgressChecker] | None = None
        self._points: Points = []
        self._stamp, self._frame = 0.0, WORLD_FRAME
        self._commands = node.create_publisher(Twist, TWIST, 10)
        self._routes = node.create_publisher(Path, ROUTE, LATCHED)
        file, world = process.parameter("route", ""), process.parameter("world", "")
        self._world: World | None = None
        surface = DEFAULT_SURFACE
        try:
            record = {"world": world, "seed": "0"} if world else running_record()
            self._world = load_world(record["world"], int(record["seed"]))
            surface = record.get("surface", self._world.default_surface)
        except InputError:
            # A path can be followed on any ground, but it is then shown at height zero.
            if file or world:
                raise
        surface = check_surface(process.parameter("surface", surface), self._vehicle.surfaces)
        self._friction = self._vehicle.surfaces[surface].peak_friction
        if file and self._world is not None:
            route = read_route(file, self._world)
            check_for_voids(route, self._world, self._vehicle)
            self._start(route)
            self._points = [(point.real, point.imag) for point in route.points.tolist()]
            node.create_publisher(Path, "path", LATCHED).publish(self._path(route.points))
        process.listen(Path, "path", self._on_path)
        node.create_subscription(Odometry, GROUND_TRUTH, self._on_odometry, _NEWEST)

    def stop(self) -> None:
        if self._following is not None:
            self._following = None
            self._commands.publish(Twist())

    def _start(self, route: Route) -> None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", PanterWarning)
            follower = Follower(self._vehicle, route, self._speed, self._friction)
        for warning in caught:
            self._log.warning(str(warning.message))
        self._following = follower, ProgressChecker(follower)
        # Points are added between the corners, so that the drawn line follows the ground's height.
        count = min(math.ceil(route.length / _DRAWN_SPACING), _MAX_DRAWN_POINTS)
        drawn = route.at(np.linspace(0, route.length, count + 1))
        self._routes.publish(self._path(drawn))
        self._log.info(f"Following a route of {route.length:.0f} m.")

    def _path(self, points: Iterable[complex]) -> Path:
        path, ground = Path(), self._world.ground if self._world else None
        path.header.frame_id = self._frame or WORLD_FRAME
        for point in map(complex, points):
            pose = PoseStamped(header=path.header)
            position = pose.pose.position
            position.x, position.y = point.real, point.imag
            position.z = ground.height(position.x, position.y) if ground else 0.0
            path.poses.append(pose)
        return path

    def _on_path(self, path: Path) -> None:
        points = [(pose.pose.position.x, pose.pose.position.y) for pose in path.poses]
        stamp, frame = seconds(path.header.stamp), path.header.frame_id.lstrip("/")
        # A publisher may repeat the same path. That must not send the vehicle back to its start.
        is_same = (points, frame) == (self._points, self._frame)
        if points and is_same and (self._following or stamp == self._stamp):
            return
        self._points, self._stamp, self._frame = points, stamp, frame
        try:
            self._start(Route(points))
        except InputError as error:
            self.stop()
            self._log.warning(f"Stopping. {error}")

    def _on_odometry(self, odometry: Odometry) -> None:
        if self._following is None:
            return
        frame = odometry.header.frame_id.lstrip("/") or WORLD_FRAME
        # The wheel odometry starts at the true pose, so it is an estimate of the pose on the map.
        is_estimate = (self._frame, frame) == (WORLD_FRAME, self._odom)
        if self._frame not in ("", frame) and not is_estimate:
            self.stop()
            self._log.error(
                f'Route refused: the path is in the frame "{self._frame}", but the odometry is in '
                f'"{frame}". Publish the path in "{frame}", or remap {GROUND_TRUTH} to odometry '
                f'in "{self._frame}".'
            )
            return
        follower, watch = self._following
        position, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))
        speed = odometry.twist.twist.linear.x
        command = follower.command(position.x, position.y, yaw, speed)
        problem = watch.problem(seconds(odometry.header.stamp), position.x, position.y, speed)
        where = f"at x = {position.x:.1f} m, y = {position.y:.1f} m"
        if follower.finished:
            self.stop()
            self._log.info(f"Route completed, {where}.")
        elif problem:
            self.stop()
            self._log.error(
                f"Route given up: {problem.value} {where}, {follower.progress:.0f} m along."
            )
        else:
            twist = Twist()
            twist.linear.x, twist.angular.z = command.speed, command.yaw_rate
            self._commands.publish(twist)


def _follow(process: NodeProcess) -> None:
    node = FollowRoute(process)
    process.spin()
    node.stop()


def main() -> int:
    return run("follow_route", _follow)
