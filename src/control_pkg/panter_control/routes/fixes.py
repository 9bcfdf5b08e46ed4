"""A track as a GNSS receiver records it: with points that have no fix, and scatter at rest."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from panter_common.errors import InputError, warn

Fix = tuple[int, float, float]
"""A line, a latitude and a longitude. The two are NaN where the receiver had no fix."""

Places = NDArray[np.complex128]

_METRES_PER_DEGREE = 111_200.0
# Scatter turns back on itself again and again, within steps far too short for any vehicle to.
_REVERSAL = math.radians(100)
_LONGEST_STEP, _USUAL_STEP = 15.0, 6.0
_LEAST_REVERSALS = 3
# Reversals this many points or metres apart belong together.
_NEAR_POINTS, _NEAR_METRES = 6, 3.0
# How far (m) a standing receiver may wander, and how many points show a halt on a noisy track.
_WANDER = 5.0
_HALT = 24


def with_a_fix(path: Path, fixes: Sequence[Fix]) -> list[Fix]:
    """Receivers write 0, 0 for no fix. A route that really lies there keeps the point."""
    is_elsewhere = any(math.hypot(latitude, longitude) > 1 for _, latitude, longitude in fixes)
    lost = {n for n, fix in enumerate(fixes) if _is_lost(fix, is_elsewhere)}
    if len(lost) == len(fixes):
        raise InputError(f"{path}:{fixes[0][0]}: no point has a fix. Record the track again.")
    if lost:
        warn(
            f"{path}:{fixes[min(lost)][0]}: this point has no fix, and is left out"
            + f", with {len(lost) - 1} more like it" * (len(lost) > 1)
            + "."
        )
    return [fix for n, fix in enumerate(fixes) if n not in lost]


def _is_lost(fix: Fix, is_elsewhere: bool) -> bool:
    return math.isnan(fix[1]) or (is_elsewhere and fix[1:] == (0, 0))


def without_scatter(path: Path, fixes: Sequence[Fix]) -> list[Fix]:
    """Each standstill becomes one point, at its middle."""
    fixes = [fix for n, fix in enumerate(fixes) if n == 0 or fix[1:] != fixes[n - 1][1:]]
    _, latitudes, longitudes = np.array(fixes).T
    longitudes = np.unwrap(longitudes, period=360)
    places = _METRES_PER_DEGREE * (
        longitudes * math.cos(math.radians(latitudes[0])) + 1j * latitudes
    )
    kept: list[Fix] = []
    done, lines = 0, []
    for halt in _standstills(places):
        start, stop = _with_its_edges(places, halt, done)
        if start < stop:
            longitude = (float(longitudes[halt].mean()) + 180) % 360 - 180
            kept += [
                *fixes[done:start],
                (fixes[start][0], float(latitudes[halt].mean()), longitude),
            ]
            lines.append(fixes[start][0])
            done = stop
    if lines:
        warn(
            f"{path}:{lines[0]}: here the track scatters about one place, as a standing receiver's "
            "does. It is taken as one point"
            + f", and so are {len(lines) - 1} more such places" * (len(lines) > 1)
            + "."
        )
    return [*kept, *fixes[done:]]


def _standstills(places: Places) -> Iterator[slice]:
    steps = np.diff(places)
    lengths = np.abs(steps)
    turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
    is_short = np.maximum(lengths[1:], lengths[:-1]) < _LONGEST_STEP
    reversals = np.flatnonzero((turns > _REVERSAL) & is_short) + 1
    stations = np.concatenate([[0.0], np.cumsum(lengths)])
    are_apart = (np.diff(reversals) > _NEAR_POINTS) & (np.diff(stations[reversals]) > _NEAR_METRES)
    for group in np.split(reversals, np.flatnonzero(are_apart) + 1):
        if len(group) < _LEAST_REVERSALS:
            continue
        first, last = int(group[0]), int(group[-1])
        cloud, step = places[first : last + 1], float(np.median(lengths[first:last]))
        if step > _USUAL_STEP:
            continue
        if np.abs(cloud - cloud.mean()).max() > max(_WANDER, 3 * step):
            yield from _halts(places, first, last, 3 * step)
        elif stations[last] - stations[first] > 2.5 * abs(cloud[-1] - cloud[0]):
            yield slice(first, last + 1)


def _halts(places: Places, first: int, last: int, reach: float) -> Iterator[slice]:
    """On a stretch that is noisy but moves on: where it stays long within `reach` of one place."""
    start, total = first, 0j
    for index in range(first, last + 2):
        if index > last or (index > start and abs(places[index] - total / (index - start)) > reach):
            if index - start >= _HALT:
                yield slice(start, index)
            start, total = index, 0j
        total += places[index]


def _with_its_edges(places: Places, halt: slice, earliest: int) -> tuple[int, int]:
    """The points just before and after it that lie within its scatter belong to it too."""
    middle = places[halt].mean()
    reach = min(1.3 * np.abs(places[halt] - middle).max(), _WANDER)
    start, stop = max(halt.start, earliest), halt.stop
    while start > earliest and abs(places[start - 1] - middle) <= reach:
        start -= 1
    while stop < len(places) and abs(places[stop] - middle) <= reach:
        stop += 1
    return start, stop
