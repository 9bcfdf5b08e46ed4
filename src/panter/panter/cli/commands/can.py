"""Play the motor drives and the radio remote on a CAN bus, for the vehicle's own software.

It runs in real time, and needs no ROS. The keyboard is the remote: g starts the drives, w goes
forward, and space exits. The vehicle moves only when your software sends the drives their frames.
"""

import contextlib
import math
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import rich_click as click

from panter.cli import options
from panter.cli.output import Output
from panter.cli.unused import check_options
from panter.recording.recorder import check_recording_path
from panter.simulation.engines.choice import choose_engine, gazebo_only_feature
from panter.simulation.key_usage import Feature, Run
from panter.simulation.simulation import Simulation
from panter_common.errors import InputError
from panter_common.names import CONTROL_PERIOD, check_surface
from panter_control.can.libraries import check_libraries
from panter_control.teleop.terminal import Terminal
from panter_description.mechanics.model_limits import longest_stable_step
from panter_worlds.world import load_world


@click.command(help=__doc__)
@options.option("--interface", "NAME", "One of python-can's interfaces.", default="socketcan")
@options.option("--channel", "NAME", "The link's name, or a serial port.", default="can0")
@options.option("--allow-hardware", None, "Use a real bus. Be sure that no vehicle is on it.")
@options.option("--no-remote", None, "Play only the drives. This needs no terminal.")
@options.option("--seconds", "SECONDS", "End after this time.", type=float)
@options.option("--gui", None, "Open the Gazebo window.")
@options.bundle(options.vehicle, options.surface, options.world("rough"))
@options.bundle(options.engine, options.record, options.report)
def command(seconds: float | None, no_remote: bool, **arguments: Any) -> None:
    check_libraries()
    # These need the libraries, which `panter can --help` must not.
    from panter.can.real_time import run_in_real_time
    from panter.can.report import can_result
    from panter_control.can.drives import Drives
    from panter_control.can.interfaces import BusSettings, check_settings, open_bus
    from panter_control.can.keys import KeyboardRemote

    if seconds is not None and not CONTROL_PERIOD <= seconds < math.inf:
        raise InputError(f"--seconds is {seconds:g}. Give a time of {CONTROL_PERIOD:g} s or more.")
    vehicle, gui, record = options.chosen_vehicle(arguments), arguments["gui"], arguments["record"]
    world = load_world(arguments["world"], arguments["seed"])
    surface = check_surface(options.chosen_surface(arguments, world), vehicle.surfaces)
    features = Feature.CAN_BUS | options.recording_features(arguments)
    runs = [Run(vehicle, world, surface, features | Feature.WINDOW if gui else features)]
    check_options(arguments, runs)
    engine = choose_engine(arguments["engine"], gazebo_only_feature(vehicle, world, gui))
    bus = BusSettings(arguments["interface"], arguments["channel"], arguments["allow_hardware"])
    check_settings(bus, "--allow-hardware")
    settings = {"world": world, "surface": surface, "seed": arguments["seed"], "engine": engine}

    with open_bus(bus) as opened:
        drives = Drives(opened, vehicle, allow_hardware=bus.allow_hardware)
        terminal = _terminal(no_remote)
        inputs = (vehicle, settings, bus, seconds, no_remote)
        with Output(
            "can", arguments, inputs=inputs, engine=engine, runs=runs, has_bar=False
        ) as output:
            if record is not None:
                check_recording_path(record, output.folder.files())
            step = longest_stable_step(vehicle)
            with (
                Simulation(vehicle, step=step, record=record, gui=gui, **settings) as sim,
                terminal or contextlib.nullcontext(),
                _ending_on_ctrl_c() as should_end,
            ):
                session = run_in_real_time(
                    sim,
                    drives,
                    seconds=seconds or math.inf,
                    should_end=should_end,
                    terminal=terminal,
                    keys=None if no_remote else KeyboardRemote(),
                    bus_name=str(bus),
                )
            output.publish(can_result(sim, drives, session), vehicle)


def _terminal(no_remote: bool) -> Terminal | None:
    """Returns the terminal for the keys and the panel. Only the keyboard's remote needs one."""
    if sys.stdin is not None and sys.stdin.isatty():
        return Terminal(draws_on_input=True)
    if no_remote:
        return None
    raise InputError(
        "The keyboard is the remote, and standard input is not a terminal. Run this command in a "
        "terminal of its own or, to play only the drives, give --no-remote."
    )


@contextlib.contextmanager
def _ending_on_ctrl_c() -> Iterator[Callable[[], bool]]:
    """Makes Ctrl-C end the run with its report. It yields a function that tells of a Ctrl-C."""
    ending = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: ending.set())
    try:
        yield ending.is_set
    finally:
        signal.signal(signal.SIGINT, previous)
