"""Plan a route from here to there, and find the chance of arriving, the time and the charge left.

The route is driven many times, over the uncertain values. The same command with the same --out
resumes. With no route it says what blocks the way, and the exit status is 1.
"""

import functools
import itertools
from typing import Any

import rich_click as click

from panter.cli import cases, options
from panter.cli.output import Output
from panter.cli.unused import check_options
from panter.manoeuvres.conditions import Conditions, Setting
from panter.missions import uncertainty
from panter.missions.points import read_point
from panter.simulation.engines.choice import FAST, choose_engine, gazebo_only_feature
from panter.simulation.key_usage import Feature, Run
from panter.simulation.worlds import resolve_world
from panter_common.errors import InputError
from panter_control.routes.follower import DEFAULT_SPEED
from panter_control.routes.route import Route
from panter_control.routes.route_file import is_packaged, read_route
from panter_control.routes.voids import check_for_voids

_SPEED = Setting("The greatest speed.", "m/s", 0.5)
_MOST_TRIALS, _CHECKED_TRIALS = 100_000, 200
_NEAREST = 1.0  # m

_mission = functools.partial(options.option, panel="The mission")


@click.command(help=__doc__)
@_mission("--from start", "A,B", "x,y in metres, or latitude and longitude: 36.715N,4.490W.")
@_mission("--to goal", "A,B", "The goal.")
@_mission("--via vias", "A,B", "A point on the way. May be repeated.", multiple=True)
@_mission("--route", "FILE", "Judge this route, and plan none.")
@_mission("--speed", "NUMBER", f"{_SPEED.help} In m/s. By default {DEFAULT_SPEED:g}.")
@_mission(
    "--uncertain",
    "KEY=LOW..HIGH",
    "A vehicle key, or friction: a factor on every surface's. May be repeated.",
    multiple=True,
)
@_mission(
    "--trials",
    "N",
    "How many times to drive it.",
    type=click.IntRange(1, _MOST_TRIALS),
    default=200,
)
@options.option(
    "--world",
    "WORLD",
    "A name, a terrain or an SDF file. By default flat.",
    panel="Vehicle and ground",
)
@options.bundle(options.vehicle, options.surface, options.seed, cases.scheduler)
@options.bundle(options.engine, options.jobs, options.report)
def command(**given: Any) -> None:
    conditions = _conditions(given)
    speed = min(DEFAULT_SPEED, conditions.vehicle.motors.top_speed)
    if given["speed"] is not None:
        conditions.check_speed("--speed", speed := _SPEED.parse("--speed", given["speed"]))
    way = _way(given, conditions)
    ranges = uncertainty.read_ranges(given["uncertain"], conditions)
    for draw in uncertainty.draws(ranges, given["trials"], given["seed"])[
        : _CHECKED_TRIALS * (len(ranges) > 1)
    ]:
        try:
            uncertainty.check(conditions, draw, quietly=True)
        except InputError as error:
            together = " with ".join(f"{key}={value:.4g}" for key, value in draw.items())
            raise InputError(
                f"--uncertain: {together} cannot be. {str(error).removeprefix('override: ')}"
            ) from None
    runs = _checked_runs(given, conditions, ranges)

    # Imported late, so that a refusal does not wait for SciPy.
    from panter.following.trip import surfaces_under
    from panter.missions import exports
    from panter.missions.mission import judge_route, plan_mission
    from panter.missions.mission_report import mission_result
    from panter.missions.trials import median_trip, run_trials

    line = (way.points, way.speed_limits) if isinstance(way, Route) else way
    inputs = (conditions, line, speed, ranges, given["trials"])
    engine = conditions.engine
    with Output(
        "mission", given, inputs=inputs, engine=engine, files=exports.FILES, runs=runs
    ) as output:
        folder = output.folder
        with cases.pool_for(conditions, given, output) as pool:
            if isinstance(way, Route):
                mission = judge_route(conditions, way, speed)
            else:
                mission = plan_mission(conditions, way, speed)
            rows, files, median = [], {}, None
            if mission.trip:
                follower = mission.trip.follower
                surfaces = surfaces_under(follower.route, conditions)
                ranges = ranges or uncertainty.usual_ranges(conditions, surfaces)
                draws = uncertainty.draws(ranges, given["trials"], given["seed"])
                rows = run_trials(conditions, follower, draws, pool, folder, output.progress)
                median = median_trip(conditions, follower, draws, rows)
                files[exports.ROUTE_CSV] = exports.route_csv(follower.route)
                relief = mission.chart.site.terrain
                files[exports.ROUTE_GPX] = exports.route_gpx(
                    follower.route, conditions.world, relief
                )
        result = mission_result(
            conditions, mission, ranges, rows, median, is_usual=not given["uncertain"]
        )
        folder.write_bytes(files | {exports.MOBILITY: exports.mobility_tif(mission.chart)})
        under = surfaces_under(mission.trip.follower.route, conditions) if mission.trip else []
        output.publish(result, conditions.vehicle, under)


def _checked_runs(
    given: options.Arguments, conditions: Conditions, ranges: list[uncertainty.Range]
) -> list[Run]:
    """Returns the runs at the ends of the ranges. An option that none of them uses is refused."""
    ends = [{each.key: end} for each in ranges for end in (each.low, each.high)]
    trials = [conditions, *(uncertainty.with_values(conditions, values) for values in ends)]
    runs = [each.usage(Feature.VELOCITY_MODE) for each in trials]
    keys = [each.key for each in ranges]
    check_options(given, runs, varied=keys, flag="--uncertain", has_own_seed=True)
    return runs


def _conditions(given: options.Arguments) -> Conditions:
    name, vehicle = given["world"], options.chosen_vehicle(given)
    if name is None:
        name = given["route"] if given["route"] and is_packaged(given["route"]) else "flat"
    world = resolve_world(name, given["seed"])
    engine = choose_engine(given["engine"], gazebo_only_feature(vehicle, world), prefer=FAST)
    surface = options.chosen_surface(given, world)
    return Conditions(vehicle, surface, world, given["seed"], engine=engine)


def _way(given: options.Arguments, conditions: Conditions) -> Route | list[complex]:
    """The route to judge, or the points to plan one through."""
    world = conditions.world
    typed = [
        ("--from", given["start"]),
        *(("--via", via) for via in given["vias"]),
        ("--to", given["goal"]),
    ]
    if given["route"] is not None:
        if any(text is not None for _, text in typed):
            raise InputError("--route is judged as it is. Leave out --from, --to and --via.")
        check_for_voids(route := read_route(given["route"], world), world, conditions.vehicle)
        return route
    if any(text is None for _, text in typed):
        raise InputError(
            "A mission needs --from and --to, as in --from 0,0 --to 60,40, or a --route."
        )
    points = [read_point(option, text, world) for option, text in typed]
    for (one, other), (option, text) in zip(itertools.pairwise(points), typed[1:], strict=True):
        if abs(one - other) < _NEAREST:
            raise InputError(f"{option} {text} is under {_NEAREST:g} m from the point before it.")
    return points
