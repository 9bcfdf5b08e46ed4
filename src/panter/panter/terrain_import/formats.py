"""Chooses the reader for an elevation file, from its suffix and its first bytes."""

import re
from pathlib import Path

from panter.terrain_import.grid import Grid
from panter_common.errors import InputError
from panter_common.files.file_kinds import refuse_other_kind
from panter_common.files.text import decode_text

_ESRI_HEADER = re.compile(r"^\W*(ncols|nrows|xllc\w+|cellsize)\b", re.IGNORECASE | re.MULTILINE)
# These headers mark Surfer, netCDF, HDF and GRASS grids, which may have the same suffixes as
# ESRI's.
_OTHER_HEADER = re.compile(r"DS[ABR][AB]|CDF|.HDF|\s*(north|south|east|west|proj):", re.IGNORECASE)


def open_grid(
    path: Path, *, cell: float | None = None, has_crs: bool = False, holds_codes: bool = False
) -> Grid:
    """Returns the file's grid. `holds_codes` says that its cells are surface codes, not heights.

    Each reader is imported only when it is needed, because their libraries are slow to load.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such file (looked for {path.absolute()}).")
    try:
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}).") from None
    suffix = path.suffix.lower()
    head = decode_text(start)
    if suffix in (".stl", ".obj", ".dae") and not holds_codes:
        from panter.terrain_import.ground_mesh import mesh_grid

        return mesh_grid(path, cell)
    is_esri = suffix in (".asc", ".grd") and not _OTHER_HEADER.match(head)
    if is_esri or ("\0" not in head and suffix != ".hdr" and _ESRI_HEADER.search(head)):
        from panter.terrain_import.ascii_grid import ascii_grid

        refuse_other_kind(path, start, "an ESRI ASCII grid")
        return ascii_grid(path, read_projection=not has_crs)
    if suffix in (".xyz", ".csv", ".tsv", ".txt", ".xlsx") and not _OTHER_HEADER.match(head):
        from panter.terrain_import.xyz_grid import xyz_grid

        return xyz_grid(path, read_projection=not has_crs)
    from panter.terrain_import.raster import raster_grid

    return raster_grid(path, holds_codes=holds_codes)
