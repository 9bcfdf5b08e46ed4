"""Teleoperation: driving the vehicle from the keyboard."""
