"""Many vehicles at one moment."""

import itertools
import numbers
import operator
import typing
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panter.state.imu import ImuReading, OnboardImu
from panter.state.vehicle_state import DIVERGED, FIELDS, LEFT_TERRAIN, State

_TYPES = typing.get_type_hints(State)
_WIDTHS = [len(typing.get_args(_TYPES[name])) for name in FIELDS]
_STARTS = itertools.accumulate((max(width, 1) for width in _WIDTHS), initial=0)
_COLUMNS: dict[str, int | slice] = {
    name: slice(start, start + width) if width else start
    for name, start, width in zip(FIELDS, _STARTS, _WIDTHS, strict=False)
}
_FIELDS_OF = operator.itemgetter(*_COLUMNS.values())
_FLAGS = [place for place, name in enumerate(FIELDS) if _TYPES[name] is bool]
_MARKS = {
    "diverged": DIVERGED,
    "left_terrain": LEFT_TERRAIN,
    "running": 0,
}


class BatchState:
    """`State`'s fields as arrays, with a row a vehicle. `state[i]` is one vehicle's `State`.

    `diverged` and `left_terrain` mark those that have stopped, and `running` the rest.
    """

    def __init__(self, rows: NDArray[np.float64], imus: Sequence[OnboardImu]) -> None:
        rows.flags.writeable = False
        self._rows, self._imus = rows, imus

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name in _MARKS:
            return np.equal(self._rows[:, -1], _MARKS[name])
        if name not in _COLUMNS:
            raise AttributeError(f"A state has no {name!r}. It has: {', '.join(FIELDS)}.")
        column = self._rows[:, _COLUMNS[name]]
        return column.astype(bool) if _TYPES[name] is bool else column

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *FIELDS, *_MARKS]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, vehicle: int) -> State:
        if not isinstance(vehicle, numbers.Integral):
            raise TypeError("Give one vehicle's number. For several: state.speed[:2].")
        return _state(self._rows[int(vehicle)].tolist(), self._imus[int(vehicle)])

    def each(self) -> Iterator[State]:
        return map(_state, self._rows.tolist(), self._imus)

    def only(self, chosen: NDArray[np.bool_]) -> "BatchState":
        return BatchState(self._rows[chosen], list(itertools.compress(self._imus, chosen.tolist())))

    def imu_in_turn(self) -> NDArray[np.float64]:
        """The six readings, where the rows are moments of one vehicle's run."""
        if not len(self):
            return np.zeros((6, 0))
        motion = self.specific_force.T, self.angular_velocity.T, self.angular_acceleration.T
        return self._imus[0].read_all(self.time, *motion)

    @cached_property
    def imu(self) -> ImuReading:
        # Noise is drawn many seconds at a time, so they are read in the order of their clocks.
        readings = {i: self[i].imu for i in np.argsort(self.time).tolist()}
        both: Any = np.array([[*vars(readings[i]).values()] for i in range(len(self))])
        return ImuReading(both[:, 0], both[:, 1])

    def specific_force_at(self, point: Sequence[float]) -> NDArray[np.float64]:
        return np.array([self[i].specific_force_at(point) for i in range(len(self))])

    def as_dict(self) -> dict[str, Any]:
        """Every field, the marks and the IMU's reading, ready for `json.dumps`."""
        imu = {name: rows.tolist() for name, rows in asdict(self.imu).items()}
        return {name: getattr(self, name).tolist() for name in (*FIELDS, *_MARKS)} | {"imu": imu}


def _state(row: list[float], imu: OnboardImu) -> State:
    values: list[Any] = list(_FIELDS_OF(tuple(row)))
    for place in _FLAGS:
        values[place] = bool(values[place])
    return State.of(values, imu)
