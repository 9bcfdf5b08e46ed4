"""A piece of ground as one vehicle finds it: what bars its way, and how it stands anywhere."""

import copy
import enum
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from panter_planning.mobility.limits import Ability, Floats
from panter_worlds.ground.terrain import RUN_SURFACE, Terrain

Places = NDArray[np.complex128]

# The share of the highest step, by statics, that counts as drivable.
STEP_SHARE = 0.8
# A vehicle would rather keep this share of its width clear on each side.
_ELBOW_ROOM = 1.0


class Bar(enum.IntEnum):
    """What keeps the vehicle off a place."""

    NONE = 0
    SLOPE = 1
    STEP = 2
    SOIL = 3
    VOID = 4
    CLEARANCE = 5
    EDGE = 6
    FAILURE = 7


@dataclass(frozen=True)
class Stances:
    """Of the vehicle at many poses."""

    use: Floats
    """The greatest share of a limit that it takes: of slope, clearance or the wheels' travel."""
    slope_use: Floats
    danger: Floats
    """The part of that which is tipping or sliding. Slowness would not help weak motors."""
    room: Floats
    """From its side to the nearest thing that bars it (m)."""
    speed: Floats
    effort: Floats
    """What a metre costs a planner."""


class Site:
    """`speed` is the greatest (m/s)."""

    def __init__(self, terrain: Terrain, surface: str, ability: Ability, speed: float) -> None:
        self.terrain, self.ability, self.speed = terrain, ability, speed
        places = np.zeros(RUN_SURFACE + 1, np.uint8)
        for code, name in terrain.surface_names(surface).items():
            places[code] = ability.names.index(name) if name in ability.names else 0
        codes = RUN_SURFACE if terrain.surfaces is None else terrain.surfaces
        self.surfaces = np.broadcast_to(places[codes], terrain.heights.shape)
        """At each node, as an index into the ability's names."""
        self.bars = np.where(self._steps(), Bar.STEP, Bar.NONE).astype(np.uint8)
        self.bars[~ability.can_drive[self.surfaces]] = Bar.SOIL
        if terrain.voids is not None:
            self.bars[terrain.voids] = Bar.VOID
        self._room = _room(self.bars > 0, terrain.cell, min(terrain.cell) / 2)
        if terrain.voids is not None:
            # A route must miss even the corner of a void's cell. This is the distance there, when
            # it is interpolated between the four nodes.
            corner = (sum(terrain.cell) + math.hypot(*terrain.cell)) / 4
            self._room = np.minimum(self._room, _room(terrain.voids, terrain.cell, corner))
        self._failures: tuple[tuple[complex, float], ...] = ()

        vehicle = ability.vehicle
        self._length, self._track = vehicle.geometry.wheelbase, vehicle.geometry.track
        (middle, _, _), (length, width, _) = vehicle.chassis.centre, vehicle.chassis.size
        belly = (
            middle
            + np.linspace(-0.5, 0.5, 5)[:, None] * length
            + np.array([-0.5j, 0, 0.5j]) * width
        )
        wheels = [complex(*corner.wheel.position[:2]) for corner in vehicle.corners]
        self._points = np.r_[wheels, belly.ravel()]
        self._twist = 2 * (vehicle.suspension.front.travel + vehicle.suspension.rear.travel)

    def avoiding(self, place: complex, radius: float) -> "Site":
        site = copy.copy(self)
        site._failures = (*self._failures, (place, radius))
        return site

    def room(self, places: Places) -> Floats:
        """From each place to the nearest bar, or the map's edge (m)."""
        terrain = self.terrain
        nodes = [
            (places.imag - terrain.origin[1]) / terrain.cell[1],
            (places.real - terrain.origin[0]) / terrain.cell[0],
        ]
        room = np.minimum(
            ndimage.map_coordinates(self._room, nodes, order=1, mode="nearest"),
            self._inside(places),
        )
        for place, radius in self._failures:
            room = np.minimum(room, np.abs(places - place) - radius)
        return np.asarray(room)

    def bar_near(self, place: complex) -> tuple[Bar, complex]:
        """The nearest, and where it is."""
        x, y = self.terrain.nodes()
        found = [(float(self._inside(np.array(place))), Bar.EDGE, place)]
        found += [(abs(place - at) - radius, Bar.FAILURE, at) for at, radius in self._failures]
        rows, columns = np.nonzero(self.bars)
        if len(rows):
            nodes = x[columns] + 1j * y[rows]
            nearest = int(np.abs(nodes - place).argmin())
            gap = abs(nodes[nearest] - place) - max(self.terrain.cell) / 2
            found.append(
                (gap, Bar(self.bars[rows[nearest], columns[nearest]]), complex(nodes[nearest]))
            )
        _, bar, at = min(found, key=lambda each: each[0])
        return bar, at

    def surface_at(self, places: Places) -> NDArray[np.uint8]:
        return self.surfaces[self.terrain.nearest_node(places.real, places.imag)]

    def stances(self, places: Places, facings: Places) -> Stances:
        """With the middle of its rear axle at each place. A facing is a unit vector."""
        ability, points, length = self.ability, self._points, self._length
        under = places[..., None] + facings[..., None] * points
        heights = self.terrain.heights_at(under.real, under.imag)
        front_left, front_right, rear_left, rear_right = np.moveaxis(heights[..., :4], -1, 0)
        ahead = (front_left + front_right - rear_left - rear_right) / (2 * length)
        left = (front_left + rear_left - front_right - rear_right) / (2 * self._track)
        twist = np.abs(front_left - front_right - rear_left + rear_right)
        plane = (
            (rear_left + rear_right)[..., None] / 2
            + ahead[..., None] * points.real
            + left[..., None] * points.imag
        )
        over = (heights - plane)[..., 4:]

        surface = self.surface_at(places + facings * length / 2)
        slope_use = ability.use(surface, ahead, left)
        sideways = np.hypot(ahead, left) / ability.side_slopes[surface]
        danger = np.where(ahead > 0, np.minimum(slope_use, sideways), slope_use)
        shape = np.maximum(over.max(axis=-1) / ability.clearances[surface], twist / self._twist)
        use, bump = np.maximum(shape, slope_use), np.abs(over).max(axis=-1)
        spine = places[..., None] + facings[..., None] * np.array([0, length / 2, length])
        room = self.room(spine).min(axis=-1) - ability.half_width
        speed = ability.speed(surface, np.maximum(shape, danger), ahead, bump, self.speed)
        return Stances(
            use,
            slope_use,
            danger,
            room,
            speed,
            self.crowded(room) * ability.effort(surface, use, speed),
        )

    def crowded(self, room: Floats) -> Floats:
        """The factor on the effort for passing a bar so closely."""
        return np.asarray(
            1 + 3 * np.clip(1 - room / (2 * _ELBOW_ROOM * self.ability.half_width), 0, 1) ** 2
        )

    def _inside(self, places: Any) -> Any:
        west, south, east, north = self.terrain.bounds
        across = np.minimum(places.real - west, east - places.real)
        return np.minimum(across, np.minimum(places.imag - south, north - places.imag))

    def _steps(self) -> NDArray[np.bool_]:
        """Faces that are too steep for a wheel to roll up, and too high for it to step over."""
        terrain, radius = self.terrain, self.ability.vehicle.wheels.radius
        highest = STEP_SHARE * np.array([self.ability.steps[name] for name in self.ability.names])
        cos = np.maximum(1 - highest / radius, 0.2)
        # Ground that it can climb is no step, however weak its motors.
        steepest = np.maximum(
            np.sqrt(1 - cos**2) / cos, [max(each) for each in self.ability.grades.values()]
        )
        heights, is_steep = (
            terrain.heights.astype(np.float32),
            np.zeros(terrain.heights.shape, bool),
        )
        for axis, cell in enumerate(terrain.cell[::-1]):
            rises = np.moveaxis(np.abs(np.diff(heights, axis=axis)), axis, 0) / cell
            too_steep = rises > np.moveaxis(steepest.astype(np.float32)[self.surfaces], axis, 0)[1:]
            np.moveaxis(is_steep, axis, 0)[1:] |= too_steep
            np.moveaxis(is_steep, axis, 0)[:-1] |= too_steep
        if min(terrain.cell) < radius:
            nodes = [2 * math.ceil(radius / cell / 4) + 1 for cell in terrain.cell[::-1]]
            relief = ndimage.maximum_filter(heights, nodes) - ndimage.minimum_filter(heights, nodes)
            is_steep &= relief > highest[self.surfaces]
        return is_steep


def _room(
    barred: NDArray[np.bool_], cell: tuple[float, float], radius: float
) -> NDArray[np.float32]:
    """Returns each node's distance (m) from a circle of this radius round any barred node."""
    if not barred.any():
        return np.full((1, 1), 1e9, np.float32)
    distances = ndimage.distance_transform_edt(~barred, sampling=cell[::-1])
    return np.asarray(distances - radius, np.float32)
