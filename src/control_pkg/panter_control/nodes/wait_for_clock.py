"""Exits once simulated time runs. Controllers cannot be started in a paused simulation.

With `accept_paused` it waits only for the world to be loaded.
"""

from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from panter_control.nodes.process import NodeProcess, run


def _wait(process: NodeProcess) -> None:
    accept_paused = process.parameter("accept_paused", False)
    times = set()

    def on_clock(message: Clock) -> None:
        # A paused Gazebo goes on publishing the same time.
        times.add((message.clock.sec, message.clock.nanosec))
        if accept_paused or len(times) > 1:
            process.ending.set()

    process.node.create_subscription(Clock, "/clock", on_clock, qos_profile_sensor_data)
    process.spin()


def main() -> int:
    return run("wait_for_clock", _wait)
