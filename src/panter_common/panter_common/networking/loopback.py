"""Restricts to the loopback interface the sockets that Gazebo and Cyclone DDS open on all.

Neither has a setting for that. Without this, another machine that names this one as its relay or
its peer could reach the simulation.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from panter_common.errors import warn
from panter_common.networking.environment import is_open

# The package panter_network builds this library. The workspace has it on LD_LIBRARY_PATH.
LIBRARY = "libpanter_loopback.so"


def preload_variables(folder: Path | None = None) -> dict[str, str]:
    """Returns the variables that restrict a child's sockets. `folder` holds the library."""
    if is_open():
        return {}
    # LD_PRELOAD cannot hold a path with a space in it, so it gets only the library's name.
    additions = {"LD_PRELOAD": LIBRARY} | ({"LD_LIBRARY_PATH": str(folder)} if folder else {})
    return {
        name: os.pathsep.join(filter(None, (value, os.environ.get(name))))
        for name, value in additions.items()
    }


@contextmanager
def new_sockets_on_loopback() -> Iterator[None]:
    """Restricts to loopback the UDP sockets that this process binds inside the block."""
    earlier = _open_sockets()
    try:
        yield
    finally:
        if not is_open():
            for descriptor, _ in _open_sockets() - earlier:
                _bind_to_loopback(descriptor)


def _open_sockets() -> set[tuple[int, Path]]:
    """Returns the descriptor and the kernel's name of each socket of this process."""
    sockets = set()
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # It was closed after the listing.
            if (target := link.readlink()).name.startswith("socket:"):
                sockets.add((int(link.name), target))
    return sockets


def _bind_to_loopback(descriptor: int) -> None:
    # Another thread may close the socket meanwhile, which gives an OSError.
    with suppress(OSError), socket.socket(fileno=os.dup(descriptor)) as copy:
        is_udp = copy.family in (socket.AF_INET, socket.AF_INET6) and copy.type == socket.SOCK_DGRAM
        option = socket.SOL_SOCKET, socket.SO_BINDTODEVICE
        if is_udp and copy.getsockname()[1] and not copy.getsockopt(*option, 16):
            try:
                copy.setsockopt(*option, b"lo")
            except PermissionError:
                warn("A socket stays open to the network. Closing it needs Linux 5.7 or later.")
