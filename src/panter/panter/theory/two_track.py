"""Steady cornering on four tyres, as a balance of forces with no simulation."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import root

from panter.simulation.tyre import fitted_tyre, own_friction
from panter.theory.cornering import stance
from panter.theory.point_mass import PointMass
from panter_description.components.rolling_radius import effective_rolling_radius
from panter_description.mechanics.soil import soil_contacts
from panter_description.mechanics.tyre import camber_slip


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
        self._leans, self._toes = standing.leans, standing.toes
        soil = theory.surface.soil
        self._footings = soil_contacts(vehicle, soil) if soil else None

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
        angles = self._toes + self._angles(steering)
        for wheel, (corner, load, slip, angle) in enumerate(
            zip(vehicle.corners, self.loads, slips, angles, strict=True)
        ):
            place, heading = (
                complex(*corner.wheel.position[:2]),
                complex(math.cos(angle), math.sin(angle)),
            )
            velocity = (complex(ahead, left) + 1j * yaw_rate * place) / heading
            force, resistance = self._grip(wheel, load, slip, -velocity.imag / velocity.real)
            radius = effective_rolling_radius(vehicle.wheels.radius, vehicle.tyre_deflection(load))
            torque = corner.driven * push * theory.weight / 4 * vehicle.rolling_radius
            torque -= theory.driveline_force(velocity.real) * vehicle.rolling_radius
            spins.append(
                torque / radius
                - (theory.surface.rolling_resistance - theory.soil_drag) * load
                - force.real
            )
            force -= resistance * velocity / abs(velocity)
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

    def _grip(self, wheel: int, load: float, along: float, across: float) -> tuple[complex, float]:
        """The force at the tread, and a soil's resistance at the hub."""
        vehicle = self._vehicle
        if self._footings:
            footing, slip = self._footings[wheel // 2], complex(along, across)
            share = 2 * load / (vehicle.static_loads[wheel] + vehicle.static_loads[wheel ^ 1])
            thrust = share * footing.thrust(abs(slip))
            return thrust * slip / max(abs(slip), 1e-9), share * footing.resistance
        own, lean = getattr(vehicle.wheels, vehicle.corners[wheel].axle), self._leans[wheel]
        across = (
            own.cornering_factor * across - camber_slip(vehicle) * lean
        ) / own.side_grip_factor
        force = self._force(load, along, across)
        return complex(force.real, own.side_grip_factor * force.imag), 0.0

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
