"""Soil: how deep a stiff tyre sinks, what that costs, and that it stands still."""

import math

from panter import rigs
from panter.verification.bench import Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque

# Snow is left out, since the stock vehicle rests on its chassis in it.
SOILS = ("dry_sand", "sandy_loam", "clay", "mud")
_STEP = 0.001


def soil_checks(bench: Bench) -> list[Check]:
    sheet = bench.sheet
    # So stiff that it deflects by half a percent of its radius.
    stiff = {"tyres.vertical_stiffness": min(1e7, 50 * sheet.weight / sheet["wheels.radius"])}
    checks = []
    for name in SOILS:
        n, kc, kphi = (sheet[f"surfaces.{name}.soil.{key}"] for key in ("n", "kc", "kphi"))
        modulus, diameter = kc + sheet["wheels.front.width"] * kphi, 2 * sheet["wheels.radius"]
        load = sheet.loads[:2].mean()
        depth = (3 * load / ((3 - n) * modulus * math.sqrt(diameter))) ** (2 / (2 * n + 1))
        with bench.with_keys(stiff).simulation(min(_STEP, bench.step), surface=name) as sim:
            sunk = sum(sim.state.sinkage[:2]) / 2
        checks.append(within(f"sinkage_{name}", 1000 * sunk, 1000 * depth, 5, "mm"))

    with bench.simulation(surface="dry_sand") as sim:
        rigs.tilt(sim, math.atan(0.25))
        before = sim.run(Torque(0, brake=1), 5).position
        crept = math.dist(before, sim.run(Torque(0, brake=1), 20).position)
    return [*checks, Check("creep_on_sand", 3000 * crept, 1, "mm", "in a minute, across 25 %")]
