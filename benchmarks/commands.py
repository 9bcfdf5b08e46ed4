"""Wall time of each command with its defaults, of Ctrl-C, and of a sweep on one core and on two.

./run python benchmarks/commands.py
"""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time

from panter.cli.catalogue import experiments

SWEEP = ("sweep", "brake", "--vary", f"payload.mass={','.join(map(str, range(0, 300, 10)))}")


def wall_time(*arguments: str, interrupt_after: float | None = None) -> float:
    """Seconds from the start, or from Ctrl-C, until the command and its workers have ended."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        process = subprocess.Popen(
            [sys.executable, "-m", "panter", *arguments],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        if interrupt_after is not None:
            time.sleep(interrupt_after)
            start = time.monotonic()
            os.killpg(process.pid, signal.SIGINT)
        said, _ = process.communicate()
        if process.returncode != (0 if interrupt_after is None else 128 + signal.SIGINT):
            raise SystemExit(f"panter {' '.join(arguments)}: status {process.returncode}\n{said}")
        return time.monotonic() - start


def main() -> None:
    for name in ("--help", *(entry.name for entry in experiments())):
        print(f"panter {name:12} {wall_time(name):6.2f} s", flush=True)
    slowest = max(wall_time("climb", interrupt_after=seconds) for seconds in (0.5, 1, 2, 4))
    print(f"Ctrl-C, at worst    {slowest:6.2f} s", flush=True)
    # In turns, since a shared machine's speed drifts by more than the effect.
    ratios = []
    for _ in range(3):
        one, two = (wall_time(*SWEEP, "--jobs", jobs) for jobs in "12")
        ratios.append(one / two)
        print(f"a sweep: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f}", flush=True)
    print(f"two cores are {statistics.median(ratios):.2f} times as fast as one")


if __name__ == "__main__":
    main()
