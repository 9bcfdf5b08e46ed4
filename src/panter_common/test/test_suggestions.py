import pytest

from panter_common.suggestions import did_you_mean

KEYS = (
    *(
        "tyres.curvature",
        "tyres.shape",
        "motors.lag",
        "motors.peak_torque",
        "motors.nominal_torque",
    ),
    *("chassis.mass", "payload.mass", "wheels.radius", "battery.capacity_kwh", "motors.gear_ratio"),
)


@pytest.mark.parametrize(
    "name", ["tyres.pressure", "motors.mass", "motors.count", "tyres.size", "battery.chemistry", ""]
)
def test_a_key_that_does_not_exist_gets_no_suggestion(name):
    assert did_you_mean(name, KEYS) == ""


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("payload.mas", '"payload.mass"'),
        ("Tires.Shape", '"tyres.shape"'),
        ("payload_mass", '"payload.mass"'),
        ("motor.gear-ratio", '"motors.gear_ratio"'),
        ("battery.capacity", '"battery.capacity_kwh"'),
        ("tyres.radius", '"wheels.radius"'),
        ("motors.torque", '"motors.peak_torque" or "motors.nominal_torque"'),
    ],
)
def test_a_misspelt_shortened_or_misplaced_key_gets_the_right_one(name, meant):
    assert did_you_mean(name, KEYS) == f" Did you mean {meant}?"
