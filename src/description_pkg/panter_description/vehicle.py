"""The vehicle: its parameters, and what follows from them at rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from panter_common.names import GRAVITY
from panter_description import sections
from panter_description.components.efficiency_map import EfficiencyMap
from panter_description.components.rolling_radius import effective_rolling_radius, rated_radius
from panter_description.components.sensors import Sensor
from panter_description.components.tir import TyreFile
from panter_description.schema import Parameter, Vector


@dataclass(frozen=True)
class Body:
    """A mass (kg) and its centre in the CAD frame."""

    mass: float
    position: Vector


@dataclass(frozen=True)
class Corner:
    """One wheel and what carries it. `side` is +1 on the left and -1 on the right."""

    axle: str
    side: int
    strut: sections.Strut
    width: float
    driven: bool
    wheel: Body
    knuckle: Body
    # Half of the wishbones and the damper moves with the wheel, and half with the chassis.
    outer_links: Body
    inner_links: Body
    spin_inertia: float
    """About the axle (kg m²): the wheel as a cylinder, and its rotor through the gears."""

    @property
    def wheel_inertia(self) -> Vector:
        """SDF refuses a link whose other two moments sum to less than the third, so each is half
        of the spin's, and the wheel's width besides."""
        across = self.spin_inertia / 2 + self.wheel.mass * self.width**2 / 12
        return across, self.spin_inertia, across

    @property
    def knuckle_inertia(self) -> Vector:
        return _prism(self.knuckle.mass, self._upright / 2, self._upright)

    @property
    def links_inertia(self) -> Vector:
        """Of `outer_links`."""
        return _prism(self.outer_links.mass, self.strut.lower_span, self._upright)

    @property
    def _upright(self) -> float:
        return self.strut.upper_outer[2] - self.strut.lower_outer[2]

    @property
    def unsprung_mass(self) -> float:
        return self.wheel.mass + self.knuckle.mass + self.outer_links.mass


@dataclass(frozen=True)
class Vehicle:
    """Panter, or a variant of it. Make one with `load_vehicle`. Wheels are in the usual order."""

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
    surfaces: Mapping[str, sections.Surface] = field(hash=False)
    sensors: Mapping[str, Sensor] = field(hash=False)
    tyre_file: TyreFile | None = field(hash=False, repr=False)
    parameters: Mapping[str, Parameter] = field(compare=False, repr=False)
    efficiency_map: EfficiencyMap | None = field(default=None, hash=False, repr=False)
    air: sections.Air = field(default_factory=sections.Air)

    @cached_property
    def corners(self) -> tuple[Corner, ...]:
        return tuple(self._corner(axle, side) for axle in ("front", "rear") for side in (1, -1))

    @property
    def mass(self) -> float:
        """With the payload (kg)."""
        return self._laden.mass

    @property
    def centre_of_mass(self) -> Vector:
        """With the payload, in the CAD frame. At rest it sits lower by the tyres' deflection."""
        return self._laden.position

    @cached_property
    def static_loads(self) -> tuple[float, ...]:
        """The ground's force on each wheel (N), level and at rest, with the payload."""
        return self._loads(self._laden)

    @cached_property
    def unladen_loads(self) -> tuple[float, ...]:
        """The same with no payload."""
        return self._loads(self._unladen)

    @property
    def unladen_strut_loads(self) -> tuple[float, ...]:
        """What each strut carries then (N)."""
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
        motors = self.motors
        rated = motors.peak_torque if motors.rating == "peak" else motors.nominal_torque
        return rated * motors.gear_ratio

    @property
    def max_wheel_speed(self) -> float:
        """Where the torque starts to taper (rad/s).

        A top speed that was given holds at any load, and so does that of rigid `contact` tyres.
        """
        radius, tyres = self.rolling_radius, self.tyres
        if self.parameters["motors.top_speed"].is_derived and tyres.model != "contact":
            radius = rated_radius(self.wheels.radius, tyres.nominal_load, tyres.vertical_stiffness)
        return self.motors.top_speed / radius

    @property
    def chassis_body(self) -> Body:
        centre = self.chassis.centre_of_mass
        x = self.geometry.wheelbase - centre.behind_front_axle
        return Body(self.chassis.mass, (x, centre.left, centre.height))

    @property
    def footprint_height(self) -> float:
        """How far `base_footprint`, on the ground at ride height, lies above the CAD origin."""
        return self.tyre_deflection(sum(self.unladen_loads[2:]) / 2)

    @property
    def stance(self) -> tuple[list[Vector], float, bool]:
        """What a world needs to set it down."""
        hubs = [corner.wheel.position for corner in self.corners]
        return hubs, self.wheels.radius, self.tyres.model == "contact"

    @property
    def peak_frictions(self) -> dict[str, float]:
        return {name: surface.peak_friction for name, surface in self.surfaces.items()}

    @property
    def skid_track(self) -> float:
        """The track that its wheels' speeds would tell of in a skid turn (m).

        Each tyre must slip forward as far as it takes to drag the others sideways.
        """
        return self.geometry.track + self.geometry.wheelbase**2 / self.geometry.track

    def uses_traction_control(self, *, velocity_mode: bool) -> bool:
        """`auto` leaves traction control off in torque mode, where a command means what it says,
        and on a vehicle that skids to turn."""
        if self.motors.traction_control == "auto":
            return velocity_mode and self.steering.mode == "ackermann"
        return bool(self.motors.traction_control)

    def tyre_deflection(self, load: float) -> float:
        return 0.0 if self.tyres.model == "contact" else load / self.tyres.vertical_stiffness

    @cached_property
    def _unladen(self) -> Body:
        parts = [(c.wheel, c.knuckle, c.outer_links, c.inner_links) for c in self.corners]
        return _combined(self.chassis_body, *(body for corner in parts for body in corner))

    @cached_property
    def _laden(self) -> Body:
        return _combined(self._unladen, Body(self.payload.mass, self.payload.position))

    def _loads(self, body: Body) -> tuple[float, ...]:
        x, y, _ = body.position
        front, left = x / self.geometry.wheelbase, 0.5 + y / self.geometry.track
        weight = body.mass * GRAVITY
        return tuple(weight * a * b for a in (front, 1 - front) for b in (left, 1 - left))

    def _corner(self, axle: str, side: int) -> Corner:
        strut: sections.Strut = getattr(self.suspension, axle)
        wheel: sections.Wheel = getattr(self.wheels, axle)
        x = self.geometry.wheelbase if axle == "front" else 0.0
        masses = (strut.upper_wishbone_mass, strut.lower_wishbone_mass, strut.damper_mass)

        def half_of_links(*points: Vector) -> Body:
            ends = zip(masses, points, strict=True)
            return _combined(*(Body(m / 2, (x + p[0], side * p[1], p[2])) for m, p in ends))

        radius, rotor = self.wheels.radius, self.motors.rotor_inertia * self.motors.gear_ratio**2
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
            spin_inertia=wheel.mass * radius**2 / 2 + rotor,
        )


def _combined(*bodies: Body) -> Body:
    mass = sum(body.mass for body in bodies)
    x, y, z = (sum(b.mass * b.position[axis] for b in bodies) / mass for axis in range(3))
    return Body(mass, (x, y, z))


def _prism(mass: float, side: float, height: float) -> Vector:
    """The inertia of an upright one with a square base."""
    level = mass * (side * side + height * height) / 12
    return level, level, mass * (side * side + side * side) / 12
