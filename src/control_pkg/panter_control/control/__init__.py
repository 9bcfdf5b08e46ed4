"""Turns users' commands into demands for the motors, brakes and steering, and monitors them."""
