"""Writes a world as the SDF, meshes and textures that Gazebo loads."""
