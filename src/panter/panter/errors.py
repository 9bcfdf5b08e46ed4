"""How a failed run is reported."""


class SimulationError(RuntimeError):
    """The run diverged, left the terrain or met what its engine lacks, or could not start."""


class LeftTerrainError(SimulationError):
    """The vehicle drove off the edge of its world."""


class DivergedError(SimulationError):
    """The numbers have run away."""


class ObstacleError(SimulationError):
    """The vehicle came up to something that the fast engine cannot collide with."""
