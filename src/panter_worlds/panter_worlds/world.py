"""The `World`, and `load_world`, which makes one from a name or from a path."""

import functools
import math
import os
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from panter_common.arrays import Array
from panter_common.errors import InputError, prefix_errors, unknown_choice, warn
from panter_common.files.text import user_path
from panter_common.geodesy.geography import MALAGA, GeoOrigin
from panter_common.geometry import PlanarPose
from panter_common.grades import parse_grade
from panter_common.meshes.mesh import Mesh
from panter_common.names import DEFAULT_SURFACE, check_seed, check_surface_name
from panter_worlds.features import Features, Kind
from panter_worlds.generated import barriers
from panter_worlds.generated.ramps import RAMPS, STEEP_RAMPS
from panter_worlds.generated.rescue import rescue_landscape
from panter_worlds.generated.rough import rough_terrain
from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.solids import Solids, floors
from panter_worlds.ground.terrain import RUN_SURFACE, Plane, Terrain
from panter_worlds.ground.terrain_mesh import surface_codes
from panter_worlds.layers.paving import paved
from panter_worlds.layers.roads import Roads
from panter_worlds.rain import wet_roads, wet_terrain
from panter_worlds.terrain_import.terrain import cached_terrain
from panter_worlds.user_world.files import content_digest, geo_origin, read_user_world
from panter_worlds.user_world.ground import SdfGround, user_ground
from panter_worlds.world_folder import is_world_folder, read_world_folder

WORLD_NAMES = (
    "flat",
    "slope:GRADE",
    "rough",
    "ramps",
    "steep_ramps",
    "rescue",
    "step:HEIGHT",
    "ditch:WIDTH",
    "log:DIAMETER",
    "rubble:SIZE",
    "split:LEFT,RIGHT",
)

_SDF_SUFFIXES = (".sdf", ".world")
_MAX_GRADE = 1000.0
_BARRIERS = {
    "step": barriers.step,
    "ditch": barriers.ditch,
    "log": barriers.log,
    "rubble": barriers.rubble,
}
_MIN_BARRIER_SIZE, _MAX_BARRIER_SIZE = 0.001, 10.0
# A surface counts as a floor only if it has this much free height (m) above it.
_HEADROOM = 2.0
# A map with cells of this size (m) or more is coarse. A finer one is taken as exact.
_COARSE_CELL = 1.5


