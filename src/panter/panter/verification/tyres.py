"""Checks the tyres: their force curves, sliding, standing still, and rolling smoothly."""

import csv
import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from panter import rigs
from panter.manoeuvres.hill_start import steepest_grade
from panter.manoeuvres.trace import ground_speed, trace_run
from panter.simulation.engines.choice import GAZEBO
from panter.simulation.tyre import fitted_tyre, load_tyre
from panter.verification.bench import Bench
from panter.verification.check import Check, within
from panter.verification.reference_vehicle import G
from panter_control.control.commands import Torque, Velocity

FULL_BRAKE = Torque(0, brake=1)


def curve_checks(bench: Bench) -> list[Check]:
    """Checks that the Magic Formula has the peak and the stiffnesses that the keys state."""
    tyre, reference = fitted_tyre(bench.conditions.vehicle), bench.reference
    load, small = reference["tyres.nominal_load"], 1e-6
    peak, laden_peak = (
        max(tyre.forces(tyre_load, slip, 0)[0] for slip in np.linspace(0, 1, 2001))
        for tyre_load in (load, 2 * load)
    )
    slip_stiffness = tyre.forces(load, small, 0)[0] / small
    cornering_stiffness = -tyre.forces(load, 0, small)[1] / small
    return [
        within("tyre_peak", peak, load, 0.1, "N"),
        within(
            "tyre_peak_laden",
            laden_peak,
            2 * load * (1 - reference["tyres.load_sensitivity"]),
            0.1,
            "N",
        ),
        within(
            "tyre_slip_stiffness",
            slip_stiffness,
            reference["tyres.slip_stiffness"] * load,
            0.1,
            "N",
        ),
        within(
            "tyre_cornering",
            cornering_stiffness,
            reference["tyres.cornering_stiffness"] * load,
            0.1,
            "N/rad",
        ),
    ]


def reference_checks() -> list[Check]:
    """Checks tyre files against forces that another Magic Formula program calculated.

    Each NAME_Parameters.tir in $PANTER_REFERENCE_DATA/tyres has its forces in NAME_expected.csv.
    """
    folder = os.environ.get("PANTER_REFERENCE_DATA")
    checks = []
    for table in sorted(Path(folder, "tyres").glob("*_expected.csv")) if folder else ():
        name = table.name.removesuffix("_expected.csv")
        tyre = load_tyre(table.with_name(f"{name}_Parameters.tir"))
        with table.open(encoding="utf-8") as file:
            rows = [{key: float(text) for key, text in row.items()} for row in csv.DictReader(file)]
        errors = []
        for row in rows:
            expected = row.pop("fx"), row.pop("fy")
            errors.append(
                100 * np.abs(np.subtract(tyre.forces(**row), expected)).max() / row["load"]
            )
        note = f"the worst of {len(rows)} points"
        checks.append(Check(f"tyre_reference_{name}", float(max(errors)), 0.1, "% of load", note))
    return checks


def locked_stop(bench: Bench, surface: str, yaw: float = 0) -> tuple[float, float]:
    """Returns the simulated and the expected stopping distance (m) from 5 m/s, on locked wheels."""
    reference = bench.reference
    locking = dict.fromkeys(
        ("brakes.front", "brakes.rear"), reference.weight * reference.rolling_radius
    )
    with bench.with_keys(locking).simulation(surface=surface, pose=(0, 0, yaw)) as sim:
        rigs.set_motion(sim, 5.0, wheel_speeds=(0, 0, 0, 0))
        start = sim.state
        end = sim.run(FULL_BRAKE, 20, until=lambda state: state.speed < 0.01)
    friction = reference[f"surfaces.{surface}.sliding_friction"] * G
    drag = reference.drag(1) / reference.mass
    # The solution of dv/dt = −μg − k v² stops in ln(1 + k v² / μg) / 2k.
    expected = math.log1p(drag * ground_speed(start) ** 2 / friction) / (2 * drag)
    return end.distance - start.distance, expected


def sliding_checks(bench: Bench) -> list[Check]:
    """Checks the stopping distance on locked wheels against Coulomb friction, on each surface."""
    return [
        within(f"stop_{name}", *locked_stop(bench, name), 5, "m")
        for name in bench.reference.surfaces
    ]


def heading_checks(bench: Bench) -> list[Check]:
    """Checks that friction is isotropic: the stopping distance does not depend on the heading."""
    checks = []
    for model in ("magic_formula", "contact") if bench.engine == GAZEBO else ("magic_formula",):
        with_model = bench.with_keys({"tyres.model": model})
        stops = [locked_stop(with_model, "dry_dirt", math.radians(yaw))[0] for yaw in (0, 45, 90)]
        checks.append(within(f"stop_at_any_heading_{model}", max(stops), min(stops), 1, "m"))
    return checks


def standstill_checks(bench: Bench) -> list[Check]:
    """Checks that a braked vehicle does not creep on a slope."""
    reference, checks = bench.reference, []
    # This grade is well below the one at which the vehicle tips.
    grade = min(55, round(30 * min(reference.track, reference.wheelbase) / reference.height))
    for name, yaw in (("up", 0.0), ("across", math.pi / 2)):
        with bench.simulation(world=f"slope:{grade}", pose=(0, 0, yaw)) as sim:
            creep = 1000 * math.dist(sim.state.position, sim.run(FULL_BRAKE, 60).position)
        checks.append(Check(f"braked_facing_{name}", creep, 5, "mm", f"60 s on {grade} % dry dirt"))
    return checks


def smoothness_checks(bench: Bench) -> list[Check]:
    """Checks that the wheel loads do not oscillate at a steady speed on level ground."""
    cruise = Velocity(10 * bench.speed_scale)
    with bench.with_ideal_drive().simulation() as sim:
        sim.run(cruise, 12)
        loads = np.array([state.wheel_loads for state in trace_run(sim, cruise, 5)])
    ripple = 100 * float((np.ptp(loads, axis=0) / loads.mean(axis=0)).max())
    return [Check("load_ripple", ripple, 2, "%", f"peak to peak, level at {cruise.speed:.3g} m/s")]


def traction_control_checks(bench: Bench) -> list[Check]:
    """Checks that traction control climbs a grade of tan θ = μ, on wet dirt.

    Rolling resistance does not lower that grade: it is a moment on the wheel, so it uses torque and
    not grip.
    """
    # The rear wheels must have the torque to use all the load that moves onto them.
    bench = bench.with_ideal_drive(1.5)
    benches = [bench.with_keys({"motors.traction_control": on}) for on in (False, True)]
    without, with_it = (
        steepest_grade(replace(variant.conditions, surface="wet_dirt")) or 0.0
        for variant in benches
    )
    bound = 100 * bench.reference["surfaces.wet_dirt.peak_friction"]
    note = f"{with_it:g} % with it and {without:g} % without"
    return [
        Check("traction_control_loses_no_grade", without - with_it, 0, "% grade", note),
        within("traction_control_grade", with_it, bound, 8, "% grade"),
    ]
