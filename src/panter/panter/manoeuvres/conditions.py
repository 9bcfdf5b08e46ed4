"""What an experiment is given."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from panter.reporting.result import parameters_under
from panter.simulation.key_usage import Feature, Run
from panter.simulation.simulation import Simulation
from panter_common.errors import InputError
from panter_common.files.text import parse_number
from panter_common.grades import AmbiguousGradeError, parse_grade
from panter_common.names import DEFAULT_SURFACE, check_surface
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.schema import Parameter
from panter_description.sections import Soil
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World, load_world

_ALWAYS = (
    "geometry",
    "chassis.mass",
    "chassis.centre_of_mass",
    "payload",
    "wheels.radius",
    "tyres",
)
# These are drawn and weighed, but move nothing.
_ONLY_DRAWN = ("_span", "damper_top", "damper_bottom")


@dataclass(frozen=True)
class Conditions:
    """Self-contained, so that a worker on another machine needs no file."""

    vehicle: Vehicle
    surface: str = DEFAULT_SURFACE
    world: World = field(default_factory=lambda: load_world("flat"))
    seed: int = 0
    step: float | None = None
    """By default the usual one, or a shorter one if the vehicle needs that."""
    engine: str | None = None

    def __post_init__(self) -> None:
        for name in (self.surface, *self.world.surfaces(self.surface)):
            check_surface(name, self.vehicle.surfaces)

    @property
    def ground(self) -> str:
        """The names of the world's surfaces, for a sentence."""
        return " and ".join(self.surfaces).replace("_", " ")

    @property
    def surfaces(self) -> list[str]:
        return self.world.surfaces(self.surface)

    def usage(self, features: Feature) -> Run:
        """Returns the description of a run in these conditions, which says what keys it uses."""
        return Run(self.vehicle, self.world, self.surface, features)

    @property
    def soil(self) -> Soil | None:
        return self.vehicle.surfaces[self.surface].soil

    @property
    def is_as_in_thesis(self) -> bool:
        return self.surface == "dry_dirt" and self.vehicle == load_vehicle()

    def parameters(self, *sections: str) -> dict[str, Parameter]:
        """The parameters of the masses, the tyres and the surface, and those under these keys."""
        surfaces = (f"surfaces.{name}" for name in self.surfaces)
        found = parameters_under(self.vehicle, self.surface, *_ALWAYS, *sections, *surfaces)
        return {key: each for key, each in found.items() if not key.endswith(_ONLY_DRAWN)}

    def simulation(
        self,
        world: str | Terrain | None = None,
        pose: tuple[float, ...] | None = None,
        record: Path | None = None,
    ) -> Simulation:
        return Simulation(
            self.vehicle,
            world=world or self.world,
            surface=self.surface,
            pose=pose,
            step=self.step or longest_stable_step(self.vehicle),
            seed=self.seed,
            record=record,
            engine=self.engine,
        )

    def check_speed(self, option: str, speed: float) -> None:
        top_speed = self.vehicle.motors.top_speed
        if speed > top_speed:
            raise InputError(
                f"{option} {speed:g} is above the vehicle's top speed. Give {top_speed:g} m/s or "
                "less, or raise motors.top_speed."
            )


@dataclass(frozen=True)
class Setting:
    """Annotates a number, or a sequence of numbers, that the user may choose."""

    help: str
    unit: str
    minimum: float
    maximum: float = math.inf

    def parse(self, option: str, text: str) -> float:
        try:
            is_grade = self.unit == "%"
            number = parse_grade(text) if is_grade else parse_number(text.removesuffix(self.unit))
        except AmbiguousGradeError as error:
            raise InputError(f"{option}: {error}") from None
        except ValueError:
            number = math.nan
        if not self.minimum <= number <= self.maximum:
            upper = f"to {self.maximum:g}" if math.isfinite(self.maximum) else "up"
            raise InputError(
                f'{option}: "{text}" is not a number from {self.minimum:g} {upper}. '
                f"Give it in {self.unit}."
            )
        return number
