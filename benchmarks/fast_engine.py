"""The fast engine beside MuJoCo's car and Gazebo, in one run.

    ./run python benchmarks/fast_engine.py

The models take turns, and each value is the median of the rounds' ratios. Run it on a machine that
is otherwise idle.
"""

import multiprocessing
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np

import panter
from cars import RADIUS, SPEED
from cars.peer import MujocoCar
from panter.simulation.engines.fast import instruction_set

ROUNDS, BATCH, LARGE_BATCH = 9, 256, 4096
SOILS = ("dry_sand", "mud")
# With AVX2, these should be so many times as fast as MuJoCo.
TARGETS = {"Simulation": 6, "dry_sand": 4, "Batch, one thread": 7}
CIRCLE = panter.Velocity(SPEED, SPEED / RADIUS)


def distinct_vehicles(count: int) -> list:
    return [panter.load_vehicle(overrides={"payload.mass": n * 200 / count}) for n in range(count)]


def single_runner(
    engine: str, command: object = CIRCLE, **ground: str
) -> Callable[[float], object]:
    sim = panter.Simulation(world="rough", engine=engine, **ground)
    return lambda seconds: sim.run(command, seconds)


def batch_runner(threads: int) -> Callable[[float], None]:
    """Returns a run of different vehicles at different positions, with new commands at 100 Hz."""
    random = np.random.default_rng(0)
    poses = random.uniform((-40, -40, -3), (40, 40, 3), (BATCH, 3))
    batch = panter.Batch(distinct_vehicles(BATCH), world="rough", poses=poses, threads=threads)

    def run(seconds: float) -> None:
        for _ in range(round(100 * seconds / BATCH)):
            speeds = SPEED + 0.2 * np.sin(batch.state.time + poses[:, 2])
            batch.run(panter.Velocity(speeds, speeds / RADIUS), 0.01)
        if not batch.state.running.all():
            raise RuntimeError("a vehicle has stopped, so the batch's cost says nothing")

    return run


def cost(run: Callable[[float], object], seconds: float) -> float:
    """Returns the wall time for each simulated second of one vehicle."""
    start_time = time.perf_counter()
    run(seconds)
    return (time.perf_counter() - start_time) / seconds


def start_with_payload(payload: float) -> None:
    vehicle = panter.load_vehicle(overrides={"payload.mass": payload})
    panter.Simulation(vehicle, world="rough", engine="fast")


def large_batch_megabytes() -> float:
    """Returns the peak memory of the whole process, for a batch of different vehicles."""
    panter.Batch(distinct_vehicles(LARGE_BATCH), world="rough").run(CIRCLE, 0.5).as_dict()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> int:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        megabytes = process.submit(large_batch_megabytes).result()
    with mock.patch.dict(os.environ, PANTER_INSTRUCTION_SET="scalar"):
        scalar = single_runner("fast")
    models = {
        "MuJoCo": (MujocoCar().start_circle(), 60),
        "Gazebo": (single_runner("gazebo"), 10),
        "Simulation": (single_runner("fast"), 720),
        **{name: (single_runner("fast", surface=name), 480) for name in SOILS},
        "Simulation, scalar code": (scalar, 120),
        "Simulation, a function": (single_runner("fast", lambda state: CIRCLE), 240),
        "Batch, one thread": (batch_runner(1), 3 * BATCH),
        "Batch, two threads": (batch_runner(2), 3 * BATCH),
    }
    # Each round of a model takes about 0.2 s. The first one only brings the vehicles up to speed.
    for run, seconds in models.values():
        run(seconds)
    costs: dict[str, list[float]] = {name: [] for name in (*models, "start")}
    for number in range(ROUNDS):
        for name, (run, seconds) in models.items():
            costs[name].append(cost(run, seconds))
        costs["start"].append(cost(lambda _, number=number: start_with_payload(number + 1), 1))

    def ratio(slower: str, faster: str) -> float:
        return statistics.median(np.divide(costs[slower], costs[faster]))

    print(f"The instruction set is {instruction_set()}.")
    for name in models:
        median_cost = statistics.median(costs[name])
        speedup = ratio("MuJoCo", name)
        print(f"{name}: {median_cost:.5f} s a second, {speedup:.2f} times MuJoCo's speed")
    threads, start = ratio("Batch, one thread", "Batch, two threads"), ratio("start", "Gazebo")
    print(f"Two threads are {threads:.2f} times as fast as one.")
    print(f"A changed vehicle is ready in the time that Gazebo takes to simulate {start:.2f} s.")
    print(f"{LARGE_BATCH} vehicles take {megabytes:.0f} MB.")
    soil = max(ratio(name, "Simulation") for name in SOILS)
    print(f"Soil costs up to {soil:.2f} times as much as hard ground.")
    is_fast = all(ratio("MuJoCo", name) >= target for name, target in TARGETS.items())
    return int(not is_fast or soil > 3 or threads < 1.8 or start > 2 or megabytes > 445)


if __name__ == "__main__":
    sys.exit(main())
