"""Drive with the keyboard, in real time. Needs no ROS.

w, a and d go forward, s, z and c go backward, x stops, and space exits.
"""

import enum
import math
import time
from typing import Annotated

from typer import Option

from panter.cli import options
from panter.manoeuvres.trace import KMH
from panter.simulation import Simulation
from panter.state import State
from panter.worlds import resolve_world
from panter_control.teleop.keys import Keys
from panter_control.teleop.panel import panel
from panter_control.teleop.terminal import Terminal
from panter_description.model_limits import serving_step
from panter_common.names import DEFAULT_SURFACE, check_surface

_FRAME = 0.02
_PANEL_FRAMES = 5
# After a longer stall the clock moves on: racing to catch up would take the vehicle out of hand.
_MOST_LAG = 0.25


class Mode(enum.Enum):
    velocity = "velocity"
    torque = "torque"


def command(
    mode: Annotated[Mode, Option(help="Whether the keys set a speed or a torque.")] = Mode.velocity,
    gui: Annotated[bool, Option("--gui", help="Open the Gazebo window.")] = False,
    vehicle_file: options.VehicleFile = None,
    settings: options.Settings = None,
    surface: options.Surface = DEFAULT_SURFACE,
    world: options.WorldName = "rough",
    seed: options.Seed = 0,
    record: options.Record = None,
) -> None:
    vehicle = options.chosen_vehicle(vehicle_file, settings)
    ground = resolve_world(world, seed)
    check_surface(surface)
    terminal = Terminal()
    step = serving_step(vehicle)
    with Simulation(
        vehicle, world=ground, surface=surface, step=step, seed=seed, record=record, gui=gui
    ) as sim:
        with terminal:
            _drive(sim, terminal, Keys.of(vehicle, mode.value))
        state = sim.state
    print(f"Drove {state.distance:.1f} m in {state.time:.1f} s, on {state.energy / 3600:.1f} Wh.")


def _drive(sim: Simulation, terminal: Terminal, keys: Keys) -> None:
    due, frame = time.monotonic(), 0
    while not keys.finished:
        state = sim.run(keys.command, _FRAME)
        if frame % _PANEL_FRAMES == 0:
            terminal.show(_panel(keys, state))
        due, frame = max(due + _FRAME, time.monotonic() - _MOST_LAG), frame + 1
        keys = keys.press(terminal.read())
        time.sleep(max(0.0, due - time.monotonic()))


def _panel(keys: Keys, state: State) -> list[str]:
    x, y, _ = state.position
    roll, pitch = (round(math.degrees(angle)) for angle in (state.roll, state.pitch))
    wheels = {
        "load, N": state.wheel_loads,
        "torque, Nm": state.wheel_torques,
        "spin, rad/s": state.wheel_speeds,
    }
    status = [
        f"{state.speed:5.1f} m/s ({state.speed * KMH:3.0f} km/h)   x {x:6.1f} m   y {y:6.1f} m",
        f"roll {roll:3d}°   pitch {pitch:3d}°   "
        f"battery {state.state_of_charge:.1%}   time {state.time:.1f} s",
    ]
    return panel(keys, wheels, status)
