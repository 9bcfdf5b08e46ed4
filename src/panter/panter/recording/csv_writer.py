"""Writes a recording as a CSV table: one header row, and then a row for each control period."""

import csv
import itertools
from pathlib import Path

from panter.recording.run_setup import DIGEST_KEY, SETUP_KEYS, VEHICLE_KEY, RunSetup
from panter.recording.signals import (
    BRAKE_UNITS,
    COMMAND_UNITS,
    FAILURES_TOPIC,
    GRADE_TOPIC,
    PULL_SIGNAL,
    STATE_UNITS,
    WHEEL_SPEED_COMMAND_UNITS,
    Disturbances,
    state_values,
    uneven_brakes,
)
from panter.recording.stored_vehicle import vehicle_cells
from panter.state.vehicle_state import State
from panter_control.control.commands import Command, Demand, Velocity, WheelSpeeds

# The state's columns from this index on come after the set-up's. New columns are always added at
# the end, so that a user's script can rely on a column's position.
_SPLIT = list(STATE_UNITS).index("motor_temperature_front_left")
# The vehicle is written again after so many rows, so that a part of the table still holds it.
_ROWS_PER_VEHICLE_CELL = 1000


class CsvWriter:
    """Streams the rows into a temporary file, which `rename` gives its final name."""

    def __init__(self, partial_path: Path, setup: RunSetup) -> None:
        self._partial_path = partial_path
        self._file = partial_path.open("x", newline="", encoding="utf-8", errors="backslashreplace")
        self._rows = csv.writer(self._file, lineterminator="\n")
        names = list(STATE_UNITS)
        first = ("time", *COMMAND_UNITS, *names[:_SPLIT], *SETUP_KEYS, *BRAKE_UNITS)
        last = (GRADE_TOPIC, PULL_SIGNAL, FAILURES_TOPIC, DIGEST_KEY, VEHICLE_KEY)
        self._rows.writerow((*first, *names[_SPLIT:], *last, *WHEEL_SPEED_COMMAND_UNITS))
        # The set-up is repeated on every row, so that any part of the table has it. Comment lines
        # would break most CSV readers.
        self._setup = [getattr(setup, key) for key in SETUP_KEYS]
        self._digest = setup.ground_digest
        cells = vehicle_cells(setup.vehicle or {})
        # No cell of text is left empty, because pandas would warn of a column of mixed types.
        repeats = ["same"] * (_ROWS_PER_VEHICLE_CELL - 1) * len(cells)
        self._vehicle_cells = itertools.cycle([*cells, *repeats])

    def write(
        self, command: Command, request: Demand, state: State, disturbances: Disturbances
    ) -> None:
        twist = (command.speed, command.yaw_rate) if isinstance(command, Velocity) else ("", "")
        # Commands keep every digit, so that a replay is exact.
        commands = (*twist, *request.torques, *request.steering, request.brake)
        values = [f"{value:.9g}" for value in state_values(state)]
        brakes = uneven_brakes(command) or [""] * len(BRAKE_UNITS)
        first = (state.time, *commands, *values[:_SPLIT], *self._setup, *brakes)
        failed = " ".join(disturbances.failed_parts) or "none"
        last = (disturbances.grade, disturbances.pull, failed, self._digest)
        wheels = command.wheels if isinstance(command, WheelSpeeds) else [""] * 4
        self._rows.writerow((*first, *values[_SPLIT:], *last, next(self._vehicle_cells), *wheels))

    def finish(self) -> None:
        self._file.close()

    def rename(self, path: Path) -> None:
        self._partial_path.replace(path)

    def abandon(self) -> None:
        self._file.close()
