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
_MAX_TRIALS, _CHECKED_TRIALS = 100_000, 200
_MIN_POINT_SPACING = 1.0  # m

_mission_option = functools.partial(options.option, panel="The mission")


@click.command(help=__doc__)
@_mission_option("--from start", "A,B", "x,y in metres, or latitude and longitude: 36.715N,4.490W.")
@_mission_option("--to goal", "A,B", "The goal.")
@_mission_option("--via vias", "A,B", "A point on the way. May be repeated.", multiple=True)
@_mission_option("--route", "FILE", "Judge this route, and plan none.")
@_mission_option("--speed", "NUMBER", f"{_SPEED.help} In m/s. By default {DEFAULT_SPEED:g}.")
@_mission_option(
    "--uncertain",
    "KEY=LOW..HIGH",
    "A vehicle key, or friction: a factor on every surface's. May be repeated.",
    multiple=True,
)
@_mission_option(
    "--trials",
    "N",
    "How many times to drive it.",
    type=click.IntRange(1, _MAX_TRIALS),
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
def command(**arguments: Any) -> None:
    conditions = _conditions(arguments)
    speed = min(DEFAULT_SPEED, conditions.vehicle.motors.top_speed)
    if arguments["speed"] is not None:
        speed = _SPEED.parse("--speed", arguments["speed"])
        conditions.check_speed("--speed", speed)
    route_or_points = _route_or_points(arguments, conditions)
    ranges = uncertainty.read_ranges(arguments["uncertain"], conditions)
    _check_combinations(arguments, conditions, ranges)
    runs = _checked_runs(arguments, conditions, ranges)

    # Imported late, so that a refusal does not wait for SciPy.
    from panter.following.trip import surfaces_under
    from panter.missions import exports
    from panter.missions.mission import judge_route, plan_mission
    from panter.missions.report import mission_result
    from panter.missions.trials import MapRisk, TrialSetup, map_risk, median_trip, run_trials

    route_inputs = (
        (route_or_points.points, route_or_points.speed_limits)
        if isinstance(route_or_points, Route)
        else route_or_points
    )
    inputs = (conditions, route_inputs, speed, ranges, arguments["trials"])
    engine = conditions.engine
    with Output(
        "mission", arguments, inputs=inputs, engine=engine, files=exports.FILES, runs=runs
    ) as output:
        folder = output.folder
        with cases.pool_for(conditions, arguments, output) as pool:
            if isinstance(route_or_points, Route):
                mission = judge_route(conditions, route_or_points, speed)
            else:
                mission = plan_mission(conditions, route_or_points, speed)
            rows, files, median, surfaces, risk = [], {}, None, [], MapRisk()
            if mission.trip:
                follower = mission.trip.follower
                surfaces = surfaces_under(follower.route, conditions)
                if not ranges:
                    ranges = uncertainty.default_ranges(conditions, surfaces)
                    output.runs = _runs_at_ends(conditions, ranges)
                draws = uncertainty.draws(ranges, arguments["trials"], arguments["seed"])
                setup = TrialSetup(conditions, follower, mission.mobility_map.traversability.relief)
                rows = run_trials(setup, draws, pool, folder, output.progress)
                risk = map_risk(setup, draws, rows, pool)
                median = median_trip(setup, draws, rows)
                files[exports.ROUTE_CSV] = exports.route_csv(follower.route)
                terrain = mission.mobility_map.traversability.terrain
                files[exports.ROUTE_GPX] = exports.route_gpx(
                    follower.route, conditions.world, terrain
                )
        result = mission_result(
            conditions,
            mission,
            ranges,
            rows,
            median,
            map_risk=risk,
            has_default_ranges=not arguments["uncertain"],
        )
        folder.write_bytes(files | {exports.MOBILITY: exports.mobility_tif(mission.mobility_map)})
        output.publish(result, conditions.vehicle, surfaces)


def _check_combinations(
    arguments: options.Arguments, conditions: Conditions, ranges: list[uncertainty.Range]
) -> None:
    """Refuses ranges that are valid one by one, but whose values together make no vehicle."""
    if len(ranges) < 2:
        return
    for draw in uncertainty.draws(ranges, arguments["trials"], arguments["seed"])[:_CHECKED_TRIALS]:
        try:
            uncertainty.check(conditions, draw, quietly=True)
        except InputError as error:
            together = " with ".join(f"{key}={value:.4g}" for key, value in draw.items())
            raise InputError(
                f"--uncertain: {together} cannot be. {str(error).removeprefix('override: ')}"
            ) from None


def _runs_at_ends(conditions: Conditions, ranges: list[uncertainty.Range]) -> list[Run]:
    """Returns the run with the given values, and one for each end of each range."""
    ends = [{uncertain.key: end} for uncertain in ranges for end in (uncertain.low, uncertain.high)]
    trials = [conditions, *(uncertainty.with_values(conditions, values) for values in ends)]
    return [trial.usage(Feature.VELOCITY_MODE | Feature.GNSS_ERROR) for trial in trials]


def _checked_runs(
    arguments: options.Arguments, conditions: Conditions, ranges: list[uncertainty.Range]
) -> list[Run]:
    """Returns the runs at the ends of the ranges. An option that none of them uses is refused."""
    runs = _runs_at_ends(conditions, ranges)
    keys = [uncertain.key for uncertain in ranges]
    check_options(arguments, runs, varied=keys, flag="--uncertain", has_own_seed=True)
    return runs


def _conditions(arguments: options.Arguments) -> Conditions:
    name, vehicle = arguments["world"], options.chosen_vehicle(arguments)
    if name is None:
        name = (
            arguments["route"] if arguments["route"] and is_packaged(arguments["route"]) else "flat"
        )
    world = resolve_world(name, arguments["seed"])
    if vehicle.tyres.model == "contact" and world.is_coarse_map:
        raise InputError(
            f"--world {name}: each trial adds the relief that this map's cells hide, and `contact` "
            "tyres touch only Gazebo's fixed copy of the map. Choose another tyres.model."
        )
    engine = choose_engine(arguments["engine"], gazebo_only_feature(vehicle, world), prefer=FAST)
    surface = options.chosen_surface(arguments, world)
    return Conditions(vehicle, surface, world, arguments["seed"], engine=engine)


def _route_or_points(arguments: options.Arguments, conditions: Conditions) -> Route | list[complex]:
    """Returns the route to judge, or the points to plan one through."""
    world = conditions.world
    typed = [
        ("--from", arguments["start"]),
        *(("--via", via) for via in arguments["vias"]),
        ("--to", arguments["goal"]),
    ]
    if arguments["route"] is not None:
        if any(text is not None for _, text in typed):
            raise InputError("--route is judged as it is. Leave out --from, --to and --via.")
        route = read_route(arguments["route"], world)
        check_for_voids(route, world, conditions.vehicle)
        return route
    if any(text is None for _, text in typed):
        raise InputError(
            "A mission needs --from and --to, as in --from 0,0 --to 60,40, or a --route."
        )
    points = [read_point(option, text, world) for option, text in typed]
    for (one, other), (option, text) in zip(itertools.pairwise(points), typed[1:], strict=True):
        if abs(one - other) < _MIN_POINT_SPACING:
            raise InputError(
                f"{option} {text} is under {_MIN_POINT_SPACING:g} m from the point before it."
            )
    return points
