"""Judges the health of the battery, the motors and the commands, for /diagnostics."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from panter_common.names import WHEELS
from panter_control.control.watchdog import Watchdog
from panter_description.vehicle import Vehicle

# These are fractions of the battery's capacity.
_LOW_CHARGE, _NO_CHARGE = 0.2, 0.001


class Level(enum.IntEnum):
    OK, WARN, ERROR = range(3)


@dataclass(frozen=True)
class Health:
    """The fields of one diagnostic_msgs/DiagnosticStatus."""

    name: str
    level: Level
    message: str
    values: Mapping[str, float]


def battery_health(charge: float, voltage: float, current: float) -> Health:
    values = {"charge (%)": 100 * charge, "voltage (V)": voltage, "current drawn (A)": current}
    if charge < _NO_CHARGE:
        return Health("battery", Level.ERROR, "Empty", values)
    if charge < _LOW_CHARGE:
        return Health("battery", Level.WARN, "Low", values)
    return Health("battery", Level.OK, "Charged", values)


def motor_health(vehicle: Vehicle, temperatures: Sequence[float]) -> Health:
    thermal, hottest = vehicle.motors.thermal, max(temperatures)
    values = {f"{wheel} (°C)": value for wheel, value in zip(WHEELS, temperatures, strict=True)}
    # Derating reduces the torque, so the temperature approaches the cut-off but never reaches it.
    if hottest > thermal.cut_off - (thermal.cut_off - thermal.derate_from) / 4:
        return Health("motors", Level.ERROR, "Overheated", values)
    if hottest > thermal.derate_from:
        return Health("motors", Level.WARN, "Hot, and derated", values)
    return Health("motors", Level.OK, "Cool", values)


def command_health(watchdog: Watchdog, timeout: float) -> Health:
    values = {"command timeout (s)": timeout}
    if watchdog.has_timed_out:
        return Health("command", Level.WARN, "Timed out, so it brakes", values)
    return Health("command", Level.OK, "Driving" if watchdog.has_command else "Parked", values)
