"""One wheel on soil, against measured tyres and Brixius's relation."""

import csv
import math
import os
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from panter import InputError, load_vehicle
from panter.rigs import single_wheel
from panter_description.mechanics.soil import soil_contact, tyre_on_soil

LOAD = 2100.0
KINDS = ("sand", "loam", "clay")


def on_soil(kind, cone_index, pressure=50e3, **keys):
    soil = {"surfaces.bin.soil": {"kind": kind, "cone_index": cone_index}}
    return load_vehicle(overrides={"tyres.pressure": pressure, **soil, **keys})


def brixius(cone_index, deflection, slip):
    width, diameter, section_height = 0.23, 0.686, 0.13
    mobility = cone_index * width * diameter / LOAD
    mobility *= (1 + 5 * deflection / section_height) / (1 + 3 * width / diameter)
    thrust = 0.88 * (1 - math.exp(-0.1 * mobility)) * (1 - math.exp(-7.5 * slip))
    return thrust - 1 / mobility - 0.5 * slip / math.sqrt(mobility)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("slip", [0.05, 0.2])
def test_the_pull_rises_with_the_cone_index_falls_with_the_pressure_and_is_near_brixius(kind, slip):
    pressures, cone_indices = (30e3, 60e3, 120e3, 200e3), (150e3, 300e3, 700e3, 2000e3)
    pulls = np.zeros((len(pressures), len(cone_indices)))
    for i, j in np.ndindex(pulls.shape):
        vehicle = on_soil(kind, cone_indices[j], pressures[i])
        pulls[i, j] = single_wheel(vehicle, "bin", LOAD, slip).pull / LOAD
        deflection = LOAD / vehicle.tyres.vertical_stiffness
        assert pulls[i, j] == approx(brixius(cone_indices[j], deflection, slip), abs=0.2)
    assert np.diff(pulls, axis=0).max() < 0 < np.diff(pulls, axis=1).min()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("cone_index", "pressure"), [(100e3, 200e3), (300e3, 50e3), (1e6, 100e3)])
@pytest.mark.filterwarnings("ignore:The cone index")
@pytest.mark.parametrize("slip", [None, 0.1, 0.3, 0.6])
def test_the_steady_state_formulas_agree_with_the_simulated_wheel(kind, cone_index, pressure, slip):
    vehicle = on_soil(kind, cone_index, pressure)
    wheel = single_wheel(vehicle, "bin", LOAD, slip)
    contact = soil_contact(tyre_on_soil(vehicle, 0.23), vehicle.surfaces["bin"].soil, LOAD)
    pull = -contact.resistance if slip is None else contact.pull(slip)
    assert wheel.pull / LOAD == approx(pull / LOAD, abs=0.01)
    assert wheel.sinkage == approx(contact.sinkage + contact.dug_depth(slip or 0), rel=0.03)
    # The drawbar's power is less than the axle's.
    rolling_radius = 0.343 - LOAD / vehicle.tyres.vertical_stiffness / 3
    assert wheel.pull * (1 - (slip or 0)) < wheel.torque / rolling_radius


@pytest.mark.skipif("PANTER_REFERENCE_DATA" not in os.environ, reason="no PANTER_REFERENCE_DATA")
@pytest.mark.filterwarnings("ignore::panter.PanterWarning")
def test_it_matches_the_measured_tyres():
    path = Path(os.environ["PANTER_REFERENCE_DATA"], "soil", "measured_tyres.csv")
    errors = []
    for row in csv.DictReader(path.read_text().splitlines()):
        load, kind = float(row["load_N"]), "clay" if row["soil"] == "clay" else "sand"
        size = {"wheels.radius": float(row["rolling_radius_m"])}
        size |= {"wheels.front.width": float(row["width_m"])}
        cone_index, pressure = (1000 * float(row[k]) for k in ("cone_index_kPa", "inflation_kPa"))
        vehicle = on_soil(kind, cone_index, pressure, **size)
        slip = None if row["towed"] == "1" else float(row["slip"])
        wheel = single_wheel(vehicle, "bin", load, slip)
        pull, sinkage = (float(row[k] or "nan") for k in ("pull_over_load", "sinkage_m"))
        errors.append((wheel.pull / load - pull, math.log(wheel.sinkage / sinkage)))
    pull_error, sinkage_error = np.sqrt(np.nanmean(np.square(errors), axis=0))
    assert pull_error < 0.06
    assert sinkage_error < math.log(1.5)


@pytest.mark.parametrize(
    ("surface", "load", "slip", "message"),
    [
        ("sand", LOAD, 0.1, "dry_sand"),
        ("mud", 0, 0.1, "above 0"),
        ("mud", 20_000, 0.1, "flat to its rim"),
        ("mud", LOAD, 20, "0.2 for 20 %"),
    ],
)
def test_a_wrong_argument_is_refused_with_the_fix(surface, load, slip, message):
    with pytest.raises(InputError, match=message):
        single_wheel(load_vehicle(), surface, load, slip)
