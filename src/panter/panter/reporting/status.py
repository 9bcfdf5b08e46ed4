"""The lines that show a driver the vehicle's speed, position, attitude and charge."""

import math

from panter.reporting.units import KMH
from panter.state.vehicle_state import State


def status_lines(state: State) -> list[str]:
    x, y, _ = state.position
    roll, pitch = (round(math.degrees(angle)) for angle in (state.roll, state.pitch))
    return [
        f"{state.speed * KMH:5.1f} km/h   x {x:6.1f} m   y {y:6.1f} m",
        f"roll {roll:3d}°   pitch {pitch:3d}°   "
        f"battery {state.state_of_charge:.1%}   time {state.time:.1f} s",
    ]
