import pytest

from panter_control.control.health import Level, battery_health, command_health, motor_health
from panter_control.control.watchdog import Watchdog
from panter_description.vehicle_file.reader import load_vehicle


@pytest.mark.parametrize("charge, level", [(0.9, Level.OK), (0.1, Level.WARN), (0, Level.ERROR)])
def test_a_low_battery_warns_and_an_empty_one_is_an_error(charge, level):
    assert battery_health(charge, 96, 10).level == level


@pytest.mark.parametrize("hottest, level", [(90, Level.OK), (105, Level.WARN), (139, Level.ERROR)])
def test_the_hottest_motor_decides(hottest, level):
    thermal = {"motors.thermal.derate_from": 100, "motors.thermal.cut_off": 140}
    assert motor_health(load_vehicle(overrides=thermal), [30, 30, hottest, 30]).level == level


def test_a_command_that_stops_is_a_warning_and_none_yet_is_not():
    dog = Watchdog(load_vehicle(), 0.5)
    assert command_health(dog, 0.5).level == Level.OK
    dog.set_torques([50] * 4)
    assert command_health(dog, 0.5).message == "Driving"
    dog.advance(0.6)
    assert command_health(dog, 0.5).level == Level.WARN
