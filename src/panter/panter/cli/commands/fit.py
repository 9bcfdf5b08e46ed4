"""Find the vehicle's figures that make the simulator match logs.

Each value comes with its standard error, and goes into identified.yaml beside the report. Where the
logs cannot determine a figure, it says so and suggests a manoeuvre.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from panter.calibration.estimates import fit
from panter.calibration.fit_report import fit_result
from panter.calibration.parameters import parameters_of, vehicle_file
from panter.calibration.problem import Problem
from panter.calibration.replay import Overrides, replay_of
from panter.cli import log_options, options
from panter.cli.output import Output
from panter_common.errors import InputError

_FILE = "identified.yaml"


def command(
    paths: Annotated[
        list[Path], Argument(metavar="LOG…", help="CSV files, MCAP files or ROS 2 bags.")
    ],
    keys: Annotated[
        list[str],
        Option(
            "--parameters",
            metavar="KEY,…",
            help="The vehicle keys to fit, as in payload.mass,chassis.drag_area. "
            "rolling_resistance, peak_friction and sliding_friction are the log's surface's.",
        ),
    ],
    validate: Annotated[
        list[Path] | None,
        Option(
            metavar="LOG", help="Score the result on a log that is not fitted. May be repeated."
        ),
    ] = None,
    maps: log_options.Maps = None,
    signals: log_options.Signals = None,
    start: log_options.From = 0.0,
    end: log_options.To = None,
    surface: log_options.Surface = None,
    world: log_options.WorldName = None,
    seed: log_options.Seed = None,
    step: log_options.Step = None,
    on_stand: log_options.OnStand = False,
    drop: log_options.Drop = None,
    timeout: log_options.Timeout = None,
    given_file: options.VehicleFile = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    every_path = [*paths, *(validate or ())]
    _check_paths(every_path, given_file, out)
    vehicle = options.chosen_vehicle(given_file, settings)
    logs = log_options.chosen_logs(every_path, maps, start, end)
    chosen = log_options.chosen_signals(signals, logs)
    overrides = Overrides(world, surface, step, seed, on_stand, drop, timeout)
    replays = [replay_of(log, vehicle, overrides, chosen) for log in logs]
    fitted, held_out = replays[: len(paths)], replays[len(paths) :]
    surfaces = dict.fromkeys(each.surface for each in fitted if not each.on_stand)
    parameters = parameters_of(",".join(keys), vehicle, surfaces or [fitted[0].surface])

    with Output("fit", out, as_json, inputs=(fitted, held_out, vehicle, parameters)) as output:
        each = output.workers(jobs).map
        problem = Problem(vehicle, fitted, parameters, each)
        found = fit(problem)
        file = output.folder.path / _FILE if found.values else None
        if file:
            output.folder.write({_FILE: vehicle_file(vehicle, found.values)})
        validation = Problem(vehicle, held_out, parameters, each) if held_out else None
        output.publish(fit_result(problem, found, validation, file))


def _check_paths(logs: list[Path], given_file: str | None, out: Path | None) -> None:
    places = [path.resolve() for path in logs]
    for path, place in zip(logs, places, strict=True):
        if places.count(place) > 1:
            raise InputError(
                f"{path} is given twice. A log counts once, and --validate needs one that is not "
                "fitted."
            )
    if out and (file := out / _FILE).exists():
        is_input = given_file is not None and Path(given_file).resolve() == file.resolve()
        # Whether results.json is this command's own is checked with the folder.
        if is_input or not (out / "results.json").exists():
            raise InputError(f"{file} would be overwritten. Choose another --out.")
