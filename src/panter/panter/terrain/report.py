"""What `panter terrain` says about a piece of ground."""

from __future__ import annotations

import functools
import math
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from panter.reporting.formats import visible_columns
from panter.reporting.hillshade import MAP_LABELS, draw_layer, draw_relief, draw_shading, map_points
from panter.reporting.result import Column, Plot, Result, Row, Series, Table, parameters_under
from panter.terrain.driven_limits import driven_limits
from panter.terrain_import.survey import Survey
from panter.theory.mobility import GradeLimits
from panter.workers import Mapper
from panter_description.vehicle import Vehicle
from panter_planning.mobility.mobility_map import MARGIN
from panter_worlds.ground.terrain import RUN_SURFACE, Terrain
from panter_worlds.world import load_world

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

# Indexed by 2 * (too steep to climb) + (too steep to traverse), and then the voids.
_CLASSES = (
    ("Can climb and traverse", "#8fd3b6"),
    ("Can only climb straight up", "#f0e442"),
    ("Can only traverse", "#e69f00"),
    ("Too steep", "#c0392b"),
    ("Filled void", "#8a8fd8"),
)
_COLUMNS = (
    Column("surface", "Surface"),
    Column("share", "Of the ground", "%", ".1f"),
    Column("climb_limit", "Climbs", "% grade", ".0f"),
    Column("traverse_limit", "Traverses", "% grade", ".0f"),
    Column("climbable", "Can be climbed", "% of it", ".1f"),
    Column("traversable", "Can be traversed", "% of it", ".1f"),
    Column("climb_ending", "Ending of a steeper climb"),
    Column("traverse_ending", "Ending of a steeper traverse"),
    Column("theory_climb_limit", "Climbs by statics", "% grade", ".0f"),
    Column("theory_traverse_limit", "Traverses by statics", "% grade", ".0f"),
)
_SUMMARY = (
    Column("size_east", "Size east", "m", ".1f"),
    Column("size_north", "Size north", "m", ".1f"),
    Column("columns", "Columns", "", "d"),
    Column("grid_rows", "Rows", "", "d"),
    Column("cell_east", "Cell east", "m", ".4g"),
    Column("cell_north", "Cell north", "m", ".4g"),
    Column("lowest", "Lowest", "m", ".2f"),
    Column("highest", "Highest", "m", ".2f"),
    Column("median_slope", "Median slope", "%", ".1f"),
    Column("steepest_slope", "Steepest slope", "%", ".1f"),
    Column("voids", "Voids filled", "cells", "d"),
    Column("crs", "Coordinate system"),
    Column("latitude", "Latitude of the centre", "°", ".6f"),
    Column("longitude", "Longitude of the centre", "°", ".6f"),
    Column("position_error", "Map distortion at the corners", "m", ".2f"),
    Column("start_x", "Start x", "m", ".1f"),
    Column("start_y", "Start y", "m", ".1f"),
    Column("start_yaw", "Start yaw", "rad", ".2f"),
    Column("world", "World folder"),
)
_NOTES = (
    "The limits come from driving this vehicle on ever steeper planes, as panter follow does: it "
    "starts on the slope, drives straight, and stops. To climb is to go straight up and straight "
    "down; to traverse is to go across and at a slant. Each limit is the steepest grade with no "
    f"lifted wheel, slide or stall, less {MARGIN:.0%} of it for bumps and turns.",
    "Statics is the bound for a rigid vehicle that uses all of its grip. No real one reaches it.",
    "Slopes are measured across about a wheelbase, or two cells where those are longer. "
    "Steps, ditches and ground clearance are not judged.",
)


