"""The states of many vehicles at one moment, or of one vehicle at many moments."""

import itertools
import numbers
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panter_dynamics import DIVERGED, LEFT_TERRAIN, states_as_dicts

from panter.state.imu import ImuReading, OnboardImu
from panter.state.vehicle_state import FIELDS, State

Records = NDArray[np.void]
"""A structured array from C++. Each record has at least a `state` and a `fault`."""

# Each of these attributes is true for the vehicles that have this fault.
_FAULT_FLAGS = {"diverged": DIVERGED, "left_terrain": LEFT_TERRAIN, "running": 0}


class BatchState:
    """The fields of `State` as arrays, with one row for each vehicle.

    `state[i]` is one vehicle's `State`. `diverged` and `left_terrain` are true for the vehicles
    that have stopped, and `running` is true for the others.
    """

    def __init__(self, records: Records, imus: Sequence[OnboardImu]) -> None:
        records.flags.writeable = False
        self._records, self._states, self._imus = records, records["state"], imus

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name in _FAULT_FLAGS:
            faults: NDArray[np.uint32] = self._records["fault"]
            return np.equal(faults, _FAULT_FLAGS[name])
        if name not in FIELDS:
            raise AttributeError(f"A state has no {name!r}. It has: {', '.join(FIELDS)}.")
        column: NDArray[Any] = self._states[name]
        return column

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *FIELDS, *_FAULT_FLAGS]

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, vehicle: int) -> State:
        if not isinstance(vehicle, numbers.Integral):
            raise TypeError("Give one vehicle's number. For several: state.speed[:2].")
        (values,) = states_as_dicts(self._states[int(vehicle), ...].reshape(1))
        return State.from_fields(values, self._imus[int(vehicle)])

    def rows(self) -> Iterator[State]:
        """Returns the `State` of each row in turn."""
        return map(State.from_fields, states_as_dicts(self._states), self._imus)

    def select(self, mask: NDArray[np.bool_]) -> "BatchState":
        """Returns the rows where `mask` is true."""
        imus = list(itertools.compress(self._imus, mask.tolist()))
        return BatchState(self._records.compress(mask), imus)

    def imu_time_series(self) -> NDArray[np.float64]:
        """Returns the IMU's six readings, one row each, if the states are moments of one run."""
        if not len(self):
            return np.zeros((6, 0))
        motion = self.specific_force.T, self.angular_velocity.T, self.angular_acceleration.T
        return self._imus[0].read_all(self.time, *motion)

    @cached_property
    def imu(self) -> ImuReading:
        """The IMUs' readings, as arrays with one row for each vehicle."""
        readings = [state.imu for state in self.rows()]
        accelerations: Any = np.array([reading.acceleration for reading in readings])
        angular_velocities: Any = np.array([reading.angular_velocity for reading in readings])
        return ImuReading(accelerations, angular_velocities)

    def specific_force_at(self, point: Sequence[float]) -> NDArray[np.float64]:
        return np.array([self[i].specific_force_at(point) for i in range(len(self))])

    def as_dict(self) -> dict[str, Any]:
        """Returns every field, the fault flags and the IMU's reading, ready for `json.dumps`."""
        imu = {name: rows.tolist() for name, rows in asdict(self.imu).items()}
        return {name: getattr(self, name).tolist() for name in (*FIELDS, *_FAULT_FLAGS)} | {
            "imu": imu
        }
