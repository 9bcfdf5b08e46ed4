"""Writes files so that an older file is replaced only when the new one is complete."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO


def write_atomically(writers: Mapping[Path, Callable[[BinaryIO], object]]) -> None:
    """Writes every file or none. `writers` has a function for each path that writes its content.

    Each is written under a temporary name, and they are renamed in order when all are on the disk.
    """
    temporary_paths = {path: path.with_name(f".{path.name}.partial") for path in writers}
    try:
        for path, write in writers.items():
            with temporary_paths[path].open("wb") as file:
                write(file)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in temporary_paths.items():
            temporary.replace(path)
    finally:
        for temporary in temporary_paths.values():
            temporary.unlink(missing_ok=True)


def text_writer(text: str) -> Callable[[BinaryIO], object]:
    """Returns a writer of this text in UTF-8, for `write_atomically`."""
    # The text may hold a file name that is not UTF-8, which Python keeps as surrogate characters.
    return lambda file: file.write(text.encode(errors="backslashreplace"))
