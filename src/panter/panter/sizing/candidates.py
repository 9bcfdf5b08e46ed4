"""Evaluates each candidate, chooses the lightest that passes, and confirms it in Gazebo."""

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
from panter.sizing.requirements import DriveCycle, Requirement
from panter.sweeps.plan import Plan
from panter.sweeps.runner import Case
from panter.workers import Mapper
from panter_common.errors import InputError
from panter_description.vehicle_file.linked_keys import LINKED_KEYS
from panter_description.vehicle_file.reader import with_overrides

_MAX_CONFIRMATIONS = 3


@dataclass(frozen=True)
class Candidate:
    """One combination of the varied `values`, with its mass (kg) and its test results.

    `findings` has a row for each requirement. If the vehicle could not be run, `reason` says why.
    """

    values: Mapping[str, Any]
    mass: float | None
    findings: Sequence[Row]
    reason: str | None = None
    confirmed: bool | None = None
    """Whether it also passes in Gazebo, or None if Gazebo has not run it."""

    @classmethod
    def of(cls, case: Case) -> "Candidate":
        reason = case.reason and case.reason.removeprefix("override: ")
        return cls(case.values, case.summary.get("mass"), case.rows, reason)

    @property
    def passes(self) -> bool:
        return self.reason is None and all(row["is_met"] for row in self.findings)

    @property
    def rank(self) -> tuple[float, float]:
        """The sort key: the mass first, and then the energy used."""
        return round(self.mass or 0, 6), sum(row["energy"] for row in self.findings)


def runs_of(plan: Plan, requirements: Sequence[Requirement]) -> list[Run]:
    """Returns runs of the extreme candidates. They show which vehicle keys can have an effect."""
    runs = []
    for base, requirement in itertools.product(plan.extremes(), requirements):
        task = requirement.task
        features = task.trace.features if isinstance(task, DriveCycle) else Feature.SPEED_TRACE
        with contextlib.suppress(InputError):  # That candidate fails later, with this reason.
            runs.append(requirement.conditions(base).usage(features))
    return runs


def replaced_keys(requirements: Sequence[Requirement]) -> dict[str, str]:
    """Returns the keys that every requirement sets for itself, each with a message for the user.

    Setting or varying such a key on the command line would have no effect.
    """
    reason = "the requirements give their own {0}. Remove {0} from their file"
    replaced = {}
    if all(requirement.payload is not None for requirement in requirements):
        replaced["payload.mass"] = reason.format("payload")
    if all(requirement.surface for requirement in requirements):
        replaced["surface"] = reason.format("surface")
    return replaced


def with_linked_keys_derived(plan: Plan) -> Plan:
    """Returns the plan in which the mass follows the battery, and the top speed the gearing.

    A given chassis.mass or motors.top_speed is that of the vehicle as given. If every candidate
    kept it, a larger battery would weigh nothing, and lower gearing would cost no speed.
    """
    vehicle = plan.base.vehicle
    for link in LINKED_KEYS:
        is_fixed = not vehicle.parameters[link.total].is_derived
        is_varied = plan.varied.keys() & {link.total, link.base}
        if is_fixed and not is_varied and (keys := sorted(plan.varied.keys() & link.depends_on)):
            base_value = vehicle.parameters[link.base].value
            if not base_value and vehicle.parameters[link.total].value:
                raise InputError(
                    f"--vary {keys[0]}: {link.total} cannot follow it, because the given value "
                    f"leaves nothing for {link.base}. Give {link.base} in its place."
                )
            vehicle = with_overrides(vehicle, {link.base: base_value})
    return replace(plan, base=replace(plan.base, vehicle=vehicle))


def evaluate(
    requirements: Sequence[Requirement], conditions: Conditions, map_trials: Mapper
) -> Result:
    """Tests one candidate against every requirement. The result is saved as a sweep's case."""
    rows = list(map_trials(functools.partial(Requirement.evaluate, base=conditions), requirements))
    return Result("", "", (), rows, summary={"mass": conditions.vehicle.mass})


def winner_index(candidates: Sequence[Candidate]) -> int | None:
    """Returns the index of the best candidate that passes, or None if none does."""
    passing = [index for index, candidate in enumerate(candidates) if candidate.passes]
    return min(passing, key=lambda index: candidates[index].rank, default=None)


def with_confirmation(
    candidates: Sequence[Candidate],
    plan: Plan,
    requirements: Sequence[Requirement],
    map_trials: Mapper,
) -> list[Candidate]:
    """Returns the candidates with the winner run again in Gazebo.

    If it fails there, the next best is tried, up to three in all.
    """
    updated = list(candidates)
    if plan.base.engine == GAZEBO or not has_gazebo():
        return updated
    for _ in range(_MAX_CONFIRMATIONS):
        if (index := winner_index(updated)) is None or updated[index].confirmed:
            break
        conditions = replace(plan.conditions(updated[index].values), engine=GAZEBO)
        in_gazebo = replace(
            updated[index], findings=evaluate(requirements, conditions, map_trials).rows
        )
        updated[index] = replace(in_gazebo, confirmed=in_gazebo.passes)
    return updated
