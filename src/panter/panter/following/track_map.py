"""The route and the vehicle's track, drawn over the terrain."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from panter.following.trip import ARRIVED, Trip
from panter.reporting.hillshade import MAP_LABELS, draw_relief
from panter.reporting.result import Plot
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARGIN = 10.0
_TREES = ("pine", "oak")


def track_plot(world: World, trip: Trip) -> Plot:
    route = trip.follower.route
    track = np.array([complex(*sample.state.position[:2]) for sample in trip.samples])

    def draw(axes: Axes) -> None:
        if isinstance(world.ground, Terrain):
            draw_relief(axes, world.ground)
        else:
            axes.grid(color="#e4e4e4")
        _draw_obstacles(axes, world)
        axes.plot(route.points.real, route.points.imag, color="#ffffff", linewidth=3.2)
        axes.plot(track.real, track.imag, color="#0072b2", linewidth=1.8, label="track")
        axes.plot(route.points.real, route.points.imag, "k--", linewidth=0.8, label="route")
        axes.plot(track[0].real, track[0].imag, "o", color="#009e73", markersize=8, label="start")
        if corners := trip.follower.plan.tight_corners:
            places = route.at(corners)
            axes.plot(places.real, places.imag, "^", color="#e69f00", label="too tight")
        marker, colour = ("s", "#0072b2") if trip.ending == ARRIVED else ("X", "#d55e00")
        axes.plot(track[-1].real, track[-1].imag, marker, color=colour, label=trip.ending)

        shown = np.concatenate([route.points, track])
        low = complex(shown.real.min(), shown.imag.min())
        high = complex(shown.real.max(), shown.imag.max())
        middle, span = (low + high) / 2, high - low
        # A relief map sets the figure's height, and its colour bar takes a fifth of the width.
        width, height = axes.figure.bbox.size
        shape = width / height * (0.85 if isinstance(world.ground, Terrain) else 1.0)
        half = max(span.imag, span.real / shape) / 2 * 1.1 + _MARGIN
        axes.set_xlim(middle.real - shape * half, middle.real + shape * half)
        axes.set_ylim(middle.imag - half, middle.imag + half)
        axes.set_aspect("equal")

    return Plot("Track", *MAP_LABELS, draw=draw)


def _draw_obstacles(axes: Axes, world: World) -> None:
    for are_trees, colour, label in ((True, "#1e5a2a", "trees"), (False, "#4a4a4a", "obstacles")):
        found = [each.centre for each in world.obstacles if (each.kind in _TREES) == are_trees]
        if found:
            x, y, _ = zip(*found, strict=True)
            axes.plot(x, y, "o" if are_trees else "s", color=colour, markersize=2.5, label=label)
