"""Panter, a 4x4 electric rescue vehicle, simulated in Gazebo Fortress. See doc/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from panter.errors import SimulationError
    from panter.terrain_import.terrain import load_terrain
    from panter.simulation import Simulation
    from panter.state import State
    from panter.tyre import load_tyre
    from panter_control.control.commands import Torque, Velocity
    from panter_common.errors import InputError, PanterWarning
    from panter_description.vehicle_file import load_vehicle

__all__ = [
    "InputError",
    "PanterWarning",
    "Simulation",
    "SimulationError",
    "State",
    "Torque",
    "Velocity",
    "load_terrain",
    "load_tyre",
    "load_vehicle",
]

# Each is imported when first used, so that `panter --help` waits for neither Gazebo nor NumPy.
_HOMES = {
    "InputError": "panter_common.errors",
    "PanterWarning": "panter_common.errors",
    "Simulation": "panter.simulation",
    "SimulationError": "panter.errors",
    "State": "panter.state",
    "Torque": "panter_control.control.commands",
    "Velocity": "panter_control.control.commands",
    "load_terrain": "panter.terrain_import.terrain",
    "load_tyre": "panter.tyre",
    "load_vehicle": "panter_description.vehicle_file",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'panter' has no attribute '{name}'")
        globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
        return globals()[name]
