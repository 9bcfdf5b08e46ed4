"""The two-track model of steady-state cornering: a force balance on four tyres."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import root

from panter.simulation.tyre import fitted_tyre, unscaled_friction
from panter.theory.cornering import body_equilibrium
from panter.theory.point_mass import PointMass
from panter_description.components.rolling_radius import effective_rolling_radius
from panter_description.mechanics.soil import soil_contacts
from panter_description.mechanics.tyre import camber_slip


def steady_steering(theory: PointMass, speed: float, yaw_rate: float) -> float | None:
    """Returns the steering angle (rad) at the middle of the front axle, for a steady turn.

    It is None if there is no steady turn with four wheels on the ground, and on `contact` tyres,
    which have no slip angle.
    """
    vehicle = theory.vehicle
    if vehicle.tyres.model == "contact" or speed <= 0:
        return None
    turn = _SteadyTurn(theory, speed, yaw_rate)
    if min(turn.loads) <= 0:
        return None
    ackermann_angle = math.atan(vehicle.geometry.wheelbase * yaw_rate / speed)
    solution = root(turn.residuals, [ackermann_angle, 0, 0, 0, 0, 0, 0])
    return float(solution.x[0]) if solution.success and np.abs(solution.x).max() < 1 else None


class _SteadyTurn:
    """The equations of one turn. Vectors in the ground plane are complex numbers x + iy."""

    def __init__(self, theory: PointMass, speed: float, yaw_rate: float) -> None:
        self._theory, self._speed, self._yaw_rate = theory, speed, yaw_rate
        self._vehicle = vehicle = theory.vehicle
        self._tyre = fitted_tyre(vehicle)
        self._friction_scales = [
            theory.surface.peak_friction / friction for friction in unscaled_friction(vehicle)
        ]
        # Rolling resistance is a moment on each wheel, and drag acts at the centre of mass.
        pitch_moment = theory.surface.rolling_resistance * theory.weight * vehicle.rolling_radius
        body = body_equilibrium(
            theory, speed * yaw_rate, pitch_moment + theory.drag(speed) * theory.height
        )
        self.loads, self._roll, self._centre_x = body.loads, body.roll, body.centre_x
        self._inclinations, self._bump_steers = body.inclinations, body.bump_steers
        soil = theory.surface.soil
        self._soil_contacts = soil_contacts(vehicle, soil) if soil else None

    def residuals(self, unknowns: NDArray[np.float64]) -> list[float]:
        """Returns the unbalanced forces and yaw moment, divided by the weight.

        The unknowns are the steering angle, the rear axle's sideslip angle, a driven wheel's force
        divided by a quarter of the weight, and each tyre's slip ratio.
        """
        steering, sideslip, drive_ratio, *slips = unknowns
        theory, vehicle, yaw_rate = self._theory, self._vehicle, self._yaw_rate
        forward_speed = self._speed * math.cos(sideslip)
        lateral_speed = self._speed * math.sin(sideslip)
        _, y, height = vehicle.centre_of_mass
        centre = complex(self._centre_x, y - height * math.sin(self._roll))
        total_force, moment, wheel_residuals = 0j, 0.0, []
        angles = self._bump_steers + self._ackermann_angles(steering)
        for wheel, (corner, load, slip, angle) in enumerate(
            zip(vehicle.corners, self.loads, slips, angles, strict=True)
        ):
            position = complex(*corner.wheel.position[:2])
            heading = complex(math.cos(angle), math.sin(angle))
            # The division by `heading` rotates the velocity into the wheel's own axes.
            velocity = (complex(forward_speed, lateral_speed) + 1j * yaw_rate * position) / heading
            force, resistance = self._wheel_forces(
                wheel, load, slip, -velocity.imag / velocity.real
            )
            radius = effective_rolling_radius(vehicle.wheels.radius, vehicle.tyre_deflection(load))
            torque = corner.driven * drive_ratio * theory.weight / 4 * vehicle.rolling_radius
            torque -= theory.driveline_drag(velocity.real) * vehicle.rolling_radius
            wheel_residuals.append(
                torque / radius
                - (theory.surface.rolling_resistance - theory.soil_resistance) * load
                - force.real
            )
            force -= resistance * velocity / abs(velocity)
            total_force += force * heading
            moment += ((position - centre).conjugate() * force * heading).imag
        velocity = complex(forward_speed, lateral_speed) + 1j * yaw_rate * centre
        centripetal_force = 1j * yaw_rate * velocity * vehicle.mass
        total_force -= centripetal_force + theory.drag(1) * abs(velocity) * velocity
        return [
            residual / theory.weight
            for residual in (total_force.real, total_force.imag, moment, *wheel_residuals)
        ]

    def _ackermann_angles(self, steering: float) -> Sequence[float]:
        """Returns each wheel's steering angle (rad) by Ackermann geometry."""
        geometry = self._vehicle.geometry
        offset_ratio = math.tan(steering) * geometry.kingpin_width / 2 / geometry.wheelbase
        left, right = (math.atan2(math.tan(steering), 1 - side * offset_ratio) for side in (1, -1))
        return [left, right, 0.0, 0.0]

    def _wheel_forces(
        self, wheel: int, load: float, slip_ratio: float, lateral_slip: float
    ) -> tuple[complex, float]:
        """Returns the tyre's force in the wheel's axes, and a soil's motion resistance (N).

        `lateral_slip` is the tangent of the slip angle.
        """
        vehicle = self._vehicle
        if self._soil_contacts:
            contact, slip = self._soil_contacts[wheel // 2], complex(slip_ratio, lateral_slip)
            load_ratio = 2 * load / (vehicle.static_loads[wheel] + vehicle.static_loads[wheel ^ 1])
            thrust = load_ratio * contact.thrust(abs(slip))
            return thrust * slip / max(abs(slip), 1e-9), load_ratio * contact.resistance
        axle = getattr(vehicle.wheels, vehicle.corners[wheel].axle)
        inclination = self._inclinations[wheel]
        lateral_slip = (
            axle.cornering_factor * lateral_slip - camber_slip(vehicle) * inclination
        ) / axle.side_grip_factor
        force = self._tyre_force(load, slip_ratio, lateral_slip)
        return complex(force.real, axle.side_grip_factor * force.imag), 0.0

    def _tyre_force(self, load: float, slip_ratio: float, lateral_slip: float) -> complex:
        """Returns the tyre's force on hard ground (N). Each component has the sign of its slip."""
        vehicle, tyre = self._vehicle, self._tyre
        if vehicle.tyres.model != "magic_formula":
            # The HSRI (Dugoff) curve is linear too, up to about half of the peak friction.
            return complex(
                tyre.slip_stiffness(load) * slip_ratio,
                tyre.cornering_stiffness(load) * lateral_slip,
            )
        # The surface's friction scales both force and slip (the similarity method). The mean with
        # the mirrored tyre removes ply steer and conicity, which cancel across an axle.
        scale = self._friction_scales
        direct, mirrored = (
            tyre.forces(load, slip_ratio / scale[0], side * math.atan(lateral_slip / scale[1]))
            for side in (1, -1)
        )
        lateral_force = math.copysign((direct[1] - mirrored[1]) / 2, lateral_slip)
        return complex(scale[0] * (direct[0] + mirrored[0]) / 2, scale[1] * lateral_force)
