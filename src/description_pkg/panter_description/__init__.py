"""The vehicle: its file, derived values, sensors, URDF and looks."""
