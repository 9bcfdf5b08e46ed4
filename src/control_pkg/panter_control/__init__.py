"""Control logic that the ROS nodes and the lockstep simulator share."""
