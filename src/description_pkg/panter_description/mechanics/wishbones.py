"""Computes how a double wishbone suspension moves a wheel: its sideways shift, camber and toe.

The wishbones and the knuckle form a four-bar linkage, which is solved as seen from the front. A
cubic polynomial of the wheel's travel is then fitted to each of the three motions.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from panter_common.arrays import Array
from panter_description.sections import Strut
from panter_description.vehicle import Corner

# The polynomials are fitted over this fraction of the shorter wishbone's length, up and down.
_FITTED_FRACTION = 0.35
# A linkage is not feasible if the tyre scrubs sideways by more than this for each metre of travel,
# or if its camber or toe changes by more than this (rad) for each wheel radius of travel.
_MAX_SCRUB_RATE, _MAX_ANGLE_RATE = 0.9, 1.0


@dataclass(frozen=True, eq=False)
class Kinematics:
    """The hub's shift to the left (m), and the wheel's angles about x and z (rad), by travel."""

    coefficients: Array
    """The rows multiply the travel, its square and its cube. There is a column for each motion."""
    reach: float = 0.0
    """The polynomials hold for this much travel (m), up and down."""
    is_feasible: bool = True
    """Whether the hard points can guide the wheel. If they cannot, it slides straight up."""

    def at(self, travel: float) -> Array:
        """Returns the three motions at this travel (m)."""
        powers = np.clip(travel, -self.reach, self.reach) ** np.arange(1, 4)
        return np.asarray(powers @ self.coefficients)

    def rates(self, travel: float) -> Array:
        """Returns the derivatives of the three motions with respect to the travel."""
        powers = np.array([1, 2 * travel, 3 * travel**2]) * (abs(travel) <= self.reach)
        return np.asarray(powers @ self.coefficients)


def kinematics_of(corner: Corner) -> Kinematics:
    """Returns how this corner's wheel moves as it travels up and down."""
    _, y, z = corner.wheel.position
    return _kinematics(corner.strut, complex(abs(y), z), corner.side)


@functools.lru_cache(maxsize=16)
def _kinematics(strut: Strut, hub: complex, side: int) -> Kinematics:
    if strut.linkage == "vertical":
        return Kinematics(np.zeros((3, 3)))
    with np.errstate(all="ignore"):
        reach, travels, motion = _solve_linkage(strut, hub)
        shift_rate, camber_rate, toe_rate = (np.diff(row) / np.diff(travels) for row in motion.T)
    radius = hub.imag
    scrub_rate = np.abs(shift_rate + radius * camber_rate).max()
    angle_rate = radius * np.abs([camber_rate, toe_rate]).max()
    # Where the links cannot meet, the rates are NaN, which fails these comparisons too.
    if not (scrub_rate < _MAX_SCRUB_RATE and angle_rate < _MAX_ANGLE_RATE):
        return Kinematics(np.zeros((3, 3)), is_feasible=False)
    powers = travels[:, None] ** np.arange(1, 4)
    return Kinematics(side * np.linalg.lstsq(powers, motion, rcond=None)[0], reach)


def _solve_linkage(strut: Strut, hub: complex) -> tuple[float, NDArray[Any], NDArray[Any]]:
    """Swings the left lower wishbone, and returns the reach, the wheel's travels and its motions.

    Each point is the complex number y + iz, so multiplying by exp(i angle) rotates it.
    """
    points = (strut.lower_inner, strut.lower_outer, strut.upper_inner, strut.upper_outer)
    lower_inner, lower_outer, upper_inner, upper_outer = (
        np.complex128(complex(y, z)) for _, y, z in points
    )
    lower_arm, knuckle_at_rest = lower_outer - lower_inner, upper_outer - lower_outer
    upper_length, knuckle_length = abs(upper_outer - upper_inner), abs(knuckle_at_rest)
    reach = min(strut.travel, _FITTED_FRACTION * min(abs(lower_arm), upper_length))
    swing_angles = np.linspace(-1, 1, 13) * reach / lower_arm.real
    lower_joint = lower_inner + lower_arm * np.exp(1j * swing_angles)

    # The upper ball joint is where two circles meet: one round the lower ball joint, and one round
    # the upper pivot. Of their two points, it is the one on the same side as at ride height.
    diagonal = upper_inner - lower_joint
    along = (knuckle_length**2 - upper_length**2 + abs(diagonal) ** 2) / (2 * abs(diagonal))
    side = np.sign((knuckle_at_rest / (upper_inner - lower_outer)).imag)
    across = side * np.sqrt(knuckle_length**2 - along**2)
    knuckle = (along + 1j * across) * diagonal / abs(diagonal)
    rotation = knuckle / knuckle_at_rest
    hub_shift = lower_joint + (hub - lower_outer) * rotation - hub

    # Bump steer: the wheel turns by the angle that keeps the tie rod's length the same.
    height = strut.tie_rod_height
    rod_inner = lower_inner + height * (upper_inner - lower_inner) + 1j * strut.tie_rod_rise
    rod_length = abs(lower_outer + height * knuckle_at_rest - rod_inner)
    rod_to_knuckle = lower_joint + height * knuckle - rod_inner
    excess_length = np.sqrt(rod_length**2 - rod_to_knuckle.imag**2) - rod_to_knuckle.real
    toe = excess_length / strut.steering_arm
    return float(reach), hub_shift.imag, np.column_stack([hub_shift.real, np.angle(rotation), toe])
