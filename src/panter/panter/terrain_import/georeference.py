"""From a file's coordinates to metres east and north, and to a place on the Earth."""

import dataclasses
import math

import numpy as np
import pyproj

from panter.terrain_import.grid import Grid, parse_crs
from panter.terrain_import.options import METRES_PER_UNIT, ImportOptions, Pair, both_ways
from panter_common.errors import InputError, warn
from panter_common.geodesy.geography import MALAGA, GeoOrigin
from panter_common.geodesy.map_frame import MapFrame, to_degrees

# A map whose metres are this close to the ground's, as UTM's are, keeps its own.
_TRUE_TO_SCALE = 0.002
# 30 seconds of arc. No ground for a vehicle is mapped so finely in metres.
_COARSEST_DEGREES = 0.0084
_UNIT_SPELLINGS = {
    **dict.fromkeys(("metre", "meter", "metres", "meters", "metro", "metros"), "m"),
    **dict.fromkeys(("foot", "feet", "international foot", "pies"), "ft"),
    **dict.fromkeys(("us survey foot", "us survey feet", "ftus", "foot_us"), "us-ft"),
    **dict.fromkeys(("centimetre", "centimeter"), "cm"),
    **dict.fromkeys(("millimetre", "millimeter"), "mm"),
}


def completed(grid: Grid, options: ImportOptions) -> Grid:
    """The grid with what its file does not say, and with `scale` and `offset` giving metres."""
    is_picture = grid.path.suffix.lower() == ".png"
    needs_heights = is_picture or (grid.full_scale == 255 and not grid.is_placed)
    missing = ["--extent METRES (its width)"] * (not grid.is_placed and options.extent is None)
    missing += ["--heights BLACK,WHITE (in metres)"] * (needs_heights and options.heights is None)
    if missing:
        # A colour picture is no heightmap whatever its size, so that is said first.
        grid.read(*(range(min(count, 1024)) for count in grid.shape))
        raise InputError(
            f"{grid.path}: a picture does not say how large the ground is. Give "
            f"{' and '.join(missing)} to `panter terrain`, and drive in the folder that it writes."
        )
    if options.extent is not None:
        grid = _stretched(grid, options.extent)
    if options.crs is not None:
        grid = dataclasses.replace(grid, crs=parse_crs(options.crs, "--crs"))
    elif grid.crs is None and _looks_like_degrees(grid):
        warn(
            f"{grid.path}: it names no coordinate system, so its tiny cells are "
            "taken as WGS 84 degrees."
        )
        grid = dataclasses.replace(grid, crs=pyproj.CRS.from_epsg(4326))

    if options.heights is None:
        metres = _height_unit(grid, options.height_unit)
        return dataclasses.replace(grid, scale=grid.scale * metres, offset=grid.offset * metres)
    if grid.full_scale is None:
        raise InputError(f"{grid.path} holds heights, not shades of grey. Leave out --heights.")
    black, white = options.heights
    return dataclasses.replace(grid, scale=(white - black) / grid.full_scale, offset=black)


def local_frame(grid: Grid, x: float, y: float) -> tuple[GeoOrigin, Pair]:
    """The place of a point of the file, and the metres in a unit of x and of y there."""
    if grid.crs is None:
        return MALAGA, (1.0, 1.0)
    origin = GeoOrigin(*geographic(grid, x, y))
    # Central differences, over about a metre each way.
    unit = grid.crs.axis_info[0].unit_conversion_factor
    nudge = 1 / (6.4e6 * unit) if grid.crs.is_geographic else 1 / unit
    along_x, along_y = (
        np.subtract(
            origin.to_xy(*geographic(grid, x + dx, y + dy)),
            origin.to_xy(*geographic(grid, x - dx, y - dy)),
        )
        / (2 * nudge)
        for dx, dy in ((nudge, 0), (0, nudge))
    )
    metres = math.hypot(*along_x), math.hypot(*along_y)
    if along_x[0] * along_y[1] - along_x[1] * along_y[0] <= 0:
        raise InputError(f"{grid.path}: its axes are mirrored. Reproject it to UTM.")
    if grid.crs.is_projected and all(abs(each / unit - 1) < _TRUE_TO_SCALE for each in metres):
        metres = unit, unit
    frame = MapFrame(grid.crs.to_wkt(), (x, y), metres)
    return dataclasses.replace(
        origin, heading=math.atan2(along_x[1], along_x[0]), map=frame
    ), metres


def geographic(grid: Grid, x: float, y: float) -> Pair:
    """The WGS 84 latitude and longitude of a point in the file's coordinates."""
    longitude, latitude = _to_degrees(grid).transform(x, y)
    if not (abs(latitude) <= 90 and abs(longitude) <= 360):
        raise _misplaced(grid)
    return latitude, longitude


def projected(grid: Grid, latitude: float, longitude: float) -> Pair:
    x, y = _to_degrees(grid).transform(longitude, latitude, direction="INVERSE")
    return x, y


def _to_degrees(grid: Grid) -> pyproj.Transformer:
    try:
        return to_degrees(grid.crs)
    except pyproj.exceptions.ProjError:
        raise _misplaced(grid) from None


def _misplaced(grid: Grid) -> InputError:
    assert grid.crs is not None
    return InputError(
        f'{grid.path}: in "{grid.crs.name}" its coordinates are not a place on the Earth. '
        "Name the right system, as in --crs EPSG:25830."
    )


def _stretched(grid: Grid, extent: float | Pair) -> Grid:
    """As in Gazebo's heightmaps, the outer pixels lie on the edge."""
    if grid.is_placed:
        raise InputError(
            f"{grid.path} says how large it is, so leave out --extent. To crop it, use --size."
        )
    rows, columns = grid.shape
    east, north = both_ways(extent)
    if np.size(extent) == 1:
        north = east * (rows - 1) / (columns - 1)
    step = east / (columns - 1), -north / (rows - 1)
    return dataclasses.replace(grid, first=(-east / 2, north / 2), step=step, cells_are_areas=False)


def _looks_like_degrees(grid: Grid) -> bool:
    (west, east), (south, north) = grid.limits(0), grid.limits(1)
    on_the_globe = west >= -181 and east <= 361 and south >= -90 and north <= 90
    return grid.cells_are_areas and on_the_globe and abs(grid.step[1]) < _COARSEST_DEGREES


def _height_unit(grid: Grid, chosen: str | None) -> float:
    if chosen is not None:
        return METRES_PER_UNIT[chosen]
    stated = grid.height_unit.strip().lower()
    if (name := _UNIT_SPELLINGS.get(stated, stated)) in METRES_PER_UNIT:
        return METRES_PER_UNIT[name]
    axes = grid.crs.axis_info if grid.crs else []
    if len(axes) == 3:
        return axes[2].unit_conversion_factor
    if grid.crs and grid.crs.is_projected and axes[0].unit_conversion_factor != 1:
        unit = axes[0].unit_name
        warn(
            f"{grid.path}: its heights are taken to be in {unit}, as its map is; "
            "if not, give --height-unit."
        )
        return axes[0].unit_conversion_factor
    if stated:
        warn(
            f'{grid.path}: its heights are in "{stated}", taken as metres; '
            "if not, give --height-unit."
        )
    return 1.0
