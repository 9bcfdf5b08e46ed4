"""The parameters of robot_localization and Nav2, from the vehicle file."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import yaml

from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import Spawn
from panter_common.errors import InputError, warn
from panter_common.names import GRAVITY, PLANAR_FRAME
from panter_common.topics import IMU_IN_MAP
from panter_control.control.steering import SteeringGeometry
from panter_description.components.sensors import Lidar
from panter_planning.mobility.laser_scan import blind_range
from panter_planning.mobility.occupancy import resolution_for
from panter_planning.mobility.statics import static_ability

# Plans curve this much more gently than the vehicle can, so that it has steering to spare.
_WIDER = 1.3
# Of the side slope that it can stand: the share for its tightest bend.
_BEND_SHARE = 0.25
# Nav2 turns a bearing with no return into a point 0.1 mm short of the lidar's range, to clear the
# cells along it. It marks obstacles only within this fraction of that range, so not that point.
_MARKING_FRACTION = 0.95
# Variances a second. Those of the position are for wheel slip. Nothing tells of the upward speed.
_PROCESS_NOISE = (
    0.004,
    0.004,
    0.004,
    0.03,
    0.03,
    0.03,
    0.5,
    0.01,
    1e-9,
    0.1,
    0.1,
    0.1,
    0.3,
    0.01,
    1e-9,
)
_PLANS = {
    "to_pose": '<ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"/>',
    "through_poses": (
        '<Sequence><RemovePassedGoals input_goals="{goals}" output_goals="{goals}" '
        'radius="$passed" robot_base_frame=$planar_frame/>'
        '<ComputePathThroughPoses goals="{goals}" path="{path}" planner_id="GridBased"/></Sequence>'
    ),
}


@dataclass(frozen=True)
class NavigationFiles:
    localization: Path
    nav2: Path
    gnss: str
    """The topic of the fixes that the filters read."""


def check_navigable(spawn: Spawn, renders: bool) -> None:
    for kind in ("imu", "gnss"):
        if _first(spawn, kind) is None:
            raise InputError(
                f"{spawn.vehicle_file}: navigation fuses an IMU and GNSS, and this vehicle has no "
                f"{kind}. Set sensors.{kind}.enabled to true."
            )
    if spawn.command_timeout == 0:
        raise InputError(
            "command_timeout:=0 would let the vehicle drive on if Nav2 died. Give a time above 0."
        )
    if spawn.odom_tf or spawn.map_tf:
        raise InputError("The filters publish the transforms here. Leave out odom_tf and map_tf.")
    if _first(spawn, "lidar") is None or not renders:
        fix = "Set sensors.lidar.enabled to true." if renders else "It needs a display."
        warn(f"With no lidar, Nav2 avoids only what is on its map. {fix}")


def write_navigation(
    session: Session, spawn: Spawn, pose: tuple[float, ...], speed: float | None, config: Path
) -> NavigationFiles:
    """`config` holds the templates. `pose` is the start's x, y, z, roll, pitch and yaw."""
    folder, prefix = session.folder / f"{spawn.model}.vehicle", spawn.frame_prefix
    geo = session.place.world.geo
    imu = IMU_IN_MAP if geo.heading else _first(spawn, "imu")
    lidar = _first(spawn, "lidar")
    values = _driving(session, spawn, speed) | {
        "odom_frame": f"{prefix}odom",
        "base_frame": f"{prefix}base_footprint",
        "planar_frame": f"{prefix}{PLANAR_FRAME}",
        "imu": imu,
        "datum": [float(each) for each in (geo.latitude, geo.longitude, geo.heading)],
        "initial_state": [*pose, *[0.0] * 9],
        "process_noise": np.diag(_PROCESS_NOISE).ravel().tolist(),
        "map": f"/{prefix}map",
        "scan": f"/{prefix}{'' if lidar in ('lidar', None) else f'{lidar}/'}scan",
        "has_lidar": lidar is not None and session.renders,
    }
    values |= {f"{kind}_tree": str(folder / f"{kind}.xml") for kind in _PLANS}
    texts = {name: _as_yaml(value) for name, value in values.items()}
    tree = Template((config / "behaviour_tree.xml").read_text(encoding="utf-8"))
    for kind, plan in _PLANS.items():
        filled = tree.substitute(texts, plan=Template(plan).substitute(texts))
        (folder / f"{kind}.xml").write_text(filled, encoding="utf-8")
    for name in ("localization.yaml", "nav2.yaml"):
        filled = Template((config / name).read_text(encoding="utf-8")).substitute(texts)
        # ROS reads no anchors, and JSON has none to give back.
        plain = json.loads(json.dumps(yaml.safe_load(filled)))
        (folder / name).write_text(yaml.safe_dump(plain), encoding="utf-8")
    return NavigationFiles(
        folder / "localization.yaml", folder / "nav2.yaml", str(_first(spawn, "gnss"))
    )


