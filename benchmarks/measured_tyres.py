"""The soil law against tyres that were measured in soil bins, and against Brixius's relation.

    ./run python benchmarks/measured_tyres.py measured_tyres.csv [--plot FILE]

It fits the law's ten constants to all the measurements, and prints them beside those in use. It
then leaves out each series in turn, fits the rest, and predicts that series.
"""

import argparse
import csv
import itertools
import math
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import least_squares

import panter
from panter.theory.brixius import brixius_pull
from panter_description.components.cone_index import SOIL_KINDS, SoilKind, loam_between
from panter_description.mechanics.soil import SOIL_LAW, SoilLaw, soil_contact, tyre_on_soil
from panter_description.sections import Soil
from panter_description.vehicle import Vehicle

# Each constant has a textbook's typical value, and the standard deviation of its logarithm. These
# priors hold a constant that the remaining series say nothing about.
PRIORS = {
    "sand pressure_ratio": (1.0, 1.0),
    "sand cohesion_ratio": (0.015, 1.0),
    "sand friction_angle": (0.6, 0.1),
    "sand shear_modulus": (0.015, 0.7),
    "clay pressure_ratio": (1.0, 1.0),
    "clay cohesion_ratio": (0.08, 0.3),
    "clay friction_angle": (0.1, 0.5),
    "clay shear_modulus": (0.006, 0.7),
    "pressure_limit": (100e3, 1.0),
    "digging": (0.1, 1.0),
}
# These are the expected errors of the pull divided by the load, and of the sinkage's logarithm.
PULL_ERROR, SINKAGE_ERROR = 0.04, 0.15
# The fit also keeps Panter's tyre within this distance of Brixius, where nothing was measured.
BAND, BAND_ERROR = 0.17, 0.02
PANTER_LOAD = 2100.0
# The height of each measured tyre's section (m). Only the published relations use it.
SECTION_HEIGHTS = {"sand": 0.135, "clay": 0.16}


@dataclass(frozen=True)
class Case:
    """One tyre on one soil. A towed wheel's `slip` is None, and a value not measured is NaN."""

    vehicle: Vehicle
    kind: str
    cone_index: float
    load: float
    slip: float | None
    pull: float
    sinkage: float = math.nan
    series: str = ""


def read_cases(path: Path) -> list[Case]:
    cases = []
    for row in csv.DictReader(path.read_text().splitlines()):
        kind = "clay" if row["soil"] == "clay" else "sand"
        load, cone_index = float(row["load_N"]), 1000 * float(row["cone_index_kPa"])
        keys = {
            "tyres.pressure": 1000 * float(row["inflation_kPa"]),
            "tyres.sidewall": SECTION_HEIGHTS[kind],
            "wheels.front.width": float(row["width_m"]),
            "surfaces.bin.soil": {"kind": kind, "cone_index": cone_index},
        }
        # The unloaded radius exceeds the rolling radius by a third of the deflection.
        deflection = panter.load_vehicle(overrides=keys).tyre_deflection(load)
        keys["wheels.radius"] = float(row["rolling_radius_m"]) + deflection / 3
        slip = None if row["towed"] == "1" else float(row["slip"])
        pull, sinkage = (float(row[name] or "nan") for name in ("pull_over_load", "sinkage_m"))
        vehicle = panter.load_vehicle(overrides=keys)
        cases.append(Case(vehicle, kind, cone_index, load, slip, pull, sinkage, row["series"]))
    return cases


def brixius_cases(cone_indices, pressures, slips) -> list[Case]:
    """Returns Panter's tyre on each kind of soil, with Brixius's pull. The inputs are in kPa."""
    cases = []
    for pressure in pressures:
        vehicle = panter.load_vehicle(overrides={"tyres.pressure": 1000 * pressure})
        for kind, cone_index, slip in itertools.product(SOIL_KINDS, cone_indices, slips):
            pull = brixius_pull(vehicle, 1000 * cone_index, PANTER_LOAD, slip)
            cases.append(Case(vehicle, kind, 1000 * cone_index, PANTER_LOAD, slip, pull))
    return cases


