"""Builds the result of `panter fit`: the answer, the tables, the plots and the warnings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from panter.calibration.comparison import L2_NOTE, REPLAY_SECTIONS
from panter.calibration.difference import differences
from panter.calibration.estimates import Estimate, Fit
from panter.calibration.plots import overlay
from panter.calibration.problem import LeastSquaresProblem
from panter.calibration.resimulation import Replay, as_signals
from panter.calibration.standard_errors import Z_95
from panter.logs.log import Signal
from panter.reporting.result import Column, Plot, Result, Row, Table, parameters_under
from panter_common.arrays import Array
from panter_common.errors import warn

_MAX_PLOTS = 6
_COLUMNS = (
    Column("parameter", "Parameter"),
    Column("unit", "Unit"),
    Column("start", "Start", format=".5g"),
    Column("value", "Value", format=".5g"),
    Column("std_error", "Standard error", format=".2g"),
    Column("low", "95 % from", format=".5g"),
    Column("high", "95 % to", format=".5g"),
    Column("step_sensitivity", "At half the step", format="+.2g"),
    Column("determined", "Determined"),
)
_SCORE_COLUMNS = (
    Column("signal", "Signal"),
    Column("unit", "Unit"),
    Column("l2_before", "RMS error before", format=".4g"),
    Column("l2_after", "RMS error after", format=".4g"),
)
_NOTES = (
    "The standard error comes from the scatter of the log about the replay, and allows for errors "
    "that last. It does not cover a fault that the fitted values can stand in for, in the model or "
    "in a parameter that was not fitted.",
    '"At half the step" is how far the value would move if the physics step were halved. It is '
    "no part of the standard error. Where it is the larger, fit again with a smaller --step.",
    L2_NOTE,
)


@dataclass(frozen=True)
class _ReplayComparison:
    """A log, with the signals of its replays before and after the fit."""

    replay: Replay
    before: Mapping[str, Signal]
    after: Mapping[str, Signal]

    def rows(self) -> list[Row]:
        measured = self.replay.measured
        before, after = differences(measured, self.before), differences(measured, self.after)
        return [
            {
                "log": self.replay.name,
                "signal": name,
                "unit": measured[name].unit,
                "l2_before": before[name].l2 if name in before else None,
                "l2_after": after[name].l2,
            }
            for name in after
        ]

    def plot(self, name: str, role: str) -> Plot:
        curves = {"log": self.replay.measured, "before": self.before, "after": self.after}
        title = f"{name}, {role} {Path(self.replay.name).name}"
        return overlay(
            title, {label: signals[name] for label, signals in curves.items() if signals}
        )


def fit_result(
    problem: LeastSquaresProblem,
    fit: Fit,
    validation: LeastSquaresProblem | None,
    file: Path | None,
) -> Result:
    """Returns the result to publish.

    `validation` has the same parameters as `problem`, and the logs of --validate. `file` is the
    vehicle file that holds the fitted values.
    """
    fitted = _compare_replays(problem, fit.point)
    shown = (
        fit.informative_blocks[:_MAX_PLOTS]
        or sorted(problem.blocks, key=lambda b: b.name != "speed")[:1]
    )
    plots = [fitted[block.replay].plot(block.name, "fitted to") for block in shown]
    names = list(dict.fromkeys(block.name for block in fit.informative_blocks or shown))
    tables = [_table("Fitted to", comparison, names) for comparison in fitted]

    validated = []
    if validation is not None:
        values = {**fit.assumed, **fit.values}
        point = [values.get(each.name, each.start) for each in validation.unknowns]
        validated = _compare_replays(validation, np.array(point))
    for comparison in validated:
        measured = comparison.replay.measured
        informative = [name for name in dict.fromkeys(("speed", *names)) if name in measured]
        plots += [
            comparison.plot(name, "validated on") for name in (informative or list(measured))[:2]
        ]
        tables.append(_table("Validated on", comparison, informative))

    _warn(problem, fit)
    replays = [comparison.replay for comparison in (*fitted, *validated)]
    parameters = parameters_under(problem.vehicle, replays[0].surface, *REPLAY_SECTIONS)
    return Result(
        title="Fit",
        answer=_answer(fit, validated, names),
        columns=_COLUMNS,
        rows=[_row(estimate) for estimate in fit.estimates],
        summary={
            "vehicle_file": file,
            "iterations": fit.iterations,
            "fits": fit.failure is None,
            "assumed": dict(fit.assumed),
            "alike": fit.correlated_pairs,
            "fitted": [row for comparison in fitted for row in comparison.rows()],
            "validation": [row for comparison in validated for row in comparison.rows()],
        },
        tables=tables,
        plots=plots,
        notes=[
            *([f"The values are in {file}. Give it to --vehicle."] if file else []),
            *(replay.describe() for replay in replays),
            *(
                f"The sensor of {block.name} in {problem.replays[block.replay].name} has an "
                "offset, which is left out."
                for block in problem.blocks
                if block in problem.offset_blocks
            ),
            *_NOTES,
            "The tables and plots show the signals that tell most. results.json scores them all.",
        ],
        parameters={
            key: parameter for key, parameter in parameters.items() if key not in fit.values
        },
    )


def _compare_replays(problem: LeastSquaresProblem, point: Array) -> list[_ReplayComparison]:
    first, last = problem.simulated([problem.start, point])
    if isinstance(last, Exception):
        raise last
    # The starting values are only a guess, so their replay may have failed.
    initial_runs = [{}] * len(last) if isinstance(first, Exception) else first
    return [
        _ReplayComparison(
            replay, as_signals(replay, before) if before else {}, as_signals(replay, after)
        )
        for replay, before, after in zip(problem.replays, initial_runs, last, strict=True)
    ]


def _table(role: str, comparison: _ReplayComparison, names: Sequence[str]) -> Table:
    rows = comparison.rows()
    informative = [row for row in rows if row["signal"] in names]
    return Table(f"{role} {comparison.replay.name}", _SCORE_COLUMNS, informative or rows)


def _row(estimate: Estimate) -> Row:
    low = high = None
    if estimate.value is not None and estimate.std_error is not None:
        low = max(estimate.value - Z_95 * estimate.std_error, estimate.parameter.minimum)
        high = min(estimate.value + Z_95 * estimate.std_error, estimate.parameter.maximum)
    return {
        "parameter": estimate.parameter.name,
        "unit": estimate.parameter.unit,
        "start": estimate.parameter.start,
        "value": estimate.value,
        "std_error": estimate.std_error,
        "low": low,
        "high": high,
        "step_sensitivity": estimate.step_sensitivity,
        "determined": estimate.value is not None,
        "reason": estimate.reason or None,
    }


def _answer(fit: Fit, validated: Sequence[_ReplayComparison], names: Sequence[str]) -> str:
    values, sentences = [], []
    if fit.failure:
        return f"Nothing is identified, since {fit.failure}"
    for estimate in fit.estimates:
        name, unit = estimate.parameter.name, estimate.parameter.unit
        if estimate.value is None or estimate.std_error is None:
            sentences.append(f"The log cannot tell {name}: {estimate.reason}")
        else:
            decimals = max(0, 1 - math.floor(math.log10(estimate.std_error)))
            value, error = estimate.value, estimate.std_error
            text = f"{name} is {value:.{decimals}f} ± {error:.{decimals}f} {unit}"
            values.append(text.rstrip())
    if values:
        sentences.insert(0, f"{'; '.join(values)}.")
    if fit.assumed:
        assumed = " and ".join(f"{name} = {value:.4g}" for name, value in fit.assumed.items())
        sentences.append(
            f"The values fit the log only together with {assumed}, which the vehicle file has as "
            "assumed."
        )
    for one, other, _ in fit.correlated_pairs:
        sentences.append(f"The log can hardly tell {one} from {other}, so use them together.")
    for comparison in validated:
        rows = {row["signal"]: row for row in comparison.rows()}
        row = next(rows[name] for name in ("speed", *names, *rows) if name in rows)
        sentences.append(
            f"On {Path(comparison.replay.name).name}, which was not fitted, the RMS error of "
            f"{row['signal']} "
            + ("is" if row["l2_before"] is None else f"goes from {row['l2_before']:.3g} to")
            + f" {row['l2_after']:.3g} {row['unit']}".rstrip()
            + "."
        )
    return " ".join(sentences)


def _warn(problem: LeastSquaresProblem, fit: Fit) -> None:
    messages = [
        f"{estimate.parameter.name} is at the end of its range, {estimate.value:g}. "
        "Unless that is true, another parameter is wrong."
        for estimate in fit.estimates
        if estimate.is_at_bound
    ]
    messages += [
        f"{estimate.parameter.name} would move by {estimate.step_sensitivity:+.2g} at half the "
        "physics step, which is more than its standard error. Fit again with a smaller --step."
        for estimate in fit.estimates
        if estimate.depends_on_step
    ]
    for block, ratio in () if fit.failure else fit.misfits[:1]:
        messages.append(
            f"The fitted replay misses {block.name} in {problem.replays[block.replay].name} by "
            f"{ratio:.0f} times its noise, so the values may be off by more than their standard "
            "errors. Check the surface and the other parameters, or fit those too."
        )
    for message in messages:
        warn(message)
