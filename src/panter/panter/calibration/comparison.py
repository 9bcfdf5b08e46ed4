"""Builds the result of `panter compare`: each signal's error, and its plot."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from panter.calibration.difference import differences
from panter.calibration.plots import overlay
from panter.calibration.resimulation import Replay, as_signals
from panter.logs.log import Log, Signal
from panter.reporting.result import Column, Result, parameters_under
from panter_common.errors import InputError
from panter_description.vehicle import Vehicle

_COLUMNS = (
    Column("signal", "Signal"),
    Column("unit", "Unit"),
    Column("l2", "RMS error", format=".4g"),
    Column("peak", "Peak", format=".4g"),
    Column("peak_time", "Peak at", "s", ".2f"),
)
# Every replay depends on these parts of the vehicle file, so its report lists them.
REPLAY_SECTIONS = (
    "chassis.mass",
    "chassis.centre_of_mass",
    "chassis.drag_area",
    "payload",
    "driveline",
    "motors",
)
L2_NOTE = "The RMS error, or L2, is the root mean square difference, in the signal's own unit."


def compare_logs(first: Log, second: Log, chosen: Sequence[str] = ()) -> Result:
    """Returns the differences between two logs, in the `chosen` signals or else in all."""
    signals = {
        name: signal for name, signal in first.signals.items() if not chosen or name in chosen
    }
    if signals.keys().isdisjoint(second.signals):
        contents = " ".join(f"{log.path} has: {', '.join(log.signals)}." for log in (first, second))
        raise InputError(
            f"The logs have no shared signal{' in --signals' * bool(chosen)}. {contents} "
            "Give a column its signal's name, as in --map speed=COLUMN."
        )
    if not differences(signals, second.signals):
        raise InputError(
            f"{first.path} and {second.path} have no shared signal at the same time. "
            "Check --shift, --from and --to."
        )
    labels = first.path.name, second.path.name
    result = _result(signals, second.signals, labels if labels[0] != labels[1] else ("A", "B"))
    note = f"A is {first.path} and B is {second.path}. Each clock starts at its log's first sample."
    return replace(result, notes=[*result.notes, note])


def compare_with_replay(replay: Replay, vehicle: Vehicle) -> Result:
    """Runs the replay, and returns the differences between it and its log."""
    simulated = as_signals(replay, replay.run(vehicle))
    # The signals that drive the replay say the least about the model, so they come last.
    measured = dict(replay.measured)
    if replay.follows_wheel_speeds:
        measured = dict(sorted(measured.items(), key=lambda item: item[0] in replay.inputs))
    result = _result(measured, simulated, ("the log", "its replay"))
    notes = (
        replay.describe(),
        "Position, yaw, energy and state of charge are moved to start where the log's do.",
    )
    parameters = parameters_under(vehicle, replay.surface, *REPLAY_SECTIONS, "tyres")
    return replace(result, notes=[*result.notes, *notes], parameters=parameters)


def _result(
    first: Mapping[str, Signal], second: Mapping[str, Signal], labels: tuple[str, str]
) -> Result:
    errors = differences(first, second)
    # The answer gives the speed. Without one, it gives the first signal that differs.
    headline = "speed" if "speed" in errors else max(errors, key=lambda name: errors[name].l2 > 0)
    unit, other_count = f" {first[headline].unit}".rstrip(), len(errors) - 1
    error = errors[headline]
    return Result(
        title="Comparison",
        answer=(
            f"Between {labels[0]} and {labels[1]}, {headline} differs by {error.l2:.3g}{unit} "
            f"(RMS), and by {error.peak:.3g}{unit} at most."
            + f" They share {other_count} more signal{'s' * (other_count > 1)}."
            * bool(other_count)
        ),
        columns=_COLUMNS,
        rows=[
            {"signal": name, "unit": first[name].unit, **asdict(errors[name])} for name in errors
        ],
        plots=[
            overlay(name, dict(zip(labels, (first[name], second[name]), strict=True)))
            for name in errors
            if errors[name].peak > 0 or np.ptp(first[name].values) > 0
        ],
        notes=[
            L2_NOTE,
            "A gap in either signal is left out. A constant that both share has no plot.",
        ],
    )