def _driving(session: Session, spawn: Spawn, speed: float | None) -> dict[str, Any]:
    vehicle, place = spawn.vehicle, session.place
    ability = static_ability(vehicle, place.world.surfaces(place.surface))
    wheelbase, radius = vehicle.geometry.wheelbase, 1 / SteeringGeometry.of(vehicle).max_curvature
    grades = ability.side_slopes[ability.can_drive]
    if not len(grades):
        raise InputError(
            f"This vehicle cannot drive on {', '.join(ability.names)}, so no goal can be reached."
        )
    # Its steering swings from straight to full lock within a wheelbase, at the most.
    steered = wheelbase * vehicle.steering.max_rate / vehicle.steering.max_angle
    cornered = math.sqrt(_BEND_SHARE * GRAVITY * grades.min() * radius)
    speed = speed or min(vehicle.motors.top_speed, steered, cornered)
    (middle, _, _), (length, _, _) = vehicle.chassis.centre, vehicle.chassis.size
    rear = min(middle - length / 2, -vehicle.wheels.radius)
    front = max(middle + length / 2, wheelbase + vehicle.wheels.radius)
    side, room = ability.half_width, wheelbase / 5
    corners = [
        [round(x, 3), round(y, 3)]
        for x, y in ((front, side), (front, -side), (rear, -side), (rear, side))
    ]
    lidar = vehicle.sensors.get(_first(spawn, "lidar") or "")
    sight = 1.0
    if isinstance(lidar, Lidar):
        sight = min(_MARKING_FRACTION * lidar.max_range, 4 * radius + 2 * speed)
    return {
        "footprint": str(corners),
        "planning_room": room,
        "driving_room": room / 4,
        "inflation": math.hypot(front + room, side + room) + room,
        "cost_scaling": 2.5 / wheelbase,
        "resolution": resolution_for(vehicle),
        "local_size": math.ceil(4 * radius),
        "planned_radius": _WIDER * radius,
        "longest_expansion": 5 * _WIDER * radius,
        "lookup_size": 4 * radius,
        "speed": float(speed),
        "slow_speed": min(speed, steered / 4),
        "creep_speed": min(speed, steered / 8),
        "slowing_radius": 3 * radius,
        "look_ahead": max(1.1 * wheelbase, speed),
        "search_distance": wheelbase / 2,
        "approach": min(
            max(2 * wheelbase, speed**2 / (0.2 * GRAVITY * grades.min()) / 2), 1.9 * radius
        ),
        "goal_tolerance": max(wheelbase / 5, 0.3),
        "passed": wheelbase,
        "backup": wheelbase,
        "sight": sight,
        "blind_range": blind_range(lidar) if isinstance(lidar, Lidar) else 0.0,
    }


def _first(spawn: Spawn, kind: str) -> str | None:
    sensors = spawn.vehicle.sensors.items()
    return next((name for name, sensor in sensors if sensor.enabled and sensor.type == kind), None)


def _as_yaml(value: Any) -> str:
    """YAML takes 1e-09 for text, and ROS a number with no point for a whole one."""
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    return f"{value:.9f}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
