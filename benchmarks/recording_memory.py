"""Compares the peak memory of an hour's recording with a minute's, in each format.

./run python benchmarks/recording_memory.py [--minutes 60]
"""

import argparse
import json
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import panter

MAX_GROWTH = 1.2


def record(name: str, minutes: float) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        with panter.Simulation(record=path) as sim:
            start_time = time.process_time()
            sim.run(panter.Velocity(3.0, 0.2), 60 * minutes)
        return {
            "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            "file_mb": path.stat().st_size / 2**20,
            "cpu_per_simulated_second": (time.process_time() - start_time) / (60 * minutes),
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="the length of the long run")
    minutes = parser.parse_args().minutes
    rows = []
    # A process's peak never falls, so each run has its own.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in ("run.csv", "run.mcap"):
            short, long = (pool.apply(record, (name, length)) for length in (1, minutes))
            ratio = long["peak_mb"] / short["peak_mb"]
            rows.append({"file": name, "minute": short, "long": long, "ratio": ratio})
    print(json.dumps({"minutes": minutes, "limit": MAX_GROWTH, "rows": rows}, indent=1))
    return int(any(row["ratio"] > MAX_GROWTH for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())
