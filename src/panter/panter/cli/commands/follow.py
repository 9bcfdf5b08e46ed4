"""Drive a route, and report the error, the torques, the tilt and the energy.

The vehicle starts on the route's first point. Stuck, rolled over, out of charge or off the
terrain, it says where and why, and the exit status is 1.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from panter.cli import options
from panter.cli.output import Output
from panter.missions.report import trip_result
from panter.missions.trip import drive_route, follower_for
from panter.manoeuvres.conditions import Conditions, Setting
from panter.recording import check_recording_path
from panter.worlds import resolve_world
from panter_control.routes.follower import DEFAULT_SPEED, LEAST_SPEED
from panter_control.routes.route_file import is_packaged, read_route
from panter_common.names import DEFAULT_SURFACE

_SPEED = Setting("The speed on the straight.", "m/s", LEAST_SPEED)

RouteName = Annotated[
    str,
    Argument(
        metavar="ROUTE",
        help="A CSV file (x, y or latitude, longitude), a GPX file, or the packaged route, rescue.",
    ),
]
Speed = Annotated[str, Option(metavar="NUMBER", help=f"{_SPEED.help} In {_SPEED.unit}.")]
RouteWorld = Annotated[
    str | None,
    Option(
        "--world",
        metavar="WORLD",
        help="A world's name, a terrain or an SDF file. By default flat; rescue for rescue.",
    ),
]
Height = Annotated[
    float | None,
    Option("--z", metavar="NUMBER", help="In an SDF world, the ground's height (m) at the start."),
]


def command(
    route_name: RouteName,
    speed: Speed = f"{DEFAULT_SPEED:g}",
    world: RouteWorld = None,
    z: Height = None,
    vehicle_file: options.VehicleFile = None,
    settings: options.Settings = None,
    surface: options.Surface = DEFAULT_SURFACE,
    seed: options.Seed = 0,
    record: options.Record = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    if world is None:
        world = route_name if is_packaged(route_name) else "flat"
    vehicle = options.chosen_vehicle(vehicle_file, settings)
    conditions = Conditions(vehicle, surface, resolve_world(world, seed), seed)
    cruise = _SPEED.parse("--speed", speed)
    conditions.check_speed("--speed", cruise)
    route = read_route(route_name, conditions.world)
    follower = follower_for(route, conditions, cruise)
    with Output("follow", out, as_json, inputs=(conditions, route.points, cruise, z)) as output:
        if record is not None:
            check_recording_path(record, [Path(route_name), *output.folder.files()])
        trip = drive_route(conditions, follower, z=z, record=record, progress=output.progress)
        output.publish(trip_result(conditions, trip, Path(route_name).name))
