"""Reads a grade (the steepness of a slope) that a user wrote. With no unit, it is in percent."""

import math
import re

from panter_common.errors import InputError
from panter_common.files.text import parse_number
from panter_common.tables import units

_NUMBER_AND_UNIT = re.compile(r"(.*[\d.])\s*([^\d\s.,]*)")


class AmbiguousGradeError(InputError):
    """A grade has no unit, and could be a percentage or a fraction."""


def check_grade_without_unit(grade: float, fix: str) -> None:
    """Refuses a grade between -1 and 1, other than 0. `fix` says how to give the unit."""
    if 0 < abs(grade) < 1:
        raise AmbiguousGradeError(
            f"a grade of {grade:g} with no unit could be {grade:g} % or {100 * grade:g} %. {fix}"
        )


def parse_grade(text: str) -> float:
    """Returns the grade in percent, from a text such as "30", "0.5 %" or "17 deg"."""
    match = _NUMBER_AND_UNIT.fullmatch(text.strip())
    number, unit = (parse_number(match[1]), match[2]) if match else (parse_number(text), "")
    if not unit:
        check_grade_without_unit(number, f"Write {number:g}% or {100 * number:g}%.")
        return number
    if units.is_unit(unit) and (to_fraction := units.factor(unit, "1")):
        return number * (100 * to_fraction)
    if units.is_unit(unit) and (to_radians := units.factor(unit, "rad")):
        if abs(number * to_radians) >= math.pi / 2:
            raise ValueError(f"{text} is not a slope. Give an angle under 90 degrees.")
        return 100 * math.tan(number * to_radians)
    raise ValueError(f'"{unit}" is not a unit of a grade. Use %, fraction, deg or rad.')
