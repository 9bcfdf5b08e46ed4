"""The running simulation's folder, which holds the files of its world and of each vehicle."""

import json
import shutil
import time
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from bringup_pkg.preparation.settings import Arguments, WorldSettings
from panter_common.errors import InputError
from panter_common.gazebo import GAZEBO
from panter_worlds.running import RECORD, running_record, session_folder, try_lock
from panter_worlds.running_vehicles import RunningVehicle, is_locked, running_vehicles
from panter_worlds.world import is_generated

VIEW = "drive.rviz"
"""The name of the RViz configuration file in each vehicle's folder."""
# A spawn waits this long (s) for a removed vehicle to release its name.
_REMOVAL_TIMEOUT = 30.0


@dataclass(frozen=True)
class Session:
    """One launch's access to the running simulation. File locks show which launches still run."""

    folder: Path
    world_settings: WorldSettings
    renders: bool
    """Whether this Gazebo can run cameras and lidars."""
    lock: IO[str] | None = None
    vehicle_locks: dict[str, IO[str]] = field(default_factory=dict)

    @classmethod
    def start(cls, arguments: Arguments, renders: bool) -> "Session":
        """Starts a simulation's folder, and locks it until `close` or the end of the process."""
        settings, folder = WorldSettings.parse(arguments), session_folder()
        lock = try_lock(folder)
        if lock is None:
            raise InputError(
                "a simulation is running already. End it, add a vehicle to it with "
                "spawn.launch.py, or start this one under another ROS_DOMAIN_ID and "
                f"{GAZEBO.variable('PARTITION')}."
            )
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        record = {name: arguments[name] for name in ("world", "surface", "seed", "step")}
        record["surface"] = settings.surface
        if not is_generated(record["world"]):
            record["world"] = str(Path(record["world"]).expanduser().absolute())
        (folder / RECORD).write_text(json.dumps({**record, "renders": renders}))
        return cls(folder, settings, renders, lock)

    @classmethod
    def join(cls) -> "Session":
        """Returns the session of the simulation that another launch has started."""
        record = running_record()
        return cls(session_folder(), WorldSettings.parse(record), record["renders"])

    @property
    def owns_world(self) -> bool:
        return self.lock is not None

    @property
    def world_file(self) -> Path:
        return self.folder / "world.sdf"

    def gazebo_world_name(self) -> str:
        """Returns the world's name in Gazebo's topics. The world's file must have been written."""
        return ET.parse(self.world_file).findall("world")[0].attrib["name"]

    def vehicle(self, model: str) -> RunningVehicle:
        return RunningVehicle(self.folder, model)

    def has_world_ended(self, model: str) -> bool:
        """Returns whether the world that this vehicle was spawned into has ended."""
        return not (is_locked(self.folder) and self.vehicle(model).folder.exists())

    def view_of(self, model: str) -> Path:
        views = {each.name: each.folder / VIEW for each in running_vehicles(self.folder)}
        if model not in views:
            raise InputError(
                f'this world has no vehicle called "{model}". Give namespace:= one of these: '
                f"{', '.join(sorted(views)) or 'none yet, so start spawn.launch.py first'}."
            )
        return views[model]

    @contextmanager
    def new_vehicle(self, model: str) -> Iterator[Path]:
        """Yields the vehicle's empty folder, and locks its name until `release` or `close`."""
        vehicle = self.vehicle(model)
        self.vehicle_locks[model] = _claim(vehicle)
        try:
            shutil.rmtree(vehicle.folder, ignore_errors=True)
            vehicle.folder.mkdir()
            yield vehicle.folder
        except BaseException:
            shutil.rmtree(vehicle.folder, ignore_errors=True)
            self.release(model)
            raise

    def release(self, model: str) -> None:
        """Frees the name. Gazebo then removes the model, if it still has it."""
        if lock := self.vehicle_locks.pop(model, None):
            lock.close()

    def close(self) -> None:
        if self.lock is not None and not self.lock.closed:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.lock.close()
        for model in list(self.vehicle_locks):
            self.release(model)


def _claim(vehicle: RunningVehicle) -> IO[str]:
    """Returns the name's lock. If a vehicle of that name is being removed, it waits for that."""
    deadline = time.monotonic() + _REMOVAL_TIMEOUT
    while not vehicle.is_present and time.monotonic() < deadline:
        if not vehicle.is_in_gazebo and (lock := try_lock(vehicle.folder)):
            return lock
        time.sleep(0.1)
    raise InputError(
        f'this world has a vehicle called "{vehicle.name}" already. '
        "Give the new one a name of its own, as in namespace:=rover_2."
    )
