"""Manages a recording's file. It replaces an earlier recording only if its run has finished."""

import contextlib
import dataclasses
import functools
import os
import secrets
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from panter.recording.csv_writer import CsvWriter
from panter.recording.ground import GROUND_SUFFIX, ground_digest, save_ground, world_name
from panter.recording.run_setup import RunSetup
from panter.recording.signals import SETUP_TOPIC, Disturbances
from panter.recording.stored_vehicle import store_vehicle
from panter.state.vehicle_state import State
from panter_common.errors import InputError, explain_os_error, warn
from panter_common.files.atomic_write import write_atomically
from panter_common.files.text import user_path
from panter_control.control.commands import Command, Demand
from panter_description.vehicle import Vehicle
from panter_worlds.world import World

# An MCAP file names its topics within this many bytes of its end, even after a day.
_INDEX_SIZE = 2**22
# The header row of every CSV recording contains this text.
_CSV_SIGNATURE = b"format_version,world,surface,step,seed,rig"
# MCAP puts its length before a topic's name, so "/recording_status" does not match this.
_MCAP_SIGNATURE = (len(SETUP_TOPIC) + 1).to_bytes(4, "little") + f"/{SETUP_TOPIC}".encode()
_FIX = "Choose a folder that exists and that you can write to, on a disk with room."


class Recorder:
    """Writes one run to a `.partial` file, and renames that file when the run ends."""

    def __init__(self, path: Path, setup: RunSetup, vehicle: Vehicle, world: World) -> None:
        self._path = path = check_recording_path(path)
        self._partial_path = Path(f"{path}.{secrets.token_hex(3)}.partial")
        self._errors_at_start = _current_errors()
        self._failed_parts: tuple[str, ...] = ()
        self.pull: float | None = None
        """The force with which a drawbar now holds the vehicle back (N)."""
        name, digest = world_name(world, setup.seed or 0), ground_digest(world)
        # The digest is in the name, so no run replaces the ground of another recording.
        ground_file = Path(f"{path}.{digest}{GROUND_SUFFIX}")
        setup = dataclasses.replace(
            setup,
            # The "./" also keeps a spreadsheet from taking the user's file name for a formula.
            world=name or f"./{ground_file.name}",
            ground_digest=digest,
            vehicle=store_vehicle(vehicle),
        )
        with explain_os_error(f"cannot record to {path}", _FIX):
            if name is None:
                write_atomically({ground_file: functools.partial(save_ground, world)})
            if path.suffix.lower() == ".csv":
                self._writer: Any = CsvWriter(self._partial_path, setup)
            else:
                from panter.recording.mcap_writer import McapWriter  # rosbags is slow to import.

                self._writer = McapWriter(self._partial_path, setup, vehicle)

    def add_failure(self, part: str) -> None:
        """Marks this part as failed in all later rows."""
        self._failed_parts = tuple(dict.fromkeys((*self._failed_parts, part)))

    def write(
        self, command: Command, request: Demand, state: State, grade: float | None = None
    ) -> None:
        """Adds a row: a command, the state in which it was given, and a cycle's grade (%)."""
        if self._writer is None:
            raise InputError(f"The recording {self._path} has ended. Make a new Simulation.")
        disturbances = Disturbances(grade, self.pull, self._failed_parts)
        try:
            self._writer.write(command, request, state, disturbances)
        except OSError as error:
            raise self._failure(error) from None

    def close(self) -> None:
        """Gives the recording its name, unless it is unfinished and the name is taken."""
        if self._writer is None:
            return
        is_unfinished = any(each not in self._errors_at_start for each in _current_errors())
        try:
            keeps_old = self._path.exists() and (is_unfinished or not _is_replaceable(self._path))
        except OSError as error:
            raise self._failure(error) from None
        self._finish_as(self._partial_path if keeps_old else self._path)
        if keeps_old:
            cause = "The run did not finish" if is_unfinished else "Another file took its name"
            warn(
                f"{cause}, so {self._path} is left as it was. This run is in {self._partial_path}."
            )

    def discard(self) -> None:
        """Removes a recording that is not needed, and leaves any earlier one."""
        if self._writer is not None:
            self._finish_as(self._partial_path)
            self._partial_path.unlink()

    def _finish_as(self, path: Path) -> None:
        try:
            self._writer.finish()
            self._writer.rename(path)
        except OSError as error:
            raise self._failure(error) from None
        self._writer = None

    def _failure(self, error: OSError) -> InputError:
        """Abandons the recording after a write error, and returns the error to show to the user."""
        writer, self._writer = self._writer, None
        with contextlib.suppress(OSError):
            writer.abandon()
        return InputError(
            f"cannot finish the recording {self._path}: {error.strerror}. What was written is in "
            f"{self._partial_path}. Record on a disk with room."
        )


def _current_errors() -> list[BaseException]:
    """Returns the exception that is being handled, and the one that has ended the program.

    The first is seen in `with` and in `finally`. The second is seen when Python exits and closes a
    Simulation that was left open. Ctrl-C counts as an error, and `sys.exit(0)` does not.
    """
    errors = (sys.exc_info()[1], getattr(sys, "last_value", None))
    return [
        error
        for error in errors
        if error and not (isinstance(error, SystemExit) and not error.code)
    ]


def check_recording_path(path: Path, others: Iterable[Path] = ()) -> Path:
    """Returns the absolute path. Refuses it if it is not writable, or would destroy another file.

    `others` are the files that the same command reads or writes.
    """
    if path.suffix.lower() not in (".csv", ".mcap"):
        raise InputError(f"cannot record to {path}: end its name with .csv or .mcap.")
    with explain_os_error(f"cannot record to {path}", _FIX):
        path = user_path(path).absolute()
        for other in map(user_path, others):
            is_same = path.exists() and other.exists() and path.samefile(other)
            if is_same or os.path.realpath(path) == os.path.realpath(other):
                raise InputError(
                    f"cannot record to {path}: this command also reads or writes that file "
                    f"({other}), and one would replace the other. Choose another name."
                )
        tempfile.TemporaryFile(dir=path.parent).close()
        if path.exists() and not _is_replaceable(path):
            raise InputError(
                f"cannot record to {path}: it exists, and is not an earlier recording. "
                "Choose another name."
            )
    return path


def _is_replaceable(path: Path) -> bool:
    """Returns whether the file is empty, or is a recording."""
    if not path.is_file():
        return False
    size = path.stat().st_size
    with path.open("rb") as file:
        if path.suffix.lower() == ".csv":
            return size == 0 or _CSV_SIGNATURE in file.readline(2**14)
        # The header names the library that wrote it. `ros2 bag record` uses another.
        is_our_library = b"rosbags" in file.read(100)
        file.seek(max(0, size - _INDEX_SIZE))
        return size == 0 or (is_our_library and _MCAP_SIGNATURE in file.read())
