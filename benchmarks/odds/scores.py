"""Scores the claimed chances of calibration.py against what happened, and draws them."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats
from sites import REFERENCE_SITES

from panter.missions.odds import ERROR_ON_COARSE_MAPS, chance_interval
from panter_common.arrays import Array

MAX_GAP, HIGH_CHANCE, MIN_ARRIVALS_IF_HIGH = 0.1, 0.9, 0.85
BIN_EDGES = (0.4, 0.6, 0.75, 0.9, 1.0)
DEFAULT_TRIALS = 200


def claims_and_outcomes(rows: list[dict]) -> tuple[Array, Array]:
    routes = [row for row in rows if "arrivals" in row]
    claimed = np.array([row["arrivals"] / row["trials"] for row in routes])
    return claimed, np.array([row["ending"] == "arrived" for row in routes], float)


def split_by(key: str, rows: list[dict]) -> dict[str, list[dict]]:
    values = dict.fromkeys(row[key] for row in rows)
    return {f"{key} {value}": [row for row in rows if row[key] == value] for value in values}


def split_by_origin(rows: list[dict]) -> tuple[list[dict], list[dict]]:
    """Returns the rows of the reference sites, and those of the site that nothing was fitted on."""
    reference = [row for row in rows if row["site"] in REFERENCE_SITES]
    return reference, [row for row in rows if row["site"] not in REFERENCE_SITES]


def print_line(name: str, rows: list[dict]) -> tuple[bool, bool]:
    """Prints the scores of some routes. Returns whether they are calibrated, and are useful."""
    claimed, arrived = claims_and_outcomes(rows)
    high = arrived[claimed >= HIGH_CHANCE]
    brier, constant = np.mean((claimed - arrived) ** 2), arrived.var()
    compared = [row for row in rows if "baseline_ending" in row]
    ours, baseline = (
        sum(row[key] == "arrived" for row in compared) for key in ("ending", "baseline_ending")
    )
    print(
        f"{name:18}{len(claimed):6}{claimed.mean():9.1%}{arrived.mean():9.1%}"
        f"{high.sum():11.0f} of {len(high):3}{brier:7.3f}{constant:10.3f}"
        f"  {ours} of {len(compared)} arrive, against {baseline}"
    )
    keeps_promises = high.sum() >= MIN_ARRIVALS_IF_HIGH * len(high)
    is_useful = keeps_promises and brier < constant and ours > baseline
    return bool(abs(claimed.mean() - arrived.mean()) <= MAX_GAP), bool(is_useful)


def print_scores(rows: list[dict]) -> bool:
    """Prints all the scores. Returns whether those of the reference sites meet their targets."""
    reference, example = split_by_origin(rows)
    print(f"{'':18}Routes  Claimed  Arrived  Of those at 90 %  Brier  Constant  Baseline")
    groups = split_by("cell", reference) | split_by("site", reference)
    verdicts = [print_line(name, group)[0] for name, group in groups.items()]
    verdicts += print_line("both sites", reference) if reference else ()
    for name, group in split_by("cell", example).items():
        print_line(f"example, {name}", group)
    return all(verdicts)


def draw_reliability_diagram(rows: list[dict], path: Path) -> None:
    """Draws the fraction that arrived against the claimed chance, and the interval of an answer."""
    figure = Figure((5.4, 5.8), layout="constrained")
    axes = figure.subplots()
    counts = np.arange(DEFAULT_TRIALS + 1)
    low, high = np.transpose(
        [chance_interval(count, DEFAULT_TRIALS, ERROR_ON_COARSE_MAPS, 1) for count in counts]
    )
    label = f"the answer's interval, with {DEFAULT_TRIALS} trials"
    axes.fill_between(
        100 * counts / DEFAULT_TRIALS, 100 * low, 100 * high, color="#e3e8ee", label=label
    )
    axes.plot([0, 100], [0, 100], "--", color="#555555", linewidth=1, label="perfect calibration")

    reference, example = split_by_origin(rows)
    for number, (name, group) in enumerate(split_by("cell", example).items()):
        point = [100 * values.mean() for values in claims_and_outcomes(group)]
        axes.plot(*point, "s", color="#d55e00", label="" if number else "Minnesota, by cell size")
        text = f"{name.split()[1]} m"
        axes.annotate(
            text, point, (-6, -4), textcoords="offset points", ha="right", color="#d55e00"
        )
    claimed, arrived = claims_and_outcomes(reference)
    bins = np.digitize(claimed, BIN_EDGES)
    for index in np.unique(bins):
        outcomes, x = arrived[bins == index], 100 * claimed[bins == index].mean()
        interval = stats.binomtest(int(outcomes.sum()), len(outcomes)).proportion_ci()
        axes.plot([x, x], 100 * np.array(interval), color="#0050a0", linewidth=1)
        label = "Québec and Bragg: routes, 95 % interval" if index == bins.min() else ""
        axes.plot(x, 100 * outcomes.mean(), "o", color="#0050a0", label=label)
        axes.annotate(
            len(outcomes),
            (x, 100 * interval.low),
            (0, -11),
            textcoords="offset points",
            ha="center",
        )
    axes.set(xlabel="Chance claimed on the coarse map (%)", ylabel="Arrived on the survey (%)")
    figure.legend(loc="outside lower center", fontsize="small")
    figure.savefig(path, dpi=100)
