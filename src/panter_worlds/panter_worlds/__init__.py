"""The ground: terrains, surfaces, generated worlds, scenery and users' worlds."""
