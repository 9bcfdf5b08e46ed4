"""Cleans a recorded GNSS track of points with no fix, and of the scatter at a standstill."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from panter_common.errors import InputError, warn
from panter_planning.array_types import Positions

Fix = tuple[int, float, float]
"""A line number, a latitude and a longitude. The angles are NaN where there was no fix."""


_METRES_PER_DEGREE = 111_200.0
# The scatter of a standing receiver reverses its direction again and again, in steps (m) that are
# too short for a vehicle to turn round in.
_REVERSAL_ANGLE = math.radians(100)
_MAX_STEP, _MAX_MEDIAN_STEP = 15.0, 6.0
_MIN_REVERSALS = 3
# Two reversals belong to one group if they are within this many points or metres.
_GROUP_GAP_POINTS, _GROUP_GAP_METRES = 6, 3.0
# The position of a standing receiver may drift this far (m).
_MAX_DRIFT = 5.0
# On a noisy track, this many points at one position show a stop.
_MIN_STOP_POINTS = 24
# The scatter about one position reaches this many times the median step between points.
_SCATTER_IN_STEPS = 3
# At a standstill, the track is over this many times as long as the straight line between its ends.
_MIN_DETOUR = 2.5
# A neighbouring point joins a standstill if it is within this many times the standstill's radius.
_RADIUS_MARGIN = 1.3


def with_a_fix(path: Path, fixes: Sequence[Fix]) -> list[Fix]:
    """Returns the points that have a fix, and warns of the others.

    Some receivers write 0, 0 for no fix. That point is kept only if the whole route is near it.
    """
    is_far_from_zero = any(math.hypot(latitude, longitude) > 1 for _, latitude, longitude in fixes)
    lost = {index for index, fix in enumerate(fixes) if _is_lost(fix, is_far_from_zero)}
    if len(lost) == len(fixes):
        raise InputError(f"{path}:{fixes[0][0]}: no point has a fix. Record the track again.")
    if lost:
        more = f", with {len(lost) - 1} more like it" if len(lost) > 1 else ""
        warn(f"{path}:{fixes[min(lost)][0]}: this point has no fix, and is left out{more}.")
    return [fix for index, fix in enumerate(fixes) if index not in lost]


def _is_lost(fix: Fix, is_far_from_zero: bool) -> bool:
    return math.isnan(fix[1]) or (is_far_from_zero and fix[1:] == (0, 0))


def without_scatter(path: Path, fixes: Sequence[Fix]) -> list[Fix]:
    """Returns the track with each standstill replaced by one point, at its mean position."""
    fixes = [
        fix for index, fix in enumerate(fixes) if index == 0 or fix[1:] != fixes[index - 1][1:]
    ]
    _, latitudes, longitudes = np.array(fixes).T
    longitudes = np.unwrap(longitudes, period=360)
    positions = _METRES_PER_DEGREE * (
        longitudes * math.cos(math.radians(latitudes[0])) + 1j * latitudes
    )
    kept: list[Fix] = []
    next_index, lines = 0, []
    for standstill in _standstills(positions):
        start, stop = _extended_range(positions, standstill, next_index)
        if start < stop:
            longitude = (float(longitudes[standstill].mean()) + 180) % 360 - 180
            kept += [
                *fixes[next_index:start],
                (fixes[start][0], float(latitudes[standstill].mean()), longitude),
            ]
            lines.append(fixes[start][0])
            next_index = stop
    if lines:
        more = f", and so are {len(lines) - 1} more such places" if len(lines) > 1 else ""
        warn(
            f"{path}:{lines[0]}: here the track scatters about one place, as a standing receiver's "
            f"does. It is taken as one point{more}."
        )
    return [*kept, *fixes[next_index:]]


def _standstills(positions: Positions) -> Iterator[slice]:
    """Yields the range of points of each standstill. The positions are in metres."""
    steps = np.diff(positions)
    lengths = np.abs(steps)
    turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
    is_short = np.maximum(lengths[1:], lengths[:-1]) < _MAX_STEP
    reversals = np.flatnonzero((turns > _REVERSAL_ANGLE) & is_short) + 1
    stations = np.concatenate([[0.0], np.cumsum(lengths)])
    are_apart = (np.diff(reversals) > _GROUP_GAP_POINTS) & (
        np.diff(stations[reversals]) > _GROUP_GAP_METRES
    )
    for group in np.split(reversals, np.flatnonzero(are_apart) + 1):
        if len(group) < _MIN_REVERSALS:
            continue
        first, last = int(group[0]), int(group[-1])
        cloud, step = positions[first : last + 1], float(np.median(lengths[first:last]))
        if step > _MAX_MEDIAN_STEP:
            continue
        if np.abs(cloud - cloud.mean()).max() > max(_MAX_DRIFT, _SCATTER_IN_STEPS * step):
            yield from _stops_in_noise(positions, first, last, _SCATTER_IN_STEPS * step)
        elif stations[last] - stations[first] > _MIN_DETOUR * abs(cloud[-1] - cloud[0]):
            yield slice(first, last + 1)


def _stops_in_noise(positions: Positions, first: int, last: int, radius: float) -> Iterator[slice]:
    """Yields the stops on a noisy stretch: many points within `radius` (m) of their mean."""
    start, total = first, 0j
    for index in range(first, last + 2):
        if index > last or (
            index > start and abs(positions[index] - total / (index - start)) > radius
        ):
            if index - start >= _MIN_STOP_POINTS:
                yield slice(start, index)
            start, total = index, 0j
        total += positions[index]


def _extended_range(positions: Positions, standstill: slice, earliest: int) -> tuple[int, int]:
    """Returns a standstill's range, with the neighbouring points that lie within its scatter."""
    middle = positions[standstill].mean()
    radius = min(_RADIUS_MARGIN * np.abs(positions[standstill] - middle).max(), _MAX_DRIFT)
    start, stop = max(standstill.start, earliest), standstill.stop
    while start > earliest and abs(positions[start - 1] - middle) <= radius:
        start -= 1
    while stop < len(positions) and abs(positions[stop] - middle) <= radius:
        stop += 1
    return start, stop
