"""Slope trials are driven once for the same conditions and code, and again for any others."""

import subprocess
import sys
from dataclasses import replace
from unittest.mock import Mock

import pytest

from panter.manoeuvres.conditions import Conditions
from panter.terrain import result_cache
from panter.terrain.driven_limits import drive_slopes
from panter.terrain.result_cache import cached_result
from panter_common.errors import PanterWarning
from panter_description.vehicle_file.reader import load_vehicle

STOCK = Conditions(load_vehicle())


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_another_process_gets_the_same_grades_with_no_trial():
    script = """if True:
        from panter import load_vehicle
        from panter.terrain import driven_limits
        driven_limits.failure_on_slope = None
        print(driven_limits.drive_slopes(driven_limits.Conditions(load_vehicle())))
    """
    driven = drive_slopes(STOCK)
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{driven}\n"


def test_a_stored_result_comes_with_the_models_warnings():
    heavy_rotors = Conditions(load_vehicle(overrides={"motors.rotor_inertia": 0.1}))
    for _ in range(2):
        with pytest.warns(PanterWarning, match="overstates the vehicle's inertia"):
            drive_slopes(heavy_rotors)


@pytest.mark.parametrize(
    "changes, direction",
    [
        ({"vehicle": load_vehicle(overrides={"payload.mass": 1})}, 1),
        ({"vehicle": load_vehicle(overrides={"battery.state_of_charge": 0})}, 1),
        ({"surface": "gravel"}, 1),
        ({"step": 0.001}, 1),
        ({}, -1),
    ],
)
def test_other_conditions_have_their_own_result(changes, direction):
    cached_result(STOCK, 1, lambda: "stock")
    assert cached_result(replace(STOCK, **changes), direction, lambda: "other") == "other"
    assert cached_result(STOCK, 1, lambda: "again") == "stock"


def test_other_code_has_its_own_result(monkeypatch):
    cached_result(STOCK, 1, lambda: "old")
    monkeypatch.setattr(result_cache, "_code_digest", lambda: "edited")
    assert cached_result(STOCK, 1, lambda: "new") == "new"


def test_gazebos_result_is_not_stored(cache):
    assert cached_result(replace(STOCK, engine="gazebo"), 1, lambda: 5) == 5
    assert not cache.exists()


def test_a_damaged_file_is_replaced(cache):
    cached_result(STOCK, 1, lambda: 1)
    (stored,) = cache.rglob("*.json")
    stored.write_text("")
    assert [cached_result(STOCK, 1, lambda: 2) for _ in range(2)] == [2, 2]
    assert stored.read_text() == "2"


def test_a_cache_that_cannot_be_written_is_no_error(cache):
    cache.write_text("This is a file, and not a folder.")
    compute = Mock(return_value=3)
    assert cached_result(STOCK, 1, compute) == 3 and compute.call_count == 1
