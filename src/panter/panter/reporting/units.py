"""Converts values to the units that are displayed, such as km/h. JSON and CSV are not converted."""

import numpy as np

KMH = 3.6
"""The number of km/h in 1 m/s."""

_DISPLAY_UNITS = {
    "m/s": ("km/h", KMH),
    "J": ("kWh", 1 / 3.6e6),
    "Wh": ("kWh", 1e-3),
    "W": ("kW", 1e-3),
}


def in_display_unit(title: str, unit: str) -> tuple[str, float]:
    """Returns the unit in which a quantity is displayed, and the factor that converts to it.

    A title in lower case names a vehicle key or a signal, and those keep their own units.
    """
    return _DISPLAY_UNITS.get(unit, (unit, 1.0)) if title[:1].isupper() else (unit, 1.0)


def three_digits(value: float) -> str:
    """Returns the value with three significant digits, and never with an exponent."""
    return np.format_float_positional(value + 0.0, precision=3, fractional=False, trim="-")


def kmh(speed: float) -> str:
    """Returns a speed (m/s) as text in km/h."""
    return f"{three_digits(KMH * speed)} km/h"


def kwh(joules: float) -> str:
    """Returns an energy (J) as text in kWh."""
    return f"{three_digits(joules / 3.6e6)} kWh"
