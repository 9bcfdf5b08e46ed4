"""The keyboard as the radio remote. The motion keys are those of the teleop."""

from dataclasses import replace

from panter_control.can.remote import SPEED_LIMITS, Remote
from panter_control.teleop.keys import MOTIONS, QUIT, STOP, stepped

# Each key has the side (1 is left) to which it spins the vehicle on the spot.
SPINS = {"q": 1, "e": -1}
_START_BUTTON, _STOP_BUTTON, _POWER, _SPEED_LIMIT = "g", "h", "o", "l"
# A finger holds a button for about this long (s). The vehicle's software needs more than one frame.
_BUTTON_TIME = 0.5
_THROTTLE_STEP, _TURN_STEP = 0.05, 0.1


class KeyboardRemote:
    """The remote's state after the keys that have been pressed so far."""

    def __init__(self) -> None:
        self.throttle, self.turn = 0.1, 0.4
        """How far a motion key pushes each stick, from 0 to 1."""
        self.is_on = True
        self._controls = Remote()
        self._motion = STOP
        self._button_time = 0.0
        self._is_exiting = False

    @property
    def remote(self) -> Remote | None:
        """The remote's controls, or None while it is switched off."""
        return self._controls if self.is_on else None

    @property
    def speed_limit(self) -> float:
        return self._controls.speed_limit

    @property
    def finished(self) -> bool:
        """Whether the user has asked to exit, and the stop button has been held long enough."""
        return self._is_exiting and not (self.is_on and self._controls.stop)

    def advance(self, seconds: float) -> None:
        self._button_time -= seconds
        if self._button_time <= 0 and (self._controls.start or self._controls.stop):
            self._controls = replace(self._controls, start=False, stop=False)

    def press(self, typed: str) -> None:
        """Acts on the characters of `typed`. An unknown key does nothing."""
        for key in typed.lower():
            if not self._is_exiting:
                self._press_key(key)
                self._move_sticks()

    def _press_key(self, key: str) -> None:
        if key in MOTIONS or key in SPINS or key == STOP:
            self._motion = key
        elif key in (_START_BUTTON, _STOP_BUTTON):
            self._hold_button(is_start=key == _START_BUTTON)
        elif key in QUIT:
            self._motion, self._is_exiting = STOP, True
            self._hold_button(is_start=False)
        elif key in "+-":
            self.throttle = stepped(self.throttle, _THROTTLE_STEP * (1 if key == "+" else -1), 1.0)
        elif key in "10":
            self.turn = stepped(self.turn, _TURN_STEP * (1 if key == "1" else -1), 1.0)
        elif key == _SPEED_LIMIT:
            limits = list(SPEED_LIMITS)
            following = limits[(limits.index(self.speed_limit) + 1) % len(limits)]
            self._controls = replace(self._controls, speed_limit=following)
        elif key == _POWER:
            self.is_on = not self.is_on

    def _hold_button(self, *, is_start: bool) -> None:
        self._controls = replace(self._controls, start=is_start, stop=not is_start)
        self._button_time = _BUTTON_TIME

    def _move_sticks(self) -> None:
        # The switches stay where they are when the sticks are centred.
        controls = replace(self._controls, throttle=0.0, turn=0.0)
        if self._motion in MOTIONS:
            direction, side = MOTIONS[self._motion]
            controls = replace(controls, throttle=direction * self.throttle, turn=-side * self.turn)
            controls = replace(controls, forward=direction > 0, spin=False)
        elif self._motion in SPINS:
            # In a spin the turn stick gives the wheels' speed, so it moves as the throttle would.
            controls = replace(controls, turn=-SPINS[self._motion] * self.throttle, spin=True)
        self._controls = controls
