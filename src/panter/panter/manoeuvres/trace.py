"""Collects the states of a run, and turns them into values and curves for a report."""

import math
from collections.abc import Callable, Sequence

from panter.reporting.result import Series
from panter.simulation.simulation import Simulation
from panter.state.vehicle_state import State
from panter_common.names import WHEELS
from panter_control.control.commands import Command, Torque, Velocity

_MAX_PLOT_POINTS = 400
# The gains of the PD controller that holds the heading. Both are halved at this speed (m/s).
_HEADING_GAIN, _YAW_DAMPING, _HALF_GAIN_SPEED = 3.0, 1.0, 2.0


def trace_run(
    sim: Simulation,
    command: Command | Callable[[State], Command],
    seconds: float,
    until: Callable[[State], bool] = lambda state: False,
) -> list[State]:
    """Runs the simulation, and returns the first state and the state after each control period."""
    states = [sim.state]

    def keep(state: State) -> bool:
        states.append(state)
        return until(state)

    sim.run(command, seconds, until=keep)
    return states


def steered_straight(command: Torque | Velocity, wheelbase: float) -> Callable[[State], Command]:
    """Returns a controller that applies the command, and steers to keep the heading along +x.

    Without steering, a vehicle whose wheels spin turns away, above all on a slope.
    """

    def steer(state: State) -> Command:
        angle = -(_HEADING_GAIN * state.yaw + _YAW_DAMPING * state.yaw_rate)
        angle /= 1 + abs(state.speed) / _HALF_GAIN_SPEED
        if isinstance(command, Torque):
            return command.with_steering(angle)
        return Velocity(command.speed, command.speed * angle / wheelbase)

    return steer


def ground_speed(state: State) -> float:
    """Returns the speed over the ground in any direction (m/s), also in a sideways slide."""
    return math.hypot(*state.velocity)


def axle_names(wheels: Sequence[bool]) -> str:
    """Returns "front", "rear", "both" or "none": the axles that have a wheel marked true."""
    front, rear = any(wheels[:2]), any(wheels[2:])
    return "both" if front and rear else "front" if front else "rear" if rear else "none"


def downsample(states: Sequence[State]) -> Sequence[State]:
    """Returns evenly spaced states, few enough for a plot."""
    return states[:: 1 + len(states) // _MAX_PLOT_POINTS]


def wheel_curves(states: Sequence[State], read: Callable[[State], Sequence[float]]) -> list[Series]:
    """Returns a curve against time for each wheel. `read` gives a state's four values."""
    states = downsample(states)
    times = [state.time for state in states]
    return [
        Series(name.replace("_", " "), times, [read(state)[wheel] for state in states])
        for wheel, name in enumerate(WHEELS)
    ]
