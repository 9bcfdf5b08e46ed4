"""The one judge of how a run ended. Every experiment, and `follow`, drives through it."""

import contextlib
import math
from collections.abc import Callable, Collection, Iterator

import numpy as np

from panter.errors import DivergedError, LeftTerrainError
from panter.manoeuvres.failure_detection import (
    Loads,
    Slides,
    Stalls,
    is_bogged,
    stall_cause,
    way_driven,
)
from panter.manoeuvres.verdict import Ending, Verdict
from panter.simulation.script import Played, Script, check, follow, play
from panter.simulation.simulation import Simulation
from panter.state.vehicle_state import State
from panter_common.names import CONTROL_PERIOD
from panter_control.control.commands import Command, Torque, Velocity
from panter_control.routes.follower import Follower

Driving = Command | Callable[[State], Command]
Until = Callable[[State], bool]

OVERTURNED = math.radians(75)
_FINAL = {Ending.DIVERGED, Ending.OVERTURNED, Ending.LEFT_THE_MAP}
# A vehicle that is in trouble at the end gets this long (s) to show what comes of it.
_AFTERMATH = 4.0
# A trace that is slower than this (m/s) stands still, but for its sensor's noise.
_CREEP = 0.05
_FOLLOWED = 400  # periods


def is_upright(state: State) -> bool:
    return math.cos(state.roll) * math.cos(state.pitch) > math.cos(OVERTURNED)


class Judge:
    """Drives a simulation, and stops it when it goes wrong in a way that is not `allowed`."""

    def __init__(self, sim: Simulation, allowed: Collection[Ending] = ()) -> None:
        self._sim, self._allowed = sim, allowed
        self._loads = Loads(sim.vehicle, sim.state)
        self._slides = Slides(sim.vehicle)
        self._stalls = Stalls(sim.state)
        self._seen: dict[Ending, float] = {}
        self._driving: Driving = Torque(0.0)
        self._command: Command = Torque(0.0)
        self.is_over = self._was_bogged = False

    @property
    def verdict(self) -> Verdict:
        """So far. Of several endings, the gravest."""
        seen = [each for each in Ending if each in self._seen]
        ending = next((each for each in seen if each not in self._allowed), None)
        time = self._seen[ending] if ending else 0.0
        if ending is Ending.STALLED:
            ending = stall_cause(self._sim.state)
        elif ending is Ending.AGROUND and self._was_bogged:
            ending = Ending.BOGGED
        incidents = tuple(each for each in seen if each in self._allowed)
        return Verdict(ending, time, incidents, self._loads.load_transfer, self._loads.grip_used)

    def time_of(self, ending: Ending) -> float:
        """When that first happened."""
        return self._seen[ending]

    def run(self, command: Driving, seconds: float, until: Until = lambda state: False) -> State:
        """As `Simulation.run`. Once the run has gone wrong, this does nothing more."""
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
        """Run, and keep the state before and after each control period."""
        states = [self._sim.state]

        def keep(state: State) -> bool:
            states.append(state)
            return until(state)

        self.run(command, seconds, keep)
        return states

    def play(self, script: Script, every: int) -> Played:
        """Play a speed trace to its end, and judge the state after each `every` of its lines."""
        played = play(self._sim, script, every, with_energy=True)
        speeds = np.r_[script["speed"][every - 1 :: every], script["speed"][-1]].tolist()
        for state, speed in zip(played.states.each(), speeds, strict=False):
            self._command = Velocity(speed if abs(speed) > _CREEP else 0.0)
            self._look(state, every * CONTROL_PERIOD)
        with self._noting_errors():
            check(self._sim)
        return played

    def follow(
        self, follower: Follower, every: int, until: Callable[[State, float, float], bool]
    ) -> None:
        """Follow a route for a few seconds, and judge the state after each `every` periods.

        `until` is given that, the progress and the error. The run may be some way further on.
        """
        states, records = follow(self._sim, follower, _FOLLOWED // every, every)
        rows = records[["commanded_speed", "progress", "error"]].tolist()
        for state, (speed, progress, error) in zip(states.each(), rows, strict=True):
            self._command = self._driving = Velocity(speed)
            self._look(state, every * CONTROL_PERIOD)
            if until(state, progress, error) or self.is_over:
                break
        with self._noting_errors():
            check(self._sim)

    def finish(self) -> Verdict:
        """The verdict, once a vehicle that is tipping or sliding has shown where that leads."""

        def is_known(state: State) -> bool:
            is_calm = self._loads.is_on_four_wheels(state) and not self._slides.is_sideways
            return is_calm or not _FINAL.isdisjoint(self._seen)

        if not is_known(self._sim.state):
            self._drive(_AFTERMATH, is_known)
        return self.verdict

    def _drive(self, seconds: float, until: Until) -> None:
        driving = self._driving

        def command(state: State) -> Command:
            self._command = driving(state) if callable(driving) else driving
            return self._command

        def look(state: State) -> bool:
            self._look(state)
            return until(state)

        with self._noting_errors():
            self._sim.run(command, seconds, look)

    @contextlib.contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except LeftTerrainError:
            self._note(Ending.LEFT_THE_MAP, self._sim.state)
        except DivergedError:
            self._note(Ending.DIVERGED, self._sim.state)

    def _look(self, state: State, interval: float = CONTROL_PERIOD) -> None:
        if not is_upright(state):
            self._note(Ending.OVERTURNED, state)
        way = way_driven(self._command) if state.battery_empty else 0
        # Downhill it may go where it is told, and charge as it does.
        if way and not (state.power < 0 and way * state.speed > _CREEP * 10):
            self._note(Ending.BATTERY_EMPTY, state)
        if slide := self._slides.ending(state, interval):
            self._note(slide, state)
        if state.chassis_contact > 0:
            self._note(Ending.AGROUND, state)
            self._was_bogged = is_bogged(state)
        if self._loads.has_lifted(state, interval):
            self._note(Ending.WHEEL_LIFTED, state)
        if self._stalls.has_stalled(state, self._command, interval):
            self._note(Ending.STALLED, state)

    def _note(self, ending: Ending, state: State) -> None:
        self._seen.setdefault(ending, state.time)
        self.is_over |= ending not in self._allowed
