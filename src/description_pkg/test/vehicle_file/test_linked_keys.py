"""Top speed, mass and resistance follow the drivetrain, unless the user gives them."""

import math

import pytest
from pytest import approx

from panter_common.errors import InputError, PanterWarning
from panter_description.vehicle_file.reader import load_vehicle, with_overrides

pytestmark = pytest.mark.filterwarnings("error::panter_common.errors.PanterWarning")


def load_text(tmp_path, text, overrides=None):
    (tmp_path / "mine.yaml").write_text(text)
    return load_vehicle(tmp_path / "mine.yaml", overrides)


def test_the_stock_vehicle_has_the_measured_mass_and_top_speed():
    vehicle = load_vehicle()
    assert (vehicle.chassis.mass, vehicle.motors.top_speed) == (700.85, 15.28)
    assert vehicle.mass == approx(842.55)
    keys = ("chassis.mass", "motors.top_speed", "motors.peak_torque", "steering.max_torque")
    sources = [vehicle.parameters[key].source for key in keys]
    assert sources == ["measured", "measured", "assumed", "assumed"]


def test_the_top_speed_follows_the_motor_the_gears_and_the_wheel_but_not_the_payload():
    changes = {"motors.max_rpm": 3000, "motors.gear_ratio": 10, "wheels.radius": 0.4}
    vehicle = load_vehicle(overrides=changes | {"payload.mass": 300})
    # By Rhyne's formula, a tyre's stiffness grows with the square root of its diameter.
    stiffness = 83_000 * math.sqrt(0.4 / 0.343)
    assert vehicle.max_wheel_speed == approx(300 / 60 * math.tau, rel=1e-4)
    assert vehicle.motors.top_speed == approx(10 * math.pi * (0.4 - 2100 / stiffness / 3), abs=1e-3)
    assert vehicle.parameters["motors.top_speed"].source == "derived"


def test_a_larger_battery_weighs_more_and_has_less_resistance():
    stock, large = load_vehicle(), load_vehicle(overrides={"battery.capacity_kwh": 30})
    assert large.mass == approx(842.55 + 4 * 45)
    assert large.battery.resistance == approx(stock.battery.resistance / 2)
    assert stock.battery.resistance * 15_000 / 48 == approx(0.015 * 48)


def test_a_file_of_the_first_release_keeps_its_mass_and_speed_through_later_changes(tmp_path):
    text = """format_version: 1
chassis: {mass: 600}
motors: {top_speed: 12, gear_ratio: 9}
battery: {capacity_kwh: 40}
"""
    vehicle = load_text(tmp_path, text)
    changed = with_overrides(vehicle, {"motors.gear_ratio": 20, "battery.capacity_kwh": 5})
    # The other parts weigh 842.55 - 700.85 kg. A tyre rolls on its radius less a third of its sag.
    rolling_radius = 0.343 - (600 + 141.7) * 9.81 / 4 / 83_000 / 3
    for variant in (vehicle, changed):
        assert (variant.chassis.mass, variant.motors.top_speed) == (600, 12)
        assert variant.max_wheel_speed == approx(12 / rolling_radius)


def test_a_later_value_of_either_linked_key_wins(tmp_path):
    vehicle = load_text(tmp_path, "motors.top_speed: 5", {"motors.max_rpm": 6541.9})
    assert vehicle.motors.top_speed == 15.28
    assert with_overrides(vehicle, {"motors.gear_ratio": 30}).motors.top_speed == 7.64


def test_linked_keys_that_disagree_in_one_file_keep_the_total_and_warn(tmp_path):
    with pytest.warns(PanterWarning, match="mine.yaml:2: motors.max_rpm is 3000, but motors.top"):
        vehicle = load_text(tmp_path, "motors.top_speed: 10\nmotors.max_rpm: 3000\n")
    assert vehicle.motors.top_speed == 10


def test_a_file_of_version_1_with_a_battery_too_heavy_to_carry_keeps_its_mass(tmp_path):
    with pytest.warns(PanterWarning, match="mine.yaml:2: the vehicle cannot carry"):
        vehicle = load_text(tmp_path, "format_version: 1\nbattery.capacity_kwh: 1000")
    assert (vehicle.mass, vehicle.battery.capacity_kwh) == approx((842.55, 1000))


def test_a_battery_in_new_input_is_weighed_or_refused(tmp_path):
    assert load_vehicle(overrides={"battery.capacity_kwh": 100}).mass == approx(842.55 + 85 * 12)
    refusal = r"battery.capacity_kwh: the weight presses .* 4263 kg.*chassis.mass"
    for text, overrides in [
        ("format_version: 1\npayload.mass: 0", {"battery.capacity_kwh": 300}),
        ("format_version: 2\nbattery.capacity_kwh: 300", None),
        ("battery.capacity_kwh: 300", None),
    ]:
        with pytest.raises(InputError, match=refusal):
            load_text(tmp_path, text, overrides)
    with pytest.raises(InputError, match=refusal):
        load_vehicle(overrides={"battery.capacity_kwh": 300})


def test_a_file_whose_battery_is_too_small_for_the_stock_auxiliary_load_still_opens(tmp_path):
    with pytest.warns(PanterWarning, match="mine.yaml:1: .*takes all that this battery"):
        assert load_text(tmp_path, "battery.capacity_kwh: 0.02").battery.capacity_kwh == 0.02


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("motors.losses.copper: 0.95", "sum to 1.05"),
        ("motors.thermal.cut_off: 120", "must rise in that order"),
        ("battery: {capacity_kwh: 0.1, auxiliary_power: 900}", "takes all that this battery"),
    ],
)
def test_a_drivetrain_that_makes_no_sense_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"mine.yaml:1: .*{message}"):
        load_text(tmp_path, text)
