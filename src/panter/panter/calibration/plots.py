"""Draws signals over each other, for the reports of `compare` and `fit`."""

from collections.abc import Mapping

import numpy as np

from panter.logs.log import Signal
from panter.reporting.result import Plot, Series

_MAX_BINS = 300


def overlay(title: str, curves: Mapping[str, Signal]) -> Plot:
    """Returns one plot of all the curves. The last is dashed, so that it does not hide another."""
    *_, (last, signal) = curves.items()
    series = [
        Series(label, *_decimate(curve), "dashed" if label == last else "line")
        for label, curve in curves.items()
    ]
    return Plot(title, "Time (s)", signal.unit, series, small=True)


def _decimate(signal: Signal) -> tuple[list[float], list[float | None]]:
    """Returns the times and values to draw, with None at each gap.

    This is min-max decimation: it keeps each bin's lowest and highest sample, so no peak is lost.
    """
    times: list[float] = []
    values: list[float | None] = []
    rows = np.arange(len(signal.times))
    gaps = np.flatnonzero(np.diff(signal.times) > signal.gap_threshold) + 1
    length = -(-len(rows) // _MAX_BINS)
    for segment in np.split(rows, gaps):
        kept = {segment[0], segment[-1]}
        for samples in np.split(segment, range(length, len(segment), length)):
            kept |= {samples[pick(signal.values[samples])] for pick in (np.argmin, np.argmax)}
        times += [*signal.times[sorted(kept)], signal.times[segment[-1]]]
        values += [*signal.values[sorted(kept)], None]
    return times, values
