"""Measures the time and the memory of a mission of 2 km on a million cells, with 200 trials.

./run python benchmarks/mission.py [SURFACE]
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from panter_worlds.generated.noise import band_noise
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world_folder import write_world_folder

NODES, CELL = 1001, 2.0
MISSION = ["mission", "--from", "-720,-700", "--to", "700,720"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def megabytes(process: psutil.Process) -> float:
    """Returns the memory of a process and its workers. Shared memory is counted once."""
    total = 0
    for member in (process, *process.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += member.memory_full_info().pss
    return total / 2**20


def measure(python: list[str], folder: str, arguments: list[str]) -> Cost:
    """Runs a command on the hills with this Python, and returns its time and its peak memory."""
    out = tempfile.mkdtemp(dir=folder)
    command = [*python, "-m", "panter", *arguments, "--world", "hills", "--out", out, "--jobs", "2"]
    start_time, peak = time.monotonic(), 0.0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, megabytes(psutil.Process(process.pid)))
            time.sleep(0.25)
    seconds = time.monotonic() - start_time
    print(json.loads(Path(out, "results.json").read_text())["answer"])
    print(f"It took {seconds:.0f} s and {peak:.0f} MB.")
    return Cost(seconds, peak)


def write_hills(folder: Path) -> None:
    random = np.random.RandomState(0)
    hills = 16 * band_noise(random, 1024, 90, 400) + 0.5 * band_noise(random, 1024, 10, 40)
    terrain = Terrain(hills[:NODES, :NODES], (-1000, -1000), (CELL, CELL))
    write_world_folder(terrain, folder / "hills")


def main(surface: str = "dry_dirt") -> int:
    arguments = [*MISSION, "--surface", surface]
    with tempfile.TemporaryDirectory() as folder:
        write_hills(Path(folder))
        seconds, peak = measure([sys.executable], folder, arguments)
    return int(seconds > 120 or peak > 1000)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
