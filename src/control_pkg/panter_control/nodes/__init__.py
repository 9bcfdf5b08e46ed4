"""The ROS nodes. They only pass messages: the logic is in modules that need no ROS."""
