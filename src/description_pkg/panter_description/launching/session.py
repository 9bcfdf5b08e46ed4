"""The running simulation's folder, through which a later spawn learns what world it joins.

Tyres feel the ground through the world's own heights, so a spawn that was told another world
than Gazebo's would hover or sink.
"""

import fcntl
import getpass
import hashlib
import json
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from panter_description.errors import InputError
from panter_description.launching.settings import Arguments, Place
from panter_description.world import is_generated

VIEW = "drive.rviz"
"""In a vehicle's folder: its RViz view."""

_RECORD = "session.json"
# On loopback Cyclone DDS has room for ten processes, which two vehicles overrun.
_MORE_PARTICIPANTS = "<Discovery><MaxAutoParticipantIndex>60</MaxAutoParticipantIndex></Discovery>"


def network_environment() -> dict[str, str]:
    """Variables that keep Gazebo's traffic as apart, and as local, as the user keeps ROS's."""
    environment = {}
    domain = os.environ.get("ROS_DOMAIN_ID", "").lstrip("0")
    if domain:
        environment["IGN_PARTITION"] = f"{socket.gethostname()}:{getpass.getuser()}:{domain}"
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1":
        environment["IGN_IP"] = "127.0.0.1"
        environment["CYCLONEDDS_URI"] = _MORE_PARTICIPANTS
    return {name: os.environ.get(name, value) for name, value in environment.items()}


@dataclass(frozen=True)
class Session:
    folder: Path
    place: Place
    renders: bool
    """Whether this Gazebo can run cameras and lidars."""
    lock: IO[str] | None = None

    @classmethod
    def start(cls, arguments: Arguments, renders: bool) -> "Session":
        """Claim this Gazebo partition, until `close` or the end of the process."""
        place, folder = Place.parse(arguments), _folder()
        lock = _lock(folder)
        if lock is None:
            raise InputError(
                "a simulation is running already. End it, add a vehicle to it with "
                "spawn.launch.py, or start this one under another ROS_DOMAIN_ID and IGN_PARTITION."
            )
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        record = {name: arguments[name] for name in ("world", "surface", "seed", "step")}
        if not is_generated(record["world"]):
            record["world"] = str(Path(record["world"]).expanduser().absolute())
        (folder / _RECORD).write_text(json.dumps({"arguments": record, "renders": renders}))
        return cls(folder, place, renders, lock)

    @classmethod
    def join(cls) -> "Session":
        folder = _folder()
        lock = _lock(folder)
        if lock is not None or not (folder / _RECORD).exists():
            if lock is not None:
                lock.close()
            raise InputError(
                "no simulation is running here under this ROS_DOMAIN_ID. First start "
                "world.launch.py, velocity.launch.py or torque.launch.py."
            )
        record = json.loads((folder / _RECORD).read_text())
        return cls(folder, Place.parse(record["arguments"]), record["renders"])

    def view_of(self, model: str) -> Path:
        views = {path.parent.stem: path for path in self.folder.glob(f"*.vehicle/{VIEW}")}
        if model not in views:
            raise InputError(
                f'this world has no vehicle called "{model}". Give namespace:= one of these: '
                f"{', '.join(sorted(views)) or 'none yet, so start spawn.launch.py first'}."
            )
        return views[model]

    @contextmanager
    def new_vehicle(self, model: str) -> Iterator[Path]:
        """A folder for its files. Once they are written, the name is taken until Gazebo ends."""
        folder = self.folder / f"{model}.vehicle"
        try:
            folder.mkdir()
        except FileExistsError:
            raise InputError(
                f'this world has a vehicle called "{model}" already. '
                "Give the new one a name of its own, as in namespace:=rover_2."
            ) from None
        try:
            yield folder
        except BaseException:
            shutil.rmtree(folder)
            raise

    def close(self) -> None:
        if self.lock is not None and not self.lock.closed:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.lock.close()


def _folder() -> Path:
    base = Path(tempfile.gettempdir()) / f"panter-launch-{os.getuid()}"
    base.mkdir(mode=0o700, exist_ok=True)
    if base.lstat().st_uid != os.getuid():
        raise InputError(f"{base} belongs to another user. Set TMPDIR to a folder of your own.")
    partition = network_environment().get("IGN_PARTITION") or os.environ.get("IGN_PARTITION", "")
    return base / hashlib.sha256(os.fsencode(partition)).hexdigest()[:16]


def _lock(folder: Path) -> IO[str] | None:
    """The open lock file, or None if a launch holds it. A killed launch holds nothing."""
    file = folder.with_suffix(".lock").open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
