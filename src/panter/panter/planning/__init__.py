"""Finds a route that one vehicle can drive across a site."""
