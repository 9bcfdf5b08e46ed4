"""An hour of random commands over `rough`, and 200 Simulations: no NaN, and flat memory.

./run python benchmarks/soak.py
"""

import dataclasses
import math
import sys

import numpy as np
import psutil

import panter
from panter import rigs
from panter.manoeuvres.judge import is_upright
from panter_control.control.commands import Command

HOUR, SIMULATIONS, MOST_GROWTH = 3600, 200, 0.10
# Further than this (m) from the middle of the world, it is driven back.
ROAMING = 45


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def is_broken(state: panter.State) -> bool:
    values = [getattr(state, field.name) for field in dataclasses.fields(state) if field.repr]
    return not np.isfinite(np.hstack(values)).all()


def random_command(random: np.random.Generator) -> Command:
    if random.random() < 0.5:
        return panter.Velocity(random.uniform(-5, 12), random.uniform(-1, 1))
    brake = random.random() if random.random() < 0.3 else 0
    return panter.Torque(random.uniform(-480, 480, 4), random.uniform(-0.5, 0.5), brake)


def homeward(state: panter.State) -> Command:
    x, y, _ = state.position
    return panter.Velocity(3, math.remainder(math.atan2(-y, -x) - state.yaw, math.tau))


def long_run() -> tuple[float, float]:
    """The memory after five minutes and after the hour."""
    random, early, righted = np.random.default_rng(0), 0.0, 0
    vehicle = panter.load_vehicle(overrides={"battery.capacity_kwh": 100})
    with panter.Simulation(vehicle, world="rough") as sim:
        while (state := sim.state).time < HOUR:
            if not is_upright(state):
                rigs.lift(sim, 1, -state.roll, -state.pitch)
                righted += 1
            is_far = math.hypot(*state.position[:2]) > ROAMING
            command = homeward if is_far else random_command(random)
            if is_broken(sim.run(command, random.uniform(0.2, 2), until=is_broken)):
                sys.exit(f"Not finite: {sim.state}")
            early = megabytes() if state.time < 300 else early
        print(
            f"Drove {state.distance / 1000:.1f} km, and was set back on its wheels {righted} times."
        )
        return early, megabytes()


def many_runs() -> tuple[float, float]:
    """The memory after ten Simulations and after them all."""
    sizes = []
    for _ in range(SIMULATIONS):
        with panter.Simulation(world="rough") as sim:
            if is_broken(sim.run(panter.Velocity(2, 0.1), 1)):
                sys.exit(f"Not finite: {sim.state}")
        sizes.append(megabytes())
    return sizes[9], sizes[-1]


def main() -> None:
    growths = []
    for name, run in (("One hour", long_run), (f"{SIMULATIONS} Simulations", many_runs)):
        early, late = run()
        growths.append(late / early - 1)
        print(f"{name}: no NaN; memory {early:.0f} to {late:.0f} MB, {growths[-1]:+.1%}")
    sys.exit(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    main()
