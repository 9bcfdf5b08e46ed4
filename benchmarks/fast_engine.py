"""The fast engine beside MuJoCo's car and Gazebo, in one run.

    ./run python benchmarks/fast_engine.py

The models take turns, and each figure is the median of the rounds' ratios. Run it on a machine that
is otherwise idle.
"""

import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import panter
from cars import RADIUS, SPEED
from cars.peer import Peer

ROUNDS, BATCH, CROWD = 9, 256, 4096
SOILS = ("dry_sand", "mud")
CIRCLE = panter.Velocity(SPEED, SPEED / RADIUS)


def changed(count: int) -> list:
    return [panter.load_vehicle(overrides={"payload.mass": n * 200 / count}) for n in range(count)]


def alone(engine: str, command: object = CIRCLE, **ground: str) -> Callable[[float], object]:
    sim = panter.Simulation(world="rough", engine=engine, **ground)
    return lambda seconds: sim.run(command, seconds)


def together(threads: int) -> Callable[[float], None]:
    """Unlike vehicles in places of their own, each with a new command every 10 ms."""
    random = np.random.default_rng(0)
    poses = random.uniform((-40, -40, -3), (40, 40, 3), (BATCH, 3))
    batch = panter.Batch(changed(BATCH), world="rough", poses=poses, threads=threads)

    def run(seconds: float) -> None:
        for _ in range(round(100 * seconds / BATCH)):
            speeds = SPEED + 0.2 * np.sin(batch.state.time + poses[:, 2])
            batch.run(panter.Velocity(speeds, speeds / RADIUS), 0.01)
        if not batch.state.running.all():
            raise RuntimeError("a vehicle has stopped, so the batch's cost says nothing")

    return run


def cost(run: Callable[[float], object], seconds: float) -> float:
    """Wall seconds for each simulated second of one vehicle."""
    began = time.perf_counter()
    run(seconds)
    return (time.perf_counter() - began) / seconds


def start_changed(payload: float) -> None:
    vehicle = panter.load_vehicle(overrides={"payload.mass": payload})
    panter.Simulation(vehicle, world="rough", engine="fast")


def crowd_megabytes() -> float:
    """The whole process, with every vehicle unlike the others."""
    panter.Batch(changed(CROWD), world="rough").run(CIRCLE, 0.5).as_dict()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> int:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        megabytes = process.submit(crowd_megabytes).result()
    models = {
        "MuJoCo": (Peer().circling(), 60),
        "Gazebo": (alone("gazebo"), 10),
        "Simulation": (alone("fast"), 240),
        **{name: (alone("fast", surface=name), 120) for name in SOILS},
        "Simulation, a function": (alone("fast", lambda state: CIRCLE), 60),
        "Batch, one thread": (together(1), BATCH),
        "Batch, two threads": (together(2), BATCH),
    }
    for run, seconds in models.values():
        run(max(5, 3 * seconds * (seconds == BATCH)))
    costs: dict[str, list[float]] = {name: [] for name in (*models, "start")}
    for number in range(ROUNDS):
        for name, (run, seconds) in models.items():
            costs[name].append(cost(run, seconds))
        costs["start"].append(cost(lambda _, number=number: start_changed(number + 1), 1))

    def ratio(slower: str, faster: str) -> float:
        return statistics.median(np.divide(costs[slower], costs[faster]))

    for name in models:
        each = statistics.median(costs[name])
        print(f"{name}: {each:.5f} s a second, {ratio('MuJoCo', name):.2f} times MuJoCo's speed")
    threads, start = ratio("Batch, one thread", "Batch, two threads"), ratio("start", "Gazebo")
    print(f"Two threads are {threads:.2f} times as fast as one.")
    print(f"A changed vehicle is ready in the time that Gazebo takes to simulate {start:.2f} s.")
    print(f"{CROWD} vehicles take {megabytes:.0f} MB.")
    soil = max(ratio(name, "Simulation") for name in SOILS)
    print(f"Soil costs up to {soil:.2f} times as much as hard ground.")
    least = min(ratio("MuJoCo", "Simulation"), ratio("MuJoCo", "Batch, one thread"))
    return int(least < 3 or soil > 3 or threads < 1.6 or start > 2 or megabytes > 1000)


if __name__ == "__main__":
    sys.exit(main())
