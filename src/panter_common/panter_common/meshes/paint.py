"""Plain colours, and meshes that are painted in one."""

import functools
import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from panter_common.meshes.cache import cached_file
from panter_common.meshes.elements import element
from panter_common.meshes.mesh import Mesh

COLOURS = {
    "orange": (1.0, 0.17, 0.005),
    "white": (0.95, 0.95, 0.95),
    "frame": (0.04, 0.042, 0.05),
    "rubber": (0.025, 0.025, 0.027),
    "steel": (0.6, 0.62, 0.66),
    "seat": (0.1, 0.105, 0.12),
    "yellow": (1.0, 0.7, 0.02),
    "red": (0.7, 0.015, 0.015),
    "blue": (0.03, 0.25, 1.0),
    "stone": (0.24, 0.23, 0.21),
    "concrete": (0.42, 0.41, 0.39),
    "brick": (0.4, 0.15, 0.08),
    "bark": (0.1, 0.06, 0.035),
    "needles": (0.025, 0.1, 0.035),
    "leaves": (0.09, 0.17, 0.03),
}

_GAMMA = 2.2

Painted = Mapping[str, Sequence[Mesh]]
"""Meshes by the name of their colour."""


@dataclass(frozen=True)
class Part:
    colour: str
    rgba: str
    path: Path

    def visual(self, *, shadows: bool = True) -> ET.Element:
        material = {"ambient": self.rgba, "diffuse": self.rgba}
        shape = {"geometry": {"mesh": {"uri": self.path}}, "material": material}
        return element("visual", {**shape, "cast_shadows": shadows}, name=self.path.stem)


def rviz_material(
    name: str, colour: tuple[float, float, float], folder: Path, texture: str = ""
) -> str:
    """The name of an MTL file in the cache. It glows a little, since RViz has only a headlamp."""
    lit, glow = (" ".join(f"{share * each:.3f}" for each in colour) for share in (0.7, 0.45))
    text = f"newmtl paint\nKa 0 0 0\nKd {lit}\nKe {glow}\n" + f"map_Kd {texture}\n" * bool(texture)
    write = functools.partial(Path.write_text, data=text)
    return cached_file(f"{name}.mtl", text.encode(), write, folder).name


def write_parts(name: str, painted: Painted, folder: Path) -> list[Part]:
    """One file a colour. Gazebo paints it as its visual says.

    Humble's RViz would give all a link's visuals the first one's colour, so each file has its own.
    """
    parts = []
    for colour, meshes in painted.items():
        mesh = Mesh.joined(meshes)
        # Gazebo takes a colour as light, and RViz as the screen's value.
        red, green, blue = (round(share ** (1 / _GAMMA), 3) for share in COLOURS[colour])
        material = rviz_material(colour, (red, green, blue), folder)
        write = functools.partial(mesh.write_obj, tile=1.0, smooth=False, material=material)
        path = cached_file(f"{name}_{colour}.obj", mesh.vertices.tobytes(), write, folder)
        parts.append(Part(colour, " ".join(map(str, (*COLOURS[colour], 1))), path))
    return parts
