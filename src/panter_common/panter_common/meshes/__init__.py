"""Triangle meshes for Gazebo and RViz: their shapes, colours and files."""
