"""The model against the logs of two real vehicles. doc/validation.md says where they are from.

./run python benchmarks/real_logs.py FOLDER [--plot FILE] [--refit] [--check-only]

FOLDER has bmw_i3/fit, bmw_i3/check, ferrari_250lm/fit.csv and ferrari_250lm/check.csv. With
--refit the example vehicles' identified values are found again, from the fit logs alone. With
--check-only the fit logs are not driven.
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
MOST_ENERGY_ERROR, MOST_YAW_RATE_ERROR = 0.04, 0.04
# For each vehicle: the signals that are fitted, and where each key starts.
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
    """The command's JSON. It runs in `folder`, on the example vehicle."""
    options = ("--vehicle", VEHICLES / f"{vehicle}.yaml", "--surface", "dry_asphalt", "--json")
    command = [sys.executable, "-m", "panter", *map(str, (*arguments, *options))]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def trip_table(log: Log) -> Array:
    """Time, speed, elevation, and the battery's power less the heating and air conditioning."""
    times = log.signals["speed"].times
    at = {name: signal.at(times) for name, signal in log.signals.items()}
    power = -at["voltage"] * at["current"] - at["heating_power_can"] - at["aircon_power"]
    return np.column_stack([times, at["speed"], at["elevation"], power])


def refit(folder: Path, vehicle: str, logs: list[Path]) -> list[str]:
    """The options that give the vehicle these values."""
    signals, starts = FITS[vehicle]
    settings = (f"--set={key}={value}" for key, value in starts.items())
    options = ("--signals", signals, "--parameters", ",".join(starts), *settings)
    found = panter(folder, vehicle, "fit", *logs, *options)
    if not all(row["determined"] for row in found["rows"]):
        raise SystemExit(found["answer"])
    print(found["answer"], file=sys.stderr)
    return [f"--set={row['parameter']}={row['value']}" for row in found["rows"]]


def i3(logs: Path, folder: Path, refits: bool, parts: list[str]) -> list[dict[str, Any]]:
    paths = {part: sorted(logs.glob(f"{part}/*.csv")) for part in ("fit", "check")}
    tables = {log.path: trip_table(log) for log in read_logs([*paths["fit"], *paths["check"]])}
    for path in paths["fit"]:
        header = "time,speed,elevation,power"
        np.savetxt(folder / path.name, tables[path], "%.8g", ",", header=header, comments="")
    own = refit(folder, "bmw_i3", [folder / path.name for path in paths["fit"]]) if refits else []
    point_mass = simple_models.point_mass([tables[path] for path in paths["fit"]])
    rows = []
    for part, path in ((each, path) for each in parts for path in paths[each]):
        (cycle,), table = panter(folder, "bmw_i3", "cycle", path, *own)["rows"], tables[path]
        measured = np.sum(table[:-1, 3] * np.diff(table[:, 0]))
        rows.append(
            {
                "log": path.stem,
                "part": part,
                "km": cycle["distance"] / 1000,
                "measured_kwh": measured / 3.6e6,
                "simulated_kwh": cycle["energy"] / 3.6e6,
                "error": cycle["energy"] / measured - 1,
                "point_mass_error": point_mass(table) / measured - 1,
            }
        )
    return rows


def ferrari(
    logs: Path, folder: Path, refits: bool, parts: list[str]
) -> dict[str, dict[str, Array]]:
    """Each log's times, and its yaw rate as measured and by each model."""
    own = refit(folder, "ferrari_250lm", [logs / "fit.csv"]) if refits else []
    fit, check = read_logs([logs / "fit.csv", logs / "check.csv"])
    single_track, curves = simple_models.single_track(fit), {}
    for log in (each for each in (fit, check) if each.path.stem in parts):
        panter(folder, "ferrari_250lm", "cycle", log.path, "--record", "laps.csv", *own)
        measured = log.signals["yaw_rate"]
        simulated = read_logs([folder / "laps.csv"], only=["yaw_rate"])[0].signals["yaw_rate"]
        curves[log.path.stem] = {
            "times": measured.times,
            "measured": measured.values,
            "simulated": simulated.at(measured.times),
            "single_track": single_track(log),
        }
    return curves


def draw(trips: list[dict[str, Any]], laps: dict[str, Array], path: Path) -> None:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(1, 2.4))
    left.axline((1, 1), slope=1, color="#999999", linewidth=0.8)
    for part, colour in (("fit", "#999999"), ("check", "#d55e00")):
        points = [(t["measured_kwh"], t["simulated_kwh"]) for t in trips if t["part"] == part]
        left.plot(*np.transpose(points), "o", color=colour, label=f"{part} trips")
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
    given = parser.parse_args()
    logs, parts = given.logs.absolute(), ["check"] if given.check_only else ["fit", "check"]
    for needed in ("bmw_i3/fit/*.csv", "bmw_i3/check/*.csv", "ferrari_250lm/*.csv"):
        if not any(logs.glob(needed)):
            parser.error(f"{given.logs} has no {needed}.")
    with tempfile.TemporaryDirectory() as folder:
        trips = i3(logs / "bmw_i3", Path(folder), given.refit, parts)
        laps = ferrari(logs / "ferrari_250lm", Path(folder), given.refit, parts)
    if given.plot:
        draw(trips, laps["check"], given.plot)
    medians = {
        key: np.median([abs(trip[key]) for trip in trips if trip["part"] == "check"])
        for key in ("error", "point_mass_error")
    }
    yaw = {
        part: {
            model: np.sqrt(np.mean((curves[model] - curves["measured"]) ** 2))
            for model in ("simulated", "single_track")
        }
        for part, curves in laps.items()
    }
    print(json.dumps({"trips": trips, "check_medians": medians, "yaw_rate_rms": yaw}, indent=1))
    return int(
        medians["error"] > MOST_ENERGY_ERROR or yaw["check"]["simulated"] > MOST_YAW_RATE_ERROR
    )


if __name__ == "__main__":
    raise SystemExit(main())
