"""A mission's plots: its two maps, and the route from the side."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from panter.following.trip import Trip
from panter.missions.exports import CLASSES, classes_of
from panter.missions.mission import Mission
from panter.reporting.hillshade import MAP_LABELS, draw_layer, draw_shading
from panter.reporting.result import Plot, Row, Series
from panter.reporting.units import KMH
from panter_worlds.ground.terrain import Terrain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = ("#a9dcc3", "#f0e442", "#c0392b", "#3b3b3b", "#a06a3c", "#8a8fd8", "#e69f00")
_MOST_POINTS = 1500
# A map shows at least this much (m) round the mission.
_SURROUNDINGS = 25.0


def mission_plots(mission: Mission, rows: Sequence[Row], median: Trip | None) -> list[Plot]:
    """`median` is the trial whose charge the answer gives, if any trial arrived."""
    plots = [
        Plot(
            title,
            *MAP_LABELS,
            draw=functools.partial(_draw, mission=mission, rows=rows, layer=layer),
        )
        for title, layer in (
            ("Go and no-go ground", _draw_classes),
            ("Speed made good", _draw_speeds),
        )
    ]
    if mission.trip is None:
        return plots
    route, samples = mission.trip.follower.route, (median or mission.trip).samples
    which = "in the median trial" if median else "with the values as given"
    stations = np.linspace(
        0, route.length, min(_MOST_POINTS, 2 + round(route.length)), dtype=np.float64
    )
    places = route.at(stations)
    heights = mission.chart.site.terrain.heights_at(places.real, places.imag)
    ends = np.array([row["progress"] for row in rows if not row["completed"]])
    profile = [
        Series("", stations, heights),
        Series("failed trials", ends, np.interp(ends, stations, heights), "points"),
    ]
    samples = [*samples[: -1 : 1 + len(samples) // _MOST_POINTS], samples[-1]]
    along = [sample.progress for sample in samples]
    speeds = [
        Series("driven", along, [KMH * sample.state.speed for sample in samples]),
        Series("limit", stations, KMH * route.limits_at(stations), "dashed"),
    ]
    charge = [Series("", along, [100 * sample.state.state_of_charge for sample in samples])]
    return [
        *plots,
        Plot("Height along the route", "Distance (m)", "Height (m)", profile),
        Plot(f"Speed, {which}", "Distance (m)", "Speed (km/h)", speeds, small=True),
        Plot(f"Charge, {which}", "Distance (m)", "Charge (%)", charge, small=True),
    ]


def _draw(axes: Axes, mission: Mission, rows: Sequence[Row], layer: Any) -> None:
    shown, cells = _shown(mission)
    layer(axes, mission, shown, cells)
    for number, trip in enumerate(mission.failed):
        places = trip.follower.route.points
        axes.plot(places.real, places.imag, ":", color="#555555", label="given up" * (number == 0))
    if mission.trip:
        places = mission.trip.follower.route.points
        places = np.r_[places[:: 1 + len(places) // _MOST_POINTS], places[-1]]
        axes.plot(places.real, places.imag, color="#ffffff", linewidth=3.4)
        axes.plot(places.real, places.imag, color="#0050a0", linewidth=1.8, label="route")
    start, *vias, goal = mission.points
    failures = [complex(row["x"], row["y"]) for row in rows if not row["completed"]]
    marks = (
        ("start", [start], "o", "#009e73"),
        ("via", vias, "D", "#ffffff"),
        ("goal", [goal], "s", "#0050a0"),
        ("failed trials", failures[:_MOST_POINTS], "X", "#ff4fa3"),
        ("blocked", [mission.blocked.place] if mission.blocked else [], "X", "#ff4fa3"),
    )
    for label, points, marker, colour in marks:
        if points:
            style: dict[str, Any] = {
                "color": colour,
                "markeredgecolor": "#000000",
                "markeredgewidth": 0.6,
                "markersize": 7,
            }
            axes.plot(np.real(points), np.imag(points), marker, label=label, **style)
    west, south, east, north = shown.bounds
    axes.set(xlim=(west, east), ylim=(south, north))


def _draw_classes(axes: Axes, mission: Mission, shown: Terrain, cells: Any) -> None:
    from matplotlib.colors import ListedColormap

    scale = {"cmap": ListedColormap(_COLOURS), "vmin": -0.5, "vmax": len(CLASSES) - 0.5}
    image = draw_layer(
        axes, shown, classes_of(mission.chart)[cells], interpolation="nearest", **scale
    )
    axes.figure.colorbar(image, ax=axes).set_ticks(range(len(CLASSES)), labels=CLASSES)
    draw_shading(axes, shown, opacity=0.2)


def _draw_speeds(axes: Axes, mission: Mission, shown: Terrain, cells: Any) -> None:
    from matplotlib import colormaps

    speeds = np.where(mission.chart.speeds > 0, KMH * mission.chart.speeds, np.nan)[cells]
    colours = colormaps["viridis"].with_extremes(bad="#d9d9d9")
    image = draw_layer(
        axes, shown, speeds, cmap=colours, vmin=0, vmax=KMH * mission.chart.site.speed
    )
    axes.figure.colorbar(image, ax=axes, label="Speed (km/h). Grey is no-go.")


def _shown(mission: Mission) -> tuple[Terrain, tuple[slice, slice]]:
    """The part of the chart round all that was planned."""
    terrain, trips = mission.chart.terrain, [*mission.failed, *filter(None, [mission.trip])]
    places = np.concatenate([mission.points, *(trip.follower.route.points for trip in trips)])
    if mission.blocked:
        places = np.r_[places, mission.blocked.place]
    x, y = places.real, places.imag
    half = max(np.ptp(x), np.ptp(y)) * (0.6 if mission.trip else 1.0) + _SURROUNDINGS
    around = np.array([-half, half])
    middle = (x.min() + x.max()) / 2, (y.min() + y.max()) / 2
    (south, north), (west, east) = terrain.nearest_node(middle[0] + around, middle[1] + around)
    cells = np.s_[max(south - 1, 0) : north + 2, max(west - 1, 0) : east + 2]
    columns, rows = terrain.nodes()
    origin = columns[cells[1].start], rows[cells[0].start]
    return Terrain(terrain.heights[cells], origin, terrain.cell, margin=terrain.margin), cells
