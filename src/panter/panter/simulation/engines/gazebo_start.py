"""Starts a vehicle in Gazebo."""

import tempfile
import xml.etree.ElementTree as ET
from contextlib import ExitStack, nullcontext
from pathlib import Path

from panter.errors import SimulationError
from panter.simulation.engines import window
from panter.simulation.engines.gazebo import (
    engine,
    private_network,
    server_environment,
    wait_for_discovery,
)
from panter.simulation.engines.scene import scene_sdf
from panter.simulation.engines.setup import Setup
from panter_common import names
from panter_common.errors import InputError
from panter_common.geometry import Pose
from panter_common.networking.loopback import new_sockets_on_loopback
from panter_description.export.model_settings import MODEL_NAMES
from panter_worlds.ground_settings import ground_settings
from panter_worlds.sdf.world_sdf import resource_paths


def gazebo_stepper(setup: Setup, pose: Pose, gui: bool, resources: ExitStack) -> engine.Stepper:
    """Returns a stepper that has run the first control period of its settling.

    The window and its files are added to `resources`, which must outlive the stepper.
    """
    if gui:
        window.check_window_can_open()
    world, surface = setup.world, setup.surface
    variables = server_environment(resource_paths(world), has_window=gui)
    # Only a window, or the models and systems of a user's own world, need a whole server.
    with_server = gui or world.sdf_file is not None
    with ExitStack() as loading:
        # Only a window reads the files after the start.
        folder_owner = resources if gui else loading
        folder = Path(folder_owner.enter_context(tempfile.TemporaryDirectory(prefix="panter-")))
        settings = {
            "vehicle": setup.vehicle_settings(),
            "ground": ground_settings(world, surface, folder),
            "names": MODEL_NAMES,
        }
        sdf = scene_sdf(
            setup.vehicle,
            world,
            surface,
            folder,
            pose=pose,
            step=setup.step,
            gui=gui,
            on_stand=setup.on_stand,
        )
        if with_server:
            loading.enter_context(private_network(variables))
        try:
            with new_sockets_on_loopback() if with_server else nullcontext():
                stepper = engine.Stepper(sdf, with_server, names.MODEL, settings)
        except RuntimeError as error:
            if downloads := world.sdf_ground.downloads:
                raise InputError(
                    f"{world.sdf_file}: Gazebo could not load it. It needs {downloads[0]}, which "
                    "is not downloaded. Check the address and the network, or point to a copy on "
                    "disk."
                ) from None
            raise SimulationError(f"{world.name}: {error}.") from None
        if with_server:
            wait_for_discovery()
        # The first step loads the meshes, and opens a server's topics.
        stepper.settle_one_period()
    # Gazebo would keep each terrain's mesh for ever, although the physics engine has copied it.
    if world.sdf_file is None:
        for mesh in ET.fromstring(sdf).iterfind(".//collision/geometry/mesh/uri"):
            engine.forget_mesh(mesh.text or "")
    if gui:
        resources.callback(window.close_window, window.open_window(variables))
    return stepper
