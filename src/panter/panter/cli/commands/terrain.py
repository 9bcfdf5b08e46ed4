"""Turn an elevation file or a ground mesh into a world, and map where the vehicle can go.

Reads GeoTIFF, ESRI ASCII grids, PNG heightmaps, STL, OBJ and COLLADA. The --out folder is the
world: give it to --world, or to a launch file's world:=.
"""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from panter.cli import options
from panter.cli.output import Output
from panter.terrain_import.options import METRES_IN, Options
from panter.terrain_import.terrain import survey
from panter_common.errors import InputError
from panter_common.names import DEFAULT_SURFACE, check_surface
from panter_common.text import parse_number
from panter_worlds.world_folder import MANIFEST, write_world_folder


def _flag(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Reading the file")


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="The elevation file or mesh.")],
    centre: Annotated[
        str | None, _flag("X,Y", "Crop round this latitude,longitude, or this x,y of the file.")
    ] = None,
    size: Annotated[str | None, _flag("M[,M]", "Crop to this size, east and north.")] = None,
    cell: Annotated[
        str | None, _flag("M", "Thin a raster, or sample a mesh, to cells of about this size.")
    ] = None,
    extent: Annotated[str | None, _flag("M[,M]", "The size of the ground in a picture.")] = None,
    heights: Annotated[
        str | None, _flag("M,M", "The heights of black and of white in a picture.")
    ] = None,
    crs: Annotated[
        str | None, _flag("CODE", "The file's coordinate system, as in EPSG:25830.")
    ] = None,
    height_unit: Annotated[
        str | None, _flag("UNIT", f"The unit of its heights: {', '.join(METRES_IN)}.")
    ] = None,
    surfaces: Annotated[
        Path | None, _flag("FILE", "A raster that gives the surface of each cell.")
    ] = None,
    surface_codes: Annotated[
        str | None, _flag("N=NAME,…", "What its values mean, as in 1=gravel,2=wet_dirt.")
    ] = None,
    vehicle_file: options.VehicleFile = None,
    settings: options.Settings = None,
    surface: options.Surface = DEFAULT_SURFACE,
    jobs: options.Jobs = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    vehicle = options.chosen_vehicle(vehicle_file, settings)
    check_surface(surface)
    reading = Options(
        centre=_numbers("--centre", centre),
        size=_numbers("--size", size),
        cell=_numbers("--cell", cell and cell.replace(",", ".")),
        extent=_numbers("--extent", extent),
        heights=_numbers("--heights", heights),
        crs=crs,
        height_unit=height_unit,
        surfaces=surfaces,
        surface_codes=_legend(surface_codes),
    )
    with Output("terrain", out, as_json, inputs=(file, reading, vehicle, surface)) as output:
        folder = output.folder.path
        if (folder / MANIFEST).exists() and not output.folder.has_results():
            raise InputError(f"--out {folder} holds a world already. Choose another --out.")
        found = survey(file, reading)
        # Imported late, so that a refusal does not wait for SciPy's solvers.
        from panter.missions.terrain_report import terrain_result

        result = terrain_result(found, vehicle, surface, folder, output.workers(jobs).map)
        write_world_folder(found.terrain, folder)
        output.publish(result)


def _numbers(flag: str, text: str | None) -> Any:
    """One number or several. Those with decimal commas are parted by a semicolon or a space."""
    if text is None:
        return None
    words = re.split(r",?\s+|\s*[;x×]\s*", text.strip())
    if len(words) == 1:
        words = text.split(",")
    elif flag == "--centre":
        words = [word.replace(",", ".") for word in words]
    try:
        values = tuple(parse_number(word) for word in words)
    except ValueError as error:
        raise InputError(f"{flag}: {error}") from None
    if len(values) > 2:
        raise InputError(
            f'{flag} {text} has too many numbers. With decimal commas, write "1,5;2,5".'
        )
    return values[0] if len(values) == 1 else values


def _legend(text: str | None) -> dict[int, str] | None:
    if text is None:
        return None
    legend: dict[int, str] = {}
    for entry in re.split("[,;]", text):
        match = re.fullmatch(r"\s*(-?\d{1,9})\s*=\s*(\S+)\s*", entry)
        if match is None or int(match[1]) in legend:
            raise InputError(
                f'--surface-codes: cannot use "{entry}". Give each code once, as in 1=gravel,2=ice.'
            )
        legend[int(match[1])] = match[2]
    return legend
