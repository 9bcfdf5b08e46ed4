"""Tests the vehicle file's keys and rules."""

import dataclasses
import pickle
from pathlib import Path

import pytest
from pytest import approx

from panter_common import names
from panter_common.errors import InputError, PanterWarning
from panter_description.vehicle_file.reader import load_vehicle, vehicle_keys, with_overrides

SAMPLES = Path(__file__).parents[1] / "samples"


def test_panter_has_its_measured_mass_and_balance():
    vehicle = load_vehicle()
    loads = vehicle.static_loads
    assert vehicle.mass == approx(842.55)
    assert (loads[0] + loads[1]) / sum(loads) == approx(0.515, abs=0.001)
    assert (loads[0] + loads[2]) / sum(loads) == approx(0.524, abs=0.001)
    assert vehicle.max_wheel_torque == 480


def test_every_packaged_value_is_in_range_and_names_its_source():
    vehicle = load_vehicle()
    for name, key in vehicle_keys(vehicle).items():
        if name in ("surfaces.soft_snow.soil.kind", "surfaces.soft_snow.soil.cone_index"):
            continue  # This soil is given by its six values.
        parameter = vehicle.parameters[name]
        key.check(parameter.value)
        # A choice under `can` is a fact about the real drives, and not a setting.
        is_fact = key.is_numeric or name.startswith("can.")
        sources = ("measured", "cad", "assumed") if is_fact else ("",)
        assert parameter.is_derived or parameter.source in sources, name


def test_a_version_1_file_is_read_whole():
    vehicle = load_vehicle(SAMPLES / "vehicle_v1.yaml")
    assert vehicle.mass == approx(992.55)
    assert vehicle.payload.position == (0.4, 0, 1)
    assert (vehicle.tyres.model, vehicle.motors.traction_control) == ("hsri", True)
    assert dataclasses.astuple(vehicle.driveline) == (0.08, 2.5)
    assert dataclasses.astuple(vehicle.surfaces["gravel"]) == (0.6, 0.55, 0.03, None)
    camera = vehicle.sensors["rear_camera"]
    assert (camera.enabled, camera.position, camera.width) == (True, (-0.2, 0, 1.2), 640)
    assert vehicle.parameters["driveline.viscous_friction"].source == "identified"
    assert vehicle.parameters["driveline.coulomb_friction"].source == "given"


def test_overrides_win_over_the_file_and_change_nothing_else():
    vehicle = load_vehicle(SAMPLES / "vehicle_v1.yaml", {"payload.mass": "1e2"})
    assert (vehicle.payload.mass, vehicle.tyres.model) == (100, "hsri")
    assert with_overrides(vehicle, {"payload": {"mass": 150}}) == load_vehicle(
        SAMPLES / "vehicle_v1.yaml"
    )
    assert pickle.loads(pickle.dumps(vehicle)) == vehicle
    with pytest.raises(dataclasses.FrozenInstanceError):
        vehicle.payload.mass = 1


@pytest.mark.parametrize(
    "text, message",
    [
        (
            "payload:\n  mas: 1",
            r'mine.yaml:2: unknown key "payload.mas". Did you mean "payload.mass"',
        ),
        ("\nchassis.mass: -5", r"mine.yaml:2: chassis.mass: -5.0 is out of range.*at least 0.01"),
        ("payload.mass: .nan", "not a finite number"),
        ("payload: 150", "is a section.*mass, position"),
        ("tyres.model: pacejka", "magic_formula, hsri, linear, contact"),
        ("tyres.model:", "tyres.model: it has no value"),
        ("format_version: 3\nnew_key: 1", "mine.yaml:1: format_version 3"),
        ("payload.position: [1, 2]", "three numbers"),
        ("payload: {mass: 2000, position: [-3, 0, 1]}", "mine.yaml:1: .*outside the wheels"),
        ("payload.mass: {value: 1, source: guessed}", "measured, cad, assumed"),
        ("sensors.sonar.rate: 5", 'needs its "type"'),
        ("sensors:\n  ${evil}: {type: imu}", "cannot name this sensor"),
        ("tyres.file: missing.tir", "mine.yaml:1: tyres.file: .*missing.tir: cannot read"),
    ],
)
def test_a_fault_in_the_file_is_named_with_its_line_and_fix(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_vehicle(tmp_path / "mine.yaml")


def test_sliding_friction_is_never_above_the_peak():
    vehicle = load_vehicle(overrides={"surfaces.gravel.peak_friction": 0.2})
    assert vehicle.surfaces["gravel"].sliding_friction == 0.2
    with pytest.warns(PanterWarning, match="Raise peak_friction"):
        load_vehicle(overrides={"surfaces.ice.sliding_friction": 0.5})


def test_the_stock_vehicle_has_every_stock_surface():
    assert set(load_vehicle().surfaces) == set(names.SURFACES)


@pytest.mark.parametrize(
    "key, value, message",
    [
        ("motors.gear_ratio", 0, "above 0 and at most 200"),
        ("sensors.lidar.rows", 1.5, "a whole number of at least 1"),
        ("payload.position", [0, 0, 21], "three numbers of at least -20 and at most 20 m"),
    ],
)
def test_a_value_outside_its_range_is_refused_with_the_range(key, value, message):
    with pytest.raises(InputError, match=message):
        load_vehicle(overrides={key: value})
