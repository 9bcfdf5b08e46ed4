import math

import numpy as np
import pytest
from scipy.special import ellipk

from panter.verification import pendulum


def test_the_reference_passes_through_the_known_angles():
    angles = pendulum.reference_solution(pendulum.CASES["pendulum_open_1"].drive, 0.3, 3.0, 5)

    assert (angles[999], angles[4999]) == pytest.approx((-0.294, -0.183), abs=5e-4)


def test_without_friction_the_reference_has_the_exact_period():
    period = 4 * ellipk(0.5) * math.sqrt(pendulum.INERTIA / pendulum.WEIGHT_MOMENT)

    angles = pendulum.reference_solution(lambda *_: 0.0, 0, 0, 1.2)

    assert pendulum.STEP * (np.argmin(angles) + 1) == pytest.approx(period / 2, abs=pendulum.STEP)
    assert angles.min() == pytest.approx(-math.pi / 2, abs=1e-5)


def test_the_reference_sticks_where_friction_can_hold_the_weight():
    angles = pendulum.reference_solution(lambda *_: 0.0, 0.3, 3.0, 8)

    assert np.ptp(angles[-2000:]) == 0
    assert 0 < abs(pendulum.WEIGHT_MOMENT * math.sin(angles[-1])) < 3.0


@pytest.mark.parametrize(
    ("checks", "count"), [(pendulum.pendulum_checks, 12), (pendulum.pendulum_friction_checks, 2)]
)
def test_gazebo_agrees_with_the_reference(checks, count):
    found = checks()

    assert len(found) == count
    assert [check for check in found if not check.passed] == []
