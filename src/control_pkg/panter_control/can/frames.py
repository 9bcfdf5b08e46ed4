"""Gives the frames that panter.dbc describes, and counts what a bus has carried."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from cantools.database import Database, Message, load_file

DBC_FILE = Path(__file__).with_name("panter.dbc")
DRIVE_NODES = (1, 2, 3, 4)

Signals = Mapping[str, int]


@dataclass
class FrameCounts:
    """How many frames have been received, and how many had each kind of problem."""

    received: int = 0
    short: int = 0
    """These were ignored, because they end before their last signal."""
    unknown: int = 0
    """These were ignored, because no simulated device takes their identifier."""
    out_of_range: int = 0
    """A demand or a stick was clamped. Any other such frame was ignored."""
    aborted: int = 0
    """These SDO requests were answered with an abort."""
    unsent: int = 0
    """The bus did not take these frames of the simulator's, because nothing reads it."""


@functools.cache
def _database() -> Database:
    return cast(Database, load_file(DBC_FILE))


def frame(name: str) -> Message:
    """Returns the description of the frame with this name, such as "Drive1Demand"."""
    return _database().get_message_by_name(name)


def decode(description: Message, data: bytes) -> Signals | None:
    """Returns a frame's signals, or None if the frame is too short to hold them all."""
    signals = description.decode_simple(data, decode_choices=False, allow_truncated=True)
    return cast(Signals, signals) if len(signals) == len(description.signals) else None


def value_names(description: Message, signal: str) -> dict[int, str]:
    """Returns the name of each value that a signal may have."""
    choices = description.get_signal_by_name(signal).choices
    return {value: str(name) for value, name in choices.items()} if choices else {}


def maximum(description: Message, signal: str) -> int:
    return int(description.get_signal_by_name(signal).maximum or 0)
