"""The colours of the vehicle and the scenery, and the files of meshes that have one colour."""

import functools
import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from panter_common.files.cache import cached_file
from panter_common.meshes.elements import element
from panter_common.meshes.mesh import Mesh

# Each is red, green and blue, in linear light from 0 to 1.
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
    "water": (0.03, 0.16, 0.4),
    "road": (0.2, 0.2, 0.21),
}

_GAMMA = 2.2

MeshesByColour = Mapping[str, Sequence[Mesh]]


@dataclass(frozen=True)
class Part:
    """A mesh file that has one colour."""

    colour: str
    rgba: str
    path: Path

    def visual(self, *, shadows: bool = True) -> ET.Element:
        """Returns the SDF <visual> that shows this part."""
        material = {"ambient": self.rgba, "diffuse": self.rgba}
        shape = {"geometry": {"mesh": {"uri": self.path}}, "material": material}
        return element("visual", {**shape, "cast_shadows": shadows}, name=self.path.stem)


def rviz_material(
    name: str, colour: tuple[float, float, float], folder: Path, texture: str = ""
) -> str:
    """Writes an MTL file to the cache, and returns its name.

    The material glows a little, because RViz has only one light, at the camera.
    """
    diffuse = " ".join(f"{0.7 * channel:.3f}" for channel in colour)
    emissive = " ".join(f"{0.45 * channel:.3f}" for channel in colour)
    text = f"newmtl paint\nKa 0 0 0\nKd {diffuse}\nKe {emissive}\n"
    if texture:
        text += f"map_Kd {texture}\n"
    write = functools.partial(Path.write_text, data=text)
    return cached_file(f"{name}.mtl", text.encode(), write, folder).name


def write_parts(name: str, meshes_by_colour: MeshesByColour, folder: Path) -> list[Part]:
    """Writes one OBJ file for each colour, and returns them as parts.

    Gazebo takes the colour from the visual. Humble's RViz would give all the visuals of a link the
    colour of the first, so each file also names a material of its own.
    """
    parts = []
    for colour, meshes in meshes_by_colour.items():
        mesh = Mesh.joined(meshes)
        # Gazebo takes a colour in linear light, and RViz takes it gamma-encoded.
        red, green, blue = (round(channel ** (1 / _GAMMA), 3) for channel in COLOURS[colour])
        material = rviz_material(colour, (red, green, blue), folder)
        write = functools.partial(mesh.write_obj, tile=1.0, smooth=False, material=material)
        path = cached_file(f"{name}_{colour}.obj", mesh.vertices.tobytes(), write, folder)
        parts.append(Part(colour, " ".join(map(str, (*COLOURS[colour], 1))), path))
    return parts
