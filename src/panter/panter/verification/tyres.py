"""The tyres: their curves, sliding, standing still, and rolling smoothly."""

import csv
import math
import os
from pathlib import Path

import numpy as np

from panter import rigs
from panter.engines.choice import GAZEBO
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.hill_start import steepest_grade
from panter.manoeuvres.trace import ground_speed, traced
from panter.simulation import Simulation
from panter.tyre import fitted_tyre, load_tyre
from panter.verification.check import Check, within
from panter.verification.sheet import G, Sheet
from panter_control.control.commands import Torque, Velocity
from panter_description.vehicle_file import load_vehicle

FULL_BRAKE = Torque(0, brake=1)


def curve_checks() -> list[Check]:
    """The stock tyre's curve has the peak and the slopes that its values state."""
    tyre, sheet = fitted_tyre(load_vehicle()), Sheet()
    load, small = sheet["tyres.nominal_load"], 1e-6
    peak, laden = (
        max(tyre.forces(each, slip, 0)[0] for slip in np.linspace(0, 1, 2001))
        for each in (load, 2 * load)
    )
    along, across = tyre.forces(load, small, 0)[0] / small, -tyre.forces(load, 0, small)[1] / small
    return [
        within("tyre_peak", peak, load, 0.1, "N"),
        within(
            "tyre_peak_laden", laden, 2 * load * (1 - sheet["tyres.load_sensitivity"]), 0.1, "N"
        ),
        within("tyre_slip_stiffness", along, sheet["tyres.slip_stiffness"] * load, 0.1, "N"),
        within("tyre_cornering", across, sheet["tyres.cornering_stiffness"] * load, 0.1, "N/rad"),
    ]


def reference_checks() -> list[Check]:
    """Each NAME_expected.csv under $PANTER_REFERENCE_DATA/tyres, against NAME_Parameters.tir."""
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


def locked_stop(
    sheet: Sheet, surface: str, yaw: float = 0, engine: str | None = None
) -> tuple[float, float]:
    """The distance (m) to rest from 5 m/s on locked wheels, and what sliding friction gives."""
    with Simulation(
        load_vehicle(overrides=sheet.changes), surface=surface, pose=(0, 0, yaw), engine=engine
    ) as sim:
        rigs.set_motion(sim, 5.0, wheel_speeds=(0, 0, 0, 0))
        start = sim.state
        end = sim.run(FULL_BRAKE, 20, until=lambda state: state.speed < 0.01)
    friction = sheet[f"surfaces.{surface}.sliding_friction"] * G
    drag = sheet.drag(1) / sheet.mass
    expected = math.log1p(drag * ground_speed(start) ** 2 / friction) / (2 * drag)
    return end.distance - start.distance, expected


def sliding_checks(engine: str) -> list[Check]:
    sheet = Sheet()
    return [
        within(f"stop_{name}", *locked_stop(sheet, name, 0, engine), 5, "m")
        for name in sheet.surfaces
    ]


def heading_checks(engine: str) -> list[Check]:
    checks = []
    for model in ("magic_formula", "contact") if engine == GAZEBO else ("magic_formula",):
        sheet = Sheet({"tyres.model": model})
        stops = [
            locked_stop(sheet, "dry_dirt", math.radians(yaw), engine)[0] for yaw in (0, 45, 90)
        ]
        checks.append(within(f"stop_at_any_heading_{model}", max(stops), min(stops), 1, "m"))
    return checks


def standstill_checks(engine: str) -> list[Check]:
    checks = []
    for name, yaw in (("up", 0.0), ("across", math.pi / 2)):
        with Simulation(world="slope:55", pose=(0, 0, yaw), engine=engine) as sim:
            crept = 1000 * math.dist(sim.state.position, sim.run(FULL_BRAKE, 60).position)
        checks.append(Check(f"braked_facing_{name}", crept, 5, "mm", "60 s on 55 % dry dirt"))
    return checks


def smoothness_checks(engine: str) -> list[Check]:
    with Simulation(engine=engine) as sim:
        sim.run(Velocity(10), 10)
        loads = np.array([state.wheel_loads for state in traced(sim, Velocity(10), 5)])
    ripple = 100 * float((np.ptp(loads, axis=0) / loads.mean(axis=0)).max())
    return [Check("load_ripple", ripple, 2, "%", "peak to peak, on the flat at 10 m/s")]


def traction_control_checks(engine: str) -> list[Check]:
    """On wet dirt. Rolling resistance is a moment on the wheel: it costs torque, and not grip."""
    vehicles = [load_vehicle(overrides={"motors.traction_control": on}) for on in (False, True)]
    without, with_it = (
        steepest_grade(Conditions(v, "wet_dirt", engine=engine)) or 0.0 for v in vehicles
    )
    sheet = Sheet()
    bound = 100 * sheet["surfaces.wet_dirt.peak_friction"]
    pull = 4 * sheet["motors.nominal_torque"] * sheet["motors.gear_ratio"] / sheet.radius
    while sheet.resistance("wet_dirt", 0, bound) > pull:
        bound -= 0.1
    note = f"{with_it:g} % with it and {without:g} % without"
    return [
        Check("traction_control_loses_no_grade", without - with_it, 0, "% grade", note),
        within("traction_control_grade", with_it, bound, 8, "% grade"),
    ]
