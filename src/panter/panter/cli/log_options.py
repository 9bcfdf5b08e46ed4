"""The options that `compare` and `fit` share: how to read a log, and how to replay it."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from panter.logs import Log, read_logs
from panter_common.errors import InputError, unknown_choice
from panter_common.names import SURFACES


def _reading(name: str, metavar: str, text: str) -> Any:
    return Option(name, metavar=metavar, help=text, rich_help_panel="Reading a log")


def _replaying(name: str, metavar: str | None, text: str, **limits: Any) -> Any:
    panel = "Replaying a log (a recording needs none of these)"
    return Option(name, metavar=metavar, help=text, rich_help_panel=panel, **limits)


Maps = Annotated[
    list[str] | None,
    _reading(
        "--map",
        "SIGNAL=COLUMN",
        'Say which column is which signal, as in "speed=Vel (km/h)", or which topic is which, as '
        "in /imu=/sensors/imu. May be repeated.",
    ),
]
Signals = Annotated[
    str | None,
    _reading("--signals", "A,B,…", "Only these signals. wheel_speed stands for all four."),
]
From = Annotated[float, _reading("--from", "SECONDS", "Leave out what comes before.")]
To = Annotated[float | None, _reading("--to", "SECONDS", "Leave out what comes after.")]
Surface = Annotated[
    str | None, _replaying("--surface", "NAME", f"{', '.join(SURFACES)}. By default dry_dirt.")
]
WorldName = Annotated[
    str | None, _replaying("--world", "WORLD", "A world's name or file. By default flat.")
]
Seed = Annotated[int | None, _replaying("--seed", None, "Seeds generated ground.", min=0)]
Step = Annotated[float | None, _replaying("--step", "SECONDS", "The physics step.")]
OnStand = Annotated[bool, _replaying("--on-stand", None, "The wheels were lifted off the ground.")]
Drop = Annotated[
    float | None,
    _replaying("--drop", "METRES", "It was dropped from about this height, at the first sample."),
]
Timeout = Annotated[
    float | None,
    _replaying(
        "--command-timeout",
        "SECONDS",
        "Brake after this long with no command; 0 for never. By default 0.5 in a bag, else 0.",
        min=0,
    ),
]


def chosen_logs(
    paths: Sequence[Path], maps: Sequence[str] | None, start: float, end: float | None
) -> list[Log]:
    logs = read_logs(paths, maps or ())
    if not start >= 0:
        raise InputError(f"--from is {start:g}. Give seconds from the log's first sample.")
    if start == 0 and end is None:
        return logs
    return [log.between(start, math.inf if end is None else end) for log in logs]


def chosen_signals(text: str | None, logs: Sequence[Log]) -> list[str]:
    known = list(dict.fromkeys(name for log in logs for name in log.signals))
    chosen: list[str] = []
    for given in filter(None, re.split(r"[\s,;]+", (text or "").lower())):
        # "yaw" is a signal of its own, and does not stand for "yaw_rate".
        family = [given] if given in known else [n for n in known if n.startswith(f"{given}_")]
        if not family:
            raise InputError(f"--signals: {unknown_choice('signal', given, known)}")
        chosen += family
    return chosen
