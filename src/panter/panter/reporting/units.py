"""The units that people read. JSON and CSV keep their own, and so do keys and signals."""

import numpy as np

KMH = 3.6
"""In 1 m/s."""

_SHOWN = {"m/s": ("km/h", KMH), "J": ("kWh", 1 / 3.6e6), "Wh": ("kWh", 1e-3), "W": ("kW", 1e-3)}


def shown(title: str, unit: str) -> tuple[str, float]:
    """The unit, and the factor to it. A title in lower case is a key or a signal."""
    return _SHOWN.get(unit, (unit, 1.0)) if title[:1].isupper() else (unit, 1.0)


def three_digits(value: float) -> str:
    return np.format_float_positional(value + 0.0, precision=3, fractional=False, trim="-")


def kmh(speed: float) -> str:
    return f"{three_digits(KMH * speed)} km/h"


def kwh(joules: float) -> str:
    return f"{three_digits(joules / 3.6e6)} kWh"
