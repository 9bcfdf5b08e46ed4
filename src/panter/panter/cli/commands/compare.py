"""Compare two logs, or a log with its replay in the simulator.

A log is a recording, a table or a ROS 2 bag. Each shared signal gets its L2 (root mean square)
and peak difference, and a plot. A recording is replayed on its own vehicle, which --set changes and
--vehicle replaces.
"""

import math
from pathlib import Path
from typing import Any

import rich_click as click

from panter.calibration.comparison import compare_logs, compare_with_replay
from panter.calibration.replay_setup import Overrides, assign_engine, replay_of
from panter.calibration.resimulation import without_imu_noise
from panter.cli import log_options, options
from panter.cli.log_vehicle import check_stock_vehicle, log_vehicle
from panter.cli.output import Output
from panter.cli.replay_checks import checked_replays
from panter.logs.battery_signals import with_battery_signals
from panter.simulation.engines.choice import FAST, GAZEBO
from panter_common.errors import InputError


@click.command(help=__doc__)
@click.argument("log", type=Path, help="A CSV, Excel or MCAP file, or a bag.")
@click.argument("other", type=Path, required=False, help="Without it, the first is replayed.")
@log_options.reading("--shift", "SECONDS", "Move the second log this much later.", default=0.0)
@options.bundle(log_options.logs, options.vehicle, options.engine, options.report)
def command(log: Path, other: Path | None, shift: float, **arguments: Any) -> None:
    logs = log_options.chosen_logs([log, other] if other else [log], arguments)
    logs = logs if other else [with_battery_signals(logs[0])]
    signals = log_options.chosen_signals(arguments["signals"], logs)
    overrides = log_options.chosen_overrides(arguments)
    if not math.isfinite(shift) or (shift and not other):
        raise InputError("--shift moves the second log. Give two logs, and a number of seconds.")
    if other:
        if (
            overrides != Overrides()
            or arguments["vehicle"]
            or arguments["set"]
            or arguments["engine"]
        ):
            raise InputError(
                "Two logs are compared as they are, so the vehicle and the ground play no part. "
                "Remove those options, or give one log to replay."
            )
        first, second = logs[0], logs[1].shifted(shift)
        with Output(
            "compare", arguments, inputs=(first.signals, second.signals, signals)
        ) as output:
            output.publish(compare_logs(first, second, signals))
        return

    source = log_vehicle(arguments, logs)
    vehicle = source.vehicle
    check_stock_vehicle(arguments, logs, vehicle)
    replay = replay_of(logs[0], vehicle, overrides, signals)
    recorded_on = GAZEBO if logs[0].setup.engine == GAZEBO else FAST
    (replay,) = assign_engine([replay], vehicle, arguments["engine"], recorded_on)
    # A recording holds the seed of its IMU's noise. A replay from its start repeats that noise.
    has_noise = not (logs[0].setup.seed is None or arguments["from"] or replay.on_stand)
    runs = checked_replays(arguments, logs, [replay], vehicle, has_noise=has_noise)
    if not has_noise:
        vehicle = without_imu_noise(vehicle)
    with Output(
        "compare", arguments, inputs=(replay, vehicle), engine=replay.engine, runs=runs
    ) as output:
        output.progress(0, 1)
        result = compare_with_replay(replay, vehicle)
        output.progress(1, 1)
        output.publish(log_options.with_unused_columns(source.named_in(result), logs))
