"""The embedded Gazebo: importing it, and keeping each server to itself."""

import functools
import os
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from panter.errors import SimulationError
from panter.simulation.engines.choice import INSTALL_GAZEBO
from panter_common.networking import environment

try:
    import panter_gazebo as engine
except ImportError as error:
    raise SimulationError(f"Gazebo Fortress cannot be loaded ({error}). {INSTALL_GAZEBO}") from None

__all__ = ["engine", "private_network", "server_environment", "wait_for_discovery"]


def server_environment(
    resource_paths: Sequence[Path] = (), *, has_window: bool = False
) -> dict[str, str]:
    """Returns the variables that put a server, and its window, in a partition of their own.

    They stay on loopback unless PANTER_NETWORK is 1. A server with a window then joins the user's
    IGN_PARTITION. The others never do, because several of them may run at once.
    """
    paths = [*map(str, resource_paths), os.environ.get("IGN_GAZEBO_RESOURCE_PATH", "")]
    settings = dict(os.environ)
    environment.configure(settings)
    shared = settings.get("IGN_PARTITION") if has_window and environment.is_open() else None
    return {
        "IGN_IP": settings.get("IGN_IP", ""),
        "IGN_RELAY": settings.get("IGN_RELAY", ""),
        "IGN_PARTITION": shared or f"panter-{uuid.uuid4().hex}",
        "IGN_GAZEBO_RESOURCE_PATH": os.pathsep.join(filter(None, paths)),
    }


@contextmanager
def private_network(variables: Mapping[str, str] | None = None) -> Iterator[None]:
    """Gazebo takes these settings only from the environment, so set them while it starts."""
    variables = variables or server_environment()
    # A server adds its resource paths to these two as well.
    before = {name: os.environ.get(name) for name in (*variables, "SDF_PATH", "IGN_FILE_PATH")}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
                os.unsetenv(name)
            else:
                os.environ[name] = value


@functools.cache
def wait_for_discovery() -> None:
    """Call after making a server. The first in a process will not step until two seconds after it
    opened its sockets. Most of that is spent here instead, where Ctrl-C works."""
    time.sleep(1.5)
