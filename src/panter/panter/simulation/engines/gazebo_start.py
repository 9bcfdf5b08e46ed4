"""Set the vehicle down in Gazebo."""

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
from panter_worlds.ground_settings import ground_values
from panter_worlds.sdf.world_sdf import resource_paths


def gazebo_stepper(setup: Setup, place: Pose, gui: bool, resources: ExitStack) -> engine.Stepper:
    """Lowered for one period. `resources` takes what must last as long as it does."""
    if gui:
        window.check_window_can_open()
    world, surface = setup.world, setup.surface
    variables = server_environment(resource_paths(world), has_window=gui)
    # Only a window, or the models and systems of a user's own world, need a whole server.
    served = gui or world.sdf_file is not None
    with ExitStack() as loading:
        # Only a window reads the files after the start.
        keeper = resources if gui else loading
        folder = Path(keeper.enter_context(tempfile.TemporaryDirectory(prefix="panter-")))
        values = setup.plant_values() | ground_values(world, surface, folder)
        scene = (setup.vehicle, world, surface, folder)
        sdf = scene_sdf(*scene, pose=place, step=setup.step, gui=gui, on_stand=setup.on_stand)
        if served:
            loading.enter_context(private_network(variables))
        try:
            with new_sockets_on_loopback() if served else nullcontext():
                stepper = engine.Stepper(sdf, served, names.MODEL, values)
        except RuntimeError as error:
            for address in world.sdf_ground.downloads[:1]:
                raise InputError(
                    f"{world.sdf_file}: Gazebo could not load it. It needs {address}, which is not "
                    "downloaded. Check the address and the network, or point to a copy on disk."
                ) from None
            raise SimulationError(f"{world.name}: {error}.") from None
        if served:
            wait_for_discovery()
        # The first step loads the meshes, and opens a server's topics.
        stepper.lower()
    # Gazebo would keep each terrain's mesh for ever, though the engine has its own copy by now.
    if world.sdf_file is None:
        for mesh in ET.fromstring(sdf).iterfind(".//collision/geometry/mesh/uri"):
            engine.forget_mesh(mesh.text or "")
    if gui:
        resources.callback(window.close_window, window.open_window(variables))
    return stepper
