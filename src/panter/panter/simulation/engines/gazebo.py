"""Imports the embedded Gazebo, and isolates each of its servers from other programs."""

import functools
import os
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from panter.errors import SimulationError
from panter.simulation.engines.choice import INSTALL_GAZEBO
from panter_common.gazebo import GAZEBO
from panter_common.networking import environment

try:
    import panter_gazebo as engine
except ImportError as error:
    raise SimulationError(f"{GAZEBO.title} cannot be loaded ({error}). {INSTALL_GAZEBO}") from None

__all__ = ["engine", "private_network", "server_environment", "wait_for_discovery"]


def server_environment(
    resource_paths: Sequence[Path] = (), *, has_window: bool = False
) -> dict[str, str]:
    """Returns the variables that put a server, and its window, in a partition of their own.

    They stay on loopback unless PANTER_NETWORK is 1. A server with a window then joins the user's
    partition. The others never do, because several of them may run at once.
    """
    paths = [*map(str, resource_paths), os.environ.get(GAZEBO.resource_path_variable, "")]
    settings = dict(os.environ)
    environment.configure(settings)
    address, relay, partition = map(GAZEBO.variable, ("IP", "RELAY", "PARTITION"))
    user_partition = settings.get(partition) if has_window and environment.is_open() else None
    return {
        address: settings.get(address, ""),
        relay: settings.get(relay, ""),
        partition: user_partition or f"panter-{uuid.uuid4().hex}",
        GAZEBO.resource_path_variable: os.pathsep.join(filter(None, paths)),
    }


@contextmanager
def private_network(variables: Mapping[str, str] | None = None) -> Iterator[None]:
    """Sets the server's variables while it starts. Gazebo reads them only from the environment."""
    variables = variables or server_environment()
    # A server adds its resource paths to these two as well.
    changed = ("SDF_PATH", GAZEBO.variable("FILE_PATH"))
    previous = {name: os.environ.get(name) for name in (*variables, *changed)}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in previous.items():
            if value is None:
                os.environ.pop(name, None)
                os.unsetenv(name)
            else:
                os.environ[name] = value


@functools.cache
def wait_for_discovery() -> None:
    """Waits for Gazebo's network discovery. Call this after making a server.

    The first server in a process does not step until two seconds after it has opened its sockets.
    Most of that wait is spent here instead, where Ctrl-C works.
    """
    time.sleep(1.5)
