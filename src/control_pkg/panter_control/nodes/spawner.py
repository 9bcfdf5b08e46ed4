"""The spawn_entity service. It runs the launch file that a user would run in another terminal."""

import collections
import itertools
import os
import shlex
import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from scipy.spatial.transform import Rotation
from simulation_interfaces.msg import Result
from simulation_interfaces.srv import SpawnEntity

from panter_common.errors import InputError, unknown_choice
from panter_common.names import MODEL, NAMESPACE
from panter_common.topics import MODES
from panter_control.nodes.gazebo_client import GazeboClient, RefusedError, checked_pose, refused_as
from panter_control.nodes.process import NodeProcess
from panter_description.extent import extent_of
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.placement import start_pose
from panter_worlds.running import session_folder
from panter_worlds.running_vehicles import BoundingBox, RunningVehicle
from panter_worlds.world import World

_CODES = SpawnEntity.Response
_URI_HELP = f'Give as uri "{MODEL}", "rescue", "lidar" or the absolute path of a vehicle file.'
_OTHER_FORMATS = (".sdf", ".urdf", ".xacro", ".usd", ".xml")


class _Launch:
    """A running spawn launch. Its output is copied to the screen of the world's launch."""

    def __init__(self, command: Sequence[str], name: str) -> None:
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            env={**os.environ, "PYTHONUNBUFFERED": "1"},
            # A launch can hang if a second SIGINT comes while it ends. In a session of its own it
            # does not get the terminal's Ctrl-C, but only the signal from `Spawner.close`.
            start_new_session=True,
        )
        self.ready = threading.Event()
        self.last_lines = collections.deque[str](maxlen=12)
        self.reader = threading.Thread(target=self._read, args=[name], daemon=True)
        self.reader.start()

    def _read(self, name: str) -> None:
        with self.process:
            for line in self.process.stdout or ():
                print(line, end="", flush=True)
                self.last_lines.append(line)
                if f"{name} is ready" in line:
                    self.ready.set()


class Spawner:
    def __init__(
        self, process: NodeProcess, gazebo: GazeboClient, world: Callable[[], World]
    ) -> None:
        self._ending, self._gazebo, self._world = process.ending, gazebo, world
        self._command = shlex.split(process.parameter("spawn_command", ""))
        self._launches: list[_Launch] = []

    def spawn(self, request: Any, response: Any) -> None:
        """Returns when the vehicle takes commands or, in a paused world, when it is there."""
        name, namespace = self._names(request)
        file, mode = _file_and_mode(request)
        with refused_as(_CODES.RESOURCE_PARSE_ERROR):
            vehicle = load_vehicle(file or None)
        arguments = {"namespace": namespace, "vehicle": file, "mode": mode}
        arguments |= self._start(name, vehicle, request.initial_pose)
        words = [f"{key}:={value}" for key, value in arguments.items() if value]
        launch = _Launch([*self._command, *words], name)
        self._launches = [each for each in self._launches if each.reader.is_alive()] + [launch]
        while not launch.ready.wait(0.3):
            if self._ending.is_set() or not launch.reader.is_alive():
                raise RefusedError(Result.RESULT_OPERATION_FAILED, "".join(launch.last_lines))
            if self._gazebo.is_paused() and name in self._gazebo.models():
                break
        response.entity_name = name

    def close(self) -> None:
        for launch in self._launches:
            launch.process.send_signal(signal.SIGINT)
        for launch in self._launches:
            launch.reader.join()

    def _names(self, request: Any) -> tuple[str, str]:
        """Returns the model's name and the namespace, which are equal unless it has none."""
        namespace = request.entity_namespace.strip("/")
        name = request.name or namespace or (MODEL if request.allow_renaming else "")
        if not NAMESPACE.fullmatch(name):
            raise RefusedError(
                _CODES.NAME_INVALID,
                f'The name "{name}" must start with a letter and hold only letters, digits and '
                "single underscores, as rover_2 does.",
            )
        if namespace not in ("", name):
            raise RefusedError(
                _CODES.NAMESPACE_INVALID,
                f'A vehicle\'s namespace is its name. Give "{name}", or leave it empty.',
            )
        taken = self._gazebo.models()
        if name in taken and not request.allow_renaming:
            raise RefusedError(
                _CODES.NAME_NOT_UNIQUE,
                f'The world has a model called "{name}" already. Delete it, or give another name.',
            )
        candidates = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
        name = next(each for each in candidates if each not in taken)
        return name, "" if name == MODEL and not namespace else name

    def _start(self, name: str, vehicle: Vehicle, pose: Any) -> dict[str, str]:
        """Returns the launch arguments of the pose. The ground decides the roll and the pitch."""
        (x, y, z), quaternion = checked_pose(pose.header, pose.pose, _CODES.INVALID_POSE)
        yaw = float(Rotation.from_quat(quaternion).as_euler("xyz")[2])
        with refused_as(_CODES.INVALID_POSE):
            height = start_pose(vehicle.stance, self._world(), (x, y, yaw, z))[2]
            box = BoundingBox(*extent_of(vehicle), (x, y, height, yaw))
            RunningVehicle(session_folder(), name).check_room(box, is_start=True)
        return {"x": repr(x), "y": repr(y), "z": repr(z), "yaw": repr(yaw)}


def _file_and_mode(request: Any) -> tuple[str, str]:
    """Reads a uri such as rescue?mode=torque. For the stock vehicle the file is ""."""
    if not request.uri:
        unsupported = Result.RESULT_FEATURE_UNSUPPORTED
        raise RefusedError(
            unsupported if request.resource_string else _CODES.NO_RESOURCE, _URI_HELP
        )
    file, _, mode = request.uri.partition("?mode=")
    if file.startswith("file://"):
        file = unquote(file.removeprefix("file://"))
    if "://" in file or file.lower().endswith(_OTHER_FORMATS):
        raise RefusedError(
            _CODES.UNSUPPORTED_FORMAT,
            f"This service spawns vehicles. {_URI_HELP} For any other model, use: "
            "ros2 run ros_gz_sim create",
        )
    with refused_as(_CODES.RESOURCE_PARSE_ERROR):
        if mode not in ("", *MODES):
            raise InputError(unknown_choice("mode", mode, MODES))
    return "" if file == MODEL else file, mode
