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

from panter.cli.catalogue import EXPERIMENTS, command_files

# Many short cases, and a few long ones that do not divide between two cores.
SWEEPS = {"brake": range(0, 300, 10), "climb": range(0, 300, 100)}


def wall_time(*arguments: str, interrupt_after: float | None = None) -> float:
    """Returns the seconds from the start, or from Ctrl-C, until the command has ended."""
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
        output, _ = process.communicate()
        if process.returncode != (0 if interrupt_after is None else 128 + signal.SIGINT):
            raise SystemExit(f"panter {' '.join(arguments)}: status {process.returncode}\n{output}")
        return time.monotonic() - start


def sweep_scaling(name: str, masses: range, repeats: int) -> None:
    """Prints how much faster a sweep over these payloads is on two cores than on one."""
    sweep = ("sweep", name, "--vary", f"payload.mass={','.join(map(str, masses))}")
    ratios = []
    # The runs alternate, because a shared machine's speed drifts by more than the effect.
    for _ in range(repeats):
        one, two = (wall_time(*sweep, "--jobs", jobs) for jobs in "12")
        ratios.append(one / two)
        print(f"  {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f}", flush=True)
    median = statistics.median(ratios)
    print(f"{len(masses)} cases of {name}: two cores are {median:.2f} times as fast", flush=True)


def main(repeats: int = 5) -> None:
    for name in ("--help", *command_files(EXPERIMENTS)):
        median = statistics.median(wall_time(name) for _ in range(repeats))
        print(f"panter {name:12} {median:6.2f} s", flush=True)
    slowest = max(wall_time("climb", interrupt_after=seconds) for seconds in (0.5, 1, 1.5, 2))
    print(f"Ctrl-C, at worst    {slowest:6.2f} s", flush=True)
    for name, masses in SWEEPS.items():
        sweep_scaling(name, masses, repeats)


if __name__ == "__main__":
    main()