Constants = tuple[dict[str, SoilKind], SoilLaw]


def constants_of(values: list[float]) -> Constants:
    sand = SoilKind(SOIL_KINDS["sand"].n, *values[:4])
    clay = SoilKind(SOIL_KINDS["clay"].n, *values[4:8])
    return {"sand": sand, "loam": loam_between(sand, clay), "clay": clay}, SoilLaw(*values[8:])


def errors(constants: Constants, cases: list[Case]) -> np.ndarray:
    """Returns each case's error of the pull ÷ load, and of the sinkage's logarithm.

    It uses the law's steady state, which a test shows to equal `panter.rigs.single_wheel`.
    """
    (kinds, law), rows = constants, []
    for case in cases:
        soil = Soil(case.kind, case.cone_index, **kinds[case.kind].values(case.cone_index))
        tyre = tyre_on_soil(case.vehicle, case.vehicle.wheels.front.width)
        contact = soil_contact(tyre, soil, case.load, law=law)
        pull = -contact.resistance if case.slip is None else contact.pull(case.slip)
        sinkage = contact.sinkage + contact.dug_depth(case.slip or 0)
        rows.append((pull / case.load - case.pull, math.log(sinkage / case.sinkage)))
    return np.array(rows)


def fit(cases: list[Case]) -> list[float]:
    """Returns the most probable constants. Each series has the same weight, however long it is."""
    band = brixius_cases((150, 300, 600, 2000), (30, 200), (0.05, 0.1, 0.3))
    series = [case.series for case in cases]
    weights = np.array([2.5 / math.sqrt(series.count(name)) for name in series])
    typical, spread = np.array(list(PRIORS.values())).T

    def residuals(deviations: np.ndarray) -> np.ndarray:
        constants = constants_of(list(typical * np.exp(spread * deviations)))
        measured = errors(constants, cases) * weights[:, None] / (PULL_ERROR, SINKAGE_ERROR)
        outside = np.maximum(np.abs(errors(constants, band)[:, 0]) - BAND, 0) / BAND_ERROR
        return np.r_[np.nan_to_num(measured).ravel(), outside, deviations]

    best = least_squares(residuals, np.zeros(len(PRIORS)), diff_step=1e-4, ftol=1e-5)
    return list(typical * np.exp(spread * best.x))


def published_pulls(case: Case) -> dict[str, float]:
    """Returns the pull ÷ load of the published relations, for a driven wheel."""
    vehicle, slip = case.vehicle, case.slip or 0.0
    numeric = case.cone_index * vehicle.wheels.front.width * 2 * vehicle.wheels.radius / case.load
    return {
        "Brixius": brixius_pull(vehicle, case.cone_index, case.load, slip),
        "Wismer and Luth": -0.75 * math.expm1(-0.3 * numeric * slip) - 1.2 / numeric - 0.04,
    }


def summary(case_errors: np.ndarray) -> str:
    pull, sinkage = np.sqrt(np.nanmean(case_errors**2, axis=0))
    factors = np.exp(np.abs(case_errors[np.isfinite(case_errors[:, 1]), 1]))
    if not factors.size:
        return f"pull {pull:.3f} RMS"
    return (
        f"pull {pull:.3f} RMS; sinkage × {np.exp(sinkage):.2f} RMS, "
        f"× {factors.max():.2f} at worst, {np.sum(factors <= 1.5)} of {factors.size} within × 1.5"
    )


def print_band(title: str, cone_indices, pressures, slips) -> None:
    """Prints the stock law's distance from Brixius, and whether its pull is monotonic."""
    cases = brixius_cases(cone_indices, pressures, slips)
    differences = errors((SOIL_KINDS, SOIL_LAW), cases)[:, 0]
    pulls = differences + [case.pull for case in cases]
    pulls = pulls.reshape(len(pressures), len(SOIL_KINDS), len(cone_indices), len(slips))
    is_monotonic = np.diff(pulls, axis=0).max() < 0 < np.diff(pulls, axis=2).min()
    print(
        f"{title}: {differences.min():+.2f} to {differences.max():+.2f} from Brixius, "
        f"{'' if is_monotonic else 'not '}monotonic in the pressure and the cone index"
    )


