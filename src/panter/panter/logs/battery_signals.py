"""Completes a log's battery signals, and gives them the simulator's sign convention."""

from dataclasses import replace

import numpy as np
from scipy.integrate import cumulative_trapezoid

from panter.logs.log import Log, Signal
from panter_common.errors import warn

_MAX_REVERSED_CORRELATION = -0.4


def with_battery_signals(log: Log) -> Log:
    """Returns the log with current and power positive when they are drawn from the battery.

    A missing power is computed from the voltage and the current, and a missing energy from the
    power.
    """
    signals = dict(log.signals)
    for name in ("current", "power"):
        if (
            name in signals
            and "speed" in signals
            and _has_reversed_sign(signals[name], signals["speed"])
        ):
            warn(f"{log.path}: its {name} falls as the vehicle speeds up, so its sign is turned.")
            signals[name] = replace(signals[name], values=-signals[name].values)
    if "power" not in signals and "voltage" in signals and (current := signals.get("current")):
        watts = current.values * signals["voltage"].at(current.times)
        signals["power"] = Signal(current.times, watts, "W")
    if "energy" not in signals and (power := signals.get("power")):
        joules = cumulative_trapezoid(power.values, power.times, initial=0)
        signals["energy"] = Signal(power.times, joules, "J")
    return replace(log, signals=signals)


def _has_reversed_sign(drawn: Signal, speed: Signal) -> bool:
    """Returns whether the signal is mostly negative, and falls when the kinetic energy rises."""
    edges = np.arange(speed.times[0], speed.times[-1], 1.0)
    if len(edges) < 10:
        return False
    energy_gains, drawn_values = np.diff(speed.at(edges) ** 2), drawn.at(edges[1:] - 0.5)
    has_variation = (
        np.ptp(speed.values) > 1 and np.ptp(drawn_values) > 0 and np.ptp(energy_gains) > 0
    )
    return bool(
        has_variation
        and drawn_values.mean() < 0
        and np.corrcoef(energy_gains, drawn_values)[0, 1] < _MAX_REVERSED_CORRELATION
    )