def terrain_result(
    survey: Survey,
    vehicle: Vehicle,
    surface: str,
    folder: Path,
    map_trials: Mapper = map,
    engine: str | None = None,
) -> Result:
    terrain = survey.terrain
    slopes = _slopes(terrain, vehicle.geometry.wheelbase)
    codes = np.full(slopes.shape, RUN_SURFACE) if terrain.surfaces is None else terrain.surfaces
    names = terrain.surface_names(surface)
    classes = np.zeros(slopes.shape, dtype=np.uint8)
    # A filled void is smooth, but nobody knows whether the real ground there can be driven on.
    is_measured = np.ones(slopes.shape, bool) if survey.voids is None else ~survey.voids
    rows: list[Row] = []
    parameters = parameters_under(
        vehicle,
        surface,
        "geometry",
        "chassis.centre_of_mass",
        "payload",
        "motors",
        "suspension",
        "tyres",
    )
    present = dict.fromkeys(names[code] for code in np.unique(codes).tolist())
    for name, limits in driven_limits(vehicle, present, map_trials, engine).items():
        statics = GradeLimits.of(vehicle, name)
        here = np.isin(codes, [code for code, each in names.items() if each == name])
        climbable, traversable = (
            is_measured[here] & (slopes[here] <= (-1 if limit.grade is None else limit.grade))
            for limit in (limits.climb, limits.traverse)
        )
        classes[here] = 2 * ~climbable + ~traversable
        parameters |= parameters_under(vehicle, name)
        rows.append(
            {
                "surface": name,
                "share": 100 * here.mean(),
                "climb_limit": limits.climb.grade,
                "climb_ending": limits.climb.cause,
                "theory_climb_limit": statics.climb,
                "traverse_limit": limits.traverse.grade,
                "traverse_ending": limits.traverse.cause,
                "theory_traverse_limit": statics.traverse,
                "climbable": 100 * climbable.mean(),
                "traversable": 100 * traversable.mean(),
            }
        )
    usable = (classes == 0).mean()
    if survey.voids is not None:
        classes[survey.voids] = len(_CLASSES) - 1

    summary = _summary(survey, slopes, folder)
    start = [Series("Start", [summary["start_x"]], [summary["start_y"]], "points")]
    return Result(
        f"Terrain: {terrain.name}",
        f"{_answer(rows, usable)} To drive on it: panter drive --world {shlex.quote(str(folder))}",
        _COLUMNS,
        [{**row, **summary} for row in rows],
        summary=summary,
        overview=_overview(summary, rows),
        plots=[
            Plot("Relief", *MAP_LABELS, start, functools.partial(draw_relief, terrain=terrain)),
            Plot(
                "Where the vehicle can go",
                *MAP_LABELS,
                start,
                functools.partial(_draw_classes, terrain=terrain, classes=classes),
            ),
        ],
        notes=_NOTES,
        parameters=parameters,
    )


def _answer(rows: list[Row], usable: float) -> str:
    row = max(rows, key=lambda row: row["share"])
    surface = row["surface"].replace("_", " ")
    for kind in ("climb", "traverse"):
        if row[f"{kind}_limit"] is None:
            ending = row[f"{kind}_ending"]
            return f"On {surface} the vehicle cannot drive even on the level: {ending}."
    return (
        f"The vehicle can climb and traverse {math.floor(100 * usable)} % of this ground. On "
        f"{surface} that is grades up to {row['climb_limit']:.0f} % and side slopes up to "
        f"{row['traverse_limit']:.0f} %: its simulated limits, less a margin of "
        f"{100 * MARGIN:.0f} %."
    )


def _slopes(terrain: Terrain, across: float) -> NDArray[Any]:
    """In percent at each node, between the nodes about `across` m apart on either side."""
    gradients = []
    for axis, cell in zip((1, 0), terrain.cell, strict=True):
        reach, index = max(round(across / cell / 2), 1), np.arange(terrain.heights.shape[axis])
        before, after = np.maximum(index - reach, 0), np.minimum(index + reach, index[-1])
        rise = terrain.heights.take(after, axis) - terrain.heights.take(before, axis)
        gradients.append(rise / np.expand_dims((after - before) * cell, 1 - axis))
    return np.asarray(100 * np.hypot(*gradients))


def _summary(survey: Survey, slopes: NDArray[Any], folder: Path) -> Row:
    terrain = survey.terrain
    return {
        **dict(zip(("size_east", "size_north"), terrain.size, strict=True)),
        **dict(zip(("grid_rows", "columns"), terrain.heights.shape, strict=True)),
        **dict(zip(("cell_east", "cell_north"), terrain.cell, strict=True)),
        "lowest": terrain.heights.min(),
        "highest": terrain.heights.max(),
        "median_slope": np.median(slopes),
        "steepest_slope": slopes.max(),
        "voids": None if survey.voids is None else survey.voids.sum(),
        "crs": survey.crs_name,
        "latitude": terrain.geo.latitude,
        "longitude": terrain.geo.longitude,
        "position_error": survey.position_error,
        **dict(zip(("start_x", "start_y", "start_yaw"), load_world(terrain).start, strict=True)),
        "world": str(folder),
    }


def _overview(summary: Row, surfaces: list[Row]) -> Table:
    lines = [
        (column.heading, column.text(summary)) for column in visible_columns(_SUMMARY, [summary])
    ]
    lines += [
        (f"{column.title} on {row['surface']} ({column.unit})", column.text(row))
        for row in surfaces
        for column in _COLUMNS[2:4]
    ]
    columns = [Column("name", "Quantity"), Column("value", "Value")]
    return Table("The ground", columns, [{"name": a, "value": b} for a, b in lines])


def _draw_classes(axes: Axes, terrain: Terrain, classes: NDArray[np.uint8]) -> None:
    from matplotlib.colors import ListedColormap

    names, colours = zip(*_CLASSES, strict=True)
    pixels = classes[terrain.nearest_node(*map_points(terrain))]
    scale = {"cmap": ListedColormap(colours), "vmin": -0.5, "vmax": len(names) - 0.5}
    image = draw_layer(axes, terrain, pixels, interpolation="nearest", **scale)
    axes.figure.colorbar(image, ax=axes).set_ticks(range(len(names)), labels=names)
    draw_shading(axes, terrain, opacity=0.16)  # more would change the colours past recognition
