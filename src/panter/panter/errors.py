"""How a failed run is reported."""


class SimulationError(RuntimeError):
    """The run diverged or left the terrain, or Gazebo could not start."""
