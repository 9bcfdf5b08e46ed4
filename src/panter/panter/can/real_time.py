"""Runs the drives and the vehicle in real time, with the keyboard as the remote."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from panter.errors import SimulationError
from panter.reporting.status import status_lines
from panter.simulation.real_time import real_time_ticks
from panter.simulation.simulation import Simulation
from panter_common.names import CONTROL_PERIOD
from panter_control.can.connection import BusError
from panter_control.can.drives import Drives
from panter_control.can.keys import KeyboardRemote
from panter_control.can.panel import panel
from panter_control.teleop.keys import QUIT
from panter_control.teleop.terminal import Terminal

_PERIODS_PER_REDRAW = 10


@dataclass
class Session:
    """What a run in real time did. The lists have ten samples for each second."""

    times: list[float] = field(default_factory=list)
    speeds: list[float] = field(default_factory=list)
    yaw_rates: list[float] = field(default_factory=list)
    wall_time: float = 0.0
    error: str | None = None
    """Why the simulation could not go on, if it could not."""


def run_in_real_time(
    sim: Simulation,
    drives: Drives,
    *,
    seconds: float = math.inf,
    should_end: Callable[[], bool] = lambda: False,
    terminal: Terminal | None = None,
    keys: KeyboardRemote | None = None,
    bus_name: str = "",
) -> Session:
    """Runs for `seconds`, or until `should_end` is true or the user exits.

    The bus is read in every control period. `terminal` shows the panel, and gives the `keys`.
    """
    session, started = Session(), time.monotonic()
    for period in real_time_ticks(CONTROL_PERIOD):
        typed = QUIT[0] if should_end() else terminal.read() if terminal else ""
        if keys is not None:
            keys.press(typed)
            keys.advance(CONTROL_PERIOD)
            drives.remote = keys.remote
        has_exited = keys.finished if keys else any(key in typed for key in QUIT)
        if has_exited or period + 0.5 > seconds / CONTROL_PERIOD:
            break
        try:
            state = sim.run(drives, CONTROL_PERIOD)
        except (SimulationError, BusError) as error:
            session.error = str(error)
            break
        if period % _PERIODS_PER_REDRAW == 0:
            session.times.append(state.time)
            session.speeds.append(state.speed)
            session.yaw_rates.append(state.yaw_rate)
            if terminal:
                terminal.show(panel(bus_name, drives, keys, status_lines(state)))
    session.wall_time = time.monotonic() - started
    return session
