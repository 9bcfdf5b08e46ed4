"""Where the wishbones put a wheel as it rises, from their hard points seen from the front."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panter_description.sections import Strut
from panter_description.vehicle import Corner

# The curves hold over this share of the shorter wishbone's length, up and down.
_SWING = 0.35
# No wheel moves sideways faster than this many times as it rises, or turns faster (rad a radius).
_MOST_SLIDE, _MOST_TURN = 0.9, 1.0


@dataclass(frozen=True, eq=False)
class Kinematics:
    """The hub's shift to the left (m), and the wheel's turn about x and about z (rad)."""

    coefficients: NDArray[np.float64]
    """A row each for the travel, its square and its cube."""
    reach: float = 0.0
    is_feasible: bool = True
    """If not, the hard points make no suspension, and the wheel slides straight up."""

    def at(self, travel: float) -> NDArray[np.float64]:
        powers = np.clip(travel, -self.reach, self.reach) ** np.arange(1, 4)
        return np.asarray(powers @ self.coefficients)

    def rates(self, travel: float) -> NDArray[np.float64]:
        powers = np.array([1, 2 * travel, 3 * travel**2]) * (abs(travel) <= self.reach)
        return np.asarray(powers @ self.coefficients)


def kinematics_of(corner: Corner) -> Kinematics:
    _, y, z = corner.wheel.position
    return _kinematics(corner.strut, complex(abs(y), z), corner.side)


@functools.lru_cache(maxsize=16)
def _kinematics(strut: Strut, hub: complex, side: int) -> Kinematics:
    if strut.linkage == "vertical":
        return Kinematics(np.zeros((3, 3)))
    with np.errstate(all="ignore"):
        reach, travels, motion = _swung(strut, hub)
        shift, camber, toe = (np.diff(each) / np.diff(travels) for each in motion.T)
    # NaN, where the links cannot meet, fails these too.
    slides_gently = np.abs(shift + hub.imag * camber).max() < _MOST_SLIDE
    if not (slides_gently and hub.imag * np.abs([camber, toe]).max() < _MOST_TURN):
        return Kinematics(np.zeros((3, 3)), is_feasible=False)
    powers = travels[:, None] ** np.arange(1, 4)
    return Kinematics(side * np.linalg.lstsq(powers, motion, rcond=None)[0], reach)


def _swung(strut: Strut, hub: complex) -> tuple[float, NDArray[Any], NDArray[Any]]:
    """The left wheel's travels and motion, as its lower wishbone swings. Points are y + iz."""
    points = (strut.lower_inner, strut.lower_outer, strut.upper_inner, strut.upper_outer)
    low_in, low_out, up_in, up_out = (np.complex128(complex(y, z)) for _, y, z in points)
    lower, upper, upright = low_out - low_in, abs(up_out - up_in), abs(up_out - low_out)
    reach = min(strut.travel, _SWING * min(abs(lower), upper))
    joint = low_in + lower * np.exp(1j * np.linspace(-1, 1, 13) * reach / lower.real)

    # The upper joint is where two circles meet, on the side where it is at ride height.
    apart = up_in - joint
    along = (upright**2 - upper**2 + abs(apart) ** 2) / (2 * abs(apart))
    way = np.sign(((up_out - low_out) / (up_in - low_out)).imag)
    top = (along + 1j * way * np.sqrt(upright**2 - along**2)) * apart / abs(apart)
    turn = top / (up_out - low_out)
    moved = joint + (hub - low_out) * turn - hub

    # The wheel steers by as much as keeps its tie rod's length.
    rod_in = low_in + strut.tie_rod_height * (up_in - low_in) + 1j * strut.tie_rod_rise
    rod = low_out + strut.tie_rod_height * (up_out - low_out) - rod_in
    span = joint + strut.tie_rod_height * top - rod_in
    toe = (np.sqrt(abs(rod) ** 2 - span.imag**2) - span.real) / strut.steering_arm
    return float(reach), moved.imag, np.column_stack([moved.real, np.angle(turn), toe])