@dataclass(frozen=True)
class World:
    """The ground and everything that stands on it."""

    name: str
    ground: Plane | Terrain | None
    """The plane or the height grid under any solids. A user's SDF world may have neither."""
    start: PlanarPose = (0.0, 0.0, 0.0)
    """The vehicle's default x, y and yaw."""
    geo: GeoOrigin = MALAGA
    obstacles: tuple[Obstacle, ...] = ()
    markings: tuple[Mesh, ...] = ()
    """White paint on the ground."""
    sdf_file: Path | None = None
    sdf_ground: SdfGround = SdfGround()  # noqa: RUF009
    """The collision shapes of `sdf_file`."""
    is_random: bool = False
    """Whether another seed would give another world."""
    sdf_digest: str = ""
    """A digest of that file and all that it includes, so that any change makes another world."""
    map_cell: float | None = None
    """The longer side (m) of a cell, if the ground is a map. It is None if the ground is exact."""
    layers: Features = field(default=(), repr=False)
    """Its roads, water, woods and no-go areas."""
    unpaved: Terrain | None = field(default=None, repr=False)
    """The terrain before its roads and bridges were built into `ground`, if it has any."""

    @functools.cached_property
    def roads(self) -> Roads:
        return Roads(self.layers)

    @property
    def road_surfaces(self) -> set[str]:
        return {road.surface for road in self.roads.features if road.surface}

    def with_layers(self, layers: Features) -> "World":
        """Returns the world with these layers in place of its own."""
        if not any(feature.kind is Kind.ROAD for feature in layers):
            return replace(self, ground=self.unpaved or self.ground, layers=layers, unpaved=None)
        terrain = self.unpaved or self.ground
        if isinstance(terrain, Terrain) and (self.map_cell or max(terrain.cell) < _COARSE_CELL):
            ground = paved(terrain, Roads(layers), is_coarse=self.is_coarse_map)
            return replace(self, ground=ground, layers=layers, unpaved=terrain)
        warn(f"{self.name} has no grid to build roads into, so they have the ground's own surface.")
        return replace(self, layers=tuple(replace(feature, surface="") for feature in layers))

    def after_rain(self, known: Collection[str]) -> "World":
        """Returns the world with its own surfaces wet. `known` are the vehicle file's surfaces."""
        terrain = self.unpaved or self.ground
        if not isinstance(terrain, Terrain):
            return self
        wet = replace(self, ground=wet_terrain(terrain, known), unpaved=None)
        return wet.with_layers(wet_roads(self.layers, known)) if self.unpaved else wet

    @functools.cached_property
    def solids(self) -> Solids | None:
        """All fixed triangles: those of the obstacles, and those of a user's SDF world."""
        obstacles = (
            Solids.from_mesh(obstacle.mesh, is_rigid=obstacle.kind != "earth")
            for obstacle in self.obstacles
        )
        return Solids.joined([self.sdf_ground.solids, *obstacles])

    @property
    def is_plane(self) -> bool:
        """Whether the world is one plane with nothing on it."""
        return isinstance(self.ground, Plane) and not (self.obstacles or self.sdf_ground.solids)

    @property
    def is_coarse_map(self) -> bool:
        """Whether the ground is a map whose cells can hide relief that matters to a vehicle."""
        return self.map_cell is not None and self.map_cell >= _COARSE_CELL

    @property
    def has_rigid_solids(self) -> bool:
        """Whether it has obstacles that stay hard when the ground is a soil."""
        return self.solids is not None and bool(self.solids.rows[:, -1].any())

    @property
    def uses_run_surface(self) -> bool:
        """Whether any of its ground has no surface of its own, and so takes that of the run."""
        return not isinstance(self.ground, Terrain) or RUN_SURFACE in surface_codes(self.ground)

    @property
    def unknown_ground(self) -> str | None:
        """The reason why only Gazebo knows the ground's shape, or None if we know it too."""
        if self.ground is not None or self.sdf_ground.solids is not None:
            return None
        shape = self.sdf_ground.gazebo_only_shape
        return f"{self.sdf_file} has no ground at its origin, unless in {shape}."

    def floors(self, x: float, y: float) -> list[float]:
        """Returns each height at which a wheel could stand at x and y, from the lowest."""
        return self.floors_at(np.array([[x, y]], float))[0]

    def floors_at(self, points: Array, solids: Solids | None = None) -> list[list[float]]:
        """Returns the `floors` of each point (x, y). It is quicker with the `solids` near them."""
        solids = solids or self.solids
        lines = solids.crossings(points) if solids else [[] for _ in points]
        if self.ground is not None:
            levels = self.ground.heights_at(*points.T).tolist()
            # A solid's faces below the ground do not count.
            lines = [
                [(level, True), *(crossing for crossing in crossings if crossing[0] >= level)]
                for level, crossings in zip(levels, lines, strict=True)
            ]
        return [floors(crossings, _HEADROOM) for crossings in lines]

    @property
    def is_above_sea_level(self) -> bool:
        """Whether z is the height above sea level of a real place."""
        if self.geo.map is not None:
            return not self.geo.map.has_ellipsoidal_heights
        return isinstance(self.ground, Terrain) and self.geo != MALAGA and not self.geo.elevation

    @property
    def default_surface(self) -> str:
        """The surface of a run that is given none. A world folder stores its own."""
        return self.ground.default_surface if isinstance(self.ground, Terrain) else DEFAULT_SURFACE

    def surfaces(self, run_surface: str) -> list[str]:
        """Returns the names of the surfaces that the ground has, in a run on `run_surface`."""
        if not isinstance(self.ground, Terrain):
            return [run_surface]
        names = self.ground.surface_names(run_surface)
        return sorted({names[code] for code in surface_codes(self.ground)} | self.road_surfaces)

    def to_xy(self, latitude: float, longitude: float) -> tuple[float, float]:
        """Returns the x and y of the ground at this latitude and longitude (degrees)."""
        height = self._height(*self.geo.to_xy(latitude, longitude))
        return self.geo.to_xy(latitude, longitude, height)

    def to_geographic(self, x: float, y: float) -> tuple[float, float]:
        """Returns the latitude and longitude (degrees) that GNSS reads on the ground at x, y."""
        return self.geo.to_geographic(x, y, self._height(x, y))

    def _height(self, x: float, y: float) -> float:
        return 0.0 if self.ground is None else self.ground.height(x, y)


