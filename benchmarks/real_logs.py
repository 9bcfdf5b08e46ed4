"""Checks the model against the logs of two real vehicles. doc/validation.md gives their sources.

./run python benchmarks/real_logs.py FOLDER [--plot FILE] [--refit] [--check-only]

FOLDER has ferrari_250lm/fit.csv, ferrari_250lm/check.csv, and the i3's trips in bmw_i3/fit,
bmw_i3/check and, optionally, bmw_i3/other. --refit identifies the example vehicles' values again,
from the fit logs alone. --check-only drives only the check logs.

The energy error to expect is that of all the trips that were not fitted: check and other.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import simple_models
from panter.logs import Log, read_logs
from panter_common.arrays import Array

VEHICLES = Path(__file__).parents[1] / "examples" / "vehicles"
MAX_CHECK_ENERGY_ERROR, MAX_YAW_RATE_ERROR = 0.04, 0.04
# For each vehicle, these are the fitted signals, and the starting value of each fitted key.
FITS = {
    "bmw_i3": (
        "energy,power",
        {
            "surfaces.dry_asphalt.rolling_resistance": 0.01,
            "chassis.drag_area": 0.69,
            "motors.efficiency": 0.92,
            "battery.auxiliary_power": 300,
            "payload.mass": 80,
        },
    ),
    "ferrari_250lm": (
        "yaw_rate,lateral_velocity",
        {
            "surfaces.dry_asphalt.peak_friction": 1.2,
            "tyres.cornering_stiffness": 17,
            "wheels.front.cornering_factor": 0.7,
            "wheels.rear.side_grip_factor": 1.1,
            "steering.sensor_offset": 0,
        },
    ),
}


def panter(folder: Path, vehicle: str, *arguments: object) -> Any:
    """Runs a command in `folder` on the example vehicle, and returns its JSON."""
    options = ("--vehicle", VEHICLES / f"{vehicle}.yaml", "--surface", "dry_asphalt", "--json")
    command = [sys.executable, "-m", "panter", *map(str, (*arguments, *options))]
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if not finished.stdout:
        raise SystemExit(finished.stderr)
    return json.loads(finished.stdout)


def trip_table(log: Log) -> Array:
    """Returns time, speed, elevation, and the battery's power without heating and cooling."""
    times = log.signals["speed"].times
    values = {name: signal.at(times) for name, signal in log.signals.items()}
    power = (
        -values["voltage"] * values["current"]
        - values["heating_power_can"]
        - values["aircon_power"]
    )
    return np.column_stack([times, values["speed"], values["elevation"], power])


def refit(folder: Path, vehicle: str, logs: list[Path]) -> list[str]:
    """Fits the vehicle to the logs, and returns the --set options that give it those values."""
    signals, starts = FITS[vehicle]
    settings = (f"--set={key}={value}" for key, value in starts.items())
    options = ("--signals", signals, "--parameters", ",".join(starts), *settings)
    found = panter(folder, vehicle, "fit", *logs, *options)
    if not all(row["determined"] for row in found["rows"]):
        raise SystemExit(found["answer"])
    print(found["answer"], file=sys.stderr)
    return [f"--set={row['parameter']}={row['value']}" for row in found["rows"]]


def i3_trips(
    logs: Path, folder: Path, should_refit: bool, parts: list[str]
) -> list[dict[str, Any]]:
    """Drives each trip in these parts, and returns its measured and its simulated energy."""
    paths = {part: sorted(logs.glob(f"{part}/*.csv")) for part in {"fit", *parts}}
    tables = {path: trip_table(read_logs([path])[0]) for part in paths for path in paths[part]}
    for path in paths["fit"]:
        header = "time,speed,elevation,power"
        np.savetxt(folder / path.name, tables[path], "%.8g", ",", header=header, comments="")
    settings = (
        refit(folder, "bmw_i3", [folder / path.name for path in paths["fit"]])
        if should_refit
        else []
    )
    point_mass = simple_models.point_mass([tables[path] for path in paths["fit"]])
    rows = []
    for part, path in ((each, path) for each in parts for path in paths[each]):
        (cycle,), table = panter(folder, "bmw_i3", "cycle", path, *settings)["rows"], tables[path]
        measured = np.sum(table[:-1, 3] * np.diff(table[:, 0]))
        rows.append(
            {
                "log": path.stem,
                "part": part,
                "completed": cycle["completed"],
                "km": cycle["distance"] / 1000,
                "measured_kwh": measured / 3.6e6,
                "simulated_kwh": cycle["energy"] / 3.6e6,
                "error": cycle["energy"] / measured - 1,
                "point_mass_error": point_mass(table) / measured - 1,
            }
        )
    return rows


