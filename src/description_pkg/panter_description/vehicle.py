"""The `Vehicle`: the sections of its file, and the masses and loads that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from panter_common.names import GRAVITY
from panter_description import sections
from panter_description.components.efficiency_map import EfficiencyMap
from panter_description.components.inflation import stiffness_ratio
from panter_description.components.rolling_radius import effective_rolling_radius, rated_radius
from panter_description.components.sensors import Sensor
from panter_description.components.tir import TyreFile
from panter_description.schema import Parameter, Vector


@dataclass(frozen=True)
class Body:
    """A mass (kg), and the position of its centre in the CAD frame (m)."""

    mass: float
    position: Vector


@dataclass(frozen=True)
class Corner:
    """One wheel with its suspension. `side` is +1 on the left and -1 on the right."""

    axle: str
    side: int
    strut: sections.Strut
    width: float
    driven: bool
    wheel: Body
    knuckle: Body
    # Half the mass of the wishbones and the damper moves with the wheel (`outer_links`), and half
    # with the chassis (`inner_links`).
    outer_links: Body
    inner_links: Body
    spin_inertia: float
    """The inertia about the axle (kg m²) of the wheel, as a cylinder, and the geared rotor."""

    @property
    def wheel_inertia(self) -> Vector:
        """The wheel's moments of inertia about x, y and z (kg m²).

        SDF refuses a link if two of its moments sum to less than the third. So the moments about x
        and z include half of the rotor's inertia.
        """
        across = self.spin_inertia / 2 + self.wheel.mass * self.width**2 / 12
        return across, self.spin_inertia, across

    @property
    def knuckle_inertia(self) -> Vector:
        return _square_prism_inertia(
            self.knuckle.mass, self._knuckle_height / 2, self._knuckle_height
        )

    @property
    def links_inertia(self) -> Vector:
        """The moments of inertia of `outer_links` (kg m²)."""
        return _square_prism_inertia(
            self.outer_links.mass, self.strut.lower_span, self._knuckle_height
        )

    @property
    def _knuckle_height(self) -> float:
        return self.strut.upper_outer[2] - self.strut.lower_outer[2]

    @property
    def unsprung_mass(self) -> float:
        return self.wheel.mass + self.knuckle.mass + self.outer_links.mass


@dataclass(frozen=True)
class Vehicle:
    """Panter, or a variant of it. Make one with `load_vehicle`.

    Values for each wheel are in the order front left, front right, rear left, rear right.
    """

    geometry: sections.Geometry
    chassis: sections.Chassis
    payload: sections.Payload
    wheels: sections.Wheels
    suspension: sections.Suspension
    steering: sections.Steering
    tyres: sections.Tyres
    motors: sections.Motors
    driveline: sections.Driveline
    brakes: sections.Brakes
    battery: sections.Battery
    can: sections.Can
    surfaces: Mapping[str, sections.Surface] = field(hash=False)
    sensors: Mapping[str, Sensor] = field(hash=False)
    tyre_file: TyreFile | None = field(hash=False, repr=False)
    parameters: Mapping[str, Parameter] = field(compare=False, repr=False)
    efficiency_map: EfficiencyMap | None = field(default=None, hash=False, repr=False)
    air: sections.Air = field(default_factory=sections.Air)

    @cached_property
    def corners(self) -> tuple[Corner, ...]:
        return tuple(
            self._build_corner(axle, side) for axle in ("front", "rear") for side in (1, -1)
        )

    @property
    def mass(self) -> float:
        """The whole mass, with the payload (kg)."""
        return self._laden.mass

    @property
    def centre_of_mass(self) -> Vector:
        """The centre of mass with the payload, in the CAD frame, where no tyre is deflected (m)."""
        return self._laden.position

    @cached_property
    def static_loads(self) -> tuple[float, ...]:
        """The ground's force on each wheel (N), at rest on level ground, with the payload."""
        return self._wheel_loads(self._laden)

    @cached_property
    def unladen_loads(self) -> tuple[float, ...]:
        """The ground's force on each wheel (N), at rest on level ground, with no payload."""
        return self._wheel_loads(self._unladen)

    @property
    def unladen_strut_loads(self) -> tuple[float, ...]:
        """The force that each suspension carries at its wheel (N), with no payload."""
        loads = zip(self.unladen_loads, self.corners, strict=True)
        return tuple(load - corner.unsprung_mass * GRAVITY for load, corner in loads)

    @cached_property
    def rolling_radius(self) -> float:
        """The effective rolling radius at the mean static load (m).

        It relates a wheel's speed to the vehicle's, and its torque to the tyre's force.
        """
        deflection = self.tyre_deflection(self.mass * GRAVITY / 4)
        return effective_rolling_radius(self.wheels.radius, deflection)

    @property
    def loaded_radius(self) -> float:
        """The mean height of the hubs above level ground, at rest (m)."""
        return self.wheels.radius - self.tyre_deflection(self.mass * GRAVITY / 4)

    @cached_property
    def wheel_inertias(self) -> tuple[float, ...]:
        return tuple(corner.spin_inertia for corner in self.corners)

    @property
    def driven(self) -> tuple[bool, ...]:
        return tuple(corner.driven for corner in self.corners)

    @property
    def max_wheel_torque(self) -> float:
        """The maximum torque of one motor at its wheel (Nm)."""
        motors = self.motors
        rated = motors.peak_torque if motors.rating == "peak" else motors.nominal_torque
        return rated * motors.gear_ratio

    @property
    def max_wheel_speed(self) -> float:
        """The wheel speed above which a motor's torque starts to fall to zero (rad/s).

        If the top speed follows from motors.max_rpm, the payload does not change this. If it was
        given, or the tyres are rigid (`contact`), the vehicle reaches it at any load.
        """
        radius, tyres = self.rolling_radius, self.tyres
        if self.parameters["motors.top_speed"].is_derived and tyres.model != "contact":
            radius = rated_radius(self.wheels.radius, tyres.nominal_load, tyres.vertical_stiffness)
        return self.motors.top_speed / radius

    @property
    def voltage_limited_speed(self) -> float:
        """The top speed (m/s) that the battery's open-circuit voltage allows at the start."""
        return self.motors.top_speed * self.motors.voltage_factor(self.battery.initial_voltage)

    @property
    def chassis_body(self) -> Body:
        centre = self.chassis.centre_of_mass
        x = self.geometry.wheelbase - centre.behind_front_axle
        return Body(self.chassis.mass, (x, centre.left, centre.height))

    @property
    def footprint_height(self) -> float:
        """The height (m) of `base_footprint` above the CAD origin: the rear tyres' deflection."""
        return self.tyre_deflection(sum(self.unladen_loads[2:]) / 2)

    @property
    def stance(self) -> tuple[tuple[Vector, ...], float, bool]:
        """The hubs' positions, the wheel radius, and whether the tyres are Gazebo's contacts.

        `panter_worlds.placement` needs these to put the vehicle on the ground.
        """
        hubs = tuple(corner.wheel.position for corner in self.corners)
        return hubs, self.wheels.radius, self.tyres.model == "contact"

    @property
    def peak_frictions(self) -> dict[str, float]:
        return {name: surface.peak_friction for name, surface in self.surfaces.items()}

    @property
    def skid_track(self) -> float:
        """The effective track in a skid turn (m): the sides' speed difference over the yaw rate.

        It is wider than the real track, because the tyres must slip lengthwise to drag each other
        sideways.
        """
        return self.geometry.track + self.geometry.wheelbase**2 / self.geometry.track

    @property
    def patch_stiffness(self) -> float:
        """The tyre's stiffness (N/m) that sets its contact patch on soil.

        It follows the pressure, even if `tyres.vertical_stiffness` is given and so does not.
        """
        tyres = self.tyres
        if self.parameters["tyres.vertical_stiffness"].is_derived:
            return tyres.vertical_stiffness
        return tyres.vertical_stiffness * stiffness_ratio(tyres.pressure, tyres.nominal_pressure)

    def main_sensor(self, kind: str) -> str:
        """Returns the name of the first enabled sensor of this type, or else of the first one."""
        names = (name for name, sensor in self.sensors.items() if sensor.type == kind)
        return min(names, key=lambda name: not self.sensors[name].enabled)

    def uses_traction_control(self, *, velocity_mode: bool) -> bool:
        """Returns whether the motors limit the wheels' slip.

        With `auto` they do so only in velocity mode with Ackermann steering. A torque command is
        then applied unchanged, and a skid turn gets the slip that it needs.
        """
        if self.motors.traction_control == "auto":
            return velocity_mode and self.steering.mode == "ackermann"
        return bool(self.motors.traction_control)

    def tyre_deflection(self, load: float) -> float:
        """Returns how far a tyre flattens (m) under this load (N)."""
        return 0.0 if self.tyres.model == "contact" else load / self.tyres.vertical_stiffness

    @cached_property
    def _unladen(self) -> Body:
        parts = [(c.wheel, c.knuckle, c.outer_links, c.inner_links) for c in self.corners]
        return _combined(self.chassis_body, *(body for corner in parts for body in corner))

    @cached_property
    def _laden(self) -> Body:
        return _combined(self._unladen, Body(self.payload.mass, self.payload.position))

    def _wheel_loads(self, body: Body) -> tuple[float, ...]:
        """Returns the static load on each wheel (N), by the lever rule along and across."""
        x, y, _ = body.position
        front, left = x / self.geometry.wheelbase, 0.5 + y / self.geometry.track
        weight = body.mass * GRAVITY
        return tuple(
            weight * axle_fraction * side_fraction
            for axle_fraction in (front, 1 - front)
            for side_fraction in (left, 1 - left)
        )

    def _build_corner(self, axle: str, side: int) -> Corner:
        strut: sections.Strut = getattr(self.suspension, axle)
        wheel: sections.Wheel = getattr(self.wheels, axle)
        x = self.geometry.wheelbase if axle == "front" else 0.0
        masses = (strut.upper_wishbone_mass, strut.lower_wishbone_mass, strut.damper_mass)

        def half_of_links(*points: Vector) -> Body:
            halves = [
                Body(mass / 2, (x + point[0], side * point[1], point[2]))
                for mass, point in zip(masses, points, strict=True)
            ]
            return _combined(*halves)

        radius = self.wheels.radius
        reflected_inertia = self.motors.rotor_inertia * self.motors.gear_ratio**2
        return Corner(
            axle=axle,
            side=side,
            strut=strut,
            width=wheel.width,
            driven=self.motors.layout in ("all", axle),
            wheel=Body(wheel.mass, (x, side * self.geometry.track / 2, radius)),
            knuckle=Body(strut.knuckle_mass, (x, side * self.geometry.kingpin_width / 2, radius)),
            outer_links=half_of_links(strut.upper_outer, strut.lower_outer, strut.damper_bottom),
            inner_links=half_of_links(strut.upper_inner, strut.lower_inner, strut.damper_top),
            spin_inertia=wheel.mass * radius**2 / 2 + reflected_inertia,
        )


def _combined(*bodies: Body) -> Body:
    """Returns the bodies' total mass, at their common centre of mass."""
    mass = sum(body.mass for body in bodies)
    x, y, z = (sum(b.mass * b.position[axis] for b in bodies) / mass for axis in range(3))
    return Body(mass, (x, y, z))


def _square_prism_inertia(mass: float, side: float, height: float) -> Vector:
    """Returns the moments of inertia (kg m²) of an upright box with a square base."""
    transverse = mass * (side * side + height * height) / 12
    return transverse, transverse, mass * (side * side + side * side) / 12
