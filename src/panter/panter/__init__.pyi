from . import can as can
from . import rigs
from .aliases import InputError, PanterWarning, Torque, Velocity, WheelSpeeds, load_vehicle
from .errors import SimulationError
from .simulation.batch import Batch
from .simulation.simulation import Simulation
from .simulation.tyre import load_tyre
from .state.vehicle_state import State
from .terrain.loading import load_terrain

__all__ = [
    "Batch",
    "InputError",
    "PanterWarning",
    "Simulation",
    "SimulationError",
    "State",
    "Torque",
    "Velocity",
    "WheelSpeeds",
    "load_terrain",
    "load_tyre",
    "load_vehicle",
    "rigs",
]
