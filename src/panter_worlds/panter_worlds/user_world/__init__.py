"""Reads a user's own SDF world: its files, its models and their collision shapes."""
