"""The inputs that both engines need to start a run, apart from the starting pose."""

from dataclasses import dataclass

from panter_common.settings_text import Settings
from panter_description.export.model_settings import vehicle_settings
from panter_description.vehicle import Vehicle
from panter_worlds.world import World


@dataclass(frozen=True, eq=False)
class Setup:
    vehicle: Vehicle
    world: World
    surface: str
    step: float
    """The physics step (s)."""
    on_stand: bool = False
    """If this is true, the chassis is fixed in the air."""

    def vehicle_settings(self) -> Settings:
        """Returns the C++ `VehicleSettings`, after checking that the run can be simulated."""
        return vehicle_settings(self.vehicle, self.world.surfaces(self.surface), self.step)
