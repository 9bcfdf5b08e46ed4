"""Drives the vehicle along a speed trace, and reports its energy use. See doc/sizing.md."""
