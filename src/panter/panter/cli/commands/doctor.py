"""Show what is installed, what is missing, and the command that fixes it.

The exit status is 1 only if an engine that is installed cannot run.
"""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import rich_click as click
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from panter.simulation.engines.choice import has_gazebo
from panter.version import version
from panter_common.display import can_render, has_display
from panter_common.distribution import DISTRIBUTIONS
from panter_common.gazebo import GAZEBO
from panter_control.can.libraries import MODULES as CAN_MODULES

_ROS = Path("/opt/ros")
# This runs in a separate process, because a broken Gazebo can crash the process that loads it.
_TRIAL_SCRIPT = """
import panter
from panter.simulation.engines.fast import instruction_set
with panter.Simulation(engine={engine!r}) as sim:
    distance = sim.run(panter.Velocity(1.0), seconds=2).distance
code = ", with %s code" % instruction_set() if sim.engine == "fast" else ""
print("drove %.1f m in a trial%s" % (distance, code))
"""


@dataclass(frozen=True)
class _Check:
    """One part of the installation. `fix` is the shell command that installs it."""

    name: str
    needed_for: str
    found: bool
    detail: str
    fix: str


@click.command(help=__doc__)
def command() -> None:
    fast = _check_engine("fast", "the fast engine", "everything")
    gazebo = _check_engine("gazebo", GAZEBO.title, "--engine gazebo, SDF worlds")
    checks = [fast, gazebo, *_check_graphics(), *_check_extras(), *_check_ros()]
    table = Table("", "Part", "Needed for", Column(overflow="fold"), box=None, pad_edge=False)
    for check in checks:
        state = Text("ok", "green") if check.found else Text("missing", "yellow")
        table.add_row(state, *map(Text, (check.name, check.needed_for, check.detail)))
    console = Console(highlight=False, markup=False)
    console.print(f"Panter simulator {version()}, Python {platform.python_version()}\n")
    console.print(table)
    for check in checks:
        if not check.found:
            console.print(f"\nFor {check.name}:\n  {check.fix}", soft_wrap=True)
    if not fast.found or (has_gazebo() and not gazebo.found):
        sys.exit(1)


def _check_engine(engine: str, name: str, needed_for: str) -> _Check:
    """Drives for two seconds on this engine, to show that it works."""
    script = _TRIAL_SCRIPT.format(engine=engine)
    try:
        trial = subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
        )
    except subprocess.TimeoutExpired:
        works, output = False, "a trial did not end in 60 s"
    else:
        works = trial.returncode == 0
        output = (trial.stdout if works else trial.stderr) or f"exit status {trial.returncode}"
    return _Check(
        name,
        needed_for,
        works,
        output.strip().rpartition("\n")[2] if engine == "fast" or has_gazebo() else "not installed",
        "./run panter doctor    # in the checkout: installs Gazebo, and builds against it",
    )


def _check_graphics() -> Iterator[_Check]:
    install = f"conda install -c conda-forge {GAZEBO.conda_package}"
    yield _check_program(GAZEBO.program, "drive --gui", install)
    yield _Check(
        "a display",
        "drive --gui",
        has_display(),
        os.environ.get("DISPLAY", "DISPLAY is not set"),
        "use a desktop or `ssh -X`; with no screen, put `xvfb-run -a` first",
    )
    yield _Check(
        "OpenGL",
        "drive --gui, camera, lidar",
        can_render(),
        "",
        "sudo apt install xvfb libgl1-mesa-dri libglx-mesa0    # and a display",
    )


def _check_extras() -> Iterator[_Check]:
    for extra, needed_for, modules in (
        ("can", "panter can", CAN_MODULES),
        ("gym", "panter.gym", ("gymnasium",)),
        ("cluster", "sweep --scheduler", ("distributed",)),
    ):
        missing = [module for module in modules if importlib.util.find_spec(module) is None]
        fix = f"pip install '.[{extra}]'    # in the checkout"
        yield _Check(
            f"the {extra} extra", needed_for, not missing, ", ".join(missing or modules), fix
        )


def _check_ros() -> Iterator[_Check]:
    found = [f"{name} is sourced" for name in DISTRIBUTIONS if os.environ.get("ROS_DISTRO") == name]
    found += [f"at {_ROS / name}" for name in DISTRIBUTIONS if (_ROS / name).is_dir()]
    commands = [
        f"{each.install_command('desktop')}    # Ubuntu {each.ubuntu}, ROS's apt source"
        for each in DISTRIBUTIONS.values()
    ]
    yield _Check(
        "ROS 2 Humble or Jazzy",
        "ros2 launch",
        bool(found),
        found[0] if found else f"not in {_ROS}",
        "\n  ".join(commands),
    )
    yield _check_program("xterm", "ros2 launch's teleop", "sudo apt install xterm")


def _check_program(name: str, needed_for: str, fix: str) -> _Check:
    path = shutil.which(name)
    return _Check(name, needed_for, path is not None, path or "not on PATH", fix)
