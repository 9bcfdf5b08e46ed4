"""Generates ramps of several grades side by side, as in the thesis's climbing tests."""

from dataclasses import dataclass

import numpy as np

from panter_common.meshes.mesh import Mesh
from panter_common.meshes.shapes import box, lettering
from panter_worlds.ground.terrain import Terrain

RUN = 12.5
"""The horizontal length (m) of every ramp's slope. It is also the grid's spacing along x."""

_MIN_SIZE = 175.0
# A grid cannot hold a vertical face, so a ramp's side is one narrow cell of this width (m).
_WALL_WIDTH = 0.25


@dataclass(frozen=True)
class Ramps:
    """Ramps that rise along +x to a plateau and come down again. The first lies along y = 0.

    `grades` are in percent. `approach` and `plateau` are lengths (m), and multiples of RUN.
    """

    grades: tuple[float, ...]
    width: float
    approach: float
    plateau: float
    run: float = RUN

    def foot(self, grade: float) -> tuple[float, float]:
        """Returns the x and y of the middle of the line where this grade's ramp starts to rise."""
        return self.approach, self.grades.index(grade) * self.width

    def terrain(self, name: str = "ramps") -> Terrain:
        length = max(_MIN_SIZE, self.approach + self.plateau + 5 * self.run)
        breadth = max(_MIN_SIZE, (len(self.grades) + 2) * self.width)
        south = ((len(self.grades) - 1) * self.width - breadth) / 2
        x = self.run * np.arange(-1, round(length / self.run))
        y = south + _WALL_WIDTH * np.arange(round(breadth / _WALL_WIDTH) + 1)
        corners = self.approach + np.cumsum([0.0, self.run, self.plateau, self.run])
        rise = np.interp(x, corners, [0.0, self.run, self.run, 0.0])
        slope = np.zeros_like(y)
        for grade in sorted(self.grades):
            slope[np.abs(y - self.foot(grade)[1]) <= self.width / 2] = grade / 100
        return Terrain(
            slope[:, None] * rise,
            origin=(float(x[0]), south),
            cell=(self.run, _WALL_WIDTH),
            name=name,
            start=(0.0, 0.0, 0.0),
        )

    def markings(self) -> tuple[Mesh, ...]:
        """Returns the paint on each ramp: its grade, and a line along each side."""
        paint_thickness = 0.02
        marks = []
        for grade in self.grades:
            label = lettering(f"{grade:g}%", (self.run * 0.7, 0, 0), (0, -3, 0), (4, 0, 0))
            edge = self.width / 2 - 0.4
            lines = [box((0, self.run), (y - 0.12, y + 0.12), (0, 0.3)) for y in (-edge, edge)]
            # The marks are built 0.3 m high. This matrix flattens them onto the slope.
            onto_slope = np.array([[1, 0, 0], [0, 1, 0], [grade / 100, 0, paint_thickness / 0.3]])
            marks.append(
                Mesh.joined([label, *lines]).transformed(onto_slope, (*self.foot(grade), 0))
            )
        return tuple(marks)


RAMPS = Ramps(grades=(25, 30, 35, 40, 45, 50, 55, 60), width=12.5, approach=50.0, plateau=12.5)
STEEP_RAMPS = Ramps(grades=(65, 70, 75), width=25.0, approach=87.5, plateau=25.0)
