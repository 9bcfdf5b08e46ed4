"""A battery's signals as the simulator has them, from those that a logger gives."""

from dataclasses import replace

import numpy as np
from scipy.integrate import cumulative_trapezoid

from panter.logs.log import Log, Signal
from panter_common.errors import warn

_CLEARLY_OPPOSED = -0.4


def with_electrics(log: Log) -> Log:
    """Power and current are positive when drawn, and power and energy follow from the rest."""
    signals = dict(log.signals)
    for name in ("current", "power"):
        if name in signals and "speed" in signals and _is_reversed(signals[name], signals["speed"]):
            warn(f"{log.path}: its {name} falls as the vehicle speeds up, so its sign is turned.")
            signals[name] = replace(signals[name], values=-signals[name].values)
    if "power" not in signals and "voltage" in signals and (current := signals.get("current")):
        watts = current.values * signals["voltage"].at(current.times)
        signals["power"] = Signal(current.times, watts, "W")
    if "energy" not in signals and (power := signals.get("power")):
        joules = cumulative_trapezoid(power.values, power.times, initial=0)
        signals["energy"] = Signal(power.times, joules, "J")
    return replace(log, signals=signals)


def _is_reversed(drawn: Signal, speed: Signal) -> bool:
    edges = np.arange(speed.times[0], speed.times[-1], 1.0)
    if len(edges) < 10:
        return False
    gains, given = np.diff(speed.at(edges) ** 2), drawn.at(edges[1:] - 0.5)
    is_known = np.ptp(speed.values) > 1 and np.ptp(given) > 0 and np.ptp(gains) > 0
    return bool(
        is_known and given.mean() < 0 and np.corrcoef(gains, given)[0, 1] < _CLEARLY_OPPOSED
    )
