"""Commands and state at 100 Hz, streamed to CSV or MCAP. See doc/recordings.md."""

from __future__ import annotations

import contextlib
import functools
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from panter.recording.csv_writer import CsvWriter
from panter.recording.run_setup import (
    FORMAT_VERSION,
    GROUND_SUFFIX,
    SETUP_KEYS,
    RunSetup,
    save_ground,
    world_name,
)
from panter.recording.signals import SETUP_TOPIC
from panter_common.drafts import write_together
from panter_common.errors import InputError
from panter_worlds.terrain import Terrain
from panter_common.text import user_path

if TYPE_CHECKING:
    from panter.recording.mcap_writer import McapWriter
    from panter.simulation import Simulation
    from panter.state import State
    from panter_control.control.commands import Command, Request

__all__ = ["Recorder", "check_recording_path", "open_recording"]

# An MCAP file names its topics within this many bytes of its end, even after a day.
_INDEX_SIZE = 2**22


class Recorder:
    """Writes to a draft, which takes the recording's name only when it is whole."""

    def __init__(
        self, path: Path, draft: Path, writer: CsvWriter | McapWriter, ground: Terrain | None
    ) -> None:
        self._path, self._draft, self._ground = path, draft, ground
        self._writer: CsvWriter | McapWriter | None = writer

    def write(self, command: Command, request: Request, state: State) -> None:
        """`state` is the one in which the command was given."""
        if self._writer is None:
            raise InputError(f"The recording {self._path} has ended. Make a new Simulation.")
        try:
            self._writer.write(command, request, state)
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
        if writer is not None:
            with contextlib.suppress(OSError):
                writer.abandon()
        return InputError(
            f"cannot finish the recording {self._path}: {error.strerror}. What was written is in "
            f"{self._draft}. Record on a disk with room."
        )


def open_recording(path: Path, sim: Simulation) -> Recorder:
    """The recorder keeps no hold on `sim`, which closes it when it is collected."""
    path = check_recording_path(path)
    world, ground = world_name(sim.world, sim.seed), sim.world.ground
    rig = "stand" if sim._ON_STAND else "none"
    # The "./" also keeps a spreadsheet from taking the user's file name for a formula.
    name = world or f"./{path.name}{GROUND_SUFFIX}"
    setup = RunSetup(FORMAT_VERSION, name, sim.surface, sim.step, sim.seed, rig)
    draft = Path(f"{path}.{secrets.token_hex(3)}.partial")
    writer: CsvWriter | McapWriter
    with _explained(path):
        if path.suffix.lower() == ".csv":
            writer = CsvWriter(draft, setup)
        else:
            from panter.recording import mcap_writer  # rosbags is slow to import.

            writer = mcap_writer.McapWriter(draft, setup, sim.vehicle)
    stored = ground if world is None and isinstance(ground, Terrain) else None
    return Recorder(path, draft, writer, stored)


def check_recording_path(path: Path, others: Iterable[Path] = ()) -> Path:
    """`path` made absolute, if a recording can be written there and would destroy nothing else.

    `others` are the files that the same command reads or writes.
    """
    if path.suffix.lower() not in (".csv", ".mcap"):
        raise InputError(f"cannot record to {path}: end its name with .csv or .mcap.")
    with _explained(path):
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
            return size == 0 or ",".join(SETUP_KEYS).encode() in file.readline(2**14)
        file.seek(max(0, size - _INDEX_SIZE))
        return size == 0 or f"/{SETUP_TOPIC}".encode() in file.read()


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot record to {path}: {error.strerror}. Choose a folder that exists and that you "
            "can write to, on a disk with room."
        ) from None
