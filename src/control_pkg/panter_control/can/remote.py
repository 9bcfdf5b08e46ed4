"""The radio remote: the positions of its sticks and switches, and the frames that carry them."""

import numbers
from dataclasses import dataclass

from panter_common.errors import InputError
from panter_control.can.frames import frame, maximum, value_names

STICK_RANGE = maximum(frame("RemoteSticks"), "Turn")
"""A stick's signal goes from minus this to plus this."""
SPEED_LIMITS = {
    int(name.removesuffix("%")) / 100: value
    for value, name in value_names(frame("RemoteSwitches"), "SpeedLimit").items()
}
"""It maps each position of the speed selector, as a fraction, to its value in the frame."""


@dataclass(frozen=True)
class Remote:
    """The controls at one moment. Each stick goes from -1 to 1: positive is forward, or right."""

    throttle: float = 0.0
    turn: float = 0.0
    forward: bool = True
    spin: bool = False
    start: bool = False
    stop: bool = False
    speed_limit: float = 1.0

    def __post_init__(self) -> None:
        for name, stick in (("throttle", self.throttle), ("turn", self.turn)):
            if not (isinstance(stick, numbers.Real) and abs(stick) <= 1):
                raise InputError(f"{name} is {stick!r}. Give a number from -1 to 1.")
        if self.speed_limit not in SPEED_LIMITS:
            allowed = ", ".join(f"{limit:g}" for limit in SPEED_LIMITS)
            raise InputError(f"speed_limit is {self.speed_limit!r}. Give one of: {allowed}.")

    def frames(self) -> list[tuple[int, bytes]]:
        """Returns the identifier and the data of each of the remote's two frames."""
        sticks, switches = frame("RemoteSticks"), frame("RemoteSwitches")
        positions = {"Throttle": self.throttle, "Turn": self.turn}
        bits = {"Spin": self.spin, "Start": self.start, "Stop": self.stop, "Forward": self.forward}
        stick_signals = {name: round(value * STICK_RANGE) for name, value in positions.items()}
        switch_signals = {name: int(bool(value)) for name, value in bits.items()}
        switch_signals["SpeedLimit"] = SPEED_LIMITS[self.speed_limit]
        return [
            (sticks.frame_id, sticks.encode(stick_signals)),
            (switches.frame_id, switches.encode(switch_signals)),
        ]
