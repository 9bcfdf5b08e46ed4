"""Gazebo with no physics, in which the vehicle is put where the recording has it."""

import tempfile
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from panter.errors import SimulationError
from panter.replay.motion import Motion, Place, link_places
from panter.simulation.engines.gazebo import (
    engine,
    private_network,
    server_environment,
    wait_for_discovery,
)
from panter_common.meshes.elements import element
from panter_common.names import MODEL
from panter_common.networking.loopback import new_sockets_on_loopback
from panter_description.export.urdf import robot_urdf
from panter_description.vehicle import Vehicle
from panter_worlds.sdf.world_sdf import resource_paths, world_sdf
from panter_worlds.world import World

FRAME = 0.04  # s
SIZE = (960, 540)

_CAMERA = "film"
# The renderer starts in its own time, and a step before that gives no picture.
_PATIENCE, _MOST_TRIES = 2.0, 60


class Stage:
    """`resources` takes what must last as long as it does."""

    def __init__(
        self,
        motion: Motion,
        vehicle: Vehicle,
        world: World,
        surface: str,
        resources: ExitStack,
        *,
        films: bool,
    ) -> None:
        self._motion = motion
        self.variables = server_environment(resource_paths(world), has_window=not films)
        folder = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="panter-")))
        x, y, z, _, _, yaw = motion.place(0.0)
        root = world_sdf(
            world,
            vehicle.peak_frictions,
            surface,
            folder,
            step=FRAME,
            real_time_factor=0,
            scenery=True,
            solid_ground=False,
            systems=("sensors",) if films else ("scene_broadcaster",),
            pose=(x, y, yaw, z),
        )
        body = root.findall("world")[0]
        for plugin in body.findall("plugin"):
            if not plugin.get("name", "").endswith("Sensors" if films else "SceneBroadcaster"):
                body.remove(plugin)
        self._urdf = robot_urdf(vehicle, folder, visuals=True, surface=surface)
        model = engine.urdf_to_sdf(ET.tostring(self._urdf, encoding="unicode"))
        body.extend([ET.fromstring(model).findall("model")[0], *[_camera()] * films])
        resources.enter_context(private_network(self.variables))
        try:
            with new_sockets_on_loopback():
                self._stage = engine.Stage(
                    ET.tostring(root, encoding="unicode"), f"/{_CAMERA}" * films
                )
        except RuntimeError as error:
            raise SimulationError(f"{world.name}: {error}.") from None
        resources.callback(delattr, self, "_stage")
        wait_for_discovery()

    def show(self, time: float, others: Mapping[str, Mapping[str, Place]] | None = None) -> None:
        links = link_places(self._urdf, self._motion.joints(time))
        self._stage.show({MODEL: {"": self._motion.place(time), **links}, **(others or {})})

    def picture(self, time: float, camera: Place) -> bytes:
        """In RGB."""
        for _ in range(_MOST_TRIES):
            self.show(time, {_CAMERA: {"": camera}})
            if picture := self._stage.picture(_PATIENCE):
                return picture
        raise SimulationError("Gazebo's camera gives no picture. `panter doctor` may say why.")


def _camera() -> ET.Element:
    lens = {
        "horizontal_fov": 1.0,
        "image": {"width": SIZE[0], "height": SIZE[1], "format": "R8G8B8"},
        "clip": {"near": 0.1, "far": 2000},
    }
    settings = {"topic": _CAMERA, "always_on": True, "update_rate": 1 / FRAME, "camera": lens}
    model, link = element("model", name=_CAMERA), element("link", name="link")
    link.append(element("sensor", settings, name=_CAMERA, type="camera"))
    model.append(link)
    return model
