"""A user's own SDF world."""
