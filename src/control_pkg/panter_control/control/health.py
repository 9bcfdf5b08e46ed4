"""How the battery, the motors and the commands stand, for /diagnostics."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from panter_common.names import WHEELS
from panter_control.control.watchdog import Watchdog
from panter_description.vehicle import Vehicle

_LOW_CHARGE, _NO_CHARGE = 0.2, 0.001


class Level(enum.IntEnum):
    OK, WARN, ERROR = range(3)


@dataclass(frozen=True)
class Health:
    name: str
    level: Level
    message: str
    values: Mapping[str, float]


def battery_health(charge: float, voltage: float, current: float) -> Health:
    level = Level((charge < _LOW_CHARGE) + (charge < _NO_CHARGE))
    values = {"charge (%)": 100 * charge, "voltage (V)": voltage, "current drawn (A)": current}
    return Health("battery", level, ("Charged", "Low", "Empty")[level], values)


def motor_health(vehicle: Vehicle, temperatures: Sequence[float]) -> Health:
    thermal, hottest = vehicle.motors.thermal, max(temperatures)
    # Derating takes the torque away, so the temperature only ever nears the cut-off.
    is_spent = hottest > thermal.cut_off - (thermal.cut_off - thermal.derate_from) / 4
    level = Level((hottest > thermal.derate_from) + is_spent)
    values = {f"{wheel} (°C)": each for wheel, each in zip(WHEELS, temperatures, strict=True)}
    return Health("motors", level, ("Cool", "Hot, and derated", "Overheated")[level], values)


def command_health(watchdog: Watchdog, timeout: float) -> Health:
    values = {"command timeout (s)": timeout}
    if watchdog.has_timed_out:
        return Health("command", Level.WARN, "Timed out, so it brakes", values)
    return Health("command", Level.OK, "Driving" if watchdog.has_command else "Parked", values)
