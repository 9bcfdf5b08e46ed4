"""Compares the simulator with logs, and fits the vehicle's parameters to them.

This is `panter compare` and `panter fit`: see doc/calibration.md. Here a "replay" is a new
simulation that is driven by a log's inputs. The package `panter.replay` only displays a recording.
"""
