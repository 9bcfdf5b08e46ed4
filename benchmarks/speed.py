"""Compares our CPU cost and accuracy with stock Gazebo and MuJoCo, in one run.

    ./run python benchmarks/speed.py [--repeats 5] [--ros install/setup.bash]

Every model drives the same circle. "The floor" is Gazebo with our links and joints and no forces,
which is the lowest cost that we could reach. Run this on a machine that is otherwise idle.
"""

import argparse
import importlib
import math
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

import commands
from cars import GRADE, SPEED, Car

REFERENCE = "Stock Gazebo, 1 ms"
FLOOR = "The floor"
# Module, class, arguments, and the simulated seconds of one repeat.
MODELS: dict[str, tuple[str, str, tuple[Any, ...], float]] = {
    "Ours, flat": ("ours", "PanterCar", ("flat",), 60),
    "Ours, rough": ("ours", "PanterCar", ("rough",), 60),
    "Ours, contact tyres": ("ours", "PanterCar", ("flat", "contact"), 60),
    REFERENCE: ("stock", "StockGazeboCar", (0.001,), 10),
    "Stock Gazebo, 10 ms": ("stock", "StockGazeboCar", (0.01,), 60),
    FLOOR: ("ours", "Floor", (True,), 60),
    "The floor, no server": ("ours", "Floor", (False,), 60),
    "MuJoCo": ("peer", "MujocoCar", (), 60),
}


def measure(name: str, repeats: int) -> dict[str, float]:
    """Measures one model. It runs in its own process, so that start-up and memory are its own."""
    module, kind, arguments, seconds = MODELS[name]
    start_time = time.perf_counter()
    car: Car = getattr(importlib.import_module(f"cars.{module}"), kind)(*arguments)
    car.start_circle()
    first_start_time = time.perf_counter()
    run = car.start_circle()
    values = {
        "first": first_start_time - start_time,
        "second": time.perf_counter() - first_start_time,
    }
    run(5)
    costs = []
    for _ in range(repeats):
        start = time.process_time()
        run(seconds)
        costs.append((time.process_time() - start) / seconds)
    values["cost"] = statistics.median(costs)
    values["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if stop := car.stop():
        speed = math.dist(run(0.01), run(0.5)) / 0.5
        if abs(speed / SPEED - 1) > 0.1:
            raise RuntimeError(f"{name} circles at {speed:.2f} m/s, so its cost says nothing")
        values["stop"] = 100 * (stop[0] / stop[1] - 1)
    if static_torque := car.holding_torque():
        values["climb"] = 100 * (climb_torque(car, static_torque) / static_torque - 1)
    return values


def start_with_another_vehicle(repeats: int) -> float:
    """Returns the time (s) of a second start that cannot reuse the first one's model."""
    import panter

    def start(payload: float) -> float:
        start_time = time.perf_counter()
        vehicle = panter.load_vehicle(overrides={"payload.mass": payload})
        with panter.Simulation(vehicle, world="rough", engine="gazebo"):
            return time.perf_counter() - start_time

    start(0)
    return statistics.median(start(10 * (repeat + 1)) for repeat in range(repeats))


def climb_torque(car: Car, static_torque: float) -> float:
    """Returns the torque of zero acceleration, by linear extrapolation from two that climb."""

    def acceleration(torque: float) -> float:
        run = car.start_climb(torque)
        first, second, third = (run(seconds)[0] for seconds in (2, 1, 1))
        return third - 2 * second + first

    low, high = 1.05 * static_torque, 1.2 * static_torque
    at_low, at_high = acceleration(low), acceleration(high)
    return low - at_low * (high - low) / (at_high - at_low)


def model_table(results: dict[str, dict[str, float]]) -> Table:
    columns = {
        "cost": ("CPU s per s", ".4f"),
        "stock": ("Times cheaper than stock", ".1f"),
        "floor": ("Times the floor", ".2f"),
        "stop": ("Stop error %", "+.1f"),
        "climb": (f"{GRADE:g} % climb error %", "+.1f"),
        "first": ("First start s", ".2f"),
        "second": ("Second start s", ".2f"),
        "memory": ("Peak MB", ".0f"),
    }
    table = Table("Model", *(title for title, _ in columns.values()))
    for name, row in results.items():
        row["stock"] = results[REFERENCE]["cost"] / row["cost"]
        row["floor"] = row["cost"] / results[FLOOR]["cost"]
        cells = (
            format(row[key], cell_format) if key in row else ""
            for key, (_, cell_format) in columns.items()
        )
        table.add_row(name, *cells)
    return table


def measure_ros(setup: str, repeats: int) -> None:
    """Runs the launch benchmark in a shell that has ROS, and none of this Python environment."""
    script = Path(__file__).with_name("ros_launch.py")
    folders = [folder for folder in os.get_exec_path() if not folder.startswith(sys.prefix)]
    variables = {"PATH": os.pathsep.join(folders), "HOME": str(Path.home())}
    shell = ["bash", "-c", 'source "$0" && exec python3 "$@"', setup]
    subprocess.run([*shell, str(script), "--repeats", str(repeats)], env=variables, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5, help="each value is the median of these")
    parser.add_argument(
        "--ros", metavar="SETUP", help="the workspace's setup.bash, to time the launch"
    )
    parser.add_argument("--models-only", action="store_true", help="leave out the commands")
    options = parser.parse_args()

    console, results = Console(width=120), {}
    for name in MODELS:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results[name] = process.submit(measure, name, options.repeats).result()
    console.print(model_table(results))
    another = start_with_another_vehicle(options.repeats)
    print(f"Ours, rough: a second start with another vehicle takes {another:.2f} s", flush=True)
    if options.models_only:
        return
    commands.main(options.repeats)
    if options.ros:
        measure_ros(options.ros, options.repeats)


if __name__ == "__main__":
    main()
