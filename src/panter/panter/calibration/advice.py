"""Which manoeuvre determines which parameter."""

from fnmatch import fnmatchcase

_COAST = "a coast-down on level ground, from near top speed to rest"
_DROP = "a drop from about 0.1 m, logging the suspension's travel"
_CIRCLE = "a steady circle at rising speed, logging the roll and the yaw rate"
_PULL = "a run from rest at a known torque, logging the speed and the suspension's travel"
_PULL_ON_BATTERY = "a hard run from rest, logging the battery's voltage and current"

# The first pattern that fits a key holds.
_MANOEUVRES = {
    "chassis.drag_area": _COAST,
    "*.rolling_resistance": _COAST,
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
    "battery.resistance": _PULL_ON_BATTERY,
    "battery.sag": _PULL_ON_BATTERY,
    "battery.*": "a long run, logging the state of charge",
    "motors.*": "a run at full torque from rest to top speed, logging the wheel torques",
    "*.mass": _PULL,
}


def manoeuvre_for(key: str) -> str:
    fitting = (text for pattern, text in _MANOEUVRES.items() if fnmatchcase(key, pattern))
    return next(fitting, "a run that depends on it, or measure it directly")
