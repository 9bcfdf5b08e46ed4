"""Runs the cases that a folder does not hold yet, and saves each as it finishes."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from panter.manoeuvres.conditions import Conditions
from panter.reporting.folder import ResultFolder
from panter.reporting.result import Result, to_json_types
from panter.sweeps.plan import Plan
from panter.version import version
from panter.workers import Mapper, Outcome, Workers
from panter.workers.pool import Pool
from panter_common.errors import InputError

_Run = Callable[[Conditions, Mapper], Result]


@dataclass(frozen=True)
class Case:
    """What came of one case. `number` is its place in the plan, and `reason` is why it failed."""

    number: int
    values: Mapping[str, Any]
    rows: list[dict[str, Any]] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    reason: str | None = None
    release: str = "1.0.0"  # which did not store this


def saved_cases(folder: ResultFolder) -> dict[int, Case]:
    """The cases that need not run again. One that failed is tried anew."""
    cases = (Case(**stored) for stored in folder.cases())
    return {case.number: case for case in cases if case.reason is None}


def run_cases(
    run: _Run,
    plan: Plan,
    pool: Pool,
    folder: ResultFolder,
    progress: Callable[[int, int], None],
) -> list[Case]:
    """Every case of the plan, in its order."""
    cases = saved_cases(folder)
    started: list[tuple[int, dict[str, Any]]] = []

    def save(number: int, values: dict[str, Any], outcome: Outcome) -> None:
        # The last line of a traceback is the one that names the cause.
        reason = str(outcome.error).strip().rpartition("\n")[2] if outcome.error else None
        found = outcome.value or {}
        case = Case(
            number,
            to_json_types(values),
            **found,
            warnings=outcome.warnings,
            reason=reason,
            release=version(),
        )
        folder.add_case(asdict(case))
        cases[number] = case
        progress(len(cases), len(plan))

    def remaining() -> Iterator[tuple[Conditions, int]]:
        # The cases that are too few for a last full round share the cores among their trials.
        waiting = len(plan) - len(cases)
        last_round = waiting % pool.cores
        for number, values in enumerate(plan.cases()):
            if number in cases:
                continue
            waiting -= 1
            try:
                conditions = plan.conditions(values)
            except InputError as error:
                save(number, values, Outcome(error=error))
            else:
                started.append((number, values))
                yield conditions, pool.cores // last_round if waiting < last_round else 1

    progress(len(cases), len(plan))
    for index, outcome in pool.as_finished(functools.partial(_run_case, run), remaining()):
        save(*started[index], outcome)
    for case in cases.values():
        Outcome(warnings=case.warnings).warn()
    return [cases[number] for number in range(len(plan))]


def _run_case(run: _Run, job: tuple[Conditions, int]) -> dict[str, Any]:
    conditions, cores = job
    with Workers(cores) as workers:
        result = run(conditions, workers.map if cores > 1 else map)
    return {"rows": to_json_types(result.rows), "summary": to_json_types(result.summary)}
