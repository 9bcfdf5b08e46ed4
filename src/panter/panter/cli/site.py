"""The options that describe a site and a sortie, which `terrain`, `mission` and `reach` share."""

import functools

from panter.cli import options
from panter.manoeuvres.conditions import Conditions, Setting
from panter_common.errors import warn
from panter_common.names import check_surface
from panter_control.routes.follower import DEFAULT_SPEED
from panter_description.vehicle import Vehicle
from panter_planning.mobility.limits import half_width
from panter_worlds.features import Features, Kind
from panter_worlds.rain import wet_surface
from panter_worlds.world import World, load_world

_SPEED = Setting("The greatest speed.", "m/s", 0.5)

_ground_option = functools.partial(options.option, panel="Vehicle and ground")
mission_option = functools.partial(options.option, panel="The mission")

layers_and_rain = options.bundle(
    _ground_option(
        "--layer layers",
        "KIND=FILE",
        "A GIS file of road, water, woods or no_go, or of osm tags. May be repeated.",
        multiple=True,
    ),
    _ground_option("--wet", None, "Take every surface as after rain."),
)
world = _ground_option("--world", "WORLD", "A name, a terrain or an SDF file. By default flat.")
start = mission_option(
    "--from start", "A,B", "x,y in metres, or latitude and longitude: 36.715N,4.490W."
)
speed = mission_option("--speed", "NUMBER", f"{_SPEED.help} In m/s. By default {DEFAULT_SPEED:g}.")


def chosen_layers(
    arguments: options.Arguments, world: World, vehicle: Vehicle, own: Features
) -> Features:
    """Returns the features of every --layer, together with those that are the site's `own`."""
    # GDAL is slow to load.
    from panter.layer_import.crossings import without_false_bridges
    from panter.layer_import.layers import read_layer

    added = [
        each for text in arguments["layers"] for each in read_layer(text, world, vehicle.surfaces)
    ]
    width = 2 * half_width(vehicle)
    if narrow := sum(each.kind is Kind.ROAD and each.width < width for each in added):
        warn(
            f"A road that is narrower than the vehicle's {width:.2f} m is not used. The layers "
            f"have {narrow}. Check their `width`."
        )
    return without_false_bridges((*own, *added))


def chosen_surface(arguments: options.Arguments, world: World, vehicle: Vehicle) -> str:
    """Returns the surface of the ground that has none of its own, after any rain."""
    surface = check_surface(options.chosen_surface(arguments, world), vehicle.surfaces)
    if not arguments["wet"]:
        return surface
    for dry in world.surfaces(surface):
        wet = wet_surface(dry, vehicle.surfaces)
        if vehicle.parameters.get(key := f"surfaces.{dry}.peak_friction") and (
            vehicle.parameters[key].source != "assumed"
            and vehicle.surfaces[wet].peak_friction > vehicle.surfaces[dry].peak_friction
        ):
            warn(f"--wet: {wet} has more grip than your {dry}. Give surfaces.{wet} too.")
    return wet_surface(surface, vehicle.surfaces)


def chosen_conditions(arguments: options.Arguments, default_world: str = "flat") -> Conditions:
    """Returns the vehicle and the world, with the layers and the rain that the options add."""
    vehicle, name = options.chosen_vehicle(arguments), arguments["world"]
    world = load_world(default_world if name is None else name, arguments["seed"])
    if arguments["layers"]:
        world = world.with_layers(chosen_layers(arguments, world, vehicle, world.layers))
    surface = chosen_surface(arguments, world, vehicle)
    if arguments["wet"]:
        world = world.after_rain(vehicle.surfaces)
    engine = options.chosen_engine(arguments, vehicle, world)
    return Conditions(vehicle, surface, world, arguments["seed"], engine=engine)


def chosen_speed(arguments: options.Arguments, conditions: Conditions) -> float:
    if arguments["speed"] is None:
        return min(DEFAULT_SPEED, conditions.vehicle.voltage_limited_speed)
    speed = _SPEED.parse("--speed", arguments["speed"])
    conditions.check_speed("--speed", speed)
    return min(speed, conditions.vehicle.voltage_limited_speed)
