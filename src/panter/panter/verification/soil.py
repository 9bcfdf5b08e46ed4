"""Checks the sinkage in soil against Bekker's formula, and that a braked vehicle does not creep."""

import math

from panter import rigs
from panter.verification.bench import Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque

# These are Bekker's n, kc and kphi for four soils of Wong's table, in SI units.
SOILS = {
    "dry_sand": (1.1, 990, 1528430),
    "sandy_loam": (0.7, 5270, 1515040),
    "clay": (0.5, 13190, 692150),
    "mud": (0.11, 1840, 103270),
}
_STEP = 0.001


def soil_checks(bench: Bench) -> list[Check]:
    reference = bench.reference
    # This tyre deflects by only half a percent of its radius, so it is nearly a rigid wheel.
    stiff = {
        "tyres.vertical_stiffness": min(1e7, 50 * reference.weight / reference["wheels.radius"])
    }
    checks = []
    for name, (n, kc, kphi) in SOILS.items():
        soil = {f"surfaces.{name}.soil.{k}": v for k, v in (("n", n), ("kc", kc), ("kphi", kphi))}
        modulus = kc + reference["wheels.front.width"] * kphi
        diameter = 2 * reference["wheels.radius"]
        load = reference.static_loads[:2].mean()
        # Bekker's sinkage of a rigid wheel: z = (3W / ((3 − n)(kc + b kφ) √D))^(2 / (2n + 1)).
        expected = (3 * load / ((3 - n) * modulus * math.sqrt(diameter))) ** (2 / (2 * n + 1))
        with bench.with_keys(stiff | soil).simulation(min(_STEP, bench.step), surface=name) as sim:
            sinkage = sum(sim.state.sinkage[:2]) / 2
        checks.append(within(f"sinkage_{name}", 1000 * sinkage, 1000 * expected, 5, "mm"))

    with bench.simulation(surface="dry_sand") as sim:
        rigs.tilt(sim, math.atan(0.25))
        before = sim.run(Torque(0, brake=1), 5).position
        creep = math.dist(before, sim.run(Torque(0, brake=1), 20).position)
    millimetres_per_minute = 1000 * creep * 60 / 20
    return [
        *checks,
        Check("creep_on_sand", millimetres_per_minute, 1, "mm", "in a minute, across 25 %"),
    ]
