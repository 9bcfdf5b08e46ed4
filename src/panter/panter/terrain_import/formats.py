"""The reader for each kind of file."""

from pathlib import Path

from panter.terrain_import.grid import Grid
from panter_common.errors import InputError


def open_grid(
    path: Path, *, cell: float | None = None, has_crs: bool = False, holds_codes: bool = False
) -> Grid:
    """Each reader is imported when it is needed, because their libraries are slow to load."""
    if not path.is_file():
        raise InputError(f"{path}: no such file (looked for {path.absolute()}).")
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}).") from None
    suffix = path.suffix.lower()
    if suffix in (".tif", ".tiff", ".png"):
        from panter.terrain_import.raster import raster_grid

        return raster_grid(path, holds_codes=holds_codes)
    if suffix in (".asc", ".txt", ".grd"):
        from panter.terrain_import.ascii_grid import ascii_grid

        return ascii_grid(path, read_projection=not has_crs)
    if suffix in (".stl", ".obj", ".dae") and not holds_codes:
        from panter.terrain_import.ground_mesh import mesh_grid

        return mesh_grid(path, cell)
    meshes = "" if holds_codes else ", or a mesh (.stl, .obj, .dae)"
    raise InputError(
        f"{path}: not a kind of file that can be read as ground. "
        f"Give a GeoTIFF (.tif), an ESRI ASCII grid (.asc) or a PNG{meshes}."
    )
