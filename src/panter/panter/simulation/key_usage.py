"""Says which vehicle keys a run uses, and why it does not use the others.

The command line refuses a typed key that no run uses, and reports leave such keys out. A key
counts as used if the model reads it, even if it happens not to matter, as the brakes do not when
the vehicle accelerates.
"""

import enum
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from panter_description.mechanics.wishbones import kinematics_of
from panter_description.vehicle import Vehicle
from panter_worlds.ground_settings import STONE
from panter_worlds.world import World


class Feature(enum.Flag):
    """What a run does, besides commanding the wheels' torques or speeds."""

    NONE = 0
    VELOCITY_MODE = enum.auto()
    """It gives `Velocity` commands."""
    SPEED_TRACE = enum.auto()
    """A driver follows a speed trace."""
    LOGGED_STEERING = enum.auto()
    """That driver steers by a log's one `steering` signal."""
    LOGGED_WHEEL_SPEEDS = enum.auto()
    """It follows a log's wheel speeds. `steering.mode` says whether that log needs an angle."""
    COMFORT = enum.auto()
    """It measures the vibration at the seat and the stretcher."""
    IMU = enum.auto()
    """It records or compares the IMU's readings."""
    IMU_NOISE = enum.auto()
    """Those readings have noise."""
    GNSS_ERROR = enum.auto()
    """It steers by a position that has the error of the GNSS receiver."""
    RIGID_OBSTACLES = enum.auto()
    """It adds rigid obstacles to its world."""
    LAYERS = enum.auto()
    """It finds where the world's layers let the vehicle go."""
    WINDOW = enum.auto()
    """It draws the vehicle."""
    CAN_BUS = enum.auto()
    """Frames on a CAN bus command its motor drives."""
    RECORDING = IMU | IMU_NOISE


@dataclass(frozen=True)
class Run:
    """One way in which a command runs a vehicle. On a stand, `world` is None."""

    vehicle: Vehicle
    world: World | None
    surface: str
    features: Feature

    def __getitem__(self, key: str) -> Any:
        return self.vehicle.parameters[key].value

    def has(self, features: Feature) -> bool:
        """Returns whether it has any of these features."""
        return bool(self.features & features)

    @cached_property
    def surfaces(self) -> list[str]:
        """The surfaces that the tyres can touch. A rigid obstacle on a soil is of concrete."""
        if self.world is None:
            return []
        names = self.world.surfaces(self.surface)
        is_rigid = self.has(Feature.RIGID_OBSTACLES) or self.world.has_rigid_solids
        has_soil = any(self.vehicle.surfaces[name].soil for name in names)
        return sorted({*names, STONE}) if is_rigid and has_soil else names

    @cached_property
    def soils(self) -> list[str]:
        return [name for name in self.surfaces if self.vehicle.surfaces[name].soil]

    @property
    def has_hard_ground(self) -> bool:
        return len(self.soils) < len(self.surfaces)

    @property
    def has_water_of_known_depth(self) -> bool:
        return bool(self.world and any(each.depth < math.inf for each in self.world.layers))

    @property
    def has_unknown_ground(self) -> bool:
        return bool(self.world and self.world.unknown_ground)

    @property
    def tyre_model(self) -> str:
        return "contact" if self.has_unknown_ground else self.vehicle.tyres.model


@dataclass(frozen=True)
class Rule:
    """The keys that match one of the `patterns` are unused in a run where `applies` is true."""

    patterns: str
    applies: Callable[[Run, str], object]
    """This takes the run, and the key's second part: the axle, the surface or the sensor."""
    reason: str


_CURVE_SHAPE = "tyres.shape tyres.curvature tyres.combined_slip"
_COEFFICIENTS = (
    f"{_CURVE_SHAPE} tyres.slip_stiffness tyres.cornering_stiffness tyres.stiffest_load "
    "tyres.load_sensitivity tyres.camber_stiffness"
)
_SLIP_MODEL = f"{_COEFFICIENTS} tyres.relaxation_length wheels.*_factor"
_TIE_ROD = "suspension.*.tie_rod_* suspension.*.steering_arm"

