"""Turn an elevation file or a ground mesh into a world, and map where the vehicle can go.

Reads any raster that GDAL opens (GeoTIFF, SRTM, PNG), ASCII and XYZ grids, STL, OBJ and COLLADA.
The file may be packed, as .gz or .zip.
The --out folder is the world: give it to --world, or to a launch file's world:=.
"""

import functools
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import rich_click as click

from panter.cli import options, site
from panter.cli.output import Output
from panter.cli.unused import check_options
from panter.manoeuvres.conditions import Conditions
from panter.simulation.key_usage import Feature
from panter_common.errors import InputError, prefix_errors
from panter_common.files.text import parse_number
from panter_common.names import check_surface
from panter_description.vehicle import Vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.rain import wet_terrain
from panter_worlds.terrain_import.options import METRES_PER_UNIT, ImportOptions
from panter_worlds.terrain_import.start import find_start_pose
from panter_worlds.terrain_import.terrain import import_terrain
from panter_worlds.world import load_world
from panter_worlds.world_folder import world_files

_import_option = functools.partial(options.option, panel="Reading the file")


@click.command(help=__doc__)
@click.argument("file", type=Path, help="The elevation file or mesh.")
@_import_option("--centre", "X,Y", "Crop round this latitude,longitude, or this x,y of the file.")
@_import_option("--size", "M[,M]", "Crop to this size, east and north.")
@_import_option("--cell", "M", "Thin a raster, or sample a mesh, to cells of about this size.")
@_import_option("--extent", "M[,M]", "The size of the ground in a picture.")
@_import_option("--heights", "M,M", "The heights of black and of white in a picture.")
@_import_option("--crs", "CODE", "The file's coordinate system, as in EPSG:25830.")
@_import_option("--height-unit", "UNIT", f"The unit of its heights: {', '.join(METRES_PER_UNIT)}.")
@_import_option("--surfaces", "FILE", "A raster that gives the surface of each cell.", type=Path)
@_import_option("--surface-codes", "N=NAME,…", "What its values mean, as in 1=gravel,2=wet_dirt.")
@site.layers_and_rain
@options.bundle(options.vehicle, options.surface, options.engine, options.jobs, options.report)
def command(file: Path, cell: str | None, **arguments: Any) -> None:
    vehicle = options.chosen_vehicle(arguments)
    # The slope trials run on planes, and on the same engine as those of a mission.
    engine = options.chosen_engine(arguments, vehicle, load_world("flat"))
    pairs = ("centre", "size", "extent", "heights")
    import_options = ImportOptions(
        **{name: _numbers(f"--{name}", arguments[name]) for name in pairs},
        **{name: arguments[name] for name in ("crs", "height_unit", "surfaces")},
        cell=_numbers("--cell", cell and cell.replace(",", ".")),
        surface_codes=_surface_codes(arguments["surface_codes"]),
    )
    for name in (arguments["surface"], *(import_options.surface_codes or {}).values()):
        check_surface(name, vehicle.surfaces)
    # The ground is read first, so that a change to any file behind it changes the inputs.
    survey = import_terrain(file, import_options)
    terrain = _with_site_options(survey.terrain, vehicle, arguments)
    surface = terrain.default_surface
    survey = replace(survey, terrain=terrain)
    inputs, files = (survey, vehicle, engine), world_files(terrain)
    conditions = Conditions(vehicle, surface, load_world(terrain), engine=engine)
    runs = [conditions.usage(Feature.VELOCITY_MODE | Feature.LAYERS)]
    check_options(arguments, runs)
    with Output(
        "terrain", arguments, inputs=inputs, engine=engine, files=files, runs=runs
    ) as output:
        folder = output.folder.path
        # Imported late, so that a refusal does not wait for SciPy's solvers.
        from panter.terrain.report import terrain_result

        result = terrain_result(survey, conditions, folder, output.map_trials)
        output.folder.write_bytes(files)
        output.publish(result, vehicle)


def _with_site_options(terrain: Terrain, vehicle: Vehicle, arguments: options.Arguments) -> Terrain:
    """Returns the terrain with its layers, any rain, and a start that is on open ground."""
    world = load_world(replace(terrain, layers=()))
    if arguments["layers"]:
        terrain = replace(
            terrain, layers=site.chosen_layers(arguments, world, vehicle, terrain.layers)
        )
        terrain = replace(terrain, start=find_start_pose(terrain))
    surface = site.chosen_surface(arguments, world, vehicle)
    terrain = replace(terrain, default_surface=surface)
    return wet_terrain(terrain, vehicle.surfaces) if arguments["wet"] else terrain


def _numbers(flag: str, text: str | None) -> Any:
    """Parses one number or two. With decimal commas, a semicolon or a space separates them."""
    if text is None:
        return None
    words = re.split(r",?\s+|\s*[;x×]\s*", text.strip())
    if len(words) == 1:
        words = text.split(",")
    elif flag == "--centre":
        words = [word.replace(",", ".") for word in words]
    with prefix_errors(flag):
        values = tuple(parse_number(word) for word in words)
    if len(values) > 2:
        raise InputError(
            f'{flag} {text} has too many numbers. With decimal commas, write "1,5;2,5".'
        )
    return values[0] if len(values) == 1 else values


def _surface_codes(text: str | None) -> dict[int, str] | None:
    """Parses text such as 1=gravel,2=ice into the surface of each code."""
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
