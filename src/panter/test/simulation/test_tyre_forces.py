"""`load_tyre`, against the published equations worked by hand."""

import math

import pytest
from pytest import approx

import panter

CORE = "FNOMIN=4000\nPCX1=1.6\nPDX1=1.1\nPKX1=20\nPCY1=1.3\nPDY1=0.9\nPKY1=-18\nPKY2=1.5\n"


def tyre_of(tmp_path, fit_type, extra=""):
    path = tmp_path / "tyre.tir"
    path.write_text(f"[MODEL]\nFITTYP={fit_type}\n[COEFFICIENTS]\n{CORE}{extra}")
    return panter.load_tyre(path)


def curve(x, stiffness, shape, peak):
    return peak * math.sin(shape * math.atan(stiffness / (shape * peak) * x))


@pytest.mark.parametrize("fit_type", [6, 61])
def test_missing_coefficients_are_zero_and_missing_scale_factors_one(tmp_path, fit_type):
    cornering = -18 * 4000 * math.sin(2 * math.atan(3000 / 4000 / 1.5))
    expected = curve(0.05, 20 * 3000, 1.6, 3300), curve(math.tan(0.1), cornering, 1.3, 2700)
    assert tyre_of(tmp_path, fit_type).forces(3000, 0.05, 0.1) == approx(expected)


def test_mf_61_follows_the_inflation_pressure(tmp_path):
    extra = "INFLPRES=240000\nNOMPRES=200000\nPPX1=-0.4\nPPX3=-0.1\nPPY1=0.5\nPPY2=1\nPPY3=-0.2\n"
    cornering = -18 * 4000 * 1.1 * math.sin(1.8 * math.atan(1 / (1.5 * 1.2)))
    expected = (
        curve(0.05, 20 * 4000 * 0.92, 1.6, 4400 * 0.98),
        curve(math.tan(0.1), cornering, 1.3, 3600 * 0.96),
    )
    assert tyre_of(tmp_path, 61, extra + "PKY4=1.8\n").forces(4000, 0.05, 0.1) == approx(expected)


def test_mf_61_has_its_stated_camber_stiffness(tmp_path):
    tyre = tyre_of(tmp_path, 61, "PKY6=-0.9\nPVY3=-0.3\n")
    assert tyre.forces(4000, 0, 0, camber=1e-4)[1] == approx(-0.9 * 4000 * 1e-4, rel=1e-4)


def test_a_tyre_in_the_air_gives_nothing_and_nan_is_refused(tmp_path):
    tyre = tyre_of(tmp_path, 6)
    assert tyre.forces(0, 0.1, 0.1) == (0, 0)
    with pytest.raises(panter.InputError, match="slip_angle"):
        tyre.forces(1000, 0, math.nan)
