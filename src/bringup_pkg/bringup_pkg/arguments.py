"""The launch arguments, and a launch description that checks them before any process starts."""

import difflib
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.logging import get_logger

from bringup_pkg.preparation.settings import Arguments
from launch import Action, LaunchContext, LaunchDescription
from panter_common import launch_screen
from panter_common.errors import InputError, PanterWarning, unknown_choice
from panter_common.names import DEFAULT_STEP, DEFAULT_SURFACE, SURFACES
from panter_common.networking import launch_actions
from panter_common.topics import COMMAND_TIMEOUT, MODES
from panter_worlds.world import WORLD_NAMES

# It maps each argument's name to its default value and its description.
ArgumentTable = Mapping[str, tuple[object, str]]

WORLD: ArgumentTable = {
    "world": (
        "rough",
        f"{', '.join(WORLD_NAMES)}, or an SDF world, a world folder or an elevation file",
    ),
    "surface": (
        "",
        f"{', '.join(SURFACES)}; by default a world folder's own, or {DEFAULT_SURFACE}",
    ),
    "gui": ("true", "Open the Gazebo window"),
    "paused": ("false", "Start paused, and wait for Play"),
    "step": (DEFAULT_STEP, "Physics step (s); it must divide 0.01"),
    "real_time_factor": (1, "Simulated seconds per real second; 0 is as fast as possible"),
    "seed": (0, "Seed of the generated world and of the sensors' noise"),
}
VEHICLE: ArgumentTable = {
    "vehicle": ("", "A vehicle file, or rescue; by default the stock Panter"),
    "x": ("", "Start position (m); by default the world's own"),
    "y": ("", "Start position (m); by default the world's own"),
    "z": ("", "Height to start at (m); by default on the ground, or on its lowest floor"),
    "yaw": ("", "Start heading (rad); by default the world's own"),
    "namespace": ("", "Namespace of this vehicle's topics, frames and controllers"),
    "command_timeout": (COMMAND_TIMEOUT, "Brake after this long with no command (s); 0 never does"),
    "odom_tf": ("true", "Publish the transform from odom to base_footprint"),
    "map_tf": ("true", "Publish the true transform from map to odom, unless another node does"),
    "rviz": ("true", "Open RViz"),
    "rviz_config": ("", "An RViz view of your own; by default one that fits the vehicle"),
    "teleop": ("true", "Open the keyboard teleop in xterm"),
}
NAVIGATION: ArgumentTable = {
    "vehicle": (
        "lidar",
        "A vehicle file, or rescue; by default the stock Panter with its lidar on",
    ),
    "odom_tf": ("false", "The filter publishes this transform"),
    "map_tf": ("false", "The filter publishes this transform"),
    "speed": ("", "Maximum speed (m/s); by default what the steering and the grip allow"),
    "map_size": (200, "Side (m) of Nav2's square map, which is centred on the start"),
}
CAN: ArgumentTable = {
    "command_timeout": (0, "It must be 0: a drive holds its last demand"),
    "teleop": ("true", "Open the keyboard remote and the drives' panel in xterm"),
    "interface": ("socketcan", "One of python-can's interfaces"),
    "channel": ("can0", "The link's name, or a serial port"),
    "allow_hardware": ("false", "Use a real bus; be sure that no vehicle is on it"),
}
IDEAL: ArgumentTable = {
    "ideal": ("false", "Drive by Gazebo's AckermannSteering, with no motor model")
}
MODE: ArgumentTable = {"mode": ("velocity", ", ".join(MODES))}


def description(
    file: str, table: ArgumentTable, actions: Callable[[Arguments], Sequence[Action]]
) -> LaunchDescription:
    """Returns a launch that declares the arguments in `table`, and starts what `actions` returns.

    `file` is the launch file's path. If `actions` raises an error, no process starts.
    """

    def start(context: LaunchContext) -> Sequence[Action]:
        launch_screen.install_filter(context)
        launch_actions.configure()
        # If another launch file includes this one, an unknown argument may belong to that file.
        if any(Path(word).name == Path(file).name for word in sys.argv):
            _check_names(context.launch_configurations, table)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default", PanterWarning)
            result = actions({name: context.launch_configurations[name] for name in table})
        for warning in caught:
            get_logger("panter").warning(str(warning.message))
        return result

    declarations = [
        DeclareLaunchArgument(name, default_value=str(default), description=text)
        for name, (default, text) in table.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def _check_names(given: Mapping[str, object], table: ArgumentTable) -> None:
    """Refuses an unknown argument that looks like a typing mistake, and warns of any other."""
    typed = {word.partition(":=")[0] for word in sys.argv}
    for name in sorted(typed & given.keys() - table.keys()):
        message = unknown_choice("launch argument", name, table)
        if difflib.get_close_matches(name.lower(), table, cutoff=0.7):
            raise InputError(message)
        get_logger("panter").warning(f"Ignoring the {message}")
