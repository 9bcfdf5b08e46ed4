"""The vehicles of the running simulation: which names are in use, and where each vehicle is.

Each vehicle has a folder, NAME.vehicle, in the simulation's folder. Its launch holds a lock on
NAME.lock for as long as its nodes run, and writes `start.json`. Gazebo writes `pose.txt` while it
has the model. It then writes `removed.txt`, which holds the cause if a plugin failed to load.
"""

import cmath
import dataclasses
import fcntl
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from panter_common.errors import InputError
from panter_worlds.placement import Stance

_START, _POSE, _REMOVED = "start.json", "pose.txt", "removed.txt"


@dataclass(frozen=True)
class BoundingBox:
    """The upright box around a vehicle. The lengths (m) are measured from base_footprint."""

    rear: float
    front: float
    half_width: float
    height: float
    pose: Sequence[float] = (0.0, 0.0, 0.0, 0.0)  # x, y, z, yaw

    def at(self, pose: Sequence[float]) -> "BoundingBox":
        return dataclasses.replace(self, pose=pose)

    def overlaps(self, other: "BoundingBox") -> bool:
        """Returns whether the boxes intersect, by the separating axis theorem."""
        if not -other.height < other.pose[2] - self.pose[2] < self.height:
            return False
        for yaw in (self.pose[3], other.pose[3]):
            for axis in (cmath.rect(1, yaw), 1j * cmath.rect(1, yaw)):
                ours, theirs = self.projected_on(axis), other.projected_on(axis)
                if max(ours) <= min(theirs) or max(theirs) <= min(ours):
                    return False
        return True

    def projected_on(self, axis: complex) -> list[float]:
        """Returns the coordinates of the four corners along a horizontal unit vector."""
        x, y, _, yaw = self.pose
        return [
            ((complex(x, y) + complex(ahead, left) * cmath.rect(1, yaw)) / axis).real
            for ahead in (self.rear, self.front)
            for left in (-self.half_width, self.half_width)
        ]


@dataclass(frozen=True)
class RunningVehicle:
    session_folder: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.session_folder / f"{self.name}.vehicle"

    @property
    def is_in_gazebo(self) -> bool:
        return (self.folder / _POSE).exists()

    @property
    def is_removed(self) -> bool:
        return (self.folder / _REMOVED).exists()

    @property
    def is_present(self) -> bool:
        """Whether its launch is running, and Gazebo has its model or is about to get it."""
        return (self.folder / _START).exists() and not self.is_removed and is_locked(self.folder)

    @property
    def failure(self) -> str:
        """Why Gazebo could not run this vehicle, or an empty text."""
        return (self.folder / _REMOVED).read_text(errors="replace") if self.is_removed else ""

    @property
    def stance(self) -> Stance:
        hubs, radius, wheels_are_solid = json.loads((self.folder / _START).read_text())["stance"]
        return tuple(map(tuple, hubs)), radius, wheels_are_solid

    @property
    def start_box(self) -> BoundingBox:
        return BoundingBox(**json.loads((self.folder / _START).read_text())["box"])

    @property
    def box(self) -> BoundingBox:
        """Its bounding box, at a pose that is at most 0.1 s old."""
        words = (self.folder / _POSE).read_text().split() if self.is_in_gazebo else []
        return self.start_box.at(list(map(float, words))) if words else self.start_box

    def write_start(self, stance: Stance, box: BoundingBox) -> None:
        partial = (self.folder / _START).with_suffix(".partial")
        partial.write_text(json.dumps({"stance": stance, "box": dataclasses.asdict(box)}))
        partial.replace(self.folder / _START)

    def check_room(self, box: BoundingBox, *, is_start: bool) -> None:
        """Raises InputError if the box overlaps another vehicle.

        A start must also be clear of the other starts, because a reset returns every vehicle to its
        start.
        """
        for other in running_vehicles(self.session_folder):
            if other.name == self.name:
                continue
            if box.overlaps(other.box):
                obstacle, cause = other.box, "stands there"
            elif is_start and box.overlaps(other.start_box):
                obstacle, cause = other.start_box, "started there, and a reset puts it back"
            else:
                continue
            raise InputError(
                f'"{self.name}" would be inside "{other.name}", which {cause} (x = '
                f"{obstacle.pose[0]:.1f} m, y = {obstacle.pose[1]:.1f} m). Give it a place of its "
                "own, with another x or y."
            )


def running_vehicles(session_folder: Path) -> list[RunningVehicle]:
    folders = sorted(session_folder.glob("*.vehicle"))
    vehicles = [RunningVehicle(session_folder, folder.stem) for folder in folders]
    return [vehicle for vehicle in vehicles if vehicle.is_present]


def is_locked(folder: Path) -> bool:
    """Returns whether a launch holds this folder's lock."""
    try:
        with folder.with_suffix(".lock").open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
