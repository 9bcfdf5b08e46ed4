"""Measures the cost of loading, driving on and cropping a large terrain, and of refusing a file.

./run python benchmarks/terrain.py [--repeats 5]

Each value is the median of fresh processes. Times are wall-clock and include the imports, except
the cost of stepping, which is CPU seconds a simulated second.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image
from rasterio.transform import Affine

# The peak memory is read from /proc, because ru_maxrss would include the parent's peak.
PEAK = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024"
DRIVE = f"""
import json, sys, time
began = time.perf_counter()
import panter
with panter.Simulation(world=sys.argv[1], engine="gazebo") as sim:
    ready, cpu = time.perf_counter() - began, time.process_time()
    sim.run(panter.Velocity(3.0, 0.2), 60)
    stepping = (time.process_time() - cpu) / 60
print(json.dumps(dict(ready_s=ready, peak_mb={PEAK}, stepping=stepping)))
"""
CROP = f"""
import json, sys, time
began = time.perf_counter()
import panter
panter.load_terrain(sys.argv[1], size=300)
print(json.dumps(dict(ready_s=time.perf_counter() - began, peak_mb={PEAK})))
"""


def hills(side: int) -> np.ndarray:
    x = np.arange(side, dtype=np.float32) - side / 2
    bumps = np.random.default_rng(0).normal(0, 0.01, (side, side))
    return (300 + 3 * np.sin(x / 40) * np.cos(x / 55)[:, None] + bumps).astype(np.float32)


def geotiff(path: Path, side: int, heights: np.ndarray) -> Path:
    """Writes a sparse file of `side` by `side` cells of 1 m, with `heights` in its middle."""
    georeference = {"crs": "EPSG:32630", "transform": Affine(1, 0, 366_000, 0, -1, 4_065_000)}
    layout = {"dtype": "float32", "tiled": True, "sparse_ok": True, "compress": "deflate"}
    middle = ((side - len(heights)) // 2, (side + len(heights)) // 2)
    with rasterio.open(path, "w", "GTiff", side, side, 1, **georeference, **layout) as file:
        file.write(heights, 1, window=(middle, middle))
    return path


def measure(script: str, argument: object, repeats: int) -> dict[str, float]:
    """Runs a script in fresh processes, and returns the median of each value that it prints."""
    command = [sys.executable, "-c", script, str(argument)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


def bad_files(folder: Path, million: Path, huge: Path) -> dict[str, Path]:
    (folder / "cut.tif").write_bytes(million.read_bytes()[:-100_000])
    header = "ncols 1000\nnrows 1000\nxllcorner 0\nyllcorner 0\ncellsize 1"
    np.savetxt(folder / "cut.asc", hills(1000)[:-1], "%.2f", header=header, comments="")
    colours = np.random.default_rng(0).integers(0, 255, (2000, 2000, 3), np.uint8)
    Image.fromarray(colours).save(folder / "photo.png")
    with (folder / "large.stl").open("wb") as file:
        file.truncate(200_000_000)
    return {
        "too many cells": huge,
        "truncated GeoTIFF": folder / "cut.tif",
        "truncated ASCII grid": folder / "cut.asc",
        "RGB picture": folder / "photo.png",
        "mesh too large": folder / "large.stl",
    }


def refusal_seconds(path: Path) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "panter", "terrain", str(path)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=path.parent)
    if done.returncode != 2:
        sys.exit(f"{path.name} was not refused: {done.stderr}")
    return time.perf_counter() - began


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        million = geotiff(folder / "million.tif", 1000, hills(1000))
        tenth = geotiff(folder / "tenth.tif", 316, hills(316))
        huge = geotiff(folder / "huge.tif", 50_000, hills(1000))
        runs = {"rough": "rough", "a tenth": tenth, "a million": million}
        rough, small, large = (measure(DRIVE, world, repeats) for world in runs.values())
        crops = [measure(CROP, path, repeats) for path in (million, huge)]
        refusals = {
            cause: statistics.median(refusal_seconds(path) for _ in range(repeats))
            for cause, path in bad_files(folder, million, huge).items()
        }
    for label, run in zip(runs, (rough, small, large), strict=True):
        print(f"{label:<10}", *(f"{key} {value:<8.4g}" for key, value in run.items()))
    checks = [
        ("a million cells: ready (s)", large["ready_s"], 20),
        ("a million cells: peak (MB)", large["peak_mb"], 1500),
        ("stepping, over rough's", large["stepping"] / rough["stepping"], 1.5),
        ("time, over a tenth's", large["ready_s"] / small["ready_s"], 12),
        ("memory, over a tenth's", large["peak_mb"] / small["peak_mb"], 12),
        *(
            (f"crop of 2500 times the cells: {cost} ratio", crops[1][key] / crops[0][key], 2)
            for cost, key in (("time", "ready_s"), ("memory", "peak_mb"))
        ),
        *((f"refusal: {cause} (s)", seconds, 2) for cause, seconds in refusals.items()),
    ]
    for label, value, limit in checks:
        print(f"{label:<44}{value:8.2f}  limit {limit:<6g}{'' if value <= limit else 'MISSED'}")
    return int(any(value > limit for _, value, limit in checks))


if __name__ == "__main__":
    sys.exit(main())
