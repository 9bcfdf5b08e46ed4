"""Every state of a run, and what can be read from one."""

import math
from collections.abc import Callable, Sequence

from panter.reporting.result import Series
from panter.simulation.simulation import Simulation
from panter.state.vehicle_state import State
from panter_common.names import WHEELS
from panter_control.control.commands import Command, Torque, Velocity

_MOST_POINTS = 400
_HEADING_GAIN, _YAW_DAMPING, _HALF_GAIN_SPEED = 3.0, 1.0, 2.0


def trace_run(
    sim: Simulation,
    command: Command | Callable[[State], Command],
    seconds: float,
    until: Callable[[State], bool] = lambda state: False,
) -> list[State]:
    """Run, and keep the state before and after each control period."""
    states = [sim.state]

    def keep(state: State) -> bool:
        states.append(state)
        return until(state)

    sim.run(command, seconds, until=keep)
    return states


def steered_straight(command: Command, wheelbase: float) -> Callable[[State], Command]:
    """The command, with a driver who keeps the nose along +x.

    Left alone, a vehicle whose wheels spin slews round, above all on a slope.
    """

    def steer(state: State) -> Command:
        angle = -(_HEADING_GAIN * state.yaw + _YAW_DAMPING * state.yaw_rate)
        angle /= 1 + abs(state.speed) / _HALF_GAIN_SPEED
        if isinstance(command, Torque):
            return Torque(command.wheels, angle, command.brake)
        return Velocity(command.speed, command.speed * angle / wheelbase)

    return steer


def ground_speed(state: State) -> float:
    """Whichever way the vehicle points, as in a skid."""
    return math.hypot(*state.velocity)


def axles(wheels: Sequence[bool]) -> str:
    """In a word, the axles on which something is true of a wheel."""
    front, rear = any(wheels[:2]), any(wheels[2:])
    return "both" if front and rear else "front" if front else "rear" if rear else "none"


def thinned(states: Sequence[State]) -> Sequence[State]:
    """Enough of the states to draw a smooth curve."""
    return states[:: 1 + len(states) // _MOST_POINTS]


def wheel_curves(states: Sequence[State], read: Callable[[State], Sequence[float]]) -> list[Series]:
    """One curve per wheel, against time."""
    states = thinned(states)
    times = [state.time for state in states]
    return [
        Series(name.replace("_", " "), times, [read(state)[wheel] for state in states])
        for wheel, name in enumerate(WHEELS)
    ]
