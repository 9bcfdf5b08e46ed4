"""Panter and its worlds: the vehicle file, the URDF, and the ground that it drives on."""
