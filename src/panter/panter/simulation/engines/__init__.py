"""The two physics engines: Gazebo and the fast engine."""
