"""Relates a tyre's inflation pressure to its vertical stiffness and its rolling resistance.

The stiffness is that of Rhyne's formula for radial tyres: the air's part is proportional to the
pressure, and to the square root of the tyre's width times its diameter.
"""

import math

MIN_PRESSURE, MAX_PRESSURE = 5e3, 1e6
"""No tyre has a gauge pressure (Pa) outside these."""
CARCASS_PRESSURE = 35e3
"""The carcass alone is as stiff as this much air (Pa)."""
# Rhyne's factor is 2.46 for a tread that is 0.8 of the tyre's width. These digits give the stock
# tyre exactly 83 kN/m.
_RHYNE_FACTOR = 2.458291


def stiffness_at(pressure: float, width: float, radius: float) -> float:
    """Returns the vertical stiffness (N/m) of a tyre at this gauge pressure (Pa)."""
    return _RHYNE_FACTOR * math.sqrt(2 * radius * width) * (pressure + CARCASS_PRESSURE)


def pressure_for(stiffness: float, width: float, radius: float) -> float:
    """Returns the gauge pressure (Pa) that gives this stiffness. It may be outside the limits."""
    return stiffness / (_RHYNE_FACTOR * math.sqrt(2 * radius * width)) - CARCASS_PRESSURE


def stiffness_ratio(pressure: float, nominal_pressure: float) -> float:
    """Returns a tyre's stiffness at `pressure`, divided by its stiffness at `nominal_pressure`."""
    return (pressure + CARCASS_PRESSURE) / (nominal_pressure + CARCASS_PRESSURE)


def resistance_ratio(pressure: float, nominal_pressure: float) -> float:
    """Returns the same ratio for the tyre's own rolling resistance.

    That resistance is proportional to the length of the contact patch, and so to the square root of
    the deflection.
    """
    return 1 / math.sqrt(stiffness_ratio(pressure, nominal_pressure))
