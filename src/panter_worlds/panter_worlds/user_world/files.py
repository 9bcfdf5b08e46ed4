"""Reads the files of a user's SDF world, and checks that all it refers to exists."""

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
from panter_common.gazebo import GAZEBO, RELEASES
from panter_common.geodesy.geography import MALAGA, GeoOrigin

MAX_BYTES = 400_000_000
_PATH_VARIABLES = (
    *(release.resource_path_variable for release in RELEASES.values()),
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
# URIs under these tags are left alone: Fortress ignores scripts, and plugins read their own.
_UNREAD_TAGS = frozenset({"script", "plugin", "gui"})
# Gazebo's parser accepts anything in a comment, and a bare "&". A strict XML parser does not.
_LENIENT_XML = re.compile(
    r"<!\[CDATA\[.*?]]>|<!--.*?(?:-->|\Z)|&(?!#|(?:amp|lt|gt|quot|apos);)", re.DOTALL
)
_FUEL_URI = re.compile(
    r"https?://([^/]+)/[\d.]+/([^/]+)/models/([^/]+)(?:/(\d+|tip))?(?:/files/(.*)|/?)"
)


@dataclass
class Document:
    """An SDF file, with its URIs made absolute so that a copy works from any folder."""

    path: Path
    root: ET.Element
    included: dict[ET.Element, "Document"] = field(default_factory=dict)
    """The document of each <include>, except those that Gazebo has not downloaded yet."""


def search_paths(world_file: Path) -> list[Path]:
    """Returns the folders in which a `model://` URI is looked for, in order."""
    beside = world_file.absolute().parent
    listed = [
        Path(entry).absolute()
        for variable in _PATH_VARIABLES
        for entry in os.environ.get(variable, "").split(os.pathsep)
        if entry
    ]
    return list(dict.fromkeys([beside, beside / "models", beside.parent / "models", *listed]))


def read_user_world(path: Path) -> Document:
    """Returns the world with all that it includes. A missing file would crash Gazebo."""
    root = _parse(path)
    worlds = len(root.findall("world"))
    if root.tag != "sdf" or worlds != 1:
        raise InputError(
            f"{path}: expected <sdf> with one <world>, but found <{root.tag}> with {worlds}. "
            "To drive on a model, <include> it in a world."
        )
    return _resolve_uris(root, (path.absolute(),), search_paths(path))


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
    """Returns the world's <spherical_coordinates>, or Málaga if it has none."""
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
    text = _LENIENT_XML.sub(_to_strict_xml, read_text(path, limit=MAX_BYTES))
    # Gazebo accepts blank lines before the declaration, and undeclared prefixes such as
    # "ignition:". expat is used directly so that this parser accepts them too.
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


def _to_strict_xml(match: re.Match[str]) -> str:
    """Removes a comment or escapes a "&", and keeps the line numbers the same."""
    if match[0].startswith("<!--") and match[0].endswith("-->"):
        return "\n" * match[0].count("\n")
    return "&amp;" if match[0] == "&" else match[0]


def _resolve_uris(root: ET.Element, files: tuple[Path, ...], folders: list[Path]) -> Document:
    """Makes each URI absolute. `root` is the content of `files[-1]`, which the others include."""
    document = Document(files[-1], root)
    for parent, element in _uris(root):
        uri = element.text = (element.text or "").strip()
        if uri in ("", "__default__"):
            continue
        target = _fuel_cache_path(uri) if is_remote(uri) else _find_file(uri, files[-1], folders)
        if target is None:
            continue
        element.text = str(target)
        if parent.tag == "include":
            model = _model_file(target)
            if model in files:
                raise InputError(f'{files[-1]}: "{uri}" includes itself. Remove that <include>.')
            document.included[parent] = _resolve_uris(_parse(model), (*files, model), folders)
    return document


def _fuel_cache_path(address: str) -> Path | None:
    """Returns Gazebo's downloaded copy of a model from the Fuel website, if it has one."""
    if not (match := _FUEL_URI.fullmatch(unquote(address))):
        return None
    server, owner, name, version, file = match.groups("")
    chosen = os.environ.get(GAZEBO.variable("FUEL_CACHE_PATH"))
    cache = Path(chosen or Path.home() / GAZEBO.home_folder / "fuel")
    model = cache / server / owner.lower() / "models" / name.lower()
    versions = [
        folder
        for folder in model.glob("*")
        if folder.name.isdigit() and version in ("", "tip", folder.name)
    ]
    newest = max(versions, key=lambda folder: int(folder.name), default=None)
    return newest / file if newest and (newest / file).exists() else None


def _uris(parent: ET.Element) -> Iterator[tuple[ET.Element, ET.Element]]:
    """Yields each element that holds a URI, after its parent."""
    for child in parent:
        if child.tag in _URI_TAGS:
            yield parent, child
        elif child.tag not in _UNREAD_TAGS:
            yield from _uris(child)


def _find_file(uri: str, source: Path, folders: list[Path]) -> Path:
    scheme, _, name = uri.rpartition("://")
    search_folders = folders if scheme in ("model", "package") else [source.parent, *folders]
    for folder in search_folders:
        if os.access(folder / name, os.R_OK):
            return Path(os.path.normpath(folder / name))
    raise InputError(
        f'{source}: cannot find "{uri}". Looked in {", ".join(map(str, search_folders))}. '
        f"Put it in one of those, or add its folder to {GAZEBO.resource_path_variable}."
    )


def _model_file(target: Path) -> Path:
    """Returns the SDF file of a model, which may be given as its folder."""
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
