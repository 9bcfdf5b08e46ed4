"""Reads the shapes and the attributes of a GIS file with GDAL. It never uses the network."""

import contextlib
import logging
import logging.handlers
import re
import struct
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fiona
from lxml import etree
from shapely.errors import GEOSException

from panter_common.errors import InputError
from panter_common.files.archives import is_zipped, unzipped
from panter_common.files.file_kinds import TEXT_KINDS, kind_of, read_head
from panter_common.files.text import decode_text, read_bytes
from panter_worlds.ground.terrain import Window

MAX_BYTES = 500_000_000

# These drivers can read from a server or from other files, or can start a program.
_DISABLED_DRIVERS = re.compile(
    "OGR_VRT|WFS|OAPIF|CSW|NGW|Carto|AmigoCloud|Elasticsearch|PLSCENES|GPSBabel|Memory|MVT"
)
_SETTINGS = {
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    # A file may name its coordinate system by a web address. This proxy makes any download fail.
    "GDAL_HTTP_PROXY": "none://none",
    # The usual index of an OpenStreetMap file needs sorted numbers, and editors do not sort them.
    "OSM_USE_CUSTOM_INDEXING": "NO",
}
_PACKED_SUFFIXES = (".shp", ".kml", ".gpkg", ".geojson", ".osm")
# The layers of these formats are only the kinds of shape, so they are read together.
_LAYERS_BY_DRIVER = {
    "OSM": ["points", "lines", "multipolygons"],
    "GPX": ["waypoints", "routes", "tracks"],
}
_FORMATS = "Give GeoJSON, a GeoPackage, a shapefile, KML or an OpenStreetMap extract."
_GEOJSON_PARTS = (
    re.compile(r'"geometry"\s*:\s*\{'),
    re.compile(r'"type"\s*:\s*"Feature"'),
    re.compile(r'"type"\s*:\s*"(?i:(multi)?(point|linestring|polygon)|geometrycollection)"'),
)
# This matches a list of coordinates up to a null, or up to a number in quotation marks.
_BAD_COORDINATE = re.compile(r'"coordinates"\s*:\s*\[[^"{}n]*(null|"[-+.\d])')
_DAMAGED_SHAPE = re.compile(r"Corrupted \.shp file : shape (\d+)")


@dataclass(frozen=True)
class VectorFile:
    layers: list[Any]
    """Fiona's collections."""
    errors: list[logging.LogRecord]
    """What GDAL has logged so far."""

    def take_damaged_shapes(self) -> list[Window]:
        """Returns the bounds of each damaged shape of a shapefile, and forgets its errors.

        GDAL leaves such a shape out, but its bounds are still in the header of its record.
        """
        matches = [_DAMAGED_SHAPE.match(error.getMessage()) for error in self.errors]
        file, bounds = Path(self.layers[0].path), []
        if not (matches and all(matches) and file.suffix == ".shp"):
            return []
        self.errors.clear()
        shapes, index = file.read_bytes(), file.with_suffix(".shx").read_bytes()
        for number in sorted({int(match[1]) for match in matches if match}):
            # After its header of 100 bytes, the index gives each record's offset in 16-bit words.
            (offset,) = struct.unpack_from(">i", index, 100 + 8 * number)
            bounds.append(struct.unpack_from("<4d", shapes, 2 * offset + 12))
        return bounds