def plot(cases: list[Case], left_out: np.ndarray, path: Path) -> None:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    by_slip, pulls, sinkages = figure.subplots(1, 3)
    for colour, name in enumerate(dict.fromkeys(case.series for case in cases)):
        chosen = [i for i, case in enumerate(cases) if case.series == name]
        first, style = cases[chosen[0]], {"color": f"C{colour}", "markersize": 4}
        label = f"{first.kind}, {first.cone_index / 1000:g} kPa"
        label += ", two pressures" if name == "loose_peak" else ""
        pull, depth = np.array([(cases[i].pull, 1000 * cases[i].sinkage) for i in chosen]).T
        predicted = pull + left_out[chosen, 0]
        brixius = [published_pulls(cases[i])["Brixius"] for i in chosen]
        pulls.plot(pull, predicted, "o", label=label, **style)
        pulls.plot(pull, brixius, "x", alpha=0.5, **style)
        sinkages.loglog(depth, depth * np.exp(left_out[chosen, 1]), "o", **style)
        if name in ("loose", "medium"):
            slips = np.array([100 * (cases[i].slip or math.nan) for i in chosen])
            known = np.isfinite(pull + slips)
            by_slip.plot(slips, pull, "o", **style)
            by_slip.plot(slips[known], predicted[known], "-", **style)
            by_slip.plot(slips, brixius, "--", alpha=0.5, **style)
    by_slip.set(xlabel="Slip (%)", ylabel="Pull ÷ load", title="Ours (line), Brixius (dashed)")
    pulls.axline((0, 0), slope=1, color="grey", linewidth=0.8)
    pulls.set(xlabel="Measured pull ÷ load", ylabel="Predicted", title="Ours (dots), Brixius (×)")
    for factor, line in ((1 / 1.5, ":"), (1, "-"), (1.5, ":")):
        sinkages.plot([10, 110], [10 * factor, 110 * factor], line, color="grey", linewidth=0.8)
    ticks = {"ticks": [10, 20, 50, 100], "labels": ["10", "20", "50", "100"]}
    sinkages.set_xticks(**ticks)
    sinkages.set_yticks(**ticks)
    sinkages.minorticks_off()
    sinkages.set(xlabel="Measured sinkage (mm)", ylabel="Predicted", title="Ours; a factor of 1.5")
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurements", type=Path)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    cases = read_cases(arguments.measurements)

    sand, clay = (list(vars(SOIL_KINDS[kind]).values())[1:] for kind in ("sand", "clay"))
    for name, fitted, used in zip(PRIORS, fit(cases), [*sand, *clay, *SOIL_LAW[:2]], strict=True):
        print(f"{name}: fitted {fitted:.3g}, in use {used:g}")
    print("In use:", summary(errors((SOIL_KINDS, SOIL_LAW), cases)))

    left_out = np.zeros((len(cases), 2))
    for name in dict.fromkeys(case.series for case in cases):
        chosen = [i for i, case in enumerate(cases) if case.series == name]
        constants = constants_of(fit([case for case in cases if case.series != name]))
        left_out[chosen] = errors(constants, [cases[i] for i in chosen])
        print(f"Left out, {name}:", summary(left_out[chosen]))
    print("Left out, all:", summary(left_out))
    for name in published_pulls(cases[0]):
        misses = np.array([published_pulls(case)[name] - case.pull for case in cases])
        print(f"{name}: pull {np.sqrt(np.nanmean(misses**2)):.3f} RMS")

    slips = (0.05, 0.1, 0.15, 0.2, 0.3)
    print_band("Usual", np.geomspace(150, 2000, 12), np.linspace(30, 200, 8), slips)
    print_band("Wide", np.geomspace(70, 2000, 15), np.linspace(30, 300, 10), (*slips, 0.5))
    if arguments.plot:
        plot(cases, left_out, arguments.plot)


if __name__ == "__main__":
    main()
