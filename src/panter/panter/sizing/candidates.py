"""Judge each candidate, choose the lightest that passes, and confirm it in Gazebo."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from panter.engines.choice import GAZEBO, has_gazebo
from panter.manoeuvres.conditions import Conditions
from panter.reporting.result import Result, Row
from panter.sizing.requirements import Requirement
from panter.sweeps.plan import Plan
from panter.sweeps.runner import Case
from panter.workers import Mapper
from panter_common.errors import InputError, warn
from panter_description.twin_keys import TWINS

_MOST_CONFIRMATIONS = 3


@dataclass(frozen=True)
class Candidate:
    """`findings` has a row for each requirement. With none, `reason` says why it could not run."""

    values: Mapping[str, Any]
    mass: float | None
    findings: Sequence[Row]
    reason: str | None = None
    confirmed: bool | None = None
    """None if Gazebo has not run it."""

    @classmethod
    def of(cls, case: Case) -> "Candidate":
        reason = case.reason and case.reason.removeprefix("override: ")
        return cls(case.values, case.summary.get("mass"), case.rows, reason)

    @property
    def passes(self) -> bool:
        return self.reason is None and all(row["is_met"] for row in self.findings)

    @property
    def rank(self) -> tuple[float, float]:
        """Of two that weigh the same, the one that takes less energy comes first."""
        return round(self.mass or 0, 6), sum(row["energy"] for row in self.findings)


def check_plan(plan: Plan, requirements: Sequence[Requirement]) -> None:
    vehicle, payloads = plan.base.vehicle, {each.payload for each in requirements}
    if "payload.mass" in plan.varied and None not in payloads:
        raise InputError(
            "--vary payload.mass would change nothing, since the requirements give their own "
            "payload. Remove one of them."
        )
    if vehicle.payload.mass and payloads - {None, vehicle.payload.mass}:
        warn(f"The requirements' payload replaces the vehicle's {vehicle.payload.mass:g} kg.")
    for twins in TWINS:
        if not vehicle.parameters[twins.whole].is_derived and twins.part not in plan.varied:
            for key in sorted(plan.varied.keys() & twins.follows):
                warn(
                    f"The vehicle gives {twins.whole}, so that stays the same for every {key}. "
                    f"To let it follow, give {twins.part} in its place."
                )


def examine(
    requirements: Sequence[Requirement], conditions: Conditions, map_trials: Mapper
) -> Result:
    """One candidate, as a sweep's case."""
    rows = list(map_trials(functools.partial(Requirement.examine, base=conditions), requirements))
    return Result("", "", (), rows, summary={"mass": conditions.vehicle.mass})


def winner_of(candidates: Sequence[Candidate]) -> int | None:
    passing = [place for place, each in enumerate(candidates) if each.passes]
    return min(passing, key=lambda place: candidates[place].rank, default=None)


def with_confirmation(
    candidates: Sequence[Candidate],
    plan: Plan,
    requirements: Sequence[Requirement],
    map_trials: Mapper,
) -> list[Candidate]:
    """Gazebo's findings replace the winner's. If it fails there, the next best is tried."""
    judged = list(candidates)
    for _ in range(_MOST_CONFIRMATIONS if plan.base.engine != GAZEBO and has_gazebo() else 0):
        if (place := winner_of(judged)) is None or judged[place].confirmed:
            break
        conditions = replace(plan.conditions(judged[place].values), engine=GAZEBO)
        again = replace(judged[place], findings=examine(requirements, conditions, map_trials).rows)
        judged[place] = replace(again, confirmed=again.passes)
    return judged
