"""Drive with the keyboard, in real time. Needs no ROS.

w, a and d go forward, s, z and c go backward, x stops, and space exits.
"""

from typing import Any, Literal

import rich_click as click

from panter.cli import options
from panter.cli.unused import check_options
from panter.reporting.status import status_lines
from panter.reporting.units import kwh
from panter.simulation.key_usage import Feature, Run
from panter.simulation.real_time import real_time_ticks
from panter.simulation.simulation import Simulation
from panter.state.vehicle_state import State
from panter_common.names import check_surface
from panter_control.teleop.keys import TeleopState
from panter_control.teleop.panel import panel
from panter_control.teleop.terminal import Terminal
from panter_description.mechanics.model_limits import longest_stable_step
from panter_worlds.world import load_world

_FRAME_SECONDS = 0.02
_FRAMES_PER_REDRAW = 5


@click.command(help=__doc__)
@options.option(
    "--mode",
    "velocity|torque",
    "Whether the keys set a speed or a torque.",
    type=click.Choice(("velocity", "torque")),
    default="velocity",
)
@options.option("--gui", None, "Open the Gazebo window.")
@options.bundle(options.vehicle, options.surface, options.world("rough"))
@options.bundle(options.engine, options.record)
def command(mode: Literal["velocity", "torque"], **arguments: Any) -> None:
    vehicle = options.chosen_vehicle(arguments)
    settings = {name: arguments[name] for name in ("seed", "record", "gui", "engine")}
    world = load_world(arguments["world"], arguments["seed"])
    settings["surface"] = check_surface(options.chosen_surface(arguments, world), vehicle.surfaces)
    features = options.recording_features(arguments)
    features |= Feature.VELOCITY_MODE if mode == "velocity" else Feature.NONE
    features |= Feature.WINDOW if arguments["gui"] else Feature.NONE
    check_options(arguments, [Run(vehicle, world, settings["surface"], features)])
    terminal = Terminal()
    with Simulation(vehicle, world=world, step=longest_stable_step(vehicle), **settings) as sim:
        with terminal:
            _drive(sim, terminal, TeleopState.of(vehicle, mode))
        state = sim.state
    print(f"Engine: {sim.engine}")
    print(f"Drove {state.distance:.1f} m in {state.time:.1f} s, on {kwh(state.energy)}.")


def _drive(sim: Simulation, terminal: Terminal, keys: TeleopState) -> None:
    """Runs the simulation in real time, with commands from the keyboard, until the user exits."""
    for frame in real_time_ticks(_FRAME_SECONDS):
        keys = keys.press(terminal.read())
        if keys.finished:
            return
        state = sim.run(keys.command, _FRAME_SECONDS)
        if frame % _FRAMES_PER_REDRAW == 0:
            terminal.show(_panel(keys, state))


def _panel(keys: TeleopState, state: State) -> list[str]:
    """Returns the lines of the status display."""
    wheels = {
        "load, N": state.wheel_loads,
        "torque, Nm": state.wheel_torques,
        "spin, rad/s": state.wheel_speeds,
    }
    return panel(keys, wheels, status_lines(state))
