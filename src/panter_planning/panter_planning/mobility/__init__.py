"""Finds where one vehicle can drive on a piece of ground, and how fast."""
