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

HOUR, SIMULATIONS, MAX_MEMORY_GROWTH = 3600, 200, 0.10
# A vehicle that is further than this (m) from the middle of the world is driven back.
MAX_DISTANCE = 45


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def has_nan(state: panter.State) -> bool:
    values = [getattr(state, field.name) for field in dataclasses.fields(state) if field.repr]
    return not np.isfinite(np.hstack(values)).all()


def random_command(random: np.random.Generator) -> Command:
    if random.random() < 0.5:
        return panter.Velocity(random.uniform(-5, 12), random.uniform(-1, 1))
    brake = random.random() if random.random() < 0.3 else 0
    return panter.Torque(random.uniform(-480, 480, 4), random.uniform(-0.5, 0.5), brake)


def towards_centre(state: panter.State) -> Command:
    x, y, _ = state.position
    return panter.Velocity(3, math.remainder(math.atan2(-y, -x) - state.yaw, math.tau))


def long_run() -> tuple[float, float]:
    """Returns the memory (MB) after five minutes and after the hour."""
    random, early, righted = np.random.default_rng(0), 0.0, 0
    vehicle = panter.load_vehicle(overrides={"battery.capacity_kwh": 100})
    with panter.Simulation(vehicle, world="rough", engine="gazebo") as sim:
        while (state := sim.state).time < HOUR:
            if not is_upright(state):
                rigs.lift(sim, 1, -state.roll, -state.pitch)
                righted += 1
            is_far = math.hypot(*state.position[:2]) > MAX_DISTANCE
            command = towards_centre if is_far else random_command(random)
            if has_nan(sim.run(command, random.uniform(0.2, 2), until=has_nan)):
                sys.exit(f"Not finite: {sim.state}")
            early = megabytes() if state.time < 300 else early
        print(
            f"Drove {state.distance / 1000:.1f} km, and was set back on its wheels {righted} times."
        )
        return early, megabytes()


def many_runs() -> tuple[float, float]:
    """Returns the memory (MB) after ten Simulations and after all of them."""
    sizes = []
    for _ in range(SIMULATIONS):
        with panter.Simulation(world="rough", engine="gazebo") as sim:
            if has_nan(sim.run(panter.Velocity(2, 0.1), 1)):
                sys.exit(f"Not finite: {sim.state}")
        sizes.append(megabytes())
    return sizes[9], sizes[-1]


def main() -> None:
    growths = []
    for name, run in (("One hour", long_run), (f"{SIMULATIONS} Simulations", many_runs)):
        early, late = run()
        growths.append(late / early - 1)
        print(f"{name}: no NaN; memory {early:.0f} to {late:.0f} MB, {growths[-1]:+.1%}")
    sys.exit(max(growths) > MAX_MEMORY_GROWTH)


if __name__ == "__main__":
    main()
