"""A user's node, which prints each topic and node that it discovers, and the vehicle's state.

Usage: observer.py NAME [SPEED]. With a speed it also publishes that on /cmd_vel.
"""

import contextlib
import sys

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry


def main(name, speed=None):
    rclpy.init()
    node, printed = rclpy.create_node(name), set()

    def say(line):
        if line not in printed:
            printed.add(line)
            print(line, flush=True)

    def on_odometry(message):
        say("the vehicle has moved" if message.pose.pose.position.x > 0.5 else "the vehicle waits")

    def on_timer():
        for topic, _ in node.get_topic_names_and_types():
            say(f"topic {topic}")
        for other in node.get_node_names():
            say(f"node {other}")
        if speed:
            commands.publish(Twist(linear=Vector3(x=float(speed))))

    node.create_publisher(Twist, f"from_{name}", 1)
    commands = node.create_publisher(Twist, "cmd_vel", 1)
    node.create_subscription(Odometry, "ground_truth/odom", on_odometry, 1)
    node.create_timer(0.1, on_timer)
    with contextlib.suppress(KeyboardInterrupt):
        rclpy.spin(node)


if __name__ == "__main__":
    main(*sys.argv[1:])
