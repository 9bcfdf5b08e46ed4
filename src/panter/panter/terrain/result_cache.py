"""Keeps the results of slope trials on the disk, so that the next command need not drive them."""

import functools
import json
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import panter_dynamics

from panter.manoeuvres.conditions import Conditions
from panter.simulation.engines.choice import FAST, choose_engine, gazebo_only_feature
from panter_common.files.cache import cached_file, source_digest
from panter_common.files.fingerprint import fingerprint

CACHE_GROUP = "slope_limits"

_PACKAGES = ("panter", "panter_control", "panter_description", "panter_planning", "panter_worlds")


def cached_result(conditions: Conditions, direction: int, compute: Callable[[], Any]) -> Any:
    """Returns what `compute` returns, which must be data for JSON.

    A stored result is used only if the conditions and all of the simulator's code are the same.
    """
    needs_gazebo = gazebo_only_feature(conditions.vehicle, conditions.world)
    # Gazebo can be upgraded without any change here, so its results are not stored.
    if choose_engine(conditions.engine, needs_gazebo) != FAST:
        return compute()
    key = fingerprint((conditions, direction, _code_digest())).encode()

    def write(path: Path) -> None:
        path.write_text(json.dumps(compute()))

    with tempfile.TemporaryDirectory() as fallback:
        path = cached_file("grades.json", key, write, Path(fallback), CACHE_GROUP)
        try:
            return json.loads(path.read_bytes())
        except ValueError:
            # A power cut can leave the file empty.
            path.unlink(missing_ok=True)
            return compute()


@functools.cache
def _code_digest() -> str:
    folders = [Path(str(import_module(name).__file__)).parent for name in _PACKAGES]
    engine = Path(panter_dynamics.__file__).stat()
    return fingerprint((list(map(source_digest, folders)), engine.st_size, engine.st_mtime_ns))
