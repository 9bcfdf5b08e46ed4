"""What `panter mission` blames, and what it refuses."""

from pathlib import Path

import pytest
from pytest import approx

GARAGE = """<sdf version="1.8"><world name="w"><model name="m"><static>true</static><link name="l">
<collision name="ground"><geometry><plane/></geometry></collision>
<collision name="roof"><pose>0 0 3.4 0 0 0</pose><geometry><box><size>8 8 0.2</size></box>
</geometry></collision></link></model></world></sdf>"""


@pytest.fixture
def mission(panter_cli):
    usual = ("mission", "--from", "0,0", "--to", "20,0", "--trials", 3, "--jobs", 1, "--json")
    return lambda *arguments: panter_cli(*usual, *arguments)


@pytest.mark.parametrize("world, charge", [("flat", 0), ("slope:30", 0.0004)])
def test_a_flat_battery_is_not_blamed_on_the_ground(mission, world, charge):
    found = mission("--world", world, "--set", f"battery.state_of_charge={charge}").json
    assert found["summary"]["length"] == approx(20, abs=0.01)
    assert {row["ending"] for row in found["rows"]} == {"out of charge"}


def test_a_battery_that_is_far_too_small_is_named(mission):
    assert "battery of 0.002 kWh" in mission("--set", "battery.capacity_kwh=0.002").json["answer"]


def test_a_step_that_blocks_the_way_is_higher_than_the_limit_that_is_quoted(mission):
    answer = mission("--world", "step:0.15").json["answer"]
    assert float(answer.split("takes steps of ")[1].split()[0]) < 0.15 and "--route" in answer


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (("--world", "garage.sdf"), "under a roof"),
        (("--uncertain", "surfaces.ice.peak_friction=0.1..0.2"), "no ice here"),
        (("--surface", "clay", "--uncertain", "surfaces.clay.peak_friction=0.1..0.2"), "is a soil"),
    ],
)
def test_what_would_give_a_misleading_answer_is_refused(mission, arguments, cause):
    Path("garage.sdf").write_text(GARAGE)
    finished = mission(*arguments)
    assert finished.status == 2 and cause in finished.stderr
