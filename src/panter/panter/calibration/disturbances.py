"""The failures and the drawbar's pull that a recording holds, by control period."""

from collections.abc import Mapping
from dataclasses import dataclass

from panter import rigs
from panter.logs.log import Log
from panter.recording.signals import FAILURE_SIGNALS, PULL_SIGNAL
from panter.simulation.simulation import Simulation
from panter_common.names import CONTROL_PERIOD


@dataclass(frozen=True)
class DisturbanceSchedule:
    """The times at which a replay must repeat a recording's failures and drawbar forces."""

    failures: Mapping[str, int]
    """The period in which each part fails."""
    pulls: Mapping[int, float]
    """The drawbar's pull (N) from each of these periods on."""

    @classmethod
    def of(cls, log: Log) -> "DisturbanceSchedule":
        failures = {
            part: _period(log.signals[name].times[0])
            for part, name in FAILURE_SIGNALS.items()
            if name in log.signals
        }
        pull = log.signals.get(PULL_SIGNAL)
        samples = zip(pull.times.tolist(), pull.values.tolist(), strict=True) if pull else ()
        return cls(failures, {_period(time): force for time, force in samples})

    @property
    def periods(self) -> set[int]:
        """The periods in which something changes."""
        return {*self.failures.values(), *self.pulls}

    def starting_at(self, first: int) -> "DisturbanceSchedule":
        """Returns the schedule from this period on. The earlier changes come at once."""
        return DisturbanceSchedule(
            {part: max(0, due - first) for part, due in self.failures.items()},
            {max(0, due - first): force for due, force in self.pulls.items()},
        )

    def apply(self, sim: Simulation, period: int) -> None:
        """Makes the changes that are due at the start of this period."""
        for part, due in self.failures.items():
            if due == period:
                sim.fail(part)
        if period in self.pulls:
            rigs.set_drawbar_pull(sim, self.pulls[period])

    def describe(self) -> str:
        """Returns a sentence for each disturbance, each with a space before it."""
        sentences = [
            f" The part {part} fails at {period * CONTROL_PERIOD:.2f} s."
            for part, period in self.failures.items()
        ]
        return "".join(sentences) + " A drawbar holds it back." * bool(self.pulls)


def _period(time: float) -> int:
    """Returns the control period of a time (s). A negative time gives the first period."""
    return max(0, round(time / CONTROL_PERIOD))
