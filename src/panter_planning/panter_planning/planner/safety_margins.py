"""The limits that one search keeps within. The planner tries them from the safest down."""

import enum
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panter_planning.array_types import Floats
from panter_planning.mobility.grade_table import GradeTable
from panter_planning.mobility.limits import MobilityLimits
from panter_planning.mobility.mobility_map import MAX_SLOPE_UTILISATION
from panter_planning.mobility.statics import MARGIN
from panter_planning.mobility.traversability import PoseAssessment

# These clearances are kept on each side of the vehicle, in wheelbases.
_SAFE_CLEARANCE, _MIN_CLEARANCE = 0.25, 0.07
# Speed may carry the vehicle over a short slope that is this many times its steepest long one.
_RELAXED_UTILISATION = 1.25


class SafetyLevel(enum.Enum):
    WITHIN_SLOPE_LIMIT = enum.auto()
    """The route keeps within the slope limit, with a margin on every other limit."""
    OVER_SLOPE_LIMIT = enum.auto()
    """It may be steeper, but keeps the margin on the steepest grade that the vehicle can drive."""
    NO_MARGIN = enum.auto()
    """It may use the whole of every limit."""
    RELAXED_LIMITS = enum.auto()
    """It may exceed the limits, so only driving it can show whether it works."""


@dataclass(frozen=True)
class SafetyMargins:
    grades: GradeTable
    """The steepest grades that a route may have."""
    max_utilisation: float
    """The greatest fraction that it may use of the ground clearance and the suspension's travel."""
    min_side_clearance: float
    """The distance (m) that it keeps from no-go ground."""

    @classmethod
    def of(cls, limits: MobilityLimits, level: SafetyLevel) -> "SafetyMargins":
        utilisation, clearance = {
            SafetyLevel.WITHIN_SLOPE_LIMIT: (1 - MARGIN, _SAFE_CLEARANCE),
            SafetyLevel.OVER_SLOPE_LIMIT: (1 - MARGIN, _SAFE_CLEARANCE),
            SafetyLevel.NO_MARGIN: (1.0, _MIN_CLEARANCE),
            SafetyLevel.RELAXED_LIMITS: (_RELAXED_UTILISATION, _MIN_CLEARANCE),
        }[level]
        if level is SafetyLevel.WITHIN_SLOPE_LIMIT:
            grades = limits.slope_limits.scaled(MAX_SLOPE_UTILISATION)
        else:
            grades = limits.max_grades.scaled(utilisation)
        return cls(grades, utilisation, clearance * limits.vehicle.geometry.wheelbase)

    def slope_ratio(self, poses: PoseAssessment) -> Floats:
        """Returns each pose's grade over the allowed one. Above 1, the pose is not allowed."""
        return self.grades.utilisation(poses.surface, poses.rise_ahead, poses.rise_left)

    def shape_ratio(self, poses: PoseAssessment) -> Floats:
        """Returns the same ratio for the ground clearance and the suspension's travel."""
        return poses.shape_utilisation / self.max_utilisation

    def allows(self, poses: PoseAssessment) -> NDArray[np.bool_]:
        is_clear = poses.side_clearance >= self.min_side_clearance
        return np.asarray(
            is_clear & (self.slope_ratio(poses) <= 1) & (self.shape_ratio(poses) <= 1)
        )