def load_world(spec: str | os.PathLike[str] | Terrain | World, seed: int = 0) -> World:
    """Returns the world that `spec` names. A generated world comes before a file of that name."""
    if isinstance(spec, World):
        return spec
    if isinstance(spec, Terrain):
        west, south, east, north = spec.bounds
        start = spec.start or ((west + east) / 2, (south + north) / 2, 0.0)
        ground = replace(spec, layers=()) if spec.layers else spec
        world = World(spec.name, ground, start, spec.geo, map_cell=max(spec.cell))
        return world.with_layers(spec.layers)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"A world is a name, a path or a terrain, not {spec!r}.")
    if isinstance(spec, str) and is_generated(spec):
        return _generate(spec, check_seed(seed))
    return _from_path(os.fspath(spec))


def is_generated(name: str) -> bool:
    """Returns whether the name is one of WORLD_NAMES, even if its size or grade is wrong."""
    kind, colon, _ = name.partition(":")
    if kind in _BARRIERS or kind == "split":
        return bool(colon) or not os.access(name, os.F_OK)
    return name in WORLD_NAMES or kind == "slope"


@functools.lru_cache(maxsize=8)
def _generate(name: str, seed: int) -> World:
    if name == "flat":
        return World(name, Plane())
    if name == "rough":
        return replace(load_world(rough_terrain(seed)), is_random=True, map_cell=None)
    if name == "rescue":
        terrain, obstacles = rescue_landscape(seed)
        return World(name, terrain, obstacles=obstacles, is_random=True)
    if name in ("ramps", "steep_ramps"):
        ramps = RAMPS if name == "ramps" else STEEP_RAMPS
        return World(name, ramps.terrain(name), markings=ramps.markings())
    kind, _, argument = name.partition(":")
    if kind in _BARRIERS:
        plane, obstacles = _BARRIERS[kind](_barrier_size(name), seed)
        return World(name, plane, obstacles=obstacles, is_random=kind == "rubble")
    if kind == "split":
        sides = [side.strip() for side in argument.split(",")]
        if len(sides) != 2:
            raise InputError(f'World "{name}" needs two surfaces, as in "split:ice,dry_asphalt".')
        return World(name, barriers.split_surfaces(*map(check_surface_name, sides)))
    return World(name, Plane(_slope_grade(name)))


def _barrier_size(name: str) -> float:
    try:
        size = float(name.partition(":")[2].replace(",", ".").strip().removesuffix("m"))
    except ValueError:
        size = math.nan
    if not _MIN_BARRIER_SIZE <= size <= _MAX_BARRIER_SIZE:
        raise InputError(
            f'World "{name}" needs a size in metres, from {_MIN_BARRIER_SIZE:g} to '
            f'{_MAX_BARRIER_SIZE:g}, as in "{name.partition(":")[0]}:0.15".'
        )
    return size


def _slope_grade(name: str) -> float:
    text = name.partition(":")[2]
    with prefix_errors(f'World "{name}" needs a grade in percent'):
        grade = parse_grade(text) if text else math.nan
    if not abs(grade) <= _MAX_GRADE:
        raise InputError(
            f'World "{name}" needs a grade in percent, from -{_MAX_GRADE:g} to '
            f'{_MAX_GRADE:g}, as in "slope:30".'
        )
    return grade


def _from_path(text: str) -> World:
    path = user_path(text)
    if not text or not os.access(path, os.F_OK):
        if path.suffix or os.sep in text:
            raise InputError(
                f"{text}: no such world file or folder (looked for {path.absolute()}). "
                f"The generated worlds are {', '.join(WORLD_NAMES)}."
            )
        raise InputError(
            f"{unknown_choice('world', text, WORLD_NAMES)} "
            "A path to an SDF world or a terrain works too."
        )
    if path.suffix.lower() in _SDF_SUFFIXES:
        document = read_user_world(path)
        geo, (ground, sdf_ground) = geo_origin(document.root, path), user_ground(document)
        digest = content_digest(document)
        return World(
            path.stem,
            ground,
            geo=geo,
            sdf_file=path.absolute(),
            sdf_ground=sdf_ground,
            sdf_digest=digest,
        )
    if is_world_folder(path):
        return load_world(read_world_folder(path))
    return load_world(cached_terrain(path))
