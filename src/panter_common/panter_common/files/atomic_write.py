"""Files that take the place of older ones only once they are whole."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO


def write_atomically(writers: Mapping[Path, Callable[[BinaryIO], object]]) -> None:
    """Write every file or none: each takes its name, in order, only when all are on the disk."""
    drafts = {path: path.with_name(f".{path.name}.partial") for path in writers}
    try:
        for path, write in writers.items():
            with drafts[path].open("wb") as file:
                write(file)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def text_writer(text: str) -> Callable[[BinaryIO], object]:
    # A file name that is not UTF-8 reaches us as lone surrogates.
    return lambda file: file.write(text.encode(errors="backslashreplace"))
