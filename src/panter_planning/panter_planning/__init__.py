"""Finds where a vehicle can drive, and plans routes there. It does not use ROS."""
