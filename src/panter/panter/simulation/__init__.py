"""Runs one vehicle, or a batch of vehicles, in lockstep with a Python program."""
