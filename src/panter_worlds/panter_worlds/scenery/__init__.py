"""What Gazebo draws and collides with: generated meshes and textures, and the SDF round them."""
