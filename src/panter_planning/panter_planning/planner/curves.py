"""Paths of arcs and straights, which a car can drive forward. Places are x + iy."""

import cmath
import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from panter_planning.mobility.traversability import Places

Pose = tuple[complex, complex]
"""A place, and a unit vector that the vehicle faces along."""


@dataclass(frozen=True, eq=False)
class Path:
    places: Places
    facings: Places

    @classmethod
    def joined(cls, *parts: "Path") -> "Path":
        """Each begins where the last one ends."""
        first, *rest = parts
        return cls(
            np.concatenate([first.places, *(part.places[1:] for part in rest)]),
            np.concatenate([first.facings, *(part.facings[1:] for part in rest)]),
        )

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, part: slice) -> "Path":
        return Path(self.places[part], self.facings[part])

    def pose(self, index: int) -> Pose:
        return complex(self.places[index]), complex(self.facings[index])

    def reversed(self) -> "Path":
        return Path(self.places[::-1], -self.facings[::-1])


def arcs(curvatures: ArrayLike, lengths: ArrayLike) -> Path:
    """So far along circles that leave the origin along +x."""
    turns = np.multiply(curvatures, lengths)
    return Path(lengths * np.sinc(turns / math.tau) * np.exp(0.5j * turns), np.exp(1j * turns))


def straight(start: complex, goal: complex, spacing: float) -> Path:
    return _driven(
        (start, cmath.rect(1, cmath.phase(goal - start))), [(0.0, abs(goal - start))], spacing
    )


def to_point(start: Pose, goal: complex, radius: float, spacing: float) -> Path:
    """The shorter of the two ways that turn and then go straight."""
    ways = []
    for side in (1, -1):
        tangent = _tangent(goal - _centre(start, side, radius), side * radius)
        if tangent:
            facing, length = tangent
            ways.append([(side / radius, radius * _turn(start[1], facing, side)), (0.0, length)])
    return _driven(start, min(ways, key=_length), spacing)


def to_pose(start: Pose, goal: Pose, radius: float, spacing: float) -> Path:
    """The shortest of Dubins' ways that turn, go straight and turn."""
    ways = []
    for first, last in itertools.product((1, -1), repeat=2):
        apart = _centre(goal, last, radius) - _centre(start, first, radius)
        if tangent := _tangent(apart, (first - last) * radius):
            facing, length = tangent
            turns = radius * _turn(start[1], facing, first), radius * _turn(facing, goal[1], last)
            ways.append([(first / radius, turns[0]), (0.0, length), (last / radius, turns[1])])
    return _driven(start, min(ways, key=_length), spacing)


def _centre(pose: Pose, side: int, radius: float) -> complex:
    return pose[0] + 1j * side * radius * pose[1]


def _tangent(apart: complex, offset: float) -> tuple[complex, float] | None:
    """The way and the length of a straight, that is `offset` out of line with two centres."""
    if abs(apart) < abs(offset) - 1e-9:
        return None
    length = math.sqrt(max(abs(apart) ** 2 - offset**2, 0.0))
    return cmath.rect(1, cmath.phase(apart) + math.atan2(offset, length)), length


def _turn(start: complex, end: complex, side: int) -> float:
    return max(0.0, (side * cmath.phase(end / start) + 1e-6) % math.tau - 1e-6)


def _length(pieces: list[tuple[float, float]]) -> float:
    return sum(length for _, length in pieces)


def _driven(start: Pose, pieces: list[tuple[float, float]], spacing: float) -> Path:
    """Each piece is a curvature and a length. The points are evenly spaced along the whole."""
    whole = _length(pieces)
    left = np.linspace(0, whole, math.ceil(whole / spacing) + 1)
    places, facings = np.full(len(left), start[0]), np.full(len(left), start[1])
    for curvature, length in pieces:
        arc = arcs(curvature, np.clip(left, 0, length))
        places, facings, left = places + facings * arc.places, facings * arc.facings, left - length
    return Path(places, facings)
