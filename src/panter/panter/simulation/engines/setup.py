"""All that a run is made from, but for its pose."""

from dataclasses import dataclass

from panter_description.export.model_settings import plant_values
from panter_description.vehicle import Vehicle
from panter_worlds.world import World


@dataclass(frozen=True, eq=False)
class Setup:
    vehicle: Vehicle
    world: World
    surface: str
    step: float
    on_stand: bool = False

    def plant_values(self) -> dict[str, str]:
        return plant_values(self.vehicle, self.world.surfaces(self.surface), self.step)
