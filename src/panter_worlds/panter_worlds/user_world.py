"""A user's own SDF world: read it, and check everything it refers to before Gazebo tries."""

import math
import os
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from panter_common.errors import InputError
from panter_common.geography import MALAGA, GeoOrigin
from panter_common.text import read_text

MAX_BYTES = 400_000_000
_PATH_VARIABLES = (
    "IGN_GAZEBO_RESOURCE_PATH",
    "GZ_SIM_RESOURCE_PATH",
    "SDF_PATH",
    "GAZEBO_MODEL_PATH",
)
_URI_TAGS = frozenset(
    {"uri", "filename"}
    | {
        f"{kind}_map"
        for kind in ("albedo", "normal", "roughness", "metalness", "emissive", "light")
    }
)
# Fortress ignores material scripts, and a plugin gives its own meaning to what it holds.
_UNREAD_TAGS = frozenset({"script", "plugin", "gui"})


def search_paths(world_file: Path) -> list[Path]:
    """The folders in which `model://` is looked for, in order."""
    beside = world_file.absolute().parent
    listed = [
        Path(entry).absolute()
        for variable in _PATH_VARIABLES
        for entry in os.environ.get(variable, "").split(os.pathsep)
        if entry
    ]
    return list(dict.fromkeys([beside, beside / "models", beside.parent / "models", *listed]))


def read_user_world(path: Path) -> ET.Element:
    """The file's <sdf>, with its URIs made absolute so that a copy works from any folder.

    A model that Gazebo cannot find crashes it, so included models are checked too.
    """
    root = _parse(path)
    worlds = len(root.findall("world"))
    if root.tag != "sdf" or worlds != 1:
        raise InputError(
            f"{path}: expected <sdf> with one <world>, but found <{root.tag}> with {worlds}. "
            "To drive on a model, <include> it in a world."
        )
    _resolve_all(root, (path.absolute(),), search_paths(path))
    return root


def geo_origin(root: ET.Element, path: Path) -> GeoOrigin:
    """Where the world says that it lies; at Málaga if it does not say."""
    element = root.find("world/spherical_coordinates")
    if element is None:
        return MALAGA
    values = []
    for tag in ("latitude_deg", "longitude_deg", "elevation", "heading_deg"):
        text = element.findtext(tag) or "0"
        try:
            values.append(float(text))
        except ValueError:
            raise InputError(
                f'{path}: <{tag}> is "{text}". Give a number, with a decimal point.'
            ) from None
    return GeoOrigin(values[0], values[1], values[2], math.radians(values[3]))


def _parse(path: Path) -> ET.Element:
    text = read_text(path, limit=MAX_BYTES)
    # Gazebo's own parser takes blank lines before the declaration, and undeclared prefixes such
    # as ignition:, so this one must.
    skipped = text[: len(text) - len(text.lstrip())].count("\n")
    builder = ET.TreeBuilder()
    parser = expat.ParserCreate()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(
            f"{path}:{error.lineno + skipped}: not valid XML: {expat.ErrorString(error.code)}."
        ) from None
    return builder.close()


def _resolve_all(root: ET.Element, files: tuple[Path, ...], folders: list[Path]) -> None:
    """Resolve the URIs of `files[-1]`, which the files before it include."""
    for parent, element in _uris(root):
        uri = (element.text or "").strip()
        if uri.startswith(("http://", "https://")) or uri in ("", "__default__"):
            continue  # Gazebo fetches Fuel models itself
        target = _find(uri, files[-1], folders)
        element.text = str(target)
        if parent.tag == "include":
            model = _model_file(target)
            if model in files:
                raise InputError(f'{files[-1]}: "{uri}" includes itself. Remove that <include>.')
            _resolve_all(_parse(model), (*files, model), folders)


def _uris(parent: ET.Element) -> Iterator[tuple[ET.Element, ET.Element]]:
    for child in parent:
        if child.tag in _URI_TAGS:
            yield parent, child
        elif child.tag not in _UNREAD_TAGS:
            yield from _uris(child)


def _find(uri: str, source: Path, folders: list[Path]) -> Path:
    scheme, _, name = uri.rpartition("://")
    places = folders if scheme in ("model", "package") else [source.parent, *folders]
    for place in places:
        if os.access(place / name, os.R_OK):
            return Path(os.path.normpath(place / name))
    raise InputError(
        f'{source}: cannot find "{uri}". Looked in {", ".join(map(str, places))}. '
        "Put it in one of those, or add its folder to IGN_GAZEBO_RESOURCE_PATH."
    )


def _model_file(target: Path) -> Path:
    if not target.is_dir():
        return target
    config = target / "model.config"
    if not config.is_file():
        raise InputError(
            f"{target}: a model's folder needs a model.config that names its SDF file."
        )
    names = [(entry.text or "").strip() for entry in _parse(config).findall("sdf")]
    if not names:
        raise InputError(f"{config}: name the model's file, as in <sdf>model.sdf</sdf>.")
    return target / names[-1]
