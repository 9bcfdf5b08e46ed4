"""Suggests the test manoeuvre from which each parameter can be identified."""

from fnmatch import fnmatchcase

_COAST_DOWN = "a coast-down on level ground, from near top speed to rest"
_DROP = "a drop from about 0.1 m, logging the suspension's travel"
_CIRCLE = "a steady circle at rising speed, logging the roll and the yaw rate"
_ACCELERATION = "a run from rest at a known torque, logging the speed and the suspension's travel"
_BATTERY_LOAD = "a hard run from rest, logging the battery's voltage and current"

# The first pattern that matches a key is used.
_MANOEUVRES = {
    "chassis.drag_area": _COAST_DOWN,
    "*.rolling_resistance": _COAST_DOWN,
    "driveline.*": "a spin-down with the wheels lifted (--on-stand)",
    "motors.rotor_inertia": "a spin-up at a known torque with the wheels lifted (--on-stand)",
    "*.sliding_friction": "a stop with the wheels locked, on that surface",
    "*.peak_friction": "a torque that rises until the wheels spin, on that surface",
    "brakes.*": "a stop too gentle to lock the wheels, logging the brake and the wheel speeds",
    "*.anti_roll": _CIRCLE,
    "*.height": _CIRCLE,
    "payload.position.z": _CIRCLE,
    "suspension.*": _DROP,
    "tyres.vertical_*": _DROP,
    "tyres.slip_stiffness": "a hard run from rest, logging the speed and the wheel speeds",
    "tyres.*": _CIRCLE,
    "geometry.*": _CIRCLE,
    "chassis.inertia.z": "a slalom, logging the yaw rate",
    "chassis.inertia.*": "a drop from a tilt, logging the roll and the pitch",
    "chassis.centre_of_mass.*": "a log at rest with the wheel loads",
    "payload.position.*": "a log at rest with the wheel loads, and a payload aboard",
    "steering.sensor_offset": "straights and bends, logging the speed, steering and yaw rate",
    "wheels.*_factor": _CIRCLE,
    "steering.*": "steering from lock to lock, logging the command and the angles",
    "motors.efficiency": "a climb and a descent, logging the battery's power",
    "motors.losses.*": "a stall against the brake and a fast run, logging the battery's power",
    "motors.thermal.*": "a long climb, logging the motors' temperatures",
    "battery.auxiliary_power": "a minute at rest, logging the battery's power",
    "battery.resistance": _BATTERY_LOAD,
    "battery.sag": _BATTERY_LOAD,
    "battery.*": "a long run, logging the state of charge",
    "motors.*": "a run at full torque from rest to top speed, logging the wheel torques",
    "*.mass": _ACCELERATION,
}


def suggest_manoeuvre(key: str) -> str:
    """Returns a phrase that describes the manoeuvre, to follow the word "Try"."""
    matches = (text for pattern, text in _MANOEUVRES.items() if fnmatchcase(key, pattern))
    return next(matches, "a run that depends on it, or measure it directly")
