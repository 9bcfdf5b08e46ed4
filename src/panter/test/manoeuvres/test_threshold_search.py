import math

from hypothesis import given, settings
from hypothesis import strategies as st

from panter.manoeuvres.threshold_search import find_threshold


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
