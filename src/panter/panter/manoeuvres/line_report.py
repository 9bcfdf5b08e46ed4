"""Describes and plots the line that `ride` and `range` drive. Their results hold only there."""

import functools
import math

import numpy as np

from panter.manoeuvres.crossing import Line
from panter.reporting.hillshade import MAP_LABELS, draw_relief
from panter.reporting.result import Plot, Series
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import World

_SPACING = 2.0  # m, about a wheelbase


def describe_line(world: World, line: Line) -> str:
    """Returns a phrase that names the line, to follow the word "on" in a sentence."""
    if world.is_plane:
        return "level ground" if world.name == "flat" else world.name
    text = f"one straight line of {line.length:.0f} m across the world {world.name}"
    if not isinstance(world.ground, Terrain):
        return text
    along, heights = _profile(world.ground, line)
    steepest = 100 * np.abs(np.diff(heights) / np.diff(along)).max()
    return f"{text}, with grades up to {steepest:.0f} %"


def line_plots(world: World, line: Line) -> list[Plot]:
    """Returns a map of the line and its height profile. Only a terrain has them."""
    if not isinstance(world.ground, Terrain):
        return []
    x, y = zip(line.point(0), line.point(line.length), strict=True)
    ends = Series("The line", x, y, "marked")
    relief = functools.partial(draw_relief, terrain=world.ground)
    profile = Series("", *_profile(world.ground, line))
    return [
        Plot("The line that was driven", *MAP_LABELS, [ends], relief),
        Plot("Its height", "Distance (m)", "Height (m)", [profile], small=True),
    ]


def _profile(ground: Terrain, line: Line) -> tuple[list[float], list[float]]:
    """Returns distances along the line, and the ground's height at each (m)."""
    along = np.linspace(0, line.length, math.ceil(line.length / _SPACING) + 1).tolist()
    return along, [ground.height(*line.point(metres)) for metres in along]
