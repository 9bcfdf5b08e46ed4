"""Closed forms, which the experiments show beside the simulation."""
