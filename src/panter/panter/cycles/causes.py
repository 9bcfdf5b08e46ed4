"""Why a vehicle did not keep to a speed trace."""

import numpy as np

from panter.cycles.drive import Cycle
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.verdict import Ending
from panter.reporting.units import kmh
from panter.theory.point_mass import PointMass

_NEAR = 0.97
# A cause is looked for over this long (s), from when the speed is first this far off (m/s).
_WINDOW, _FIRST_OFF = 3.0, 0.05


def describe_failure(conditions: Conditions, cycle: Cycle) -> str:
    """To follow "it", for a cycle that was not completed."""
    ending, times, behind = cycle.verdict.ending, cycle.samples["time"], cycle.behind_from
    whole = f"of {cycle.trace.duration:.0f} s"
    if ending is None and behind is not None:
        cause = failure_cause(conditions, cycle, behind)
        is_fast = abs(cycle.samples["speed"][behind]) > abs(cycle.target_speeds[behind])
        lapse = "runs too fast" if is_fast else "falls behind"
        return f"{lapse} after {times[behind]:.0f} {whole}, {cause}"
    assert ending is not None
    text = f"{ending.phrase} after {cycle.verdict.time:.0f} {whole}"
    if ending in (Ending.STALLED, Ending.HELD_BY_SOIL):
        return f"{text}, {failure_cause(conditions, cycle, last_sample_on_trace(cycle) + 1)}"
    return text


def last_sample_on_trace(cycle: Cycle) -> int:
    return int(
        np.flatnonzero(np.abs(cycle.target_speeds - cycle.samples["speed"]) < _FIRST_OFF)[-1]
    )


def failure_cause(conditions: Conditions, cycle: Cycle, sample: int, grade: float = 0.0) -> str:
    """What held it back from this sample on. `grade` (%) is the world's own."""
    vehicle, times = conditions.vehicle, cycle.samples["time"]
    start = times[min(sample, len(times) - 1)]
    window = (times >= start) & (times <= start + _WINDOW)
    seen = {name: values[window] for name, values in cycle.samples.items()}
    asked, speed = np.abs(cycle.target_speeds[window]), np.abs(seen["speed"])
    motors, battery, driven = vehicle.motors, vehicle.battery, list(vehicle.driven)
    torques, spins = (np.abs(seen[name][:, driven]) for name in ("wheel_torques", "wheel_speeds"))
    grip = f"short of grip on {conditions.ground}"

    if (speed - asked).mean() > 0:
        return grip if seen["grip_used"].max() > _NEAR else "short of brakes"
    if asked.max() > motors.top_speed and speed.max() > _NEAR**2 * motors.top_speed:
        return f"with a top speed of {kmh(motors.top_speed)} where {kmh(asked.max())} is asked"
    if (hottest := seen["motor_temperatures"].max()) > motors.thermal.derate_from:
        return f"with its motors derated at {hottest:.0f} °C"
    is_at_limit = seen["current"].max() > _NEAR * battery.max_c_rate * battery.ampere_hours
    if is_at_limit or (seen["current"] * battery.resistance > 0.9 * seen["voltage"]).any():
        return f"with its battery at its limit of {seen['power'].max() / 1000:.3g} kW"
    if np.median(seen["grip_used"][:, driven].min(axis=1)) > _NEAR**3:
        return grip
    if (torques * spins).max() > _NEAR * motors.power:
        return f"with its motors at their limit of {motors.power / 1000:.3g} kW each"
    if torques.max() < _NEAR * vehicle.max_wheel_torque:
        return grip
    grade += 100 * np.tan(cycle.trace.slopes(seen["time"])).max()
    needed = PointMass.of(vehicle, conditions.surface).climbing_torque(grade)
    has = f"short of torque: it has {vehicle.max_wheel_torque:.0f} Nm at each driven wheel"
    if needed > vehicle.max_wheel_torque:
        return f"{has}, and needs {needed:.0f}"
    if seen["grip_used"][:, driven].max() > _NEAR**3:
        return f"{has}, and one axle has too little grip to use its share"
    return has
