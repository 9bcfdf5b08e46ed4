"""What hidden relief means for a vehicle: the grade to expect, and the rate of failures.

The planner and the go/no-go map use these formulas. A mission's chance of arriving does not: it
comes from trials. benchmarks/odds/fit_risk.py fits the rate of failures to drives on a survey.
"""

import numpy as np

from panter_planning.array_types import Floats

RELIABILITY = 0.9
"""The true grade is at most `reliable_grade` with this probability."""
MAX_FAILURE_RATE = 0.03
"""No rate (1/m) is higher, so that the planner never mistakes risky ground for blocked ground."""

# The true grade has a Rice distribution. These two constants approximate its quantile.
_OFFSET, _ROUNDING = 0.9, 0.62
# The rate (1/m) falls exponentially with the margin, divided by the hidden slope. The margin is the
# difference between the map's grade and the grade at which the vehicle fails.
_RATE_AT_NO_MARGIN, _DECAY, _FAILING_UTILISATION = 0.13, 2.3, 0.96
# Near and above that utilisation the margin is taken to be this, so that it stays positive.
_MIN_MARGIN = 0.1


def reliable_grade(grade: Floats, hidden_slope: Floats) -> Floats:
    """Returns the grade that the true ground stays under, at `RELIABILITY`."""
    return np.asarray(_OFFSET * hidden_slope + np.hypot(grade, _ROUNDING * hidden_slope))


def failure_rate(utilisation: Floats, hidden_utilisation: Floats) -> Floats:
    """Returns the chance (1/m) that hidden relief ends a trip in the next metre.

    The arguments are the map's grade and the hidden slope, as fractions of the steepest grade that
    the vehicle can drive.
    """
    margin = np.maximum(_FAILING_UTILISATION - utilisation, _MIN_MARGIN)
    rate = _RATE_AT_NO_MARGIN * np.exp(-_DECAY * margin / (hidden_utilisation + 1e-9))
    return np.asarray(np.minimum(rate, MAX_FAILURE_RATE))
