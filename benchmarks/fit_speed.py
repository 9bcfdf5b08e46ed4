"""How long `panter fit` takes for two parameters from a 30 s recording, starting 50 % off.

./run python benchmarks/fit_speed.py
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import panter

TRUTH = {"surfaces.dry_dirt.rolling_resistance": 0.04, "chassis.drag_area": 1.9}
START = dict(zip(TRUTH, (0.02, 2.85), strict=True))
LIMIT = 60.0


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        vehicle = panter.load_vehicle(overrides=TRUTH)
        with panter.Simulation(vehicle, record=Path(folder, "run.csv")) as sim:
            sim.run(panter.Torque(300), 5)
            sim.run(panter.Torque(0), 25)
        command = [sys.executable, "-m", "panter", "fit", "run.csv", "--json", "--jobs", "2"]
        command += ["--parameters", ",".join(TRUTH), *(f"--set={k}={v}" for k, v in START.items())]
        began = time.perf_counter()
        output = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
        seconds = time.perf_counter() - began
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = {
        "seconds": seconds,
        "limit": LIMIT,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "truth": TRUTH,
        "found": {row["parameter"]: row["value"] for row in json.loads(output)["rows"]},
    }
    print(json.dumps(result, indent=1))
    return int(seconds > LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
