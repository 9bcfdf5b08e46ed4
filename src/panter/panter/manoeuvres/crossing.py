"""Drives along a straight line across a world at a constant speed, for `ride` and `range`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from panter import rigs
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.verdict import ALLOWED_ON_BUMPS, Ending, Verdict
from panter.state.vehicle_state import State
from panter_common.errors import InputError, warn
from panter_common.geometry import PlanarPose
from panter_control.control.commands import Velocity
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

_MAX_LENGTH = 100.0  # m
_MIN_LENGTH = 10.0  # m
_EDGE_MARGIN = 6.0  # m of ground beyond the end of the line
_SETTLE_SECONDS = 3.0
_PLANE_SECONDS = 5.0
_MAX_LATERAL_ERROR = 3.0  # m
_HALF_WIDTH = 1.0  # m on each side of the line, where the wheels run
_RUNAWAY_SPEED_RATIO = 1.5  # of the actual speed to the commanded speed


@dataclass(frozen=True)
class Line:
    """A straight line on the map, from the pose `start` (x, y, yaw) for `length` metres."""

    start: PlanarPose
    length: float

    def reversed(self) -> "Line":
        x, y = self.point(self.length)
        return Line((x, y, self.start[2] + math.pi), self.length)

    def point(self, along: float) -> tuple[float, float]:
        """Returns the x and y of the point that is `along` metres from the start."""
        x, y, yaw = self.start
        return x + along * math.cos(yaw), y + along * math.sin(yaw)

    def offsets(self, state: State) -> tuple[float, float]:
        """Returns the vehicle's distance along the line, and its distance to the left of it (m)."""
        x, y, yaw = self.start
        east, north = state.position[0] - x, state.position[1] - y
        cos, sin = math.cos(yaw), math.sin(yaw)
        return east * cos + north * sin, north * cos - east * sin


@dataclass(frozen=True)
class Crossing:
    """The outcome of one drive along a line.

    `states` leaves out the lead-in. `problem` says why the vehicle did not reach the end, if it did
    not, as a phrase that follows "the vehicle".
    """

    states: list[State]
    problem: str | None
    verdict: Verdict
    distance: float
    """How far along the line the vehicle got (m)."""


@dataclass(frozen=True)
class WarmStart:
    """The state of a vehicle that has already been driven for a while."""

    speed: float
    state_of_charge: float
    motor_temperatures: tuple[float, ...]


def line_across(world: World, speed: float) -> Line:
    """Returns the test line: straight ahead from the world's start, within the terrain."""
    ground = world.ground
    if world.is_plane:
        return Line(world.start, speed * (_SETTLE_SECONDS + _PLANE_SECONDS))
    line = Line(world.start, _MAX_LENGTH)
    while ground is not None and not ground.contains(*line.point(line.length + _EDGE_MARGIN)):
        line = Line(world.start, line.length - 1)
        if line.length < _MIN_LENGTH:
            raise InputError(
                f"--world {world.name}: the test needs {_MIN_LENGTH + _EDGE_MARGIN:g} m of ground "
                "ahead of the start. Use a larger terrain."
            )
    return _shorten_before_void(line, ground) if isinstance(ground, Terrain) else line


def _shorten_before_void(line: Line, ground: Terrain) -> Line:
    """Returns the line, shortened if need be so that it stays on measured ground."""
    x, y, yaw = line.start
    spacing = min(*ground.cell, _HALF_WIDTH) / 2
    along = np.arange(0, line.length + _EDGE_MARGIN, spacing)
    lateral = np.linspace(-_HALF_WIDTH, _HALF_WIDTH, 1 + math.ceil(2 * _HALF_WIDTH / spacing))
    points = complex(x, y) + (along[:, None] + 1j * lateral) * np.exp(1j * yaw)
    voids = np.argwhere(ground.is_void(points.real, points.imag))
    if not len(voids):
        return line
    distance, point = along[voids[0, 0]], points[tuple(voids[0])]
    void = (
        f"{ground.name} has a void {distance:.0f} m ahead of the start, at x = {point.real:.1f} m, "
        f"y = {point.imag:.1f} m, where no height was measured."
    )
    length = float(math.floor(distance - _EDGE_MARGIN))
    if length < _MIN_LENGTH:
        raise InputError(
            f"--world {void} The test needs {_MIN_LENGTH + _EDGE_MARGIN:g} m of measured ground. "
            "Crop the terrain to another part."
        )
    warn(f"{void} The line ends before it, after {length:.0f} m.")
    return Line(line.start, length)


def cross(
    conditions: Conditions,
    line: Line,
    speed: float,
    record: Path | None = None,
    start: WarmStart | None = None,
) -> Crossing:
    """Drives along the line at `speed` (m/s).

    With no `start`, the vehicle starts at that speed, with its own charge and with cool motors.
    """
    is_plane = conditions.world.is_plane
    # On a terrain every speed must meet the same bumps, so the lead-in is a distance.
    lead_in = speed * _SETTLE_SECONDS if is_plane else line.length / 8

    def is_over(state: State) -> bool:
        along, lateral = line.offsets(state)
        return along >= line.length or abs(lateral) > _MAX_LATERAL_ERROR

    with conditions.simulation(pose=line.start, record=record) as sim:
        rigs.set_motion(sim, start.speed if start else speed)
        if start:
            rigs.set_state_of_charge(sim, start.state_of_charge)
            rigs.set_motor_temperatures(sim, start.motor_temperatures)
        # A plane has no bumps, so there a lifted wheel is a failure.
        judge = Judge(sim, () if is_plane else ALLOWED_ON_BUMPS)
        states = judge.trace(_line_follower(line, speed), 2 * line.length / speed, until=is_over)
        verdict = judge.finish()
    along, lateral = line.offsets(states[-1])
    problem = None
    if verdict.ending is not None:
        problem = f"{verdict.ending.phrase} after {along:.0f} m"
    elif abs(lateral) > _MAX_LATERAL_ERROR:
        problem = f"slides off the line after {along:.0f} m"
        verdict = replace(verdict, ending=Ending.SLID)
    elif along < line.length:
        problem = f"cannot keep the speed, and stalls after {along:.0f} m"
        verdict = replace(verdict, ending=Ending.STALLED)
    elif states[-1].speed > _RUNAWAY_SPEED_RATIO * speed:
        problem, verdict = "cannot hold the speed downhill", replace(verdict, ending=Ending.SLID)
    steady = [state for state in states if line.offsets(state)[0] >= lead_in]
    return Crossing(steady, problem, verdict, max(0.0, along))


def _line_follower(line: Line, speed: float) -> Callable[[State], Velocity]:
    """Returns a controller that steers along the line by pure pursuit."""
    look_ahead = 3.0 + speed

    def steer(state: State) -> Velocity:
        _, lateral = line.offsets(state)
        error = line.start[2] - math.atan2(lateral, look_ahead) - state.yaw
        return Velocity(speed, speed * 2 * math.sin(error) / look_ahead)

    return steer
