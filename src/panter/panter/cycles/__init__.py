"""Drive a speed trace, and say where the energy went. See doc/drivetrain.md."""
