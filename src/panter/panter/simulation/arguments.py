"""Checks the arguments that `Simulation` and `Batch` both take."""

import math
import numbers

from panter_dynamics import PARTS

from panter_common.errors import InputError, unknown_choice
from panter_common.names import CONTROL_PERIOD
from panter_control.control.commands import Command
from panter_description.vehicle import Vehicle

PERIODS_PER_SECOND = round(1 / CONTROL_PERIOD)
# A difference of two times may be wrong by this many periods, from floating-point rounding.
_TOLERANCE = 1e-6


def periods_in(seconds: float, leftover: float) -> tuple[int, float]:
    """Returns the whole control periods to run, and the fraction of a period that is left over.

    Pass that fraction as `leftover` next time, so that a loop's durations add up to the right time.
    """
    is_number = type(seconds) is float or isinstance(seconds, numbers.Real)
    if not (is_number and 0 <= seconds < math.inf):
        raise InputError(f"seconds is {seconds!r}. Give a finite number, zero or more.")
    periods = float(seconds) * PERIODS_PER_SECOND
    if periods < _TOLERANCE:
        return 0, leftover
    if periods < 1 - _TOLERANCE:
        raise InputError(
            f"seconds is {seconds:g}, but a command holds for at least one control period. Give "
            f"{CONTROL_PERIOD:g} or more. For a shorter physics step, give step= at the start."
        )
    count = max(1, round(periods + leftover))
    return count, periods + leftover - count


def check_command(command: object) -> Command:
    if not isinstance(command, Command):
        raise InputError(
            f"The command is {command!r}. Give a panter.WheelSpeeds, panter.Velocity or "
            "panter.Torque."
        )
    return command


def check_vehicle(vehicle: object, name: str = "The vehicle") -> Vehicle:
    if not isinstance(vehicle, Vehicle):
        raise InputError(f"{name} is {vehicle!r}. Give what panter.load_vehicle returns.")
    return vehicle


def part_number(part: str) -> int:
    """Returns the index by which C++ knows a part that can fail."""
    if not isinstance(part, str) or part not in PARTS:
        raise InputError(unknown_choice("part", str(part), PARTS))
    return PARTS.index(part)
