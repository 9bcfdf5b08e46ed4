"""The running simulation's folder, which holds the files of its world and of each vehicle."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from bringup_pkg.preparation.settings import Arguments, Place
from panter_common.errors import InputError
from panter_worlds.running import RECORD, locked, running_record, session_folder
from panter_worlds.world import is_generated

VIEW = "drive.rviz"
"""In a vehicle's folder: its RViz view."""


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
        place, folder = Place.parse(arguments), session_folder()
        lock = locked(folder)
        if lock is None:
            raise InputError(
                "a simulation is running already. End it, add a vehicle to it with "
                "spawn.launch.py, or start this one under another ROS_DOMAIN_ID and IGN_PARTITION."
            )
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        record = {name: arguments[name] for name in ("world", "surface", "seed", "step")}
        record["surface"] = place.surface
        if not is_generated(record["world"]):
            record["world"] = str(Path(record["world"]).expanduser().absolute())
        (folder / RECORD).write_text(json.dumps({**record, "renders": renders}))
        return cls(folder, place, renders, lock)

    @classmethod
    def join(cls) -> "Session":
        record = running_record()
        return cls(session_folder(), Place.parse(record), record["renders"])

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
