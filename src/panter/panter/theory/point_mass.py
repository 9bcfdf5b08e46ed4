"""The vehicle as a rigid mass on two axles: the closed forms for driving in a straight line."""

import math
from dataclasses import dataclass

from scipy.optimize import brentq

from panter.theory.electric import within_battery
from panter_common.names import GRAVITY
from panter_description.mechanics.soil import soil_contacts
from panter_description.sections import Surface
from panter_description.vehicle import Vehicle


@dataclass(frozen=True)
class PointMass:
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
        """Of the centre of mass, over the ground and on loaded tyres (m)."""
        return self.vehicle.centre_of_mass[2] - self.vehicle.tyre_deflection(self.weight / 4)

    @property
    def front_share(self) -> float:
        return self.vehicle.centre_of_mass[0] / self.vehicle.geometry.wheelbase

    @property
    def effective_mass(self) -> float:
        """With the spin of the wheels and the rotors (kg)."""
        vehicle = self.vehicle
        return vehicle.mass + sum(vehicle.wheel_inertias) / vehicle.rolling_radius**2

    @property
    def soil_drag(self) -> float:
        """The share of its load with which a soil holds a wheel back, whether that turns or not."""
        return self.surface.rolling_resistance if self.surface.soil else 0.0

    @property
    def traction(self) -> float:
        """The share of its load that a driven wheel has left to pull with."""
        return self.surface.peak_friction - self.soil_drag

    def pull(self, slip: float) -> float | None:
        """The vehicle's on a soil (N), with its driven wheels at this slip."""
        if self.surface.soil is None:
            return None
        axles = zip(
            soil_contacts(self.vehicle, self.surface.soil), self.vehicle.driven[::2], strict=True
        )
        return 2 * sum(driven * each.thrust(slip) - each.resistance for each, driven in axles)

    def slip(self, pull: float) -> float | None:
        """That which gives this pull (N) on a soil, if any does. Hard ground needs none."""
        if self.surface.soil is None or pull <= (self.pull(0.0) or 0.0):
            return 0.0
        if pull >= (self.pull(1.0) or 0.0):
            return None
        return float(brentq(lambda slip: (self.pull(slip) or 0.0) - pull, 0.0, 1.0))

    def drag(self, speed: float) -> float:
        return self.vehicle.air.density * self.vehicle.chassis.drag_area * speed**2 / 2

    def resistance(self, speed: float, grade: float = 0.0) -> float:
        """The force (N) that the motors must give to keep a steady speed up a grade."""
        angle = math.atan(grade / 100)
        ground = self.weight * (math.sin(angle) + self.surface.rolling_resistance * math.cos(angle))
        return ground + self.drag(speed) + 4 * self.driveline_force(speed)

    def climbing_torque(self, grade: float) -> float:
        """At each driven wheel (Nm), to start up a grade."""
        vehicle, soil, force = self.vehicle, self.surface.soil, self.resistance(0.0, grade)
        if soil:
            fresh = 2 * sum(
                each.resistance for each in soil_contacts(vehicle, soil, is_starting=True)
            )
            force += (fresh - self.soil_drag * self.weight) * math.cos(math.atan(grade / 100))
        return force * vehicle.rolling_radius / sum(vehicle.driven)

    def climbing_reserve(self, grade: float) -> float:
        """The force (N) to spare on a grade, with each axle at its limit of torque or of grip."""
        angle = math.atan(grade / 100)
        normal, downhill = self.weight * math.cos(angle), self.weight * math.sin(angle)
        front = normal * self.front_share - downhill * self.height / self.vehicle.geometry.wheelbase
        return -downhill + sum(
            min(
                2 * torque / self.vehicle.rolling_radius - self.surface.rolling_resistance * load,
                self.traction * load,
            )
            for torque, load in zip(self.motor_torques(0.0), (front, normal - front), strict=True)
        )

    def motor_torques(self, speed: float) -> tuple[float, float]:
        """The most at a front wheel and at a rear wheel (Nm), below top speed."""
        vehicle = self.vehicle
        spin = max(speed, 1e-6) / vehicle.rolling_radius
        torque = min(vehicle.max_wheel_torque, vehicle.motors.power / spin)
        torque = within_battery(vehicle, torque, spin)
        return torque * vehicle.driven[0], torque * vehicle.driven[2]

    def acceleration(self, speed: float, torques: tuple[float, float]) -> float:
        """On level ground, with these torques at each front and each rear wheel.

        An axle that asks for more than its peak friction slides, and load moves between the axles.
        """
        sliding: set[int] = set()
        while True:
            # The forces are linear in the acceleration, so two points find the balance.
            at_0, at_1 = (sum(self._forces(speed, torques, sliding, each)) for each in (0.0, 1.0))
            acceleration = (at_0 - self.drag(speed)) / (self.vehicle.mass + at_0 - at_1)
            forces = self._forces(speed, torques, sliding, acceleration)
            loads = self._loads(acceleration)
            excess = {
                axle: abs(forces[axle] + self.soil_drag * loads[axle])
                - self.surface.peak_friction * loads[axle]
                for axle in {0, 1} - sliding
                if torques[axle]
            }
            if max(excess.values(), default=0.0) <= 0:
                return acceleration
            sliding.add(max(excess, key=excess.__getitem__))

    def _forces(
        self, speed: float, torques: tuple[float, float], sliding: set[int], acceleration: float
    ) -> list[float]:
        vehicle, radius = self.vehicle, self.vehicle.rolling_radius
        forces = []
        for axle, load in enumerate(self._loads(acceleration)):
            if axle in sliding:
                held = torques[axle] > 0 and vehicle.uses_traction_control(velocity_mode=False)
                friction = self.surface.peak_friction if held else self.surface.sliding_friction
                forces.append((math.copysign(friction, torques[axle]) - self.soil_drag) * load)
            else:
                spin_up = vehicle.wheel_inertias[2 * axle] * acceleration / radius
                wheel = (torques[axle] - spin_up) / radius - self.driveline_force(speed)
                forces.append(2 * wheel - self.surface.rolling_resistance * load)
        return forces

    def _loads(self, acceleration: float) -> tuple[float, float]:
        moved = self.vehicle.mass * acceleration * self.height / self.vehicle.geometry.wheelbase
        front = self.weight * self.front_share - moved
        return front, self.weight - front

    def driveline_force(self, speed: float) -> float:
        driveline, radius = self.vehicle.driveline, self.vehicle.rolling_radius
        return (driveline.coulomb_friction + driveline.viscous_friction * speed / radius) / radius
