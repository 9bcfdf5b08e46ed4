"""A soil's cone index and a tyre's pressure, as keys of the vehicle file."""

import math

import pytest
from pytest import approx

from panter_common.errors import InputError, PanterWarning
from panter_description.mechanics.tyre import tyre_of
from panter_description.vehicle_file.reader import load_vehicle, with_overrides

SIX_VALUES = (
    "n: 0.8, kc: 5000, kphi: 900000, cohesion: 500, friction_angle: 0.55, shear_modulus: 0.02"
)
TYRE_FILE = """[MODEL]
FITTYP = 61
[DIMENSION]
UNLOADED_RADIUS = 0.343
[OPERATING_CONDITIONS]
INFLPRES = 200000
NOMPRES = 200000
[VERTICAL]
FNOMIN = 2100
VERTICAL_STIFFNESS = 200000
PFZ1 = 0.7
[COEFFICIENTS]
PCX1 = 1.6
PDX1 = 1
PKX1 = 20
PPX1 = -0.3
PCY1 = 1.3
PDY1 = 1
PKY1 = -15
PKY2 = 1.7
PKY4 = 2
"""


@pytest.fixture
def load_text(tmp_path):
    def load(text):
        (tmp_path / "vehicle.yaml").write_text(text)
        return load_vehicle(tmp_path / "vehicle.yaml")

    return load


def test_a_new_soil_needs_only_its_kind_and_cone_index(load_text):
    vehicle = load_text("surfaces: {field: {soil: {kind: clay, cone_index: 400000}}}")
    field = vehicle.surfaces["field"].soil
    # A clay's cone index is about 8 to 13 times its cohesion, and it has almost no friction.
    assert 8 < 400e3 / field.cohesion < 13
    assert field.friction_angle < math.radians(10)
    firmer = with_overrides(vehicle, {"surfaces.field.soil.cone_index": 800e3}).surfaces["field"]
    assert firmer.soil.kphi == approx(2 * field.kphi)


def test_a_measured_value_replaces_the_one_from_the_cone_index():
    stock = load_vehicle().surfaces["dry_sand"].soil
    soil = load_vehicle(overrides={"surfaces.dry_sand.soil.cohesion": 0}).surfaces["dry_sand"].soil
    assert (soil.cohesion, soil.kphi) == (0, stock.kphi)


@pytest.mark.parametrize("measured", [{"n": 0.8}, {"kc": 5000}, {"n": 0.5, "kc": 5000}])
def test_a_measured_n_or_kc_keeps_the_pressure_at_the_depth_of_the_cone(measured):
    def pressure(keys):
        soil = load_vehicle(overrides={"surfaces.clay.soil": keys}).surfaces["clay"].soil
        return (soil.kc / 0.23 + soil.kphi) * 0.075**soil.n

    assert pressure(measured) == approx(pressure({"kind": "clay"}))


def test_a_very_soft_tyre_still_has_a_possible_pressure():
    keys = {"tyres.vertical_stiffness": 25_000}
    assert load_vehicle(overrides=keys).tyres.pressure == 5000


def test_a_soil_of_six_values_keeps_them(load_text):
    soil = load_text(f"surfaces: {{mud: {{soil: {{{SIX_VALUES}}}}}}}").surfaces["mud"].soil
    assert (soil.kind, soil.n, soil.kphi, soil.cohesion) == (None, 0.8, 900000, 500)


def test_a_version_1_file_that_changed_one_value_of_a_stock_soil_keeps_the_other_five(load_text):
    vehicle = load_text("format_version: 1\nsurfaces: {dry_sand: {soil: {cohesion: 2000}}}")
    soil = vehicle.surfaces["dry_sand"].soil
    assert (soil.n, soil.kc, soil.kphi, soil.cohesion) == (1.1, 990, 1528430, 2000)


def test_a_version_1_file_with_other_wheels_keeps_its_tyre_stiffness(load_text):
    vehicle = load_text("format_version: 1\nwheels: {radius: 0.4}")
    assert vehicle.tyres.vertical_stiffness == 83_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tyres: {pressure: 1.2}", "Multiply bar by 100000"),
        ("tyres: {pressure: 120}", "kPa by 1000"),
        ("surfaces: {mud: {soil: {cone_index: 300}}}", "kPa by 1000"),
        ("surfaces: {bog: {soil: {kind: peat, cone_index: 90000}}}", "sand.*loam.*clay"),
        ("surfaces: {bog: {soil: {cone_index: 90000}}}", "needs soil.kind"),
        (
            f"surfaces: {{bog: {{soil: {{kind: clay, cone_index: 90000, {SIX_VALUES}}}}}}}",
            "would do nothing",
        ),
    ],
)
def test_an_impossible_value_is_refused_with_the_fix(load_text, text, message):
    with pytest.raises(InputError, match=message):
        load_text(text)


def test_the_stiffness_follows_the_pressure_as_on_a_car():
    # A 205/55R16 tyre at 2.2 bar has a measured stiffness of about 200 to 240 kN/m.
    keys = {"tyres.pressure": 220e3, "wheels.radius": 0.316, "wheels.front.width": 0.205}
    assert 200e3 < load_vehicle(overrides=keys).tyres.vertical_stiffness < 240e3


def test_less_pressure_gives_more_rolling_resistance_on_hard_ground():
    soft, stock, hard = (
        load_vehicle(overrides={"tyres.pressure": pressure}).surfaces["dry_asphalt"]
        for pressure in (25e3, 50e3, 100e3)
    )
    assert soft.rolling_resistance > stock.rolling_resistance > hard.rolling_resistance


def test_a_given_stiffness_does_not_follow_the_pressure_and_a_warning_says_so():
    with pytest.warns(PanterWarning, match="vertical_stiffness is given"):
        vehicle = load_vehicle(overrides={"tyres.vertical_stiffness": 1e5, "tyres.pressure": 2e5})
    assert vehicle.tyres.vertical_stiffness == 1e5


def test_a_tyre_file_gives_the_pressure_and_its_own_terms_use_another(tmp_path):
    (tmp_path / "tyre.tir").write_text(TYRE_FILE)
    vehicle = load_vehicle(overrides={"tyres.file": str(tmp_path / "tyre.tir")})
    assert (vehicle.tyres.pressure, vehicle.tyres.vertical_stiffness) == (200e3, 200e3)
    half = with_overrides(vehicle, {"tyres.pressure": 100e3})
    assert half.tyres.vertical_stiffness == approx(200e3 * (1 - 0.7 * 0.5))
    assert tyre_of(half).coefficients["INFLPRES"] == 100e3
    (tmp_path / "old.tir").write_text(TYRE_FILE.replace("FITTYP = 61", "FITTYP = 52"))
    with pytest.warns(PanterWarning, match="only in MF 6.1"):
        load_vehicle(overrides={"tyres.file": str(tmp_path / "old.tir"), "tyres.pressure": 100e3})