@contextlib.contextmanager
def open_layers(path: Path, name: str | None, *, may_be_several: bool) -> Iterator[VectorFile]:
    """Yields the file with all its layers, or with only the layer that has this name.

    Any error of GDAL becomes an InputError, even one that GDAL only logs.
    """
    errors = logging.handlers.BufferingHandler(capacity=10**9)
    errors.setLevel(logging.ERROR)
    with contextlib.ExitStack() as stack:
        logging.getLogger("fiona").addHandler(errors)
        stack.callback(logging.getLogger("fiona").removeHandler, errors)
        drivers = stack.enter_context(fiona.Env(**_SETTINGS)).drivers()
        allowed = [driver for driver in drivers if not _DISABLED_DRIVERS.fullmatch(driver)]
        options = {"enabled_drivers": allowed, "allow_unsupported_drivers": True}
        file = _readable_copy(path, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        try:
            with fiona.open(file, **options) as first:
                names = _LAYERS_BY_DRIVER.get(first.driver) or _chosen_layers(
                    path, fiona.listlayers(file), name, may_be_several
                )
            layers = (fiona.open(file, layer=each, **options) for each in names)
            yield VectorFile(list(map(stack.enter_context, layers)), errors.buffer)
        except InputError:
            raise
        except GEOSException:
            raise InputError(
                f"{path}: a shape has too few points, or a coordinate that is not a number. Check "
                "its geometries, as QGIS does with Check Validity."
            ) from None
        except (fiona.errors.FionaError, ValueError, OSError, struct.error) as error:
            raise InputError(f"{path}: {_why_unreadable(path, str(error))}") from None
        for record in errors.buffer[:1]:
            raise InputError(f"{path}: {_why_unreadable(path, record.getMessage())}")


def _chosen_layers(
    path: Path, names: list[str], chosen: str | None, may_be_several: bool
) -> list[str]:
    # QGIS keeps its styles in a layer of this name.
    names = [name for name in names if name != "layer_styles"]
    if chosen in names:
        return [chosen]
    if chosen is None and (may_be_several or len(names) == 1):
        return names
    raise InputError(
        f"{path} has the layers {', '.join(names[:20])}. Name one of them, as in {path}:{names[0]}"
    )


def _readable_copy(path: Path, folder: Path) -> Path:
    """Returns the file that GDAL must read: the file itself, or a copy of it in `folder`."""
    if path.is_dir():
        return path.absolute()
    data = read_bytes(path, limit=MAX_BYTES)
    if is_zipped(data):
        files = unzipped(path, data, limit=MAX_BYTES)
        for name in (name for name in files if not re.search(r"__MACOSX|/$", name)):
            (folder / f"_{Path(name).name}").write_bytes(files[name])
        found = [file for file in folder.iterdir() if file.suffix.lower() in _PACKED_SUFFIXES]
        if len(found) != 1:
            raise InputError(f"{path}: it holds {len(found)} GIS files. Unpack it, and give one.")
        return _readable_copy(found[0], folder)
    if path.suffix.lower() in (".geojson", ".json"):
        # GDAL reads only UTF-8, and Windows programs also save other encodings.
        _check_features(path, text := decode_text(data))
        (copy := folder / "layer.geojson").write_text(text, encoding="utf-8")
        return copy
    if path.suffix.lower() == ".kml":
        (copy := folder / "layer.kml").write_bytes(_flat_kml(path, data))
        return copy
    return path.absolute()


def _check_features(path: Path, text: str) -> None:
    """Refuses GeoJSON with a shape that GDAL would leave out, and say nothing."""
    if bad := _BAD_COORDINATE.search(text):
        line = text.count("\n", 0, bad.end()) + 1
        raise InputError(
            f"{path}:{line}: a coordinate is null or text, and not a number. Give its number with "
            "no quotation marks, or remove that point."
        )
    geometries, *types = (len(pattern.findall(text)) for pattern in _GEOJSON_PARTS)
    if '"FeatureCollection"' in text and min(types) < geometries:
        raise InputError(
            f'{path}: a "type" in it is misspelt. Each feature needs "type": "Feature", and its '
            'geometry a type such as "LineString" or "Polygon".'
        )


def _flat_kml(path: Path, data: bytes) -> bytes:
    """Returns KML with no folders, and with each placemark's attributes in its description.

    GDAL's own KML driver reads no other attributes than the name and the description.
    """
    try:
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: not valid KML. Save it again.") from None
    flat = etree.Element(root.tag, nsmap=root.nsmap)
    document = etree.SubElement(flat, "Document")
    for placemark in list(root.iter("{*}Placemark")):
        lines = [
            f"{each.get('name')}={each.findtext('{*}value', each.text or '').strip()}"
            for each in placemark.iter("{*}SimpleData", "{*}Data")
        ]
        lines.append(placemark.findtext("{*}description", ""))
        etree.strip_elements(placemark, "{*}description")
        # The driver drops line ends, so semicolons take their place.
        etree.SubElement(placemark, "description").text = "\n".join(lines).replace("\n", ";")
        document.append(placemark)
    return bytes(etree.tostring(flat, encoding="utf-8", xml_declaration=True))


def _why_unreadable(path: Path, message: str) -> str:
    kind = kind_of(read_head(path))
    if "Too many features" in message:
        return "it has over 100,000 points, lines or areas. Cut out the site, as `osmium` does."
    if path.suffix.lower() == ".shp":
        return (
            "it is cut short, or its .shx or .dbf file is. Copy all of a shapefile's files again."
        )
    if kind and kind not in TEXT_KINDS and kind.name != "a GeoPackage":
        return f"this is {kind.name}, and not a layer of lines or areas. {_FORMATS}"
    return f"GDAL cannot read it ({message[:200].rstrip('.')}). {_FORMATS}"
