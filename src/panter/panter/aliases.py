"""Re-exports the public names of `panter` that are defined in the other packages."""

from panter_common.errors import InputError, PanterWarning
from panter_control.control.commands import Torque, Velocity, WheelSpeeds
from panter_description.vehicle_file.reader import load_vehicle

__all__ = ["InputError", "PanterWarning", "Torque", "Velocity", "WheelSpeeds", "load_vehicle"]
