"""Parses the text of the launch arguments into checked values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from panter_common.errors import InputError, prefix_errors, unknown_choice
from panter_common.files.text import parse_number
from panter_common.names import MODEL, NAMESPACE, check_seed, check_step, check_surface_name
from panter_common.topics import MODES
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.world import World, load_world

Arguments = Mapping[str, str]

_FLAGS = {"true": True, "false": False, "1": True, "0": False}


@dataclass(frozen=True)
class WorldSettings:
    """The settings that all the vehicles of one simulation share."""

    world: World
    surface: str
    seed: int
    step: float

    @classmethod
    def parse(cls, arguments: Arguments) -> "WorldSettings":
        text = arguments["seed"]
        seed = check_seed(int(text) if text.isdecimal() else text)
        world = load_world(arguments["world"], seed)
        return cls(
            world,
            check_surface_name(arguments["surface"] or world.default_surface),
            seed,
            check_step(number(arguments, "step")),
        )


@dataclass(frozen=True)
class SpawnSettings:
    """The settings of one vehicle in a simulation."""

    vehicle: Vehicle
    vehicle_file: str
    mode: str
    namespace: str
    pose: tuple[float, ...]  # x, y (m), yaw (rad), and z (m) if the user gave it
    command_timeout: float
    odom_tf: bool
    map_tf: bool = True

    @classmethod
    def parse(cls, arguments: Arguments, world: World) -> "SpawnSettings":
        if arguments["mode"] not in MODES:
            raise InputError(unknown_choice("mode", arguments["mode"], MODES))
        namespace = arguments["namespace"].strip("/")
        if namespace and not NAMESPACE.fullmatch(namespace):
            raise InputError(
                f"namespace:={arguments['namespace']} must start with a letter and hold only "
                "letters, digits and single underscores, as in namespace:=rover_2."
            )
        pose = [
            number(arguments, name) if arguments[name] else default
            for name, default in zip(("x", "y", "yaw"), world.start, strict=True)
        ]
        if arguments["z"]:
            pose.append(number(arguments, "z"))
        return cls(
            load_vehicle(arguments["vehicle"] or None),
            arguments["vehicle"],
            arguments["mode"],
            namespace,
            tuple(pose),
            number(arguments, "command_timeout", minimum=0.0),
            flag(arguments, "odom_tf"),
            flag({"map_tf": "true", **arguments}, "map_tf"),
        )

    @property
    def model(self) -> str:
        """The vehicle's name in Gazebo."""
        return self.namespace or MODEL

    @property
    def frame_prefix(self) -> str:
        return f"{self.namespace}/" if self.namespace else ""


def flag(arguments: Arguments, name: str) -> bool:
    text = arguments[name]
    if text.lower() not in _FLAGS:
        raise InputError(f"{name}:={text} must be true or false.")
    return _FLAGS[text.lower()]


def number(arguments: Arguments, name: str, minimum: float = -math.inf) -> float:
    """Returns the argument as a finite number. It may have a decimal comma or a decimal point."""
    text = arguments[name]
    with prefix_errors(f"{name}:={text}"):
        value = parse_number(text)
    if value < minimum:
        raise InputError(f"{name}:={text} must be {minimum:g} or more.")
    return value
