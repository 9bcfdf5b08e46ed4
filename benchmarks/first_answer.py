"""Measures how long `climb` and two missions take here, and in another checkout.

    ./run python benchmarks/first_answer.py OTHER_CHECKOUT/run [ROUNDS]

The two take turns, and each ratio is the median of the rounds. The CPU time includes the workers'.
The stored slope limits are removed before each run, so that it finds them again.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from mission import MISSION, write_hills
from panter.terrain.result_cache import CACHE_GROUP
from panter_common.files.cache import cache_folder

COMMANDS = {
    "climb": ["climb"],
    "The mission of 74 m": ["mission", "--world", "rescue", "--from", "0,0", "--to", "60,40"],
    "The mission of 2 km": [*MISSION, "--world", "hills"],
}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def wall_and_cpu_time(run: Path, arguments: list[str], folder: str) -> tuple[float, float]:
    command = [str(run), "panter", *arguments, "--out", tempfile.mkdtemp(dir=folder)]
    shutil.rmtree(cache_folder(CACHE_GROUP), ignore_errors=True)
    wall, cpu = time.monotonic(), cpu_seconds()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return time.monotonic() - wall, cpu_seconds() - cpu


def write_hills_for_any_release(folder: Path) -> None:
    """Writes the hills in version 2 of the format, which release 1.1 can read too."""
    write_hills(folder)
    path = folder / "hills" / "world.json"
    manifest = json.loads(path.read_text()) | {"format_version": 2}
    del manifest["default_surface"]
    path.write_text(json.dumps(manifest))


def main(other_run: str, rounds: str = "3") -> None:
    runs = Path(__file__).resolve().parents[1] / "run", Path(other_run).resolve()
    for run in runs:
        # This builds the checkout, if it needs that.
        subprocess.run([run, "true"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        write_hills_for_any_release(Path(folder))
        for name, arguments in COMMANDS.items():
            # The axes are the round, the checkout, and the kind of time.
            times = np.array(
                [
                    [wall_and_cpu_time(run, arguments, folder) for run in runs]
                    for _ in range(int(rounds))
                ]
            )
            wall, cpu = np.median(times[:, 0], axis=0)
            wall_ratio, cpu_ratio = np.median(times[:, 0] / times[:, 1], axis=0)
            print(
                f"{name}: {wall:.1f} s, which is {wall_ratio:.2f} of the other's. "
                f"{cpu:.1f} s of CPU time, which is {cpu_ratio:.2f}.",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
