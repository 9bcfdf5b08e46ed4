import math

import numpy as np
import pytest

from panter.theory.comfort import horizontal_weighting, vertical_weighting, weighted_acceleration


def test_the_weightings_are_those_of_iso_2631_table_3():
    hertz = [0.5, 1, 2, 4, 8, 16, 31.5]
    wk = [0.418, 0.482, 0.531, 0.967, 1.036, 0.768, 0.405]
    wd = [0.853, 1.011, 0.890, 0.512, 0.253, 0.125, 0.0632]
    assert vertical_weighting(hertz) == pytest.approx(wk, rel=0.01)
    assert horizontal_weighting(hertz) == pytest.approx(wd, rel=0.01)


def test_weighted_acceleration_adds_the_axes_in_squares_and_ignores_gravity():
    wave = np.sin(2 * math.pi * 4 * np.arange(1000) * 0.01)
    samples = np.column_stack([2 * wave, 0 * wave, 9.81 + wave])
    expected = math.hypot(2 * 0.512, 0.967) / math.sqrt(2)
    assert weighted_acceleration(samples, 0.01) == pytest.approx(expected, rel=0.01)
