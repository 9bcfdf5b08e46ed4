"""The shape of the ground: an unbounded plane, or a grid of heights."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_common.geodesy.geography import MALAGA, GeoOrigin
from panter_common.geometry import PlanarPose
from panter_common.names import DEFAULT_SURFACE, SURFACES
from panter_worlds.features import Features

Window = tuple[float, float, float, float]
"""The west, south, east and north edges of a rectangle (m)."""

MAX_CELLS = 2049**2
"""A grid that is read from a file has at most this many nodes."""

RUN_SURFACE = 255
"""In a surface grid, this code means the surface that the run was given."""
OWN_SURFACES = 128
"""The user's own surfaces, which a terrain lists in `own_surfaces`, have codes from this one up."""


@dataclass(frozen=True)
class Plane:
    """Unbounded ground that rises `grade` percent along +x, and is `level` high at the origin."""

    grade: float = 0.0
    level: float = 0.0

    def height(self, x: float, y: float) -> float:
        return self.level + self.grade / 100 * x

    def heights_at(self, x: ArrayLike, y: ArrayLike) -> Array:
        return np.asarray(self.level + self.grade / 100 * np.asarray(x), float)

    def contains(self, x: float, y: float) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Terrain:
    """Heights on a regular grid, with row 0 in the south and column 0 in the west.

    Each cell is two triangles that share its south-west to north-east diagonal. The tyres, the
    chassis and the drawn mesh all use those triangles.
    """

    heights: Array = field(repr=False)
    origin: tuple[float, float]
    """The x and y of node [0, 0]."""
    cell: tuple[float, float]
    """The spacing of the nodes along x and y (m)."""
    surfaces: NDArray[np.uint8] | None = field(default=None, repr=False)
    """The surface code at each node: see `surface_names`. A point has that of its nearest node."""
    margin: tuple[float, float] = (0.0, 0.0)
    """The ground beyond the outer nodes (m). It is half a cell if the nodes are pixel centres."""
    name: str = "terrain"
    start: PlanarPose | None = None
    """The vehicle's default x, y and yaw. With None it starts at the centre, facing east."""
    geo: GeoOrigin = MALAGA
    own_surfaces: tuple[str, ...] = ()
    """The names of its surfaces that are not stock ones, and so must be in the vehicle file."""
    voids: NDArray[np.bool_] | None = field(default=None, repr=False)
    """The nodes whose heights were not measured, but filled in."""
    default_surface: str = DEFAULT_SURFACE
    """The surface of a run that is given none."""
    layers: Features = field(default=(), repr=False)
    """Its roads, water, woods and no-go areas. `load_world` builds the roads into the heights."""

    def __post_init__(self) -> None:
        heights = np.array(self.heights, dtype=np.float64, order="C")
        if heights.ndim != 2 or min(heights.shape) < 2:
            raise InputError(f"A terrain needs at least 2 by 2 heights, not {heights.shape}.")
        if not np.isfinite(heights).all():
            raise InputError("A terrain's heights must all be finite: fill the voids first.")
        if not (np.isfinite([*self.cell, *self.origin]).all() and min(self.cell) > 0):
            raise InputError("A terrain needs a finite origin and cells of a positive size.")
        heights.flags.writeable = False
        object.__setattr__(self, "heights", heights)
        if self.surfaces is not None:
            object.__setattr__(self, "surfaces", self._check_surfaces(self.surfaces))
        if self.voids is not None:
            if np.shape(self.voids) != heights.shape:
                raise InputError(f"The voids are {np.shape(self.voids)}, and not {heights.shape}.")
            object.__setattr__(self, "voids", np.array(self.voids, dtype=bool))

    def surface_names(self, run_surface: str) -> dict[int, str]:
        """Returns the surface's name for each code, in a run on `run_surface`."""
        own = dict(enumerate(self.own_surfaces, OWN_SURFACES))
        return dict(enumerate(SURFACES)) | own | {RUN_SURFACE: run_surface}

    @property
    def bounds(self) -> Window:
        """The west, south, east and north edges (m)."""
        (x, y), (east, north) = self.origin, self.size
        x, y = x - self.margin[0], y - self.margin[1]
        return x, y, x + east, y + north

    @property
    def size(self) -> tuple[float, float]:
        """The lengths (m) from west to east and from south to north."""
        rows, columns = self.heights.shape
        return (
            (columns - 1) * self.cell[0] + 2 * self.margin[0],
            (rows - 1) * self.cell[1] + 2 * self.margin[1],
        )

    def contains(self, x: float, y: float) -> bool:
        west, south, east, north = self.bounds
        return west <= x <= east and south <= y <= north

    def height(self, x: float, y: float) -> float:
        """Returns the ground's height (m). Beyond the edge it is that of the nearest edge."""
        return float(self.heights_at(x, y))

    def heights_at(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Returns the heights at arrays of points, by linear interpolation on the triangles."""
        row, north = self._locate(y, axis=1)
        column, east = self._locate(x, axis=0)
        south_west, north_east = self.heights[row, column], self.heights[row + 1, column + 1]
        corner = np.where(
            east >= north, self.heights[row, column + 1], self.heights[row + 1, column]
        )
        heights: Array = (
            south_west
            + np.maximum(east, north) * (corner - south_west)
            + np.minimum(east, north) * (north_east - corner)
        )
        return heights

    def is_void(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """Returns whether the height at each point was filled in, and not measured."""
        if self.voids is None:
            return np.zeros(np.broadcast(x, y).shape, dtype=bool)
        return np.asarray(self.voids[self.nearest_node(x, y)])

    def nodes(self) -> tuple[Array, Array]:
        """Returns the x of each column and the y of each row."""
        rows, columns = self.heights.shape
        return (
            self.origin[0] + self.cell[0] * np.arange(columns, dtype=np.float64),
            self.origin[1] + self.cell[1] * np.arange(rows, dtype=np.float64),
        )

    def nearest_node(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Returns the row and the column of the node that is nearest to each point."""
        (row, north), (column, east) = self._locate(y, axis=1), self._locate(x, axis=0)
        return row + (north >= 0.5), column + (east >= 0.5)

    def _locate(self, value: ArrayLike, axis: int) -> tuple[NDArray[np.intp], Array]:
        """Returns the cell that holds a coordinate, and the fraction of the way across it."""
        cells = self.heights.shape[1 - axis] - 1
        position = np.clip((np.asarray(value) - self.origin[axis]) / self.cell[axis], 0, cells)
        index = np.minimum(position.astype(np.intp), cells - 1)
        return index, position - index

    def _check_surfaces(self, codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if np.shape(codes) != (shape := self.heights.shape):
            raise InputError(f"The surface grid is {np.shape(codes)}, but the heights are {shape}.")
        if not np.isin(codes, list(self.surface_names(""))).all():
            raise InputError(
                f"Surface codes go from 0 to {len(SURFACES) - 1}, or are {RUN_SURFACE}."
            )
        checked = np.array(codes, dtype=np.uint8, order="C")
        checked.flags.writeable = False
        return checked


def surface_legend(names: Iterable[str]) -> tuple[dict[str, int], tuple[str, ...]]:
    """Returns each surface's code, and the `own_surfaces` of a terrain with these names."""
    own = tuple(dict.fromkeys(name for name in names if name not in SURFACES))
    if len(own) > RUN_SURFACE - OWN_SURFACES:
        raise InputError(
            f"A terrain has room for {RUN_SURFACE - OWN_SURFACES} surfaces of its own."
        )
    codes = (*enumerate(SURFACES), *enumerate(own, OWN_SURFACES))
    return {name: code for code, name in codes}, own
