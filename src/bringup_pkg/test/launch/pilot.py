"""A user who gives Nav2 goals, and watches where the vehicle truly goes."""

import math

import numpy as np
from action_msgs.msg import GoalStatus
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rig import position, stamp, yaw

# The stock vehicle's outline, from the middle of its rear axle.
OUTLINE = np.array([complex(x, y) for x in np.linspace(-0.35, 2.55, 12) for y in (-0.83, 0, 0.83)])


class Pilot:
    def __init__(self, probe):
        self.probe = probe
        self._client = ActionClient(probe.node, NavigateToPose, "navigate_to_pose")
        probe.until(self._client.server_is_ready)

    def send(self, x, y, heading=0.0):
        goal = NavigateToPose.Goal()
        goal.pose.header.frame_id = "map"
        place, turn = goal.pose.pose.position, goal.pose.pose.orientation
        place.x, place.y, turn.z, turn.w = (
            float(x),
            float(y),
            math.sin(heading / 2),
            math.cos(heading / 2),
        )
        accepted = self._client.send_goal_async(goal)
        self.probe.until(accepted.done)
        return accepted.result().get_result_async()

    def drive_to(self, x, y, heading=0.0, seconds=240):
        """Whether Nav2 says that it got there, and how far off it truly ends."""
        result, end = self.send(x, y, heading), stamp(self.probe.truth) + seconds
        while not result.done() and stamp(self.probe.truth) < end:
            self.probe.run(0.5)
        self.probe.run(1.5)
        succeeded = result.done() and result.result().status == GoalStatus.STATUS_SUCCEEDED
        return succeeded, math.dist(position(self.probe.truth)[:2], (x, y))

    def swept(self):
        """Every place that its outline has been."""
        poses = [
            (complex(*position(t)[:2]), yaw(t.pose.pose.orientation))
            for t in self.probe.truths[::5]
        ]
        return np.array(
            [place + OUTLINE * np.exp(1j * heading) for place, heading in poses]
        ).ravel()
