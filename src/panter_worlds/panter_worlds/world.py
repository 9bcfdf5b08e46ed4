"""Worlds by name or by path."""

import functools
import math
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from panter_common.errors import InputError, unknown_choice
from panter_common.geography import MALAGA, GeoOrigin
from panter_common.meshes.mesh import Mesh
from panter_common.names import check_seed
from panter_common.text import user_path
from panter_worlds.landscapes.ramps import RAMPS, STEEP_RAMPS
from panter_worlds.landscapes.rescue import rescue_landscape
from panter_worlds.landscapes.rough import rough_terrain
from panter_worlds.obstacle import Obstacle
from panter_worlds.scenery.ground_mesh import surface_codes
from panter_worlds.terrain import RUN_SURFACE, Plane, Terrain, surface_name
from panter_worlds.user_world import geo_origin, read_user_world
from panter_worlds.world_folder import is_world_folder, read_world_folder

WORLD_NAMES = ("flat", "slope:GRADE", "rough", "ramps", "steep_ramps", "rescue")

_SDF_SUFFIXES = (".sdf", ".world")
_STEEPEST_SLOPE = 1000.0


@dataclass(frozen=True)
class World:
    name: str
    ground: Plane | Terrain | None
    """None in a user's SDF world, whose ground only Gazebo knows."""
    start: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The vehicle's default x, y and yaw."""
    geo: GeoOrigin = MALAGA
    obstacles: tuple[Obstacle, ...] = ()
    markings: tuple[Mesh, ...] = ()
    """White paint on the ground."""
    sdf_file: Path | None = None

    @property
    def is_above_sea_level(self) -> bool:
        """Whether z is a real place's height above the sea, and not above the ellipsoid."""
        if self.geo.map is not None:
            return not self.geo.map.has_ellipsoidal_heights
        return isinstance(self.ground, Terrain) and self.geo != MALAGA and not self.geo.elevation

    def surfaces(self, run_surface: str) -> list[str]:
        """Those that its ground has, in a run on `run_surface`."""
        codes = surface_codes(self.ground) if isinstance(self.ground, Terrain) else [RUN_SURFACE]
        return sorted({surface_name(code, run_surface) for code in codes})

    def to_xy(self, latitude: float, longitude: float) -> tuple[float, float]:
        """x and y of the point on the ground that has this latitude and longitude (degrees)."""
        height = self._height(*self.geo.to_xy(latitude, longitude))
        return self.geo.to_xy(latitude, longitude, height)

    def to_geographic(self, x: float, y: float) -> tuple[float, float]:
        """The latitude and longitude (degrees) that GNSS reads on the ground at x, y."""
        return self.geo.to_geographic(x, y, self._height(x, y))

    def _height(self, x: float, y: float) -> float:
        return 0.0 if self.ground is None else self.ground.height(x, y)


def load_world(
    spec: str | os.PathLike[str] | Terrain | World,
    seed: int = 0,
    importer: Callable[[Path], Terrain] | None = None,
) -> World:
    """The world that `spec` names. A generated world's name wins over a file called the same.

    `importer` reads the files that are neither SDF nor a world folder.
    """
    if isinstance(spec, World):
        return spec
    if isinstance(spec, Terrain):
        west, south, east, north = spec.bounds
        start = spec.start or ((west + east) / 2, (south + north) / 2, 0.0)
        return World(spec.name, spec, start, spec.geo)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"A world is a name, a path or a terrain, not {spec!r}.")
    if isinstance(spec, str) and is_generated(spec):
        return _generated(spec, check_seed(seed))
    return _from_path(os.fspath(spec), importer)


def is_generated(name: str) -> bool:
    return name in WORLD_NAMES or name.partition(":")[0] == "slope"


@functools.lru_cache(maxsize=8)
def _generated(name: str, seed: int) -> World:
    if name == "flat":
        return World(name, Plane())
    if name == "rough":
        return load_world(rough_terrain(seed))
    if name == "rescue":
        terrain, obstacles = rescue_landscape(seed)
        return World(name, terrain, obstacles=obstacles)
    if name in ("ramps", "steep_ramps"):
        ramps = RAMPS if name == "ramps" else STEEP_RAMPS
        return World(name, ramps.terrain(name), markings=ramps.markings())
    return World(name, Plane(_grade(name)))


def _grade(name: str) -> float:
    try:
        grade = float(name.partition(":")[2].replace(",", ".").rstrip("% "))
    except ValueError:
        grade = math.nan
    if not abs(grade) <= _STEEPEST_SLOPE:
        raise InputError(
            f'World "{name}" needs a grade in percent, from -{_STEEPEST_SLOPE:g} to '
            f'{_STEEPEST_SLOPE:g}, as in "slope:30".'
        )
    return grade


def _from_path(text: str, importer: Callable[[Path], Terrain] | None) -> World:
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
        geo = geo_origin(read_user_world(path), path)
        return World(path.stem, None, geo=geo, sdf_file=path.absolute())
    if read := read_world_folder if is_world_folder(path) else importer:
        return load_world(read(path))
    raise InputError(
        f"{text} is neither an SDF world nor a world folder. If it is an elevation file or a mesh, "
        f"make a world folder of it: panter terrain {shlex.quote(text)} --out FOLDER"
    )
