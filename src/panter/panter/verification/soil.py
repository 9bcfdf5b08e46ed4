"""Checks the sinkage in soil against Bekker's formula, and that a braked vehicle does not creep."""

import math
from statistics import fmean

from panter import rigs
from panter.verification.bench import Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque

# These are Bekker's exponents n of four soils in Wong's table.
EXPONENTS = {"dry_sand": 1.1, "sandy_loam": 0.7, "clay": 0.5, "mud": 0.11}
_STEP = 0.001
_SINKAGE_IN_RADII = 0.15


def soil_checks(bench: Bench) -> list[Check]:
    reference = bench.reference
    radius, load = reference["wheels.radius"], reference.static_loads[:2].mean()
    # This tyre deflects by a quarter of a percent of its radius, so it is nearly a rigid wheel.
    stiff = {"tyres.vertical_stiffness": min(1e7, 100 * reference.weight / radius)}
    depth, checks = _SINKAGE_IN_RADII * radius, []
    for name, n in EXPONENTS.items():
        # Bekker's rigid wheel sinks to z where W = (3 − n) / 3 × (kc + b kφ) √D z^(n + 1/2). Each
        # soil gets the kφ at which this vehicle should sink to `depth`.
        modulus = 3 * load / ((3 - n) * math.sqrt(2 * radius) * depth ** (n + 0.5))
        values = {"n": n, "kc": 0, "kphi": modulus / reference["wheels.front.width"]}
        soil = {f"surfaces.{name}.soil.{key}": value for key, value in values.items()}
        with bench.with_keys(stiff | soil).simulation(min(_STEP, bench.step), surface=name) as sim:
            sinkage, true_load = fmean(sim.state.sinkage[:2]), fmean(sim.state.wheel_loads[:2])
        # The axles sink by different depths, so the vehicle pitches and the load changes a little.
        expected = depth * (true_load / load) ** (1 / (n + 0.5))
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
