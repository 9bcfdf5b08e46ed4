"""One comparison of the simulation with theory."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """`value` is an error, so less is better. `note` gives the values behind it."""

    name: str
    value: float
    limit: float
    unit: str = ""
    note: str = ""

    @property
    def passed(self) -> bool:
        return bool(self.value <= self.limit)


def within(name: str, simulated: float, expected: float, percent: float, unit: str = "") -> Check:
    """The check that `simulated` is within so many percent of `expected`."""
    error = 100 * abs(simulated / expected - 1)
    note = f"{simulated:.5g} against {expected:.5g} {unit}".rstrip()
    return Check(name, float(error), percent, "%", note)
