"""The shape of the ground: height grids, triangle meshes and obstacles."""
