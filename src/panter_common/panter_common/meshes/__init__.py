"""Triangle meshes for Gazebo and RViz: their shapes, paint and files."""
