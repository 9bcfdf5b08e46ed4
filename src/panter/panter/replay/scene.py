"""Runs Gazebo without physics, and puts the vehicle in the poses that a recording gives."""

import tempfile
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from panter.errors import SimulationError
from panter.replay.motion import Pose6D, RecordedMotion, link_poses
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

FRAME_PERIOD = 0.04  # s
IMAGE_SIZE = (960, 540)

_CAMERA = "film"
# Among the poses of a model's links, this key has the pose of the whole model in the world.
_WHOLE_MODEL = ""
# The renderer starts in the background, and gives no image until it is ready. So each frame is
# tried several times, with this timeout (s).
_FRAME_TIMEOUT, _MAX_ATTEMPTS = 2.0, 60


class ReplayScene:
    """A Gazebo world that shows the recorded motion. Closing `resources` closes the world."""

    def __init__(
        self,
        motion: RecordedMotion,
        vehicle: Vehicle,
        world: World,
        surface: str,
        resources: ExitStack,
        *,
        is_filming: bool,
    ) -> None:
        self._motion = motion
        self.environment = server_environment(resource_paths(world), has_window=not is_filming)
        """The environment variables of this Gazebo server. A window needs them to find it."""
        folder = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="panter-")))
        x, y, z, _, _, yaw = motion.pose(0.0)
        root = world_sdf(
            world,
            vehicle.peak_frictions,
            surface,
            folder,
            step=FRAME_PERIOD,
            real_time_factor=0,
            scenery=True,
            solid_ground=False,
            systems=("sensors",) if is_filming else ("scene_broadcaster",),
            pose=(x, y, yaw, z),  # A start pose has z last, because z is optional.
            has_controls=False,
        )
        world_element = root.findall("world")[0]
        for plugin in world_element.findall("plugin"):
            if not plugin.get("name", "").endswith("Sensors" if is_filming else "SceneBroadcaster"):
                world_element.remove(plugin)
        self._urdf = robot_urdf(vehicle, folder, visuals=True, surface=surface)
        model = engine.urdf_to_sdf(ET.tostring(self._urdf, encoding="unicode"))
        world_element.append(ET.fromstring(model).findall("model")[0])
        if is_filming:
            world_element.append(_camera())
        camera_topic = f"/{_CAMERA}" if is_filming else ""
        resources.enter_context(private_network(self.environment))
        try:
            with new_sockets_on_loopback():
                # A Stage is a Gazebo server in this process, whose models we move by setting poses.
                self._stage = engine.Stage(ET.tostring(root, encoding="unicode"), camera_topic)
        except RuntimeError as error:
            raise SimulationError(f"{world.name}: {error}.") from None
        resources.callback(self._stop_server)
        wait_for_discovery()

    def _stop_server(self) -> None:
        # A Stage has no method to close it. Its server stops when the last reference is deleted.
        del self._stage

    def show(self, time: float, others: Mapping[str, Mapping[str, Pose6D]] | None = None) -> None:
        """Moves the vehicle to its pose at `time`. `others` has other models' link poses."""
        links = link_poses(self._urdf, self._motion.joints(time))
        self._stage.show(
            {MODEL: {_WHOLE_MODEL: self._motion.pose(time), **links}, **(others or {})}
        )

    def render(self, time: float, camera: Pose6D) -> bytes:
        """Returns the RGB pixels that a camera at this pose sees at `time`."""
        for _ in range(_MAX_ATTEMPTS):
            self.show(time, {_CAMERA: {_WHOLE_MODEL: camera}})
            if pixels := self._stage.picture(_FRAME_TIMEOUT):
                return pixels
        raise SimulationError("Gazebo's camera gives no picture. `panter doctor` may say why.")


def _camera() -> ET.Element:
    camera = {
        "horizontal_fov": 1.0,
        "image": {"width": IMAGE_SIZE[0], "height": IMAGE_SIZE[1], "format": "R8G8B8"},
        "clip": {"near": 0.1, "far": 2000},
    }
    settings = {
        "topic": _CAMERA,
        "always_on": True,
        "update_rate": 1 / FRAME_PERIOD,
        "camera": camera,
    }
    model, link = element("model", name=_CAMERA), element("link", name="link")
    link.append(element("sensor", settings, name=_CAMERA, type="camera"))
    model.append(link)
    return model
