"""Names and constants that every package shares. The thesis's Spanish names are mapped here."""

import math
import numbers
import re
from collections.abc import Collection

from panter_common.errors import InputError, unknown_choice

MODEL = "panter"
# A vehicle's namespace is also a TF prefix, and the name of a Gazebo model and of a folder.
NAMESPACE = re.compile(r"[A-Za-z](_?[A-Za-z0-9]){0,63}")
WORLD_FRAME = "map"
PLANAR_FRAME = "base_planar"
"""The vehicle as Nav2 sees it: level, and at height 0."""
WHEELS = ("front_left", "front_right", "rear_left", "rear_right")
WHEEL_LINKS = ("ED_IZQ", "ED_DCH", "ET_IZQ", "ET_DCH")
KNUCKLE_LINKS = ("MGD_IZQ", "MGD_DCH", "MGT_IZQ", "MGT_DCH")
HUB_LINKS = tuple(f"{wheel}_hub" for wheel in WHEELS)
WHEEL_JOINTS = tuple(f"{link}_joint" for link in WHEEL_LINKS)
STEERING_JOINTS = tuple(f"{link}_joint" for link in KNUCKLE_LINKS[:2])
STRUT_JOINTS = tuple(f"{wheel}_strut_joint" for wheel in WHEELS)

# World folders store a surface as its index here, so new ones go at the end.
SURFACES = (
    "dry_asphalt",
    "wet_asphalt",
    "dry_concrete",
    "wet_concrete",
    "gravel",
    "dry_dirt",
    "wet_dirt",
    "hard_snow",
    "ice",
    "dry_sand",
    "sandy_loam",
    "clay",
    "mud",
    "soft_snow",
)
DEFAULT_SURFACE = "dry_dirt"

GRAVITY = 9.81
AIR_DENSITY = 1.225
CONTROL_PERIOD = 0.01
DEFAULT_STEP = 0.005
SMALLEST_STEP = 0.0001

# The share of its error that a steering servo closes in one control period.
STEERING_GAIN = 0.5
# gz_ros2_control's own share. Its version 0.7.20 lets no setting reach a world's first vehicle, so
# every vehicle keeps this default, and our Gazebo system scales what it asks for.
ROS_CONTROL_GAIN = 0.1

# Shapes collide when their masks share a bit. On force tyres the vehicle meets the ground inside
# our Gazebo system, so the engine must let it through the ground, and nothing else. A shape with no
# mask of its own has the lowest eight bits.
GROUND_MASK = 0x1
FORCE_TYRE_MASK = 0x80


def check_surface(name: str, known: Collection[str] = SURFACES) -> str:
    """A vehicle knows its own surfaces as well as the usual ones."""
    if not isinstance(name, str) or name not in known:
        raise InputError(
            f"{unknown_choice('surface', name, known)} A vehicle file can add one, under surfaces."
        )
    return name


def check_surface_name(name: str) -> str:
    """For where no vehicle is at hand."""
    if not (isinstance(name, str) and name.isidentifier() and name == name.lower()):
        raise InputError(
            f"{unknown_choice('surface', name, SURFACES)} A surface of your own is named in "
            "lower-case letters, digits and underscores, such as beach_sand."
        )
    return name


def check_step(step: float | None) -> float:
    """The physics step (s) to use. It must divide the control period."""
    if step is None:
        return DEFAULT_STEP
    if isinstance(step, numbers.Real) and SMALLEST_STEP <= step <= CONTROL_PERIOD:
        count = round(CONTROL_PERIOD / float(step))
        divides = math.isclose(count * float(step), CONTROL_PERIOD, rel_tol=1e-6)
        # Gazebo counts time in whole nanoseconds.
        if divides and round(CONTROL_PERIOD * 1e9) % count == 0:
            return CONTROL_PERIOD / count
    raise InputError(
        f"step {step!r} s does not divide the {CONTROL_PERIOD} s control period. "
        f"Use 0.005, 0.0025, 0.002 or 0.001, and no less than {SMALLEST_STEP}."
    )


def check_seed(seed: object) -> int:
    if not (isinstance(seed, numbers.Integral) and 0 <= int(seed) < 2**32):
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    return int(seed)
