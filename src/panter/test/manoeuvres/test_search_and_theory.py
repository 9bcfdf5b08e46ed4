import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panter.manoeuvres.threshold_search import find_threshold
from panter.theory.comfort import horizontal_weighting, vertical_weighting, weighted_acceleration


@settings(derandomize=True, database=None, deadline=None)
@given(threshold=st.integers(-10, 500), guess=st.floats(-100, 1000))
def test_the_search_finds_the_threshold_from_any_guess_in_few_trials(threshold, guess):
    tried = []

    def passes(value):
        tried.append(value)
        return value >= threshold

    found = find_threshold(passes, guess=guess, step=5, maximum=483)
    assert found == next((v for v in [*range(0, 483, 5), 483] if v >= threshold), None)
    assert len(tried) == len(set(tried)) <= 2 * math.log2(98) + 1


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
