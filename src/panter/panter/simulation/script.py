"""Commands that are all known beforehand, which the engine plays with no call to Python."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panter.simulation.simulation import Simulation
from panter.state.batch_state import BatchState
from panter.state.vehicle_state import State
from panter_common.arrays import Array
from panter_control.control.commands import Request, Torque
from panter_control.routes.follower import Follower

Script = NDArray[np.void]

VELOCITY, TORQUE, TRACE = range(3)
# One control period, as `Line` in engine/script.hh has it. A steering angle on the left alone, with
# NaN on the right, is the centre angle. The slope is in rad.
LINE = np.dtype(
    [
        *((name, float) for name in ("kind", "speed", "yaw_rate", "acceleration")),
        ("torques", float, 4),
        ("steering", float, 2),
        ("brakes", float, 4),
        ("slope", float),
    ]
)
# As vehicle/ledger.hh has them.
LEDGER = ("auxiliary", "motors", "driveline", "brakes", "rolling", "tyres", "dampers", "air")
_DEMAND, _TRIP = 10, 3


@dataclass(frozen=True)
class Played:
    states: BatchState
    """With a row for each moment, and not for each vehicle."""
    ledger: Array
    """Where the energy went (J), if that was asked for."""


def blank_script(periods: int, kind: int) -> Script:
    script = np.zeros(periods, LINE)
    script["kind"], script["steering"] = kind, np.nan
    return script


def play(sim: Simulation, script: Script, every: int = 1, *, ledger: bool = False) -> Played:
    """The state after each `every` lines, and after the last.

    A run that cannot go on ends early, and `check` then says why.
    """
    first, kept = sim.state, 1 if sim._recorder is not None else every
    lines = np.ascontiguousarray(script).view(float).reshape(len(script), -1)
    rows = sim._rig().play(lines, kept, ledger)
    width = rows.shape[1] - _DEMAND - len(LEDGER)
    if sim._recorder is not None:
        before = [first, *BatchState(rows[:-1, :width], [sim._imu] * len(rows)).each()]
        _record(sim, script, before, rows[:, width : width + _DEMAND].tolist())
        rows = rows[np.union1d(np.arange(every - 1, len(rows), every), [len(rows) - 1])]
    return Played(BatchState(rows[:, :width], [sim._imu] * len(rows)), rows[-1, -len(LEDGER) :])


def follow(sim: Simulation, follower: Follower, count: int, every: int) -> tuple[BatchState, Array]:
    """Up to `count` states, one for each `every` periods. With each are the speed that was asked
    for, the progress and the error. It ends early at the goal, or as `play` does."""
    rows = follower.hand_over(
        lambda pursuit, memory: sim._rig().follow(pursuit, memory, count, every)
    )
    return BatchState(rows[:, :-_TRIP], [sim._imu] * len(rows)), rows[:, -_TRIP:]


def present(sim: Simulation) -> BatchState:
    """`sim.state`, as one row."""
    return BatchState(np.hstack([*sim._stepper.read(), 0.0])[None], [sim._imu])


def check(sim: Simulation) -> None:
    """Raise what `Simulation.run` would have."""
    sim._check_fault(sim._stepper.fault())


def _record(
    sim: Simulation, script: Script, states: Sequence[State], demands: Sequence[Sequence[float]]
) -> None:
    """What the driver did stands for the command."""
    assert sim._recorder is not None
    grades = (100 * np.tan(script["slope"])).tolist()
    for state, demand, grade in zip(states, demands, grades, strict=False):
        request = Request(tuple(demand[:4]), tuple(demand[4:6]), max(demand[6:]))
        command = Torque(request.torques, request.steering, demand[6:])
        sim._recorder.write(command, request, state, grade)
