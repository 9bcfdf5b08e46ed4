"""Generated meshes and textures, kept between runs.

Gazebo holds every mesh that a process has loaded, by its path. So a stable path also keeps a
long series of simulations from growing in memory.
"""

import contextlib
import functools
import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path

_CAPACITY = 1e9  # bytes
_IN_USE = 3600.0  # s: a file this fresh may belong to a Gazebo that is still starting


def cached_file(name: str, key: bytes, write: Callable[[Path], object], fallback: Path) -> Path:
    """The file that `write` makes from `key`; under `fallback` if the cache cannot be written."""
    digest = hashlib.sha256(source_digest(Path(__file__).parent) + key).hexdigest()[:16]
    unique = f"{Path(name).stem}-{digest}{Path(name).suffix}"
    try:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        path = cache.absolute() / "panter" / "scenery" / unique
        if _ensure(path, write):
            _trim(path.parent)
    except (OSError, RuntimeError):  # Path.home() raises the second for a user with no home
        path = fallback.absolute() / unique
        _ensure(path, write)
    return path


def _ensure(path: Path, write: Callable[[Path], object]) -> bool:
    """Whether the file had to be written."""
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


def _trim(folder: Path) -> None:
    # Another process may be trimming too.
    with contextlib.suppress(FileNotFoundError):
        total = 0
        for path in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
            status = path.stat()
            total += status.st_size
            if total > _CAPACITY and time.time() - status.st_mtime > _IN_USE:
                path.unlink()


@functools.cache
def source_digest(folder: Path) -> bytes:
    """Changes with the code that makes the files, so that an edit never meets a stale one."""
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.rglob("*.py"))))).digest()
