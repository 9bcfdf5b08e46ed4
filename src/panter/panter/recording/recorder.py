"""A recording's file, which takes its name only when it is whole."""

import contextlib
import dataclasses
import functools
import os
import secrets
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from panter.recording.csv_writer import CsvWriter
from panter.recording.run_setup import GROUND_SUFFIX, RunSetup, save_ground, world_name
from panter.recording.signals import SETUP_TOPIC
from panter.state import State
from panter_common.drafts import write_together
from panter_common.errors import InputError, explained
from panter_common.text import user_path
from panter_control.control.commands import Command, Request
from panter_description.vehicle import Vehicle
from panter_worlds.world import World

# An MCAP file names its topics within this many bytes of its end, even after a day.
_INDEX_SIZE = 2**22
# The heading of every CSV recording has this.
_CSV_MARK = b"format_version,world,surface,step,seed,rig"
_FIX = "Choose a folder that exists and that you can write to, on a disk with room."


class Recorder:
    def __init__(self, path: Path, setup: RunSetup, vehicle: Vehicle, world: World) -> None:
        self._path = path = check_recording_path(path)
        self._draft = Path(f"{path}.{secrets.token_hex(3)}.partial")
        name = world_name(world, setup.seed or 0)
        self._ground: Any = None if name else world.ground
        # The "./" also keeps a spreadsheet from taking the user's file name for a formula.
        setup = dataclasses.replace(setup, world=name or f"./{path.name}{GROUND_SUFFIX}")
        with explained(f"cannot record to {path}", _FIX):
            if path.suffix.lower() == ".csv":
                self._writer: Any = CsvWriter(self._draft, setup)
            else:
                from panter.recording.mcap_writer import McapWriter  # rosbags is slow to import.

                self._writer = McapWriter(self._draft, setup, vehicle)

    def write(
        self, command: Command, request: Request, state: State, grade: float | None = None
    ) -> None:
        """`state` is the one in which the command was given. `grade` (%) is a cycle's."""
        if self._writer is None:
            raise InputError(f"The recording {self._path} has ended. Make a new Simulation.")
        try:
            self._writer.write(command, request, state, grade)
        except OSError as error:
            raise self._failure(error) from None

    def close(self) -> None:
        if self._writer is None:
            return
        try:
            self._writer.finish()
            if self._ground is not None:
                save = functools.partial(save_ground, self._ground)
                write_together({Path(f"{self._path}{GROUND_SUFFIX}"): save})
            self._writer.rename(self._path)
        except OSError as error:
            raise self._failure(error) from None
        self._writer = None

    def _failure(self, error: OSError) -> InputError:
        writer, self._writer = self._writer, None
        with contextlib.suppress(OSError):
            writer.abandon()
        return InputError(
            f"cannot finish the recording {self._path}: {error.strerror}. What was written is in "
            f"{self._draft}. Record on a disk with room."
        )


def check_recording_path(path: Path, others: Iterable[Path] = ()) -> Path:
    """`path` made absolute, if a recording can be written there and would destroy nothing else.

    `others` are the files that the same command reads or writes.
    """
    if path.suffix.lower() not in (".csv", ".mcap"):
        raise InputError(f"cannot record to {path}: end its name with .csv or .mcap.")
    with explained(f"cannot record to {path}", _FIX):
        path = user_path(path).absolute()
        for other in map(user_path, others):
            is_same = path.exists() and other.exists() and path.samefile(other)
            if is_same or os.path.realpath(path) == os.path.realpath(other):
                raise InputError(
                    f"cannot record to {path}: this command also reads or writes that file "
                    f"({other}), and one would replace the other. Choose another name."
                )
        tempfile.TemporaryFile(dir=path.parent).close()
        if path.exists() and not (path.is_file() and _may_be_replaced(path)):
            raise InputError(
                f"cannot record to {path}: it exists, and is not an earlier recording. "
                "Choose another name."
            )
    return path


def _may_be_replaced(path: Path) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        if path.suffix.lower() == ".csv":
            return size == 0 or _CSV_MARK in file.readline(2**14)
        file.seek(max(0, size - _INDEX_SIZE))
        return size == 0 or f"/{SETUP_TOPIC}".encode() in file.read()
