"""Watches a run for failures such as overturning, sliding and stalling.

Every experiment drives through a `Judge`, so that all of them use the same criteria.
"""

import contextlib
import math
from collections.abc import Callable, Collection, Iterator

import numpy as np

from panter.errors import DivergedError, LeftTerrainError
from panter.manoeuvres.failure_detection import (
    SlideDetector,
    StallDetector,
    WheelLoadMonitor,
    commanded_direction,
    has_rim_strike,
    is_bogged,
    stall_cause,
)
from panter.manoeuvres.verdict import Ending, Verdict
from panter.simulation.script import Script, ScriptResult, follow, play
from panter.simulation.simulation import Simulation
from panter.state.vehicle_state import State
from panter_common.names import CONTROL_PERIOD
from panter_control.control.commands import Command, Torque, Velocity
from panter_control.routes.follower import Follower

Driving = Command | Callable[[State], Command]
"""A constant command, or a controller that returns a command for each state."""
Until = Callable[[State], bool]

OVERTURNED = math.radians(75)
"""A vehicle that leans further than this from the vertical has overturned."""
FOLLOW_SECONDS = 4.0
"""One call of `Judge.follow` simulates this long (s)."""
_FINAL_ENDINGS = {Ending.DIVERGED, Ending.OVERTURNED, Ending.LEFT_THE_MAP}
# If the vehicle is tipping or sliding when a run ends, the run continues for up to this long.
_EXTRA_SECONDS = 4.0
# A speed (m/s) below this in a speed trace is sensor noise, and means standing still.
_STANDSTILL_SPEED = 0.05


def is_upright(state: State) -> bool:
    return math.cos(state.roll) * math.cos(state.pitch) > math.cos(OVERTURNED)


