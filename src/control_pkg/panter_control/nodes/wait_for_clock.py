"""Exits once simulated time runs. Controllers cannot be started in a paused simulation."""

from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from panter_control.nodes.process import NodeProcess, run


def _wait(process: NodeProcess) -> None:
    times = set()

    def on_clock(message: Clock) -> None:
        # A paused Gazebo goes on publishing the same time.
        times.add((message.clock.sec, message.clock.nanosec))
        if len(times) > 1:
            process.ending.set()

    process.node.create_subscription(Clock, "/clock", on_clock, qos_profile_sensor_data)
    process.spin()


def main() -> int:
    return run("wait_for_clock", _wait)
