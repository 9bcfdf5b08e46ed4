"""The exceptions that a failed run raises."""


class SimulationError(RuntimeError):
    """The run diverged or left the terrain, or could not start."""


class LeftTerrainError(SimulationError):
    """The vehicle drove off the edge of its world."""


class DivergedError(SimulationError):
    """The integration became unstable, so the state is no longer physical or finite."""
