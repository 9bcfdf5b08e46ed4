"""Driving a straight line across a world at a steady speed."""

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

_LONGEST = 100.0
_SHORTEST = 10.0
_EDGE_MARGIN = 6.0
_SETTLE_SECONDS = 3.0
_PLANE_SECONDS = 5.0
_STRAYED = 3.0
_HALF_WIDTH = 1.0  # m on each side of the line, where the wheels run
_RUNAWAY = 1.5  # times the speed


@dataclass(frozen=True)
class Line:
    start: PlanarPose
    length: float

    def reversed(self) -> "Line":
        x, y = self.point(self.length)
        return Line((x, y, self.start[2] + math.pi), self.length)

    def point(self, along: float) -> tuple[float, float]:
        x, y, yaw = self.start
        return x + along * math.cos(yaw), y + along * math.sin(yaw)

    def place(self, state: State) -> tuple[float, float]:
        """How far the vehicle is along the line, and how far to its left."""
        x, y, yaw = self.start
        east, north = state.position[0] - x, state.position[1] - y
        cos, sin = math.cos(yaw), math.sin(yaw)
        return east * cos + north * sin, north * cos - east * sin


@dataclass(frozen=True)
class Crossing:
    """The states once the start has died away, or why the vehicle did not get across."""

    states: list[State]
    problem: str | None
    verdict: Verdict
    distance: float
    """How far along the line it got (m)."""


@dataclass(frozen=True)
class WarmStart:
    """The state of a vehicle that has already been driven for a while."""

    speed: float
    state_of_charge: float
    motor_temperatures: tuple[float, ...]


def line_across(world: World, speed: float) -> Line:
    """Straight ahead from the world's start, as far as there is room and need."""
    ground = world.ground
    if world.is_plane:
        return Line(world.start, speed * (_SETTLE_SECONDS + _PLANE_SECONDS))
    line = Line(world.start, _LONGEST)
    while ground is not None and not ground.contains(*line.point(line.length + _EDGE_MARGIN)):
        line = Line(world.start, line.length - 1)
        if line.length < _SHORTEST:
            raise InputError(
                f"--world {world.name}: the test needs {_SHORTEST + _EDGE_MARGIN:g} m of ground "
                "ahead of the start. Use a larger terrain."
            )
    return _before_any_void(line, ground) if isinstance(ground, Terrain) else line


def _before_any_void(line: Line, ground: Terrain) -> Line:
    """Returns the line, shortened if need be so that it stays on measured ground."""
    x, y, yaw = line.start
    spacing = min(*ground.cell, _HALF_WIDTH) / 2
    along = np.arange(0, line.length + _EDGE_MARGIN, spacing)
    aside = np.linspace(-_HALF_WIDTH, _HALF_WIDTH, 1 + math.ceil(2 * _HALF_WIDTH / spacing))
    points = complex(x, y) + (along[:, None] + 1j * aside) * np.exp(1j * yaw)
    voids = np.argwhere(ground.is_void(points.real, points.imag))
    if not len(voids):
        return line
    distance, point = along[voids[0, 0]], points[tuple(voids[0])]
    void = (
        f"{ground.name} has a void {distance:.0f} m ahead of the start, at x = {point.real:.1f} m, "
        f"y = {point.imag:.1f} m, where no height was measured."
    )
    length = float(math.floor(distance - _EDGE_MARGIN))
    if length < _SHORTEST:
        raise InputError(
            f"--world {void} The test needs {_SHORTEST + _EDGE_MARGIN:g} m of measured ground. "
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
    """With no `start`, the vehicle starts at `speed`, with its own charge and with cool motors."""
    is_plane = conditions.world.is_plane
    # On a terrain every speed must meet the same bumps, so the lead-in is a distance.
    lead_in = speed * _SETTLE_SECONDS if is_plane else line.length / 8

    def is_over(state: State) -> bool:
        along, aside = line.place(state)
        return along >= line.length or abs(aside) > _STRAYED

    with conditions.simulation(pose=line.start, record=record) as sim:
        rigs.set_motion(sim, start.speed if start else speed)
        if start:
            rigs.set_state_of_charge(sim, start.state_of_charge)
            rigs.set_motor_temperatures(sim, start.motor_temperatures)
        # On a plane there is no bump to excuse a lifted wheel.
        judge = Judge(sim, () if is_plane else ALLOWED_ON_BUMPS)
        states = judge.trace(_keep_to(line, speed), 2 * line.length / speed, until=is_over)
        verdict = judge.finish()
    along, aside = line.place(states[-1])
    problem = None
    if verdict.ending is not None:
        problem = f"{verdict.ending.phrase} after {along:.0f} m"
    elif abs(aside) > _STRAYED:
        problem, verdict = (
            f"slides off the line after {along:.0f} m",
            replace(verdict, ending=Ending.SLID),
        )
    elif along < line.length:
        problem = f"cannot keep the speed, and stalls after {along:.0f} m"
        verdict = replace(verdict, ending=Ending.STALLED)
    elif states[-1].speed > _RUNAWAY * speed:
        problem, verdict = "cannot hold the speed downhill", replace(verdict, ending=Ending.SLID)
    steady = [state for state in states if line.place(state)[0] >= lead_in]
    return Crossing(steady, problem, verdict, max(0.0, along))


def _keep_to(line: Line, speed: float) -> Callable[[State], Velocity]:
    look_ahead = 3.0 + speed

    def steer(state: State) -> Velocity:
        _, aside = line.place(state)
        error = line.start[2] - math.atan2(aside, look_ahead) - state.yaw
        return Velocity(speed, speed * 2 * math.sin(error) / look_ahead)

    return steer
