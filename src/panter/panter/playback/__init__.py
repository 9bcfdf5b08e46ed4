"""A recording shown again, in Gazebo's window or as a film. Nothing is simulated."""
