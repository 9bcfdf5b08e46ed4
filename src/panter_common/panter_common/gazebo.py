"""The names, variables and commands that differ between the releases of Gazebo.

`GAZEBO` is the release that the simulator was built against. No other code asks which one that is.
"""

from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True)
class Release:
    title: str
    conda_package: str
    command: tuple[str, ...]
    """It starts the simulator. Its first word is the program for topics and services too."""
    variable_prefix: str
    resource_path_variable: str
    plugin_path_variable: str
    home_folder: str
    """This folder in the user's home holds the models that Gazebo has downloaded."""
    library_prefix: str
    namespace: str
    message_package: str
    gui_plugin_folder: str
    gui_settings_tag: str
    window_title: str
    has_scene_3d: bool
    """Whether one plugin, GzScene3D, draws the window's 3D view and follows a model."""

    @property
    def program(self) -> str:
        return self.command[0]

    def variable(self, name: str) -> str:
        """Returns the full name of an environment variable, such as IGN_IP for "IP"."""
        return f"{self.variable_prefix}_{name}"

    def system(self, library: str, name: str) -> dict[str, str]:
        """Returns the attributes of the <plugin> that loads one of Gazebo's own systems."""
        return {
            "filename": f"{self.library_prefix}-{library}-system",
            "name": f"{self.namespace}::systems::{name}",
        }


RELEASES = {
    "fortress": Release(
        title="Gazebo Fortress",
        conda_package="libignition-gazebo6",
        command=("ign", "gazebo", "--force-version", "6"),
        variable_prefix="IGN",
        resource_path_variable="IGN_GAZEBO_RESOURCE_PATH",
        plugin_path_variable="IGN_GAZEBO_SYSTEM_PLUGIN_PATH",
        home_folder=".ignition",
        library_prefix="ignition-gazebo",
        namespace="ignition::gazebo",
        message_package="ignition.msgs",
        gui_plugin_folder="lib/ign-gazebo-6/plugins/gui",
        gui_settings_tag="ignition-gui",
        window_title="Gazebo",
        has_scene_3d=True,
    ),
    "harmonic": Release(
        title="Gazebo Harmonic",
        conda_package="libgz-sim8",
        command=("gz", "sim", "--force-version", "8"),
        variable_prefix="GZ",
        resource_path_variable="GZ_SIM_RESOURCE_PATH",
        plugin_path_variable="GZ_SIM_SYSTEM_PLUGIN_PATH",
        home_folder=".gz",
        library_prefix="gz-sim",
        namespace="gz::sim",
        message_package="gz.msgs",
        gui_plugin_folder="lib/gz-sim-8/plugins/gui",
        gui_settings_tag="gz-gui",
        window_title="Gazebo Sim",
        has_scene_3d=False,
    ),
}


def _built_release() -> Release:
    try:
        return RELEASES[import_module("panter_gazebo_release").NAME]
    except ModuleNotFoundError:
        # The simulator was built without Gazebo. Its messages then name the default release.
        return RELEASES["fortress"]


GAZEBO = _built_release()
