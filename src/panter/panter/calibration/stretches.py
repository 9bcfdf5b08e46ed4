"""Finds the continuous stretches of a log from which pauses were cut out."""

from collections.abc import Mapping, Sequence

import numpy as np

from panter.logs.log import Log, Signal

STRETCH = "stretch"
# A column whose value usually changes sooner than this (s) is a measurement, and not a label.
_MIN_USUAL_LENGTH = 1.0
# The signal that drives a replay is interpolated across a gap of up to this length (s).
_MAX_BRIDGED_GAP = 1.0


def stretch_spans(log: Log, driving: Signal | None = None) -> list[tuple[float, float]]:
    """Returns the first and the last time (s) of each stretch. A continuous log has one.

    A stretch ends where the number in the column `stretch` changes, and at a long gap in the
    signal that is `driving` the replay.
    """
    cuts: set[tuple[float, float]] = set()
    if (labels := log.signals.get(STRETCH)) and np.all(labels.values % 1 == 0):
        changes = np.flatnonzero(np.diff(labels.values))
        if np.median(np.diff(np.r_[0, labels.times[changes], log.duration])) > _MIN_USUAL_LENGTH:
            cuts |= {(labels.times[i], labels.times[i + 1]) for i in changes}
    if driving is not None:
        is_gap = np.diff(driving.times) > max(driving.gap_threshold, _MAX_BRIDGED_GAP)
        cuts |= {(driving.times[i], driving.times[i + 1]) for i in np.flatnonzero(is_gap)}
    edges = [0.0, *(float(time) for cut in sorted(cuts) for time in cut), log.duration]
    spans = [(first, last) for first, last in zip(edges[::2], edges[1::2], strict=True)]
    # A single row is no stretch.
    return [(first, last) for first, last in spans if first < last] or [(0.0, log.duration)]


def within_spans(
    signals: Mapping[str, Signal], spans: Sequence[tuple[float, float]]
) -> dict[str, Signal]:
    """Returns the signals without their samples between the stretches, which are not simulated."""
    firsts, lasts = np.transpose(spans)
    parts = {
        name: signal.part(
            np.searchsorted(firsts, signal.times, "right") > np.searchsorted(lasts, signal.times)
        )
        for name, signal in signals.items()
    }
    return {name: part for name, part in parts.items() if len(part.times) > 1}
