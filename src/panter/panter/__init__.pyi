from .aliases import InputError, PanterWarning, Torque, Velocity, load_vehicle
from .batch import Batch
from .errors import SimulationError
from .simulation import Simulation
from .state import State
from .terrain_import.terrain import load_terrain
from .tyre import load_tyre

__all__ = [
    "Batch",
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
