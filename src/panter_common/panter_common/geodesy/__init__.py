"""Converts between a world's x and y, map coordinates, and latitude and longitude."""
