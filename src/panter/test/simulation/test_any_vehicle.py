import pytest
from any_vehicle import examine


@pytest.mark.parametrize("seed", range(20))
def test_a_drawn_vehicle_does_nothing_impossible_and_nothing_unnamed(seed):
    outcome, faults = examine(seed)
    assert outcome != "refused" and faults == []
