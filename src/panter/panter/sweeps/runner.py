"""Runs a sweep's cases, and saves each in the result folder as it finishes."""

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
from panter.workers.resume import run_missing
from panter_common.errors import InputError

_Experiment = Callable[[Conditions, Mapper], Result]


@dataclass(frozen=True)
class Case:
    """The result of one case. `number` is its index in the plan, and `reason` is why it failed."""

    number: int
    values: Mapping[str, Any]
    rows: list[dict[str, Any]] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    reason: str | None = None
    release: str = field(default_factory=version)


@dataclass(frozen=True)
class _Job:
    number: int
    values: Mapping[str, Any]
    conditions: Conditions | InputError
    """An error means that this combination of values makes no valid vehicle."""
    cores: int


def saved_cases(folder: ResultFolder) -> dict[int, Case]:
    """Returns the cases that need not run again. A case that failed is run again."""
    cases = (Case(**_upgraded(stored)) for stored in folder.cases())
    return {case.number: case for case in cases if case.reason is None}


def run_cases(
    run: _Experiment,
    plan: Plan,
    pool: Pool,
    folder: ResultFolder,
    progress: Callable[[int, int], None],
) -> list[Case]:
    """Returns every case of the plan, in order. It runs only those that are not saved."""

    def save(job: _Job, outcome: Outcome) -> dict[int, Case]:
        # The last line of a traceback is the one that names the cause.
        reason = str(outcome.error).strip().rpartition("\n")[2] if outcome.error else None
        results = outcome.value or {}
        values = to_json_types(job.values)
        case = Case(job.number, values, **results, warnings=outcome.warnings, reason=reason)
        folder.add_case(asdict(case))
        return {job.number: case}

    cases = run_missing(
        len(plan),
        saved_cases(folder),
        make_jobs=functools.partial(_jobs, plan, pool.cores),
        run_job=functools.partial(_run_case, run),
        save=save,
        pool=pool,
        progress=progress,
    )
    for case in cases:
        Outcome(warnings=case.warnings).warn()
    return cases


def _upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """Returns a stored case in today's format. A case with no `release` is from 1.0.0."""
    return {"release": "1.0.0", **stored}


def _jobs(plan: Plan, cores: int, numbers: list[int]) -> Iterator[_Job]:
    """Yields a job for each of these cases.

    A job has one core. If the last round has fewer jobs than cores, those jobs share all the cores.
    """
    wanted = set(numbers)
    last_round = numbers[len(numbers) - len(numbers) % cores :]
    for number, values in enumerate(plan.cases()):
        if number not in wanted:
            continue
        conditions: Conditions | InputError
        try:
            conditions = plan.conditions(values)
        except InputError as error:
            conditions = error
        job_cores = cores // len(last_round) if number in last_round else 1
        yield _Job(number, values, conditions, job_cores)


def _run_case(run: _Experiment, job: _Job) -> dict[str, Any]:
    if isinstance(job.conditions, InputError):
        raise job.conditions
    with Workers(job.cores) as workers:
        result = run(job.conditions, workers.map if job.cores > 1 else map)
    return {"rows": to_json_types(result.rows), "summary": to_json_types(result.summary)}
