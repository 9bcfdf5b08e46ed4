"""How a failed run is reported."""


class SimulationError(RuntimeError):
    """The run diverged or left the terrain, or could not start."""


class LeftTerrainError(SimulationError):
    """The vehicle drove off the edge of its world."""


class DivergedError(SimulationError):
    """The numbers have run away."""
