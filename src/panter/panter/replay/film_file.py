"""Manages a film's file. A film replaces only one that Panter made, and only when finished."""

import contextlib
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path

import av

from panter_common.errors import InputError, explain_os_error

FILM_COMMENT = "Made by panter replay"
"""The comment in the metadata of every film."""

_FIX = "Choose another folder, on a disk with room."


def check_film_path(path: Path) -> None:
    """Refuses a path where a film cannot be written, or would destroy another file."""
    if path.suffix.lower() != ".mp4" or path.is_dir():
        raise InputError(f"--video {path}: give a file name that ends in .mp4.")
    with explain_os_error(f"--video {path}", _FIX):
        tempfile.TemporaryFile(dir=path.parent).close()
        if not _is_replaceable(path):
            raise InputError(
                f"--video {path}: it exists, and is not marked as a film of `panter replay`. "
                "Choose another name, or remove it."
            )


@contextlib.contextmanager
def partial_film(path: Path) -> Iterator[Path]:
    """Yields a temporary path. It is renamed to `path` on success, and removed on an error."""
    partial_path = Path(f"{path}.{secrets.token_hex(3)}.partial")
    with explain_os_error(f"--video {path}", _FIX):
        try:
            yield partial_path
        except BaseException:
            partial_path.unlink(missing_ok=True)
            raise
        if not _is_replaceable(path):
            raise InputError(
                f"--video {path}: another file took that name. The film is {partial_path}."
            )
        partial_path.replace(path)


def _is_replaceable(path: Path) -> bool:
    if not path.exists() or path.stat().st_size == 0:
        return True
    with (
        contextlib.suppress(av.FFmpegError),
        path.open("rb") as file,
        av.open(file, "r", format="mp4", metadata_errors="replace") as film,
    ):
        # A film to which the user has added sound or subtitles may still have the comment.
        return film.metadata.get("comment") == FILM_COMMENT and len(film.streams) == 1
    return False
