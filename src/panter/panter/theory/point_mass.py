"""Longitudinal dynamics of the vehicle as a rigid body on two axles."""

import math
from dataclasses import dataclass
from functools import cached_property

# SciPy loads each subpackage at its first use. That saves every worker a slow import.
import scipy

from panter.theory.electric import battery_limited_torque
from panter_common.names import GRAVITY
from panter_description.mechanics.soil import soil_contacts
from panter_description.sections import Surface
from panter_description.vehicle import Vehicle


@dataclass(frozen=True)
class PointMass:
    """The formulas for driving in a straight line, for one vehicle on one surface.

    Speeds are in m/s and grades in percent.
    """

    vehicle: Vehicle
    surface: Surface

    @classmethod
    def of(cls, vehicle: Vehicle, surface: str) -> "PointMass":
        return cls(vehicle, vehicle.surfaces[surface])

    @property
    def weight(self) -> float:
        return self.vehicle.mass * GRAVITY

    @property
    def height(self) -> float:
        """The height of the centre of mass above the ground, on loaded tyres (m)."""
        return self.vehicle.centre_of_mass[2] - self.vehicle.tyre_deflection(self.weight / 4)

    @property
    def front_weight_fraction(self) -> float:
        """The fraction of the weight on the front axle, at rest on level ground."""
        # x is measured forward from the rear axle.
        return self.vehicle.centre_of_mass[0] / self.vehicle.geometry.wheelbase

    @property
    def effective_mass(self) -> float:
        """The equivalent mass m + ΣI/r², which includes the wheels' and rotors' inertia (kg)."""
        vehicle = self.vehicle
        return vehicle.mass + sum(vehicle.wheel_inertias) / vehicle.rolling_radius**2

    @cached_property
    def locked_friction(self) -> float:
        """The friction of locked wheels. On a soil it is high, because they do not dig."""
        if self.surface.soil is None:
            return self.surface.sliding_friction
        contacts = soil_contacts(self.vehicle, self.surface.soil)
        return 2 * sum(contact.thrust(1) for contact in contacts) / self.weight

    @property
    def soil_resistance(self) -> float:
        """A soil's motion resistance divided by the load. It also acts on a locked wheel."""
        return self.surface.rolling_resistance if self.surface.soil else 0.0

    @property
    def net_traction(self) -> float:
        """The net traction coefficient: the greatest pull of a driven wheel per unit load."""
        return self.surface.peak_friction - self.soil_resistance

    def pull(self, slip: float) -> float | None:
        """Returns the drawbar pull (N) at this slip ratio, or None on hard ground.

        It is the soil law's steady state, at the static loads.
        """
        if self.surface.soil is None:
            return None
        axles = zip(
            soil_contacts(self.vehicle, self.surface.soil), self.vehicle.driven[::2], strict=True
        )
        return 2 * sum(
            contact.pull(slip) if driven else -contact.resistance for contact, driven in axles
        )

    def slip(self, pull: float) -> float | None:
        """Returns the slip ratio that gives this pull (N), or None if the soil cannot give it.

        On hard ground the slip is taken to be zero.
        """
        if self.surface.soil is None or pull <= (self.pull(0.0) or 0.0):
            return 0.0
        # Beyond the best slip the wheels dig, and the pull falls again.
        best = soil_contacts(self.vehicle, self.surface.soil)[0].best_slip
        if pull >= (self.pull(best) or 0.0):
            return None
        return float(scipy.optimize.brentq(lambda slip: (self.pull(slip) or 0.0) - pull, 0.0, best))

    def drag(self, speed: float) -> float:
        """Returns the aerodynamic drag (N): ½ × air density × drag area × v²."""
        return self.vehicle.air.density * self.vehicle.chassis.drag_area * speed**2 / 2

    def resistance(self, speed: float, grade: float = 0.0) -> float:
        """Returns the road load (N): grade and rolling resistance, drag and driveline friction."""
        angle = math.atan(grade / 100)
        grade_and_rolling = self.weight * (
            math.sin(angle) + self.surface.rolling_resistance * math.cos(angle)
        )
        return grade_and_rolling + self.drag(speed) + 4 * self.driveline_drag(speed)

    def climbing_torque(self, grade: float) -> float:
        """Returns the torque at each driven wheel (Nm) that just starts the vehicle up a grade."""
        vehicle, soil, force = self.vehicle, self.surface.soil, self.resistance(0.0, grade)
        if soil:
            fresh_soil_resistance = 2 * sum(
                contact.resistance for contact in soil_contacts(vehicle, soil, is_starting=True)
            )
            force += (fresh_soil_resistance - self.soil_resistance * self.weight) * math.cos(
                math.atan(grade / 100)
            )
        return force * vehicle.rolling_radius / sum(vehicle.driven)

    def surplus_force(self, grade: float) -> float:
        """Returns the greatest tractive force minus the resistance (N), at rest on a grade.

        Each axle is limited by its torque or by its grip, with load transfer to the rear.
        """
        angle = math.atan(grade / 100)
        normal, downhill = self.weight * math.cos(angle), self.weight * math.sin(angle)
        front = (
            normal * self.front_weight_fraction
            - downhill * self.height / self.vehicle.geometry.wheelbase
        )
        return -downhill + sum(
            min(
                2 * torque / self.vehicle.rolling_radius - self.surface.rolling_resistance * load,
                self.net_traction * load,
            )
            for torque, load in zip(self.motor_torques(0.0), (front, normal - front), strict=True)
        )

    def motor_torques(self, speed: float) -> tuple[float, float]:
        """Returns the greatest torque (Nm) at a front and at a rear wheel, below top speed."""
        vehicle = self.vehicle
        spin = max(speed, 1e-6) / vehicle.rolling_radius
        factor = vehicle.motors.voltage_factor(vehicle.battery.initial_voltage)
        torque = min(vehicle.max_wheel_torque, factor * vehicle.motors.power / spin)
        torque = battery_limited_torque(vehicle, torque, spin)
        return torque * vehicle.driven[0], torque * vehicle.driven[2]

    def acceleration(self, speed: float, torques: tuple[float, float]) -> float:
        """Returns the acceleration (m/s²) on level ground, with these front and rear wheel torques.

        It includes longitudinal load transfer. An axle that needs more than its peak friction
        slides.
        """
        sliding: set[int] = set()
        while True:
            # The forces are linear in the acceleration, so their values at 0 and 1 m/s² solve
            # F(a) − drag = m a.
            force_at_0, force_at_1 = (
                sum(self._axle_forces(speed, torques, sliding, trial)) for trial in (0.0, 1.0)
            )
            acceleration = (force_at_0 - self.drag(speed)) / (
                self.vehicle.mass + force_at_0 - force_at_1
            )
            forces = self._axle_forces(speed, torques, sliding, acceleration)
            loads = self._axle_loads(acceleration)
            excess = {
                axle: abs(forces[axle] + self.soil_resistance * loads[axle])
                - self.surface.peak_friction * loads[axle]
                for axle in {0, 1} - sliding
                if torques[axle]
            }
            if max(excess.values(), default=0.0) <= 0:
                return acceleration
            sliding.add(max(excess, key=excess.__getitem__))

    def _axle_forces(
        self, speed: float, torques: tuple[float, float], sliding: set[int], acceleration: float
    ) -> list[float]:
        """Returns the net force (N) of the front and the rear axle. Those in `sliding` slide."""
        vehicle, radius = self.vehicle, self.vehicle.rolling_radius
        forces = []
        for axle, load in enumerate(self._axle_loads(acceleration)):
            if axle in sliding:
                if torques[axle] < 0:
                    friction = self.locked_friction
                elif vehicle.uses_traction_control(velocity_mode=False):
                    friction = self.surface.peak_friction
                else:
                    friction = self.surface.sliding_friction
                forces.append(
                    (math.copysign(friction, torques[axle]) - self.soil_resistance) * load
                )
            else:
                inertia_torque = vehicle.wheel_inertias[2 * axle] * acceleration / radius
                wheel_force = (torques[axle] - inertia_torque) / radius - self.driveline_drag(speed)
                forces.append(2 * wheel_force - self.surface.rolling_resistance * load)
        return forces

    def _axle_loads(self, acceleration: float) -> tuple[float, float]:
        """Returns the front and rear axle loads (N), with the load transfer m a h / L."""
        load_transfer = (
            self.vehicle.mass * acceleration * self.height / self.vehicle.geometry.wheelbase
        )
        front = self.weight * self.front_weight_fraction - load_transfer
        return front, self.weight - front

    def driveline_drag(self, speed: float) -> float:
        """Returns one driveline's Coulomb and viscous friction, as a force at the tyre (N)."""
        driveline, radius = self.vehicle.driveline, self.vehicle.rolling_radius
        return (driveline.coulomb_friction + driveline.viscous_friction * speed / radius) / radius
