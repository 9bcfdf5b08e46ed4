"""Times `panter fit` for five values from an hour's recording, starting 50 % off.

./run python benchmarks/fit_speed.py
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import panter

TRUTH = {
    "payload.mass": 187,
    "surfaces.dry_dirt.rolling_resistance": 0.04,
    "chassis.drag_area": 1.9,
    "motors.efficiency": 0.85,
    "battery.auxiliary_power": 250,
}
START = dict(zip(TRUTH, (90, 0.02, 2.85, 0.93, 375), strict=True))
MAX_SECONDS, MAX_ERROR = 300.0, 0.01


def record(path: Path) -> None:
    random, vehicle = np.random.default_rng(0), panter.load_vehicle(overrides=TRUTH)
    with panter.Simulation(vehicle, record=path, engine="fast") as sim:
        for _ in range(180):
            speed = random.uniform(1, 12)
            sim.run(panter.Velocity(speed, random.uniform(-1, 1) / max(speed, 5)), 15)
            sim.run(panter.Torque(random.uniform(0, 60)), 5)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder, "run.csv"))
        command = [sys.executable, "-m", "panter", "fit", "run.csv", "--json", "--jobs", "2"]
        command += ["--parameters", ",".join(TRUTH), *(f"--set={k}={v}" for k, v in START.items())]
        start_time = time.perf_counter()
        output = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
        seconds = time.perf_counter() - start_time
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    found = {row["parameter"]: row["value"] for row in json.loads(output)["rows"]}
    result = {
        "seconds": seconds,
        "limit": MAX_SECONDS,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_megabytes": usage.ru_maxrss / 1024,
        "truth": TRUTH,
        "found": found,
    }
    print(json.dumps(result, indent=1))
    is_right = all(abs((found[key] or 0) / TRUTH[key] - 1) < MAX_ERROR for key in TRUTH)
    return int(seconds > MAX_SECONDS or not is_right)


if __name__ == "__main__":
    raise SystemExit(main())
