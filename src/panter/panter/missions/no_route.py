"""Says why a mission has no route: what blocks the way, and where."""

import numpy as np

from panter.following.report import describe_failure, describe_position
from panter.manoeuvres.conditions import Conditions
from panter.missions.mission import Mission
from panter.terrain.driven_limits import charge_for_a_trial
from panter_planning.mobility.traversability import DITCH_FRACTION, STEP_FRACTION, NoGoReason
from panter_planning.planner.route_planner import Obstruction


def explain_no_route(conditions: Conditions, mission: Mission) -> str:
    obstruction, failed = mission.obstruction, mission.failed_trips
    if obstruction is None or obstruction.reason is NoGoReason.FAILED_TRIP:
        tried = (
            "One was tried, and"
            if len(failed) == 1
            else f"{len(failed)} were tried, and on the last"
        )
        return f"No route was found. {tried} the vehicle {describe_failure(conditions, failed[-1])}"
    if charge_for_a_trial(conditions.vehicle) > 1:
        capacity = conditions.vehicle.battery.capacity_kwh
        return f"No route was found: a battery of {capacity:g} kWh is too small for this vehicle."
    names = [
        "the start",
        *(f"via point {n}" for n in range(1, len(mission.points) - 1)),
        "the goal",
    ]
    between = f"between {names[obstruction.leg]} and {names[obstruction.leg + 1]}"
    reach = 2 * conditions.vehicle.geometry.wheelbase
    where = describe_position((obstruction.position.real, obstruction.position.imag))
    for name, point in zip(names, mission.points, strict=True):
        if abs(point - obstruction.position) < reach:
            where = f"{name}, {where}"
            break
    caveat = "" if obstruction.is_certain else ", though not every way was tried"
    cause = _describe_obstruction(mission, obstruction)
    answer = f"No route was found{caveat}: {between} the way is blocked by {cause}, at {where}."
    if obstruction.reason is NoGoReason.STEP:
        answer += " The planner keeps a margin. To try a crossing all the same, give it as --route."
    return answer


def _describe_obstruction(mission: Mission, obstruction: Obstruction) -> str:
    mobility_map, limits = mission.mobility_map, mission.mobility_map.limits
    cell = mobility_map.terrain.nearest_node(obstruction.position.real, obstruction.position.imag)
    index = int(mobility_map.traversability.surface_at(np.array(obstruction.position)))
    ground = limits.surfaces[index].replace("_", " ")
    return {
        NoGoReason.NONE: "a lack of room to turn",
        NoGoReason.SLOPE: (
            f"a slope of {100 * abs(mobility_map.gradients[cell]):.0f} %, where this vehicle's "
            + limits.describe_slope_limit([limits.surfaces[index]])
        ),
        NoGoReason.STEP: (
            "a step, a ditch, a wall or a cliff, where a plan for this vehicle takes steps of "
            f"{STEP_FRACTION * limits.step_heights[index]:.2f} m and ditches of "
            f"{DITCH_FRACTION * limits.ditch_width:.2f} m at most"
        ),
        NoGoReason.SOIL: f"{ground}, on which this vehicle gets stuck",
        NoGoReason.VOID: "a void in the map",
        NoGoReason.GROUND_CLEARANCE: (
            "a hump or a hollow that would ground the chassis, or lift a wheel"
        ),
        NoGoReason.MAP_EDGE: "the edge of the ground that was searched",
    }[obstruction.reason]
