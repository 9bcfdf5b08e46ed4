"""Draws the vehicle's meshes. They are only seen: nothing here has mass or collides."""
