"""The checks of `panter verify`, which compare the simulation with textbook mechanics.

Each module has the checks of one subsystem. `suite.py` lists them all. The expected values come
from `reference_vehicle.py`, which shares no code with the model.
"""
