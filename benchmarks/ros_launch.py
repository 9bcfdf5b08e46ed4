"""Time to ready, real-time factor and CPU of each headless launch, driving a circle at 3 m/s.

Nav2 drives to a goal, with its lidar if there is a display.
Run it with ROS 2 and this workspace sourced:

    python3 benchmarks/ros_launch.py [--repeats 5] [--launches velocity torque] [--json]
"""

import argparse
import json
import math
import os
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
import rclpy
from geometry_msgs.msg import Point, Pose, PoseStamped, Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray, Header

from panter_common.gazebo import GAZEBO
from panter_common.networking import environment

LAUNCHES = {
    "velocity": ["velocity.launch.py"],
    "ideal": ["velocity.launch.py", "ideal:=true"],
    "torque": ["torque.launch.py"],
    "navigation": ["navigation.launch.py"],
}
GOAL = Point(x=60.0, y=20.0)
HEADLESS = ["gui:=false", "rviz:=false", "teleop:=false"]
SPEED, RADIUS = 3.0, 10.0
WARM_UP, SECONDS, PATIENCE = 3.0, 10.0, 120.0


class Circler:
    """A user's node that drives the circle at 20 Hz. Its own CPU is not counted."""

    def __init__(self, node: Node, mode: str) -> None:
        self._node, self._mode = node, mode
        self._twist = node.create_publisher(Twist, "cmd_vel", 1)
        self._efforts = node.create_publisher(Float64MultiArray, "effort_controller/commands", 1)
        self._steering = node.create_publisher(Float64MultiArray, "steering_controller/commands", 1)
        self.goals = node.create_publisher(PoseStamped, "goal_pose", 1)
        self.odometry: Odometry | None = None
        node.create_subscription(Odometry, "odom", lambda m: setattr(self, "odometry", m), 1)

    def until(self, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not done():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The {self._mode} launch did not get ready.")
            time.sleep(0.05)
            rclpy.spin_once(self._node, timeout_sec=0)
            self._command()

    def drive(self, seconds: float) -> float:
        """Drive for `seconds` of wall time, and give the simulated time at the end."""
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() >= end)
        # What has queued is up to 20 ms old, so end as a new message arrives.
        for _ in range(2):
            rclpy.spin_once(self._node, timeout_sec=PATIENCE)
        assert self.odometry is not None
        return float(self.odometry.header.stamp.sec + self.odometry.header.stamp.nanosec / 1e9)

    def _command(self) -> None:
        if self._mode in ("velocity", "ideal"):
            self._twist.publish(Twist(linear=Vector3(x=SPEED), angular=Vector3(z=SPEED / RADIUS)))
        elif self._mode == "torque" and self.odometry is not None:
            torque = 150.0 * (SPEED - self.odometry.twist.twist.linear.x) + 25.0
            self._efforts.publish(Float64MultiArray(data=[torque] * 4))
            self._steering.publish(Float64MultiArray(data=[math.atan(2.2 / RADIUS)] * 2))


def cpu_seconds(launch: psutil.Process) -> float:
    return sum(sum(p.cpu_times()[:2]) for p in (launch, *launch.children(recursive=True)))


def measure(mode: str, log: Path) -> dict[str, float]:
    node = rclpy.create_node("benchmark")
    circler = Circler(node, mode)
    started = time.monotonic()
    with log.open("w") as output:
        launch = psutil.Popen(
            ["ros2", "launch", "bringup_pkg", *LAUNCHES[mode], *HEADLESS],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        # Odometry flows once the controllers are active and the drive node hears them.
        circler.until(lambda: circler.odometry is not None or launch.poll() is not None)
        if mode == "navigation":
            circler.until(lambda: "Nav2 is ready" in log.read_text() or launch.poll() is not None)
            circler.goals.publish(
                PoseStamped(header=Header(frame_id="map"), pose=Pose(position=GOAL))
            )
        ready = time.monotonic() - started
        if launch.poll() is not None:
            raise RuntimeError(f"The {mode} launch ended:\n{log.read_text()}")
        simulated, wall, cpu = circler.drive(WARM_UP), time.monotonic(), cpu_seconds(launch)
        simulated = circler.drive(SECONDS) - simulated
        wall, cpu = time.monotonic() - wall, cpu_seconds(launch) - cpu
        if circler.odometry is None or abs(circler.odometry.twist.twist.linear.x) < 0.3:
            raise RuntimeError(f"The {mode} launch does not drive:\n{log.read_text()}")
    finally:
        launch.send_signal(signal.SIGINT)
        launch.wait()
        node.destroy_node()
    return {"ready_s": ready, "real_time_factor": simulated / wall, "cores": cpu / simulated}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5, help="launches of each mode")
    parser.add_argument("--launches", nargs="+", choices=LAUNCHES, default=list(LAUNCHES)[:3])
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    os.environ.update(ROS_DOMAIN_ID=str(1 + os.getpid() % 100))
    os.environ.pop(GAZEBO.variable("PARTITION"), None)
    os.environ.pop("PANTER_NETWORK", None)
    environment.configure()
    rclpy.init()
    medians = {}
    with tempfile.TemporaryDirectory() as folder:
        for mode in options.launches:
            runs = [measure(mode, Path(folder, "launch.log")) for _ in range(options.repeats)]
            medians[mode] = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
    if options.json:
        print(json.dumps(medians))
        return
    print(f"{'launch':10}{'ready, s':>10}{'real-time factor':>18}{'cores at real time':>20}")
    for mode, row in medians.items():
        print(f"{mode:10}{row['ready_s']:10.1f}{row['real_time_factor']:18.3f}{row['cores']:20.2f}")


if __name__ == "__main__":
    main()