class Judge:
    """Drives a simulation, and stops it at the first failure that is not in `allowed`."""

    def __init__(self, sim: Simulation, allowed: Collection[Ending] = ()) -> None:
        self._sim, self._allowed = sim, {*allowed, Ending.RIM_STRIKE}
        self._loads = WheelLoadMonitor(sim.vehicle, sim.state)
        self._slides = SlideDetector(sim.vehicle)
        self._stalls = StallDetector(sim.state)
        self._first_times: dict[Ending, float] = {}
        self._driving: Driving = Torque(0.0)
        self._command: Command = Torque(0.0)
        self.is_over = self._was_bogged = False

    @property
    def verdict(self) -> Verdict:
        """The verdict so far. If several failures occurred, it names the most serious."""
        occurred = [kind for kind in Ending if kind in self._first_times]
        ending = next((kind for kind in occurred if kind not in self._allowed), None)
        time = self._first_times[ending] if ending else 0.0
        if ending is Ending.STALLED:
            ending = stall_cause(self._sim.state)
        elif ending is Ending.AGROUND and self._was_bogged:
            ending = Ending.BOGGED
        incidents = tuple(kind for kind in occurred if kind in self._allowed)
        return Verdict(ending, time, incidents, self._loads.load_transfer, self._loads.grip_used)

    def time_of(self, ending: Ending) -> float:
        """Returns the time (s) at which this failure first occurred."""
        return self._first_times[ending]

    def run(self, command: Driving, seconds: float, until: Until = lambda state: False) -> State:
        """Runs like `Simulation.run`, but stops at a failure. After that, it does nothing."""
        if self.is_over:
            return self._sim.state
        self._driving = command
        self._drive(seconds, lambda state: until(state) or self.is_over)
        state = self._sim.state
        if self.is_over:
            self.finish()
        return state

    def trace(
        self, command: Driving, seconds: float, until: Until = lambda state: False
    ) -> list[State]:
        """Runs like `run`, and returns the first state and the state after each control period."""
        states = [self._sim.state]

        def keep(state: State) -> bool:
            states.append(state)
            return until(state)

        self.run(command, seconds, keep)
        return states

    def stop(self, seconds: float, every: int, until: Until) -> None:
        """Runs at a commanded speed of 0, and inspects one state in `every` control periods."""
        self._command = self._driving = command = Velocity(0.0)
        interval = every * CONTROL_PERIOD
        with self._errors_as_endings():
            for _ in range(round(seconds / interval)):
                if self.is_over:
                    break
                state = self._sim.run(command, interval)
                self._inspect(state, interval)
                if until(state):
                    break

    def play(self, script: Script, every: int) -> ScriptResult:
        """Plays a speed trace to its end, and inspects one state in `every` control periods."""
        played = play(self._sim, script, every, with_energy=True)
        speeds = np.r_[script["speed"][every - 1 :: every], script["speed"][-1]].tolist()
        for state, speed in zip(played.states.rows(), speeds, strict=False):
            self._command = Velocity(speed if abs(speed) > _STANDSTILL_SPEED else 0.0)
            self._inspect(state, every * CONTROL_PERIOD)
        with self._errors_as_endings():
            self._sim.raise_if_faulted()
        return played

    def follow(
        self,
        follower: Follower,
        every: int,
        until: Callable[[State, float, float], bool],
        position_errors: tuple[complex, complex],
    ) -> None:
        """Follows a route for `FOLLOW_SECONDS`, and inspects one state in `every` control periods.

        `until` receives each such state, the progress along the route and the distance from it (m).
        When it returns true, the simulation may already have run further. `position_errors` are
        the errors (m) of the position that the follower steers by, at the start and at the end.
        """
        count = round(FOLLOW_SECONDS / CONTROL_PERIOD) // every
        states, records = follow(self._sim, follower, count, every, position_errors)
        rows = records[["commanded_speed", "progress", "error"]].tolist()
        for state, (speed, progress, error) in zip(states.rows(), rows, strict=True):
            self._command = self._driving = Velocity(speed)
            self._inspect(state, every * CONTROL_PERIOD)
            if until(state, progress, error) or self.is_over:
                break
        with self._errors_as_endings():
            self._sim.raise_if_faulted()

    def finish(self) -> Verdict:
        """Returns the final verdict.

        A vehicle that is tipping or sliding first runs on, until it has recovered or overturned.
        """

        def is_decided(state: State) -> bool:
            has_recovered = self._loads.is_on_four_wheels(state) and not self._slides.is_sideways
            return has_recovered or not _FINAL_ENDINGS.isdisjoint(self._first_times)

        if not is_decided(self._sim.state):
            self._drive(_EXTRA_SECONDS, is_decided)
        return self.verdict

    def _drive(self, seconds: float, until: Until) -> None:
        driving = self._driving

        def command(state: State) -> Command:
            self._command = driving(state) if callable(driving) else driving
            return self._command

        def inspect(state: State) -> bool:
            self._inspect(state)
            return until(state)

        with self._errors_as_endings():
            self._sim.run(command, seconds, inspect)

    @contextlib.contextmanager
    def _errors_as_endings(self) -> Iterator[None]:
        try:
            yield
        except LeftTerrainError:
            self._record_ending(Ending.LEFT_THE_MAP, self._sim.state)
        except DivergedError:
            self._record_ending(Ending.DIVERGED, self._sim.state)

    def _inspect(self, state: State, interval: float = CONTROL_PERIOD) -> None:
        """Checks one state for every kind of failure. `interval` is the time since the last (s)."""
        if not is_upright(state):
            self._record_ending(Ending.OVERTURNED, state)
        direction = commanded_direction(self._command) if state.battery_empty else 0
        # An empty battery is no failure while the vehicle rolls downhill as commanded, and charges.
        is_regenerating = state.power < 0 and direction * state.speed > 10 * _STANDSTILL_SPEED
        if direction and not is_regenerating:
            self._record_ending(Ending.BATTERY_EMPTY, state)
        if slide := self._slides.ending(state, interval):
            self._record_ending(slide, state)
        if state.chassis_contact > 0:
            self._record_ending(Ending.AGROUND, state)
            self._was_bogged = is_bogged(state)
        if has_rim_strike(self._sim.vehicle, state):
            self._record_ending(Ending.RIM_STRIKE, state)
        self._loads.update(state, interval)
        if self._loads.has_lifted_wheel(state):
            self._record_ending(Ending.WHEEL_LIFTED, state)
        if self._stalls.has_stalled(state, self._command, interval):
            self._record_ending(Ending.STALLED, state)

    def _record_ending(self, ending: Ending, state: State) -> None:
        self._first_times.setdefault(ending, state.time)
        self.is_over |= ending not in self._allowed
