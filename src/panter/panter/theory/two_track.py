"""Steady cornering on four tyres, as a balance of forces with no simulation."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import root

from panter.theory.cornering import stance
from panter.theory.point_mass import PointMass
from panter.tyre import fitted_tyre, own_friction


def steady_steering(theory: PointMass, speed: float, yaw_rate: float) -> float | None:
    """The angle (rad) midway along the front axle. None where no steady turn has four wheels down.

    It is None on `contact` tyres too, which have no slip angle.
    """
    vehicle = theory.vehicle
    if vehicle.tyres.model == "contact" or speed <= 0:
        return None
    turn = _Turn(theory, speed, yaw_rate)
    if min(turn.loads) <= 0:
        return None
    geometric = math.atan(vehicle.geometry.wheelbase * yaw_rate / speed)
    found = root(turn.imbalance, [geometric, 0, 0, 0, 0, 0, 0])
    return float(found.x[0]) if found.success and np.abs(found.x).max() < 1 else None


class _Turn:
    def __init__(self, theory: PointMass, speed: float, yaw_rate: float) -> None:
        self._theory, self._speed, self._yaw_rate = theory, speed, yaw_rate
        self._vehicle = vehicle = theory.vehicle
        self._tyre = fitted_tyre(vehicle)
        self._scale = [theory.surface.peak_friction / own for own in own_friction(vehicle)]
        # Rolling resistance is a moment on each wheel, and drag acts at the centre of mass.
        nose_up = theory.surface.rolling_resistance * theory.weight * vehicle.rolling_radius
        standing = stance(theory, speed * yaw_rate, nose_up + theory.drag(speed) * theory.height)
        self.loads, self._roll, self._ahead = standing.loads, standing.roll, standing.ahead

    def imbalance(self, unknowns: NDArray[np.float64]) -> list[float]:
        """Of the forces and moments, over the weight.

        The unknowns are the steering angle, the rear axle's sideslip, a driven wheel's push over
        its share of the weight, and each tyre's slip ratio.
        """
        steering, sideslip, push, *slips = unknowns
        theory, vehicle, yaw_rate = self._theory, self._vehicle, self._yaw_rate
        ahead, left = self._speed * math.cos(sideslip), self._speed * math.sin(sideslip)
        _, y, height = vehicle.centre_of_mass
        centre = complex(self._ahead, y - height * math.sin(self._roll))
        total, moment, spins = 0j, 0.0, []
        for corner, load, slip, angle in zip(
            vehicle.corners, self.loads, slips, self._angles(steering), strict=True
        ):
            place, heading = (
                complex(*corner.wheel.position[:2]),
                complex(math.cos(angle), math.sin(angle)),
            )
            velocity = (complex(ahead, left) + 1j * yaw_rate * place) / heading
            own = getattr(vehicle.wheels, corner.axle)
            across = -own.cornering_factor / own.side_grip_factor * velocity.imag / velocity.real
            force = self._force(load, slip, across)
            force = complex(force.real, own.side_grip_factor * force.imag)
            radius = vehicle.wheels.radius - vehicle.tyre_deflection(load)
            torque = corner.driven * push * theory.weight / 4 * vehicle.rolling_radius
            torque -= theory.driveline_force(velocity.real) * vehicle.rolling_radius
            spins.append(torque / radius - theory.surface.rolling_resistance * load - force.real)
            total += force * heading
            moment += ((place - centre).conjugate() * force * heading).imag
        velocity = complex(ahead, left) + 1j * yaw_rate * centre
        total -= 1j * yaw_rate * velocity * vehicle.mass + theory.drag(1) * abs(velocity) * velocity
        return [each / theory.weight for each in (total.real, total.imag, moment, *spins)]

    def _angles(self, steering: float) -> Sequence[float]:
        """Ackermann's, for each wheel."""
        geometry = self._vehicle.geometry
        across = math.tan(steering) * geometry.kingpin_width / 2 / geometry.wheelbase
        return [*(math.atan2(math.tan(steering), 1 - side * across) for side in (1, -1)), 0.0, 0.0]

    def _force(self, load: float, along: float, across: float) -> complex:
        """Along and across the wheel. Each part has the sign of its slip."""
        vehicle, tyre = self._vehicle, self._tyre
        if vehicle.tyres.model != "magic_formula":
            # HSRI's curve is straight too, up to about half the friction.
            return complex(
                tyre.slip_stiffness(load) * along, tyre.cornering_stiffness(load) * across
            )
        # A surface scales forces and slips alike. A tyre's pull cancels with its mirror image's.
        scale = self._scale
        one, mirrored = (
            tyre.forces(load, along / scale[0], side * math.atan(across / scale[1]))
            for side in (1, -1)
        )
        sideways = math.copysign((one[1] - mirrored[1]) / 2, across)
        return complex(scale[0] * (one[0] + mirrored[0]) / 2, scale[1] * sideways)
