"""Signals as the plots of a report."""

from collections.abc import Mapping

import numpy as np

from panter.logs.log import Signal
from panter.reporting.result import Plot, Series

_MOST_STRETCHES = 300


def overlay(title: str, curves: Mapping[str, Signal]) -> Plot:
    """The last curve is dashed, so that it does not hide one that it matches."""
    *_, (last, signal) = curves.items()
    series = [
        Series(label, *_thinned(curve), "dashed" if label == last else "line")
        for label, curve in curves.items()
    ]
    return Plot(title, "Time (s)", signal.unit, series, small=True)


def _thinned(signal: Signal) -> tuple[list[float], list[float | None]]:
    """The least and the greatest sample of each stretch, so that no peak is lost, and the gaps."""
    times: list[float] = []
    values: list[float | None] = []
    rows = np.arange(len(signal.times))
    gaps = np.flatnonzero(np.diff(signal.times) > signal.longest_interval) + 1
    length = -(-len(rows) // _MOST_STRETCHES)
    for run in np.split(rows, gaps):
        kept = {run[0], run[-1]}
        for stretch in np.split(run, range(length, len(run), length)):
            kept |= {stretch[pick(signal.values[stretch])] for pick in (np.argmin, np.argmax)}
        times += [*signal.times[sorted(kept)], signal.times[run[-1]]]
        values += [*signal.values[sorted(kept)], None]
    return times, values
