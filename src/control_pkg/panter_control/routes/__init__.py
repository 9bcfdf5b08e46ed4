"""Reads route files, plans a speed along a route, and follows it."""
