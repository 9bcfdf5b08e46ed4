"""Read a user's own SDF world, and check everything it refers to before Gazebo tries."""

import hashlib
import math
import os
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote
from xml.parsers import expat

from panter_common.errors import InputError
from panter_common.files.text import read_bytes, read_text
from panter_common.geodesy.geography import MALAGA, GeoOrigin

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
# Gazebo's parser takes anything in a comment, and a bare ampersand.
_LOOSE = re.compile(
    r"<!\[CDATA\[.*?]]>|<!--.*?(?:-->|\Z)|&(?!#|(?:amp|lt|gt|quot|apos);)", re.DOTALL
)
_FUEL = re.compile(
    r"https?://([^/]+)/[\d.]+/([^/]+)/models/([^/]+)(?:/(\d+|tip))?(?:/files/(.*)|/?)"
)


@dataclass
class Document:
    """An SDF file, with its URIs made absolute so that a copy works from any folder."""

    path: Path
    root: ET.Element
    included: dict[ET.Element, "Document"] = field(default_factory=dict)
    """By each <include>, but for those that Gazebo has yet to download."""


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


def read_user_world(path: Path) -> Document:
    """A model that Gazebo cannot find crashes it, so included models are checked too."""
    root = _parse(path)
    worlds = len(root.findall("world"))
    if root.tag != "sdf" or worlds != 1:
        raise InputError(
            f"{path}: expected <sdf> with one <world>, but found <{root.tag}> with {worlds}. "
            "To drive on a model, <include> it in a world."
        )
    return _resolved(root, (path.absolute(),), search_paths(path))


def content_digest(document: Document) -> str:
    """Returns a SHA-256 digest of the world's file and of each model, mesh and picture in it."""
    digest = hashlib.sha256()
    for path in dict.fromkeys(_files_of(document)):
        digest.update(hashlib.sha256(read_bytes(path, limit=MAX_BYTES)).digest())
    return digest.hexdigest()


def _files_of(document: Document) -> Iterator[Path]:
    yield document.path
    # Each URI that was found has been made an absolute path.
    paths = (Path(element.text or "") for _, element in _uris(document.root))
    yield from (path for path in paths if path.is_absolute() and path.is_file())
    for included in document.included.values():
        yield from _files_of(included)


def is_remote(uri: str) -> bool:
    return uri.startswith(("http://", "https://"))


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
    text = _LOOSE.sub(_strict, read_text(path, limit=MAX_BYTES))
    # Gazebo's own parser takes blank lines before the declaration, and undeclared prefixes such
    # as ignition:, so this one must.
    skipped = text[: len(text) - len(text.lstrip())].count("\n")
    builder = ET.TreeBuilder()
    parser = expat.ParserCreate()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    if not text.strip():
        raise InputError(f"{path}: not valid XML: the file is empty.")
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(
            f"{path}:{error.lineno + skipped}: not valid XML: {expat.ErrorString(error.code)}."
        ) from None
    return builder.close()


def _strict(loose: re.Match[str]) -> str:
    """The lines keep their numbers."""
    if loose[0].startswith("<!--") and loose[0].endswith("-->"):
        return "\n" * loose[0].count("\n")
    return "&amp;" if loose[0] == "&" else loose[0]


def _resolved(root: ET.Element, files: tuple[Path, ...], folders: list[Path]) -> Document:
    """`root` is that of `files[-1]`, which the files before it include."""
    document = Document(files[-1], root)
    for parent, element in _uris(root):
        uri = element.text = (element.text or "").strip()
        if uri in ("", "__default__"):
            continue
        target = _downloaded(uri) if is_remote(uri) else _find(uri, files[-1], folders)
        if target is None:
            continue
        element.text = str(target)
        if parent.tag == "include":
            model = _model_file(target)
            if model in files:
                raise InputError(f'{files[-1]}: "{uri}" includes itself. Remove that <include>.')
            document.included[parent] = _resolved(_parse(model), (*files, model), folders)
    return document


def _downloaded(address: str) -> Path | None:
    """Gazebo's own copy of what is at a Fuel address, if it has one yet."""
    if not (match := _FUEL.fullmatch(unquote(address))):
        return None
    server, owner, name, version, file = match.groups("")
    cache = Path(os.environ.get("IGN_FUEL_CACHE_PATH") or Path.home() / ".ignition" / "fuel")
    model = cache / server / owner.lower() / "models" / name.lower()
    versions = [
        each
        for each in model.glob("*")
        if each.name.isdigit() and version in ("", "tip", each.name)
    ]
    newest = max(versions, key=lambda each: int(each.name), default=None)
    return newest / file if newest and (newest / file).exists() else None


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
