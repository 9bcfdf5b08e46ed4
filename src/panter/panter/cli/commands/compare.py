"""Compare two logs, or a log with its replay in the simulator.

A log is a recording, a CSV file or a ROS 2 bag. Each shared signal gets its L2 (root mean square)
and peak difference, and a plot.
"""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from panter.calibration.comparison import compare_logs, compare_with_replay
from panter.calibration.replay import Overrides, replay_of, with_exact_imu
from panter.cli import log_options, options
from panter.cli.output import Output
from panter_common.errors import InputError


def command(
    log: Annotated[Path, Argument(metavar="LOG", help="A CSV file, an MCAP file or a bag.")],
    other: Annotated[
        Path | None, Argument(metavar="[LOG]", help="Without it, the first is replayed.")
    ] = None,
    maps: log_options.Maps = None,
    signals: log_options.Signals = None,
    start: log_options.From = 0.0,
    end: log_options.To = None,
    shift: Annotated[
        float,
        Option(
            metavar="SECONDS",
            help="Move the second log this much later.",
            rich_help_panel="Reading a log",
        ),
    ] = 0.0,
    surface: log_options.Surface = None,
    world: log_options.WorldName = None,
    seed: log_options.Seed = None,
    step: log_options.Step = None,
    on_stand: log_options.OnStand = False,
    drop: log_options.Drop = None,
    timeout: log_options.Timeout = None,
    vehicle_file: options.VehicleFile = None,
    settings: options.Settings = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    logs = log_options.chosen_logs([log, other] if other else [log], maps, start, end)
    chosen = log_options.chosen_signals(signals, logs)
    overrides = Overrides(world, surface, step, seed, on_stand, drop, timeout)
    if not math.isfinite(shift) or (shift and not other):
        raise InputError("--shift moves the second log. Give two logs, and a number of seconds.")
    if other:
        if overrides != Overrides() or vehicle_file or settings:
            raise InputError(
                "Two logs are compared as they are, so the vehicle and the ground play no part. "
                "Remove those options, or give one log to replay."
            )
        first, second = logs[0], logs[1].shifted(shift)
        with Output(
            "compare", out, as_json, inputs=(first.signals, second.signals, chosen)
        ) as output:
            output.publish(compare_logs(first, second, chosen))
        return

    vehicle = options.chosen_vehicle(vehicle_file, settings)
    replay = replay_of(logs[0], vehicle, overrides, chosen)
    # A whole recording has the seed of its IMU's noise, so its replay can repeat that too.
    if logs[0].setup.seed is None or start or replay.on_stand:
        vehicle = with_exact_imu(vehicle)
    with Output("compare", out, as_json, inputs=(replay, vehicle)) as output:
        output.progress(0, 1)
        result = compare_with_replay(replay, vehicle)
        output.progress(1, 1)
        output.publish(result)
