import pytest
from any_vehicle import check_seed
from trial_engine import ENGINE


# The later seeds give quick motors on light wheels, and a tumble down a hill.
@pytest.mark.parametrize("seed", [*range(20), 462, 1748, 1286])
def test_a_drawn_vehicle_does_nothing_impossible_and_nothing_unnamed(seed):
    outcome, faults = check_seed(seed, ENGINE if seed % 4 else "gazebo")
    assert outcome != "refused" and faults == []


# In the last two seeds, strong motors reverse the free wheels of a vehicle that is aground.
@pytest.mark.parametrize("seed", [*range(12), 658, 844])
def test_a_drawn_vehicle_does_nothing_impossible_on_a_drawn_soil(seed):
    outcome, faults = check_seed(seed, ENGINE if seed % 4 else "gazebo", on_soil=True)
    assert outcome != "refused" and faults == []
