"""The inputs of an experiment: its `Conditions`, and the `Setting`s that a user may choose."""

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

_ALWAYS_REPORTED = (
    "geometry",
    "chassis.mass",
    "chassis.centre_of_mass",
    "payload",
    "wheels.radius",
    "tyres",
)
# These keys place parts that have mass and are drawn, but that apply no force.
_VISUAL_KEYS = ("_span", "damper_top", "damper_bottom")


@dataclass(frozen=True)
class Conditions:
    """The vehicle, the ground and the engine of an experiment.

    It holds the data and not file names, so that it can be sent to a worker on another machine.
    """

    vehicle: Vehicle
    surface: str = DEFAULT_SURFACE
    world: World = field(default_factory=lambda: load_world("flat"))
    seed: int = 0
    step: float | None = None
    """The physics step (s). None means the default, or a shorter step if the vehicle needs it."""
    engine: str | None = None

    def __post_init__(self) -> None:
        for name in (self.surface, *self.world.surfaces(self.surface)):
            check_surface(name, self.vehicle.surfaces)

    @property
    def ground(self) -> str:
        """The names of the world's surfaces as text, such as "gravel and wet dirt"."""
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
    def is_thesis_setup(self) -> bool:
        """Whether the vehicle and the surface are those of the thesis, so that results compare."""
        return self.surface == "dry_dirt" and self.vehicle == load_vehicle()

    def parameters(self, *sections: str) -> dict[str, Parameter]:
        """Returns the vehicle parameters for a report to list.

        They are those of the named `sections`, and always the masses, the tyres and the surfaces.
        """
        surfaces = (f"surfaces.{name}" for name in self.surfaces)
        parameters = parameters_under(
            self.vehicle, self.surface, *_ALWAYS_REPORTED, *sections, *surfaces
        )
        return {
            key: parameter
            for key, parameter in parameters.items()
            if not key.endswith(_VISUAL_KEYS)
        }

    def simulation(
        self,
        world: str | Terrain | None = None,
        pose: tuple[float, ...] | None = None,
        record: Path | None = None,
    ) -> Simulation:
        """Starts a simulation in these conditions. `world` replaces the conditions' own world."""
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
        """Refuses a speed (m/s) above the vehicle's top speed. The error names the `option`."""
        top_speed = self.vehicle.motors.top_speed
        if speed > top_speed:
            raise InputError(
                f"{option} {speed:g} is above the vehicle's top speed. Give {top_speed:g} m/s or "
                "less, or raise motors.top_speed."
            )


@dataclass(frozen=True)
class Setting:
    """Annotates an argument of an experiment's `run`, so that it becomes a command-line option.

    The argument is a number or a sequence of numbers.
    """

    help: str
    unit: str
    minimum: float
    maximum: float = math.inf

    def parse(self, option: str, text: str) -> float:
        """Returns the number in `text`, or refuses it if it is out of range."""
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
