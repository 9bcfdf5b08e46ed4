"""One comparison of the simulation with theory."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """A check passes if its error, `value`, is at most `limit`. `note` gives the raw values."""

    name: str
    value: float
    limit: float
    unit: str = ""
    note: str = ""

    @property
    def passed(self) -> bool:
        return bool(self.value <= self.limit)


def within(name: str, simulated: float, expected: float, percent: float, unit: str = "") -> Check:
    """Returns the check that `simulated` is within `percent` of `expected`."""
    error = 100 * abs(simulated / expected - 1)
    note = f"{simulated:.5g} against {expected:.5g} {unit}".rstrip()
    return Check(name, float(error), percent, "%", note)
