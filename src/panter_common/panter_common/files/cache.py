"""Keeps files that are slow to make, such as meshes and textures, on the disk between runs.

Gazebo keeps every mesh that a process has loaded in memory, by its path. So a path that stays the
same also stops a long series of simulations from using more and more memory.
"""

import contextlib
import functools
import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path

MAX_BYTES = 1e9
# A file that is newer than this (s) may belong to a Gazebo that is still starting.
_MAX_AGE_IN_USE = 3600.0


def cache_folder(group: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache.absolute() / "panter" / group


def cached_file(
    name: str, key: bytes, write: Callable[[Path], object], fallback: Path, group: str = "scenery"
) -> Path:
    """Returns the path of a cached file. `write` makes the file if `key` is new.

    The file goes in the folder `fallback` if the cache cannot be written.
    """
    digest = hashlib.sha256(source_digest(Path(__file__).parents[1]) + key).hexdigest()[:16]
    file_name = f"{Path(name).stem}-{digest}{Path(name).suffix}"
    try:
        path = cache_folder(group) / file_name
        if _write_if_missing(path, write):
            _remove_least_recently_used(path.parent)
    # Path.home() raises RuntimeError for a user who has no home folder.
    except (OSError, RuntimeError):
        path = fallback.absolute() / file_name
        _write_if_missing(path, write)
    return path


def _write_if_missing(path: Path, write: Callable[[Path], object]) -> bool:
    """Returns whether the file had to be written."""
    if path.exists():
        os.utime(path)
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        write(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return True


def _remove_least_recently_used(folder: Path) -> None:
    # Another process may be removing files too.
    with contextlib.suppress(FileNotFoundError):
        total = 0
        for path in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
            status = path.stat()
            total += status.st_size
            if total > MAX_BYTES and time.time() - status.st_mtime > _MAX_AGE_IN_USE:
                path.unlink()


@functools.cache
def source_digest(folder: Path) -> bytes:
    """Returns a digest of the Python files in `folder`, so that edited code gets no stale file."""
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.rglob("*.py"))))).digest()