RULES = (
    Rule(
        "surfaces.*",
        lambda run, name: name not in run.surfaces,
        "this run is on {surfaces}, and never on {name}. Give a key of a surface that it is on, "
        "or choose other ground",
    ),
    Rule(
        "surfaces.*.peak_friction surfaces.*.sliding_friction surfaces.*.rolling_resistance",
        lambda run, name: name in run.soils,
        "{name} is a soil, whose grip and resistance follow from surfaces.{name}.soil. Give one "
        "of those keys",
    ),
    Rule(
        "surfaces.*.sliding_friction",
        lambda run, name: (
            run[f"surfaces.{name}.sliding_friction"] > run[f"surfaces.{name}.peak_friction"]
        ),
        "it is above surfaces.{name}.peak_friction, which limits it. Raise that too",
    ),
    Rule(
        "payload.position",
        lambda run, _: not run["payload.mass"],
        "there is no payload. Give payload.mass too",
    ),
    Rule(
        "chassis.seat chassis.stretcher",
        lambda run, _: not run.has(Feature.COMFORT),
        "it is only a point at which comfort is measured. Use `panter ride`",
    ),
    Rule(
        "chassis.fording_depth",
        lambda run, _: not (run.has(Feature.LAYERS) and run.has_water_of_known_depth),
        "it is compared only with the `depth` of a water layer's features. Give such a --layer to "
        "`panter terrain`, `mission` or `reach`",
    ),
    Rule(
        "can.*",
        lambda run, _: not run.has(Feature.CAN_BUS),
        "it describes the motor drives on the CAN bus. Use `panter can`",
    ),
    Rule(
        "can.neutral",
        lambda run, _: run["can.demand"] == "torque",
        "a drive that takes a torque has no speed loop to hold with. Set can.demand to speed",
    ),
    Rule(
        "battery.mass_per_kwh",
        lambda run, _: not run.vehicle.parameters["chassis.mass"].is_derived,
        "chassis.mass is given, and includes the battery. Give chassis.frame_mass in its place",
    ),
    Rule(
        "motors.mass motors.mass_factor motors.undriven_mass",
        lambda run, _: run.vehicle.parameters["chassis.frame_mass"].is_derived,
        "chassis.mass or chassis.mass_without_battery is given, and includes the motors. Give "
        "chassis.frame_mass in its place",
    ),
    Rule(
        "motors.undriven_mass",
        lambda run, _: run["motors.layout"] == "all",
        "every wheel is driven. Give motors.mass, or another motors.layout",
    ),
    Rule(
        "motors.peak_torque motors.peak_power",
        lambda run, _: run["motors.rating"] != "peak",
        "the motors run at their nominal rating. Add --set motors.rating=peak",
    ),
    Rule(
        "motors.efficiency motors.losses.*",
        lambda run, _: run["motors.efficiency_map"],
        "motors.efficiency_map gives the losses. Change the map, or remove it",
    ),
    Rule(
        "motors.regeneration",
        lambda run, _: not run.has(Feature.VELOCITY_MODE | Feature.SPEED_TRACE),
        "it limits only a driver who controls the vehicle's speed, and this run commands the "
        "wheels' torques or speeds. Use a command such as `panter cycle`",
    ),
    Rule(
        "motors.traction_slip motors.traction_delay",
        lambda run, _: (
            not run.vehicle.uses_traction_control(
                velocity_mode=run.has(Feature.VELOCITY_MODE | Feature.SPEED_TRACE)
            )
        ),
        "traction control is off in this run. Add --set motors.traction_control=true",
    ),
    Rule(
        "motors.traction_slip",
        lambda run, _: run.tyre_model == "contact",
        "`contact` tyres have a slip of their own. Give tyres.contact_slip",
    ),
    Rule(
        "steering.mode",
        lambda run, _: not run.has(Feature.VELOCITY_MODE | Feature.LOGGED_WHEEL_SPEEDS),
        "it says how velocity mode turns, and this run steers the front wheels directly. Use a "
        "command such as `panter circle` or `panter follow`",
    ),
    Rule(
        "steering.sensor_offset",
        lambda run, _: not run.has(Feature.LOGGED_STEERING),
        "it corrects the `steering` column of a log whose speed a driver follows. Use it with "
        "such a log, in `panter cycle`, `compare` or `fit`",
    ),
    Rule(
        "tyres.tread_depth",
        lambda run, _: not run.soils,
        "it acts only on soil, and this run is on {surfaces}. Choose a soil",
    ),
    Rule(
        "tyres.rolling_resistance",
        lambda run, _: not run.soils and run["tyres.pressure"] == run["tyres.nominal_pressure"],
        "it acts only on soil, or away from tyres.nominal_pressure, and this run is on {surfaces}. "
        "Choose a soil, or on hard ground give surfaces.{surface}.rolling_resistance",
    ),
    Rule(
        "tyres.nominal_pressure",
        lambda run, _: (
            not run.surfaces
            or (
                run.vehicle.parameters["tyres.pressure"].is_derived
                and run["tyres.pressure"] == run["tyres.nominal_pressure"]
            )
        ),
        "it matters only on the ground, at another pressure. Give tyres.pressure too",
    ),
    Rule(
        f"{_SLIP_MODEL} tyres.model",
        lambda run, _: not run.has_hard_ground,
        "the tyre's slip curve acts only on hard ground, and this run is on {surfaces}. Choose a "
        "hard surface",
    ),
    Rule(
        "tyres.file",
        lambda run, _: (
            (not run.has_hard_ground or run.tyre_model == "contact")
            and not (run.vehicle.tyre_file and _gives_vertical_values(run.vehicle))
        ),
        "its slip curves act only on hard ground, and not with `contact` tyres. Choose a hard "
        "surface and tyres.model magic_formula",
    ),
    Rule(
        "tyres.model",
        lambda run, _: run.has_unknown_ground,
        "only Gazebo knows this world's ground, so the tyres are always `contact`. Use another "
        "world",
    ),
    Rule(
        f"{_SLIP_MODEL} {_TIE_ROD} suspension.*.linkage surfaces.*.sliding_friction "
        "tyres.vertical_damping tyres.sidewall tyres.rim_stiffness",
        lambda run, _: run.tyre_model == "contact",
        "`contact` tyres are rigid wheels with one friction, which slide straight up. Choose "
        "another tyres.model",
    ),
    Rule(
        "tyres.contact_slip",
        lambda run, _: run.tyre_model != "contact",
        "it belongs to `contact` tyres. Add --set tyres.model=contact",
    ),
    Rule(
        _COEFFICIENTS,
        lambda run, _: run["tyres.file"],
        "tyres.file gives the tyre's coefficients. Change them in that file, or remove it",
    ),
    Rule(
        _CURVE_SHAPE,
        lambda run, _: run.tyre_model != "magic_formula",
        "it shapes the Magic Formula only. Set tyres.model to magic_formula",
    ),
    Rule(
        _TIE_ROD,
        lambda run, axle: run[f"suspension.{axle}.linkage"] == "vertical",
        "these wheels slide straight up. Set suspension.{name}.linkage to wishbones",
    ),
    Rule(
        f"{_TIE_ROD} suspension.*_inner suspension.*_outer",
        lambda run, axle: (
            not all(
                kinematics_of(corner).is_feasible
                for corner in run.vehicle.corners
                if corner.axle == axle
            )
        ),
        "these hard points cannot guide the wheels through their travel. Correct the points",
    ),
    Rule(
        "suspension.*.upper_span",
        lambda run, _: not run.has(Feature.WINDOW),
        "it changes only how the vehicle is drawn. Use `panter drive --gui`",
    ),
    Rule(
        "sensors.*.type sensors.*.enabled sensors.*.position sensors.*.rpy",
        lambda run, name: not (run.has(Feature.WINDOW) or _reads(run, name, Feature.IMU)),
        "this run does not publish that sensor. Without ROS only the first IMU is simulated, for "
        "--record and for a log that has its signals. Use a ROS launch",
    ),
    Rule(
        "sensors.*.horizontal_noise",
        lambda run, name: (
            not run.has(Feature.GNSS_ERROR) or name != run.vehicle.main_sensor("gnss")
        ),
        "this run does not steer by that receiver. Without ROS only `panter mission` does, by the "
        "first enabled one",
    ),
    Rule(
        "sensors.*.rate sensors.*.noise sensors.*.vertical_noise sensors.*.gyro_noise "
        "sensors.*.acceleration_noise sensors.*_bias sensors.*_fov sensors.*_range "
        "sensors.*.rows sensors.*.columns sensors.*.width sensors.*.height",
        lambda run, name: not _reads(run, name, Feature.IMU_NOISE),
        "this run does not simulate that sensor's readings and noise. Without ROS only the first "
        "IMU has them, in a recording. Use --record, or a ROS launch",
    ),
)


def why_unused(key: str, runs: Sequence[Run]) -> str | None:
    """Returns the reason and the fix if none of the runs uses the key, or else None."""
    reasons = [_reason(key, run) for run in runs]
    return reasons[0] if reasons and all(reasons) else None


def _reason(key: str, run: Run) -> str | None:
    name = [*key.split("."), ""][1]
    for rule in RULES:
        matches = any(fnmatchcase(key, pattern) for pattern in rule.patterns.split())
        if matches and rule.applies(run, name):
            hard = (surface for surface in run.surfaces if surface not in run.soils)
            surfaces = " and ".join(run.surfaces) or "a stand"
            return rule.reason.format(name=name, surfaces=surfaces, surface=next(hard, "NAME"))
    return None


def _reads(run: Run, sensor: str, feature: Feature) -> bool:
    return run.has(feature) and sensor == run.vehicle.main_sensor("imu")


def _gives_vertical_values(vehicle: Vehicle) -> bool:
    coefficients = vehicle.tyre_file.coefficients if vehicle.tyre_file else {}
    return any(coefficients.get(name) for name in ("VERTICAL_STIFFNESS", "VERTICAL_DAMPING"))
