"""Control logic that the ROS nodes and the lockstep simulator share."""

import sys

from panter_control.routes import follower, route

# Released names.
sys.modules.update({"panter_control.follower": follower, "panter_control.route": route})
