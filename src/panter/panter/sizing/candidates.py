"""Judge each candidate, choose the lightest that passes, and confirm it in Gazebo."""

import contextlib
import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from panter.manoeuvres.conditions import Conditions
from panter.reporting.result import Result, Row
from panter.simulation.engines.choice import GAZEBO, has_gazebo
from panter.simulation.key_usage import Feature, Run
from panter.sizing.requirements import Requirement, Sortie
from panter.sweeps.plan import Plan
from panter.sweeps.runner import Case
from panter.workers import Mapper
from panter_common.errors import InputError
from panter_description.vehicle_file.linked_keys import LINKED_KEYS
from panter_description.vehicle_file.reader import with_overrides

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


def runs_of(plan: Plan, requirements: Sequence[Requirement]) -> list[Run]:
    """Returns enough of the candidates' runs to show which keys are used."""
    runs = []
    for base, requirement in itertools.product(plan.extremes(), requirements):
        task = requirement.task
        features = task.trace.features if isinstance(task, Sortie) else Feature.SPEED_TRACE
        with contextlib.suppress(InputError):  # That candidate fails later, with this reason.
            runs.append(requirement.conditions(base).usage(features))
    return runs


def replaced_by(requirements: Sequence[Requirement]) -> dict[str, str]:
    """Returns the reason for each value that every requirement replaces with its own."""
    reason = "the requirements give their own {0}. Remove {0} from their file"
    replaced = {}
    if all(each.payload is not None for each in requirements):
        replaced["payload.mass"] = reason.format("payload")
    if all(each.surface for each in requirements):
        replaced["surface"] = reason.format("surface")
    return replaced


def with_following_keys(plan: Plan) -> Plan:
    """Returns the plan in which the mass follows the battery, and the top speed the gearing.

    A given chassis.mass or motors.top_speed is that of the vehicle as given. If every candidate
    kept it, a larger battery would weigh nothing, and lower gearing would cost no speed.
    """
    vehicle = plan.base.vehicle
    for link in LINKED_KEYS:
        is_fixed = not vehicle.parameters[link.total].is_derived
        is_varied = plan.varied.keys() & {link.total, link.base}
        if is_fixed and not is_varied and (keys := sorted(plan.varied.keys() & link.depends_on)):
            part = vehicle.parameters[link.base].value
            if not part and vehicle.parameters[link.total].value:
                raise InputError(
                    f"--vary {keys[0]}: {link.total} cannot follow it, because the given value "
                    f"leaves nothing for {link.base}. Give {link.base} in its place."
                )
            vehicle = with_overrides(vehicle, {link.base: part})
    return replace(plan, base=replace(plan.base, vehicle=vehicle))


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
