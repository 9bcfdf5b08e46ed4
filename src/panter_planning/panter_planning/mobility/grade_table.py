"""A limit on the grade, for each surface and for each heading on a slope."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panter_planning.array_types import Floats

HEADING_COUNT = 120
HEADINGS = np.arange(HEADING_COUNT) * math.tau / HEADING_COUNT
"""The heading (rad) of each column of a table, anticlockwise from straight uphill."""
UPHILL, ACROSS, DOWNHILL = 0, HEADING_COUNT // 4, HEADING_COUNT // 2
"""The columns of these three headings."""

SurfaceIndices = NDArray[np.uint8]
"""Each value is a row of a table."""

# A limit of zero is replaced by this before it divides.
_TINY_GRADE = 1e-6


@dataclass(frozen=True, eq=False)
class GradeTable:
    """A grade is a rise over a run, so 0.3 is 30 %. A utilisation is a grade over its limit."""

    grades: Floats
    """One row for each surface, and one column for each of `HEADINGS`."""

    @classmethod
    def interpolated(cls, grades: Sequence[Sequence[float]]) -> "GradeTable":
        """Returns the table from limits at fewer, evenly spaced headings.

        On a polar plot of the limit, it joins the known points by straight lines.
        """
        inverse = 1 / np.maximum(np.array(grades), _TINY_GRADE)
        count = inverse.shape[1]
        spacing = math.tau / count
        previous, angle = np.divmod(HEADINGS + 1e-12, spacing)
        before = inverse[:, previous.astype(int) % count]
        after = inverse[:, (previous.astype(int) + 1) % count]
        return cls(math.sin(spacing) / (before * np.sin(spacing - angle) + after * np.sin(angle)))

    def scaled(self, factor: float) -> "GradeTable":
        return GradeTable(factor * self.grades)

    def utilisation(self, surface: SurfaceIndices, rise_ahead: Floats, rise_left: Floats) -> Floats:
        """Returns the utilisation on ground that rises so much per metre ahead and to the left."""
        heading = np.arctan2(-rise_left, rise_ahead)
        column = np.rint(heading * (HEADING_COUNT / math.tau)).astype(np.intp) % HEADING_COUNT
        limits = np.maximum(self.grades, _TINY_GRADE)[surface, column]
        return np.asarray(np.hypot(rise_ahead, rise_left) / limits)

    def worst_utilisation(self, surface: SurfaceIndices, grade: Floats) -> Floats:
        """Returns the utilisation at the heading that has the lowest limit."""
        return np.asarray(grade / np.maximum(self.grades.min(axis=1), _TINY_GRADE)[surface])

    def best_utilisation(self, surface: SurfaceIndices, grade: Floats) -> Floats:
        """Returns the utilisation at the best heading that goes up or across the slope."""
        highest = self.grades[:, np.cos(HEADINGS) > -1e-9].max(axis=1)
        return np.asarray(grade / np.maximum(highest, _TINY_GRADE)[surface])
