"""Keeps ROS and Gazebo traffic on this machine, unless PANTER_NETWORK is 1."""