def ferrari_laps(
    logs: Path, folder: Path, should_refit: bool, parts: list[str]
) -> dict[str, dict[str, Array]]:
    """Returns each log's times, and its yaw rate as measured and from each model."""
    settings = refit(folder, "ferrari_250lm", [logs / "fit.csv"]) if should_refit else []
    fit, check = read_logs([logs / "fit.csv", logs / "check.csv"])
    single_track, curves = simple_models.single_track(fit), {}
    for log in (each for each in (fit, check) if each.path.stem in parts):
        panter(folder, "ferrari_250lm", "cycle", log.path, "--record", "laps.csv", *settings)
        measured = log.signals["yaw_rate"]
        simulated = read_logs([folder / "laps.csv"], only=["yaw_rate"])[0].signals["yaw_rate"]
        curves[log.path.stem] = {
            "times": measured.times,
            "measured": measured.values,
            "simulated": simulated.at(measured.times),
            "single_track": single_track(log),
        }
    return curves


def error_summary(trips: list[dict[str, Any]]) -> dict[str, float]:
    """Returns the median and the worst size of these trips' relative energy errors."""
    errors, point_mass_errors = np.abs([(t["error"], t["point_mass_error"]) for t in trips]).T
    return {
        "trips": len(trips),
        "median": float(np.median(errors)),
        "worst": float(errors.max()),
        "point_mass_median": float(np.median(point_mass_errors)),
        "point_mass_worst": float(point_mass_errors.max()),
    }


def draw(trips: list[dict[str, Any]], laps: dict[str, Array], path: Path) -> None:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(1, 2.4))
    left.axline((1, 1), slope=1, color="#999999", linewidth=0.8)
    for label, is_fitted, colour in (("fitted", True, "#999999"), ("not fitted", False, "#d55e00")):
        chosen = [trip for trip in trips if (trip["part"] == "fit") == is_fitted]
        energies = ([trip[key] for trip in chosen] for key in ("measured_kwh", "simulated_kwh"))
        left.plot(*energies, "o", markersize=4, color=colour, label=label)
    left.set(title="BMW i3: trip energy", xlabel="Measured (kWh)", ylabel="Simulated (kWh)")
    for name, colour in (("measured", "#0072b2"), ("simulated", "#d55e00")):
        right.plot(laps["times"], laps[name], color=colour, linewidth=0.9, label=name)
    right.set(title="Ferrari 250 LM: check laps", xlabel="Time (s)", ylabel="Yaw rate (rad/s)")
    for axes in (left, right):
        axes.legend(frameon=False)
    figure.savefig(path, dpi=100)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", metavar="FOLDER", type=Path)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--refit", action="store_true")
    parser.add_argument("--check-only", action="store_true")
    arguments = parser.parse_args()
    logs, parts = (
        arguments.logs.absolute(),
        ["check"] if arguments.check_only else ["fit", "check", "other"],
    )
    for needed in ("bmw_i3/fit/*.csv", "bmw_i3/check/*.csv", "ferrari_250lm/*.csv"):
        if not any(logs.glob(needed)):
            parser.error(f"{arguments.logs} has no {needed}.")
    with tempfile.TemporaryDirectory() as folder:
        trips = i3_trips(logs / "bmw_i3", Path(folder), arguments.refit, parts)
        laps = ferrari_laps(logs / "ferrari_250lm", Path(folder), arguments.refit, parts)
    if arguments.plot:
        draw(trips, laps["check"], arguments.plot)
    energy = {
        "not_fitted": error_summary([trip for trip in trips if trip["part"] != "fit"]),
        "check": error_summary([trip for trip in trips if trip["part"] == "check"]),
        "all": error_summary(trips),
    }
    yaw = {
        part: {
            model: np.sqrt(np.mean((curves[model] - curves["measured"]) ** 2))
            for model in ("simulated", "single_track")
        }
        for part, curves in laps.items()
    }
    print(json.dumps({"trips": trips, "energy_error": energy, "yaw_rate_rms": yaw}, indent=1))
    return int(
        energy["check"]["median"] > MAX_CHECK_ENERGY_ERROR
        or yaw["check"]["simulated"] > MAX_YAW_RATE_ERROR
    )


if __name__ == "__main__":
    raise SystemExit(main())
