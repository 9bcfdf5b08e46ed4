"""Scores the claimed chances of calibration.py against what happened, and draws them."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from panter.missions.odds import ERROR_ON_COARSE_MAPS, chance_interval
from panter_common.arrays import Array

MAX_GAP, HIGH_CHANCE, MIN_ARRIVALS_IF_HIGH = 0.1, 0.9, 0.85
BIN_EDGES = (0.4, 0.6, 0.75, 0.9, 1.0)
DEFAULT_TRIALS = 200


def claims_and_outcomes(rows: list[dict]) -> tuple[Array, Array]:
    routes = [row for row in rows if "arrivals" in row]
    claimed = np.array([row["arrivals"] / row["trials"] for row in routes])
    return claimed, np.array([row["ending"] == "arrived" for row in routes], float)


def print_scores(rows: list[dict]) -> bool:
    """Prints a line for each cell size and each site. Returns whether all are calibrated."""
    cells, sites = (list(dict.fromkeys(row[key] for row in rows)) for key in ("cell", "site"))
    groups = {f"{cell} m": [row for row in rows if row["cell"] == cell] for cell in cells}
    groups |= {site: [row for row in rows if row["site"] == site] for site in sites}
    print("            Routes  Claimed  Arrived  Of those at 90 %  Brier  Constant  Baseline")
    is_calibrated = True
    for name, group in (groups | {"all": rows}).items():
        claimed, arrived = claims_and_outcomes(group)
        high = arrived[claimed >= HIGH_CHANCE]
        brier, constant = np.mean((claimed - arrived) ** 2), arrived.var()
        baseline = sum(row.get("baseline_ending") == "arrived" for row in group)
        print(
            f"{name:12}{len(claimed):6}{claimed.mean():9.1%}{arrived.mean():9.1%}"
            f"{high.sum():11.0f} of {len(high):3}{brier:7.3f}{constant:10.3f}"
            f"  {arrived.sum():.0f} arrive, against {baseline}"
        )
        is_calibrated &= abs(claimed.mean() - arrived.mean()) <= MAX_GAP
    # The last line was that of all the routes.
    is_useful = high.mean() >= MIN_ARRIVALS_IF_HIGH and brier < constant
    return bool(is_calibrated and is_useful and arrived.sum() > baseline)


def draw_reliability_diagram(rows: list[dict], path: Path) -> None:
    """Draws the fraction that arrived against the claimed chance, and the interval of an answer."""
    figure = Figure((5.4, 5), layout="constrained")
    axes = figure.subplots()
    counts = np.arange(DEFAULT_TRIALS + 1)
    low, high = np.transpose(
        [chance_interval(count, DEFAULT_TRIALS, ERROR_ON_COARSE_MAPS) for count in counts]
    )
    label = f"the answer's interval, with {DEFAULT_TRIALS} trials"
    axes.fill_between(
        100 * counts / DEFAULT_TRIALS, 100 * low, 100 * high, color="#e3e8ee", label=label
    )
    axes.plot([0, 100], [0, 100], "--", color="#555555", linewidth=1, label="perfect calibration")

    claimed, arrived = claims_and_outcomes(rows)
    bins = np.digitize(claimed, BIN_EDGES)
    for index in np.unique(bins):
        outcomes, x = arrived[bins == index], 100 * claimed[bins == index].mean()
        interval = stats.binomtest(int(outcomes.sum()), len(outcomes)).proportion_ci()
        axes.plot([x, x], 100 * np.array(interval), color="#0050a0", linewidth=1)
        label = "routes, with their number and 95 % interval" if index == bins.min() else ""
        axes.plot(x, 100 * outcomes.mean(), "o", color="#0050a0", label=label)
        axes.annotate(
            len(outcomes),
            (x, 100 * interval.low),
            (0, -11),
            textcoords="offset points",
            ha="center",
        )
    axes.set(xlabel="Chance claimed on the coarse map (%)", ylabel="Arrived on the survey (%)")
    axes.legend(loc="lower right", fontsize="small")
    figure.savefig(path, dpi=100)
