"""Driving a route in lockstep, and the report of how it went."""
