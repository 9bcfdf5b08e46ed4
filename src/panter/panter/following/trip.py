"""The record of one drive along a route: its samples, its maxima and its ending."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from panter.manoeuvres.verdict import Ending, Verdict
from panter.state.vehicle_state import State
from panter_common.geometry import PlanarPose
from panter_control.routes.follower import Follower

# The `ending` column of a trip has its own text for these endings, and for arriving.
_LABELS = {
    None: "arrived",
    Ending.OVERTURNED: "rolled over",
    Ending.BATTERY_EMPTY: "out of charge",
    Ending.LEFT_THE_MAP: "off the terrain",
}
_MAX_SAMPLES = 4000


def ending_label(ending: Ending | None) -> str:
    """Returns the text for a trip's `ending` column. None means that the vehicle arrived."""
    return ending.value if ending and ending not in _LABELS else _LABELS[ending]


@dataclass(slots=True)
class Sample:
    """A state, with the distance along the route and the cross-track error (m)."""

    state: State
    progress: float
    error: float


@dataclass(frozen=True)
class Departure:
    """The state in which a vehicle starts, if it has driven before."""

    pose: PlanarPose
    state_of_charge: float
    motor_temperatures: Sequence[float]


@dataclass
class Trip:
    """One drive along a route.

    The maxima cover every state that was judged. A long trip keeps only some of its samples.
    """

    follower: Follower
    ending: Ending | None = None
    """None if the vehicle arrived."""
    verdict: Verdict = field(default_factory=Verdict)
    slid_at: float = math.inf
    """The time (s) of the slide, if the trip failed because of one and drove on after it."""
    samples: list[Sample] = field(default_factory=list)
    max_error: float = 0.0
    max_torque: float = 0.0
    max_roll: float = 0.0
    max_pitch: float = 0.0
    _squared_errors: float = 0.0
    _count: int = 0
    _stride: int = 1

    @property
    def arrived(self) -> bool:
        return self.ending is None

    @property
    def rms_error(self) -> float:
        return float(np.sqrt(self._squared_errors / self._count))

    @property
    def samples_before_slide(self) -> list[Sample]:
        """The samples until a failed trip went wrong. After a slide, it may have driven on."""
        return [sample for sample in self.samples if sample.state.time <= self.slid_at]

    def add(self, state: State, progress: float, error: float, *, is_last: bool = False) -> None:
        """Adds a state to the maxima and the samples."""
        # A mission calls this a million times, and `if` is much faster than `max`.
        if error > self.max_error:
            self.max_error = error
        for torque in state.wheel_torques:
            if abs(torque) > self.max_torque:
                self.max_torque = abs(torque)
        if abs(state.roll) > self.max_roll:
            self.max_roll = abs(state.roll)
        if abs(state.pitch) > self.max_pitch:
            self.max_pitch = abs(state.pitch)
        self._squared_errors += error**2
        if len(self.samples) == _MAX_SAMPLES:
            self.samples, self._stride = self.samples[::2], 2 * self._stride
        if is_last or self._count % self._stride == 0:
            self.samples.append(Sample(state, progress, error))
        self._count += 1
