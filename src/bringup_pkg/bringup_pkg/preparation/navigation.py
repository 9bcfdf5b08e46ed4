"""Computes the parameters of robot_localization and Nav2 from the vehicle file."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import yaml

from bringup_pkg.preparation.session import Session
from bringup_pkg.preparation.settings import SpawnSettings
from panter_common.distribution import sourced_distribution
from panter_common.errors import InputError, warn
from panter_common.names import GRAVITY, PLANAR_FRAME
from panter_common.topics import IMU_IN_MAP
from panter_control.control.steering import SteeringGeometry
from panter_description.components.sensors import Lidar
from panter_planning.mobility.laser_scan import blind_range
from panter_planning.mobility.limits import MobilityLimits
from panter_planning.mobility.occupancy import resolution_for

# Paths have this many times the minimum turning radius, so that steering is left for corrections.
_TURNING_RADIUS_MARGIN = 1.3
# The planner divides a full turn into this many headings.
_ANGLE_BINS = 72
# In the tightest turn, the lateral acceleration (in g) is this fraction of the side-slope limit.
_LATERAL_FRACTION = 0.25
# Nav2 turns a bearing with no return into a point 0.1 mm short of the lidar's range, to clear the
# cells along it. It marks obstacles only within this fraction of that range, so not that point.
_MARKING_FRACTION = 0.95
# These are the variances that the Kalman filters add each second, for x, y, z, roll, pitch, yaw,
# their six rates, and three accelerations. The position's variance allows for wheel slip. No sensor
# measures the vertical speed or acceleration, so theirs is almost zero.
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
        'radius="$waypoint_radius" robot_base_frame=$planar_frame/>'
        '<ComputePathThroughPoses goals="{goals}" path="{path}" planner_id="GridBased"/></Sequence>'
    ),
}


@dataclass(frozen=True)
class NavigationFiles:
    localization: Path
    nav2: list[Path]
    gnss: str
    """The GNSS topic that the filters read."""


def check_navigable(spawn: SpawnSettings, renders: bool) -> None:
    for kind in ("imu", "gnss"):
        if _first_sensor(spawn, kind) is None:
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
    if _first_sensor(spawn, "lidar") is None or not renders:
        fix = "Set sensors.lidar.enabled to true." if renders else "It needs a display."
        warn(f"With no lidar, Nav2 avoids only what is on its map. {fix}")


def write_navigation(
    session: Session,
    spawn: SpawnSettings,
    pose: tuple[float, ...],
    speed: float | None,
    config: Path,
) -> NavigationFiles:
    """Fills in the templates of the folder `config`, and writes them into the vehicle's folder.

    `pose` is the start's x, y, z, roll, pitch and yaw. `speed` (m/s) replaces the default speed.
    """
    folder, prefix = session.folder / f"{spawn.model}.vehicle", spawn.frame_prefix
    geo = session.world_settings.world.geo
    imu = IMU_IN_MAP if geo.heading else _first_sensor(spawn, "imu")
    lidar = _first_sensor(spawn, "lidar")
    values = _nav2_values(session, spawn, speed) | {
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
    nav2_names = ("nav2.yaml", f"nav2_{sourced_distribution().name}.yaml")
    for name in ("localization.yaml", *nav2_names):
        filled = Template((config / name).read_text(encoding="utf-8")).substitute(texts)
        # ROS cannot read YAML anchors. Converting to JSON and back expands them.
        plain = json.loads(json.dumps(yaml.safe_load(filled)))
        (folder / name).write_text(yaml.safe_dump(plain), encoding="utf-8")
    return NavigationFiles(
        folder / "localization.yaml",
        [folder / name for name in nav2_names],
        str(_first_sensor(spawn, "gnss")),
    )


def _nav2_values(session: Session, spawn: SpawnSettings, speed: float | None) -> dict[str, Any]:
    """Returns the template values that depend on the vehicle's size, steering and grip."""
    vehicle, settings = spawn.vehicle, session.world_settings
    limits = MobilityLimits.from_statics(vehicle, settings.world.surfaces(settings.surface))
    wheelbase, radius = vehicle.geometry.wheelbase, 1 / SteeringGeometry.of(vehicle).max_curvature
    max_grades = limits.max_grades.grades.min(axis=1)[limits.can_drive]
    if not len(max_grades):
        raise InputError(
            f"This vehicle cannot drive on {', '.join(limits.surfaces)}, so no goal can be reached."
        )
    # At this speed the vehicle covers one wheelbase while it steers from straight to full lock.
    steering_speed = wheelbase * vehicle.steering.max_rate / vehicle.steering.max_angle
    cornering_speed = math.sqrt(_LATERAL_FRACTION * GRAVITY * max_grades.min() * radius)
    speed = speed or min(vehicle.motors.top_speed, steering_speed, cornering_speed)
    (centre, _, _), (length, _, _) = vehicle.chassis.centre, vehicle.chassis.size
    rear = min(centre - length / 2, -vehicle.wheels.radius)
    front = max(centre + length / 2, wheelbase + vehicle.wheels.radius)
    half_width, padding = limits.half_width, wheelbase / 5
    corners = [
        [round(x, 3), round(y, 3)]
        for x, y in (
            (front, half_width),
            (front, -half_width),
            (rear, -half_width),
            (rear, half_width),
        )
    ]
    lidar = vehicle.sensors.get(_first_sensor(spawn, "lidar") or "")
    lidar_range = 1.0
    if isinstance(lidar, Lidar):
        lidar_range = min(_MARKING_FRACTION * lidar.max_range, 4 * radius + 2 * speed)
    # These give the largest distance between two poses of a path. The planner's step is a cell's
    # diagonal, rounded up to whole bins of a turn. Its last curve has steps of up to two diagonals.
    diagonal = math.sqrt(2) * resolution_for(vehicle)
    bin_length = _TURNING_RADIUS_MARGIN * radius * math.tau / _ANGLE_BINS
    pose_spacing = diagonal + max(bin_length, diagonal)
    return {
        "footprint": str(corners),
        "global_padding": padding,
        "local_padding": padding / 4,
        "inflation": math.hypot(front + padding, half_width + padding) + padding,
        "cost_scaling": 2.5 / wheelbase,
        "resolution": resolution_for(vehicle),
        "local_size": math.ceil(4 * radius),
        "planned_radius": _TURNING_RADIUS_MARGIN * radius,
        "max_expansion_length": 5 * _TURNING_RADIUS_MARGIN * radius,
        "lookup_size": 4 * radius,
        "speed": float(speed),
        "slow_speed": min(speed, steering_speed / 4),
        "approach_speed": min(speed, steering_speed / 8),
        "slowing_radius": 3 * radius,
        "look_ahead": max(1.1 * wheelbase, speed),
        "search_distance": wheelbase / 2,
        "search_distance_of_three_poses": max(wheelbase / 2, 2.05 * pose_spacing),
        "angle_bins": _ANGLE_BINS,
        "approach": min(
            max(2 * wheelbase, speed**2 / (0.2 * GRAVITY * max_grades.min()) / 2), 1.9 * radius
        ),
        "goal_tolerance": max(wheelbase / 5, 0.3),
        "waypoint_radius": wheelbase,
        "backup": wheelbase,
        "lidar_range": lidar_range,
        "blind_range": blind_range(lidar) if isinstance(lidar, Lidar) else 0.0,
    }


def _first_sensor(spawn: SpawnSettings, kind: str) -> str | None:
    """Returns the name of the first enabled sensor of this type, if there is one."""
    sensors = spawn.vehicle.sensors.items()
    return next((name for name, sensor in sensors if sensor.enabled and sensor.type == kind), None)


def _as_yaml(value: Any) -> str:
    """Returns the value as YAML text.

    A float gets a decimal point and no exponent. YAML would read 1e-09 as a string, and ROS would
    read 1 as an integer.
    """
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    return f"{value:.9f}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
