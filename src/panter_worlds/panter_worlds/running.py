"""Tells later processes which world a launch is running.

The tyres take the ground's heights from our own copy of the world. So a vehicle that was spawned
with another world than Gazebo's would hover or sink.
"""

import fcntl
import getpass
import hashlib
import json
import os
import socket
import tempfile
from pathlib import Path
from typing import IO, Any

from panter_common.errors import InputError
from panter_common.gazebo import GAZEBO
from panter_common.networking.loopback import preload_variables

RECORD = "session.json"
_PARTITION = GAZEBO.variable("PARTITION")


def network_environment() -> dict[str, str]:
    """Returns what each process of a launch needs beyond the launch's own environment.

    Gazebo gets a partition for each ROS domain, and sockets are tied to loopback.
    """
    environment = preload_variables()
    domain = os.environ.get("ROS_DOMAIN_ID", "").lstrip("0")
    if domain:
        partition = f"{socket.gethostname()}:{getpass.getuser()}:{domain}"
        environment[_PARTITION] = os.environ.get(_PARTITION, partition)
    return environment


def running_record() -> dict[str, Any]:
    """Returns the running world's launch arguments, and whether its Gazebo `renders`."""
    folder = session_folder()
    lock = try_lock(folder)
    if lock is None and (folder / RECORD).exists():
        return dict(json.loads((folder / RECORD).read_text()))
    if lock is not None:
        lock.close()
    raise InputError(
        "no simulation is running here under this ROS_DOMAIN_ID. First start "
        "world.launch.py, velocity.launch.py or torque.launch.py."
    )


def session_folder() -> Path:
    """Returns the folder of the simulation that runs under this user and Gazebo partition."""
    base = Path(tempfile.gettempdir()) / f"panter-launch-{os.getuid()}"
    base.mkdir(mode=0o700, exist_ok=True)
    if base.lstat().st_uid != os.getuid():
        raise InputError(f"{base} belongs to another user. Set TMPDIR to a folder of your own.")
    partition = network_environment().get(_PARTITION) or os.environ.get(_PARTITION, "")
    return base / hashlib.sha256(os.fsencode(partition)).hexdigest()[:16]


def try_lock(folder: Path) -> IO[str] | None:
    """Returns the folder's open lock file, or None if a launch that is alive holds the lock."""
    file = folder.with_suffix(".lock").open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
