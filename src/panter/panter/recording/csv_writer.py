"""A recording as a plain table: one heading, then a row for each control period."""

import csv
from dataclasses import astuple
from pathlib import Path

from panter.recording.run_setup import SETUP_KEYS, RunSetup
from panter.recording.signals import (
    BRAKE_UNITS,
    COMMAND_UNITS,
    GRADE_TOPIC,
    STATE_UNITS,
    state_values,
    uneven_brakes,
)
from panter.state import State
from panter_control.control.commands import Command, Request, Velocity

# The state's columns from here on come last, so that every released column keeps its place.
_SPLIT = list(STATE_UNITS).index("motor_temperature_front_left")


class CsvWriter:
    def __init__(self, draft: Path, setup: RunSetup) -> None:
        self._draft = draft
        self._file = draft.open("x", newline="", encoding="utf-8", errors="backslashreplace")
        self._rows = csv.writer(self._file, lineterminator="\n")
        names = list(STATE_UNITS)
        first = ("time", *COMMAND_UNITS, *names[:_SPLIT], *SETUP_KEYS, *BRAKE_UNITS)
        self._rows.writerow((*first, *names[_SPLIT:], GRADE_TOPIC))
        # Comment lines would trip most readers, and a value on every row survives cropping.
        self._setup = astuple(setup)

    def write(self, command: Command, request: Request, state: State, grade: float | None) -> None:
        twist = (command.speed, command.yaw_rate) if isinstance(command, Velocity) else ("", "")
        # Commands keep every digit, so that a replay is exact.
        commands = (*twist, *request.torques, *request.steering, request.brake)
        values = [f"{value:.9g}" for value in state_values(state)]
        brakes = uneven_brakes(command) or [""] * len(BRAKE_UNITS)
        first = (state.time, *commands, *values[:_SPLIT], *self._setup, *brakes)
        self._rows.writerow((*first, *values[_SPLIT:], grade))

    def finish(self) -> None:
        self._file.close()

    def rename(self, path: Path) -> None:
        self._draft.replace(path)

    def abandon(self) -> None:
        self._file.close()
