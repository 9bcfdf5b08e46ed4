"""Computes a wheel's sinkage, resistance and pull on a soil, in steady motion.

This is the law of panter_dynamics' `tyre/sinkage.hh` and `tyre/soil_shear.hh`, which doc/soil.md
explains. The soils themselves are in `data/vehicle.yaml`.
"""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

from panter_description.sections import Soil, Surface
from panter_description.vehicle import Vehicle

_BISECTIONS = 12
# The dug depth is infinite at a slip of 1, so its formula uses no more slip than this.
_MAX_SLIP = 0.95
# The floor of a rut yields by this much (m) before it carries its full load.
_RUT_FLOOR_YIELD_DEPTH = 5e-4


class SoilLaw(NamedTuple):
    """The constants that all soils share. `benchmarks/measured_tyres.py` fits the first two."""

    pressure_limit: float = 88.4e3
    """Above this mean pressure (Pa), more load gives no more friction."""
    digging: float = 0.118
    """The layer that a slipping tread removes at `pressure_limit`, in wheel radii."""
    max_grip: float = 0.88
    """The greatest shear force divided by the load. This is Brixius's value for firm soil."""

    def for_soil(self, soil: Soil) -> "SoilLaw":
        """Returns the law for one soil. Its `max_grip` is higher at friction angles over 60°.

        No real soil has such an angle, but `panter tilt` uses one to stop the tyres from sliding.
        """
        return self._replace(max_grip=max(self.max_grip, math.tan(soil.friction_angle) / 2))


SOIL_LAW = SoilLaw()


class TyreOnSoil(NamedTuple):
    """What the soil law needs to know of a tyre. Lengths are in m, and the stiffness in N/m."""

    radius: float
    width: float
    stiffness: float
    tread_depth: float
    rolling_resistance: float

    def patch_length(self, load: float) -> float:
        """Returns the length of the contact patch on hard ground, under this load (N).

        It is about 0.6 of the chord that the ground cuts from the tyre's circle.
        """
        # This is the empirical formula of Pacejka's Tyre and Vehicle Dynamics, rounded.
        deflection = min(load / self.stiffness, self.radius / 2)
        return 1.6 * math.sqrt(self.radius * deflection) + 0.7 * deflection


@dataclass(frozen=True)
class SoilContact:
    """The contact of one wheel with a soil, in metres and newtons.

    The depths, the length and the resistance are those of a wheel that rolls without slip.
    """

    tyre: TyreOnSoil
    soil: Soil
    load: float
    sinkage: float
    fresh_depth: float
    """The part of the sinkage that no earlier wheel has compacted."""
    law: SoilLaw

    @functools.cached_property
    def length(self) -> float:
        """The length of the contact, along which the soil is sheared."""
        return self._contact_length(self.fresh_depth)

    @functools.cached_property
    def resistance(self) -> float:
        """The motion resistance, from climbing the rut's face and from the flexing of the tyre."""
        flat_fraction = (self.tyre.patch_length(self.load) / self.length) ** 2
        flexing = flat_fraction * self.tyre.rolling_resistance
        return self.load * (self.fresh_depth / self.length + flexing)

    @functools.cached_property
    def max_thrust(self) -> float:
        """The soil's shear strength over the contact."""
        return self._shear_strength(self.length)

    @property
    def best_slip(self) -> float:
        """The slip at which the pull is close to its greatest."""
        grip = self.max_thrust / self.load
        # At the slip given by this root, more slip adds as much digging resistance as thrust.
        return min(max(math.sqrt(grip * self.soil.shear_modulus / self._dug_layer), 0.1), 0.35)

    def thrust(self, slip: float) -> float:
        """Returns the shear force at this slip, if the wheel does not dig."""
        return self.max_thrust * self._mobilised_fraction(slip, self.length)

    def dug_depth(self, slip: float) -> float:
        """Returns how much deeper the wheel runs at this slip."""
        slip = min(slip, _MAX_SLIP)
        return self._dug_layer * slip / math.sqrt(1 - slip)

    def pull(self, slip: float) -> float:
        """Returns the net force on the axle at this slip, which is from 0 to 1.

        The flexing of the tyre is not subtracted, because it is a torque that the motor overcomes.
        """
        radius, face_height = self.tyre.radius, self.fresh_depth + self.dug_depth(slip)
        length = self._contact_length(face_height)
        # The rim slopes where it is round, so only a part of its shear force is horizontal.
        # On a circular arc of height h, the mean cosine of the slope is about 1 − h / (3 × radius).
        round_fraction = 2 * radius * face_height / length**2
        mean_cosine = 1 - round_fraction * min(face_height, radius) / (3 * radius)
        rim_slip = 1 - mean_cosine * (1 - slip)
        shear = self._shear_strength(length) * self._mobilised_fraction(rim_slip, length)
        return mean_cosine * shear - self.load * face_height / length

    @functools.cached_property
    def _relative_pressure(self) -> float:
        return self.load / (self.tyre.width * self.length) / self.law.pressure_limit

    @functools.cached_property
    def _dug_layer(self) -> float:
        """The thickness that a slipping tread removes. It grows with pressure (Archard's law)."""
        worn = self.law.digging * self.tyre.radius * self._relative_pressure
        return math.hypot(self.tyre.tread_depth, worn)

    def _contact_length(self, depth: float) -> float:
        return math.sqrt(2 * self.tyre.radius * depth + self.tyre.patch_length(self.load) ** 2)

    def _shear_strength(self, length: float) -> float:
        """Returns Mohr and Coulomb's strength, with its limits on the pressure and on the grip."""
        # The fourth powers here and below make smooth minima, so neither limit is a sharp corner.
        friction = math.tan(self.soil.friction_angle) / math.sqrt(1 + self._relative_pressure**4)
        grip = self.soil.cohesion * self.tyre.width * length / self.load + friction
        max_grip = self.law.for_soil(self.soil).max_grip
        return float(self.load * grip / (1 + (grip / max_grip) ** 4) ** 0.25)

    def _mobilised_fraction(self, slip: float, length: float) -> float:
        """Returns the fraction of the strength that is used, by Janosi and Hanamoto's law."""
        displacement = max(slip, 1e-9) * length / self.soil.shear_modulus
        return 1 + math.expm1(-displacement) / displacement


def tyre_on_soil(vehicle: Vehicle, width: float) -> TyreOnSoil:
    """Returns the vehicle's tyre of this width."""
    return TyreOnSoil(
        vehicle.wheels.radius,
        width,
        vehicle.patch_stiffness,
        vehicle.tyres.tread_depth,
        vehicle.tyres.own_rolling_resistance,
    )


def soil_contacts(
    vehicle: Vehicle, soil: Soil, *, is_starting: bool = False
) -> tuple[SoilContact, SoilContact]:
    """Returns the contacts of a front wheel, and of a rear wheel that runs in its rut.

    The loads are the static ones. A vehicle that `is_starting` has made no rut yet.
    """
    loads, wheels = vehicle.static_loads, vehicle.wheels
    front = soil_contact(tyre_on_soil(vehicle, wheels.front.width), soil, sum(loads[:2]) / 2)
    in_rut = 0.0 if is_starting else min(1.0, wheels.front.width / wheels.rear.width)
    rear_tyre = tyre_on_soil(vehicle, wheels.rear.width)
    return front, soil_contact(rear_tyre, soil, sum(loads[2:]) / 2, front.sinkage, in_rut)


def soil_surface(vehicle: Vehicle, soil: Soil) -> Surface:
    """Returns the soil's equivalent friction and rolling resistance, for this vehicle.

    The friction minus the resistance is the pull at the best slip, divided by the weight.
    """
    contacts, side_weight = soil_contacts(vehicle, soil), sum(vehicle.static_loads) / 2
    resistance = sum(contact.resistance for contact in contacts) / side_weight
    pull = sum(contact.pull(contact.best_slip) for contact in contacts) / side_weight
    friction = max(pull + resistance, 0.01)
    return Surface(friction, friction, resistance, soil)


def soil_contact(
    tyre: TyreOnSoil,
    soil: Soil,
    load: float,
    rut_depth: float = 0.0,
    in_rut: float = 0.0,
    law: SoilLaw = SOIL_LAW,
) -> SoilContact:
    """Returns one wheel's contact. `in_rut` is the fraction of its width that is in a rut."""
    n, diameter, patch_length = soil.n, 2 * tyre.radius, tyre.patch_length(load)
    # At a sinkage z, each metre of the contact's length carries modulus × zⁿ newtons.
    modulus = soil.kc + tyre.width * soil.kphi

    def bearing_length(depth: float, fresh_depth: float) -> float:
        """Returns the length on which the greatest pressure would carry the same load."""
        if fresh_depth <= 0:
            return 0.0
        flat = patch_length * min(1.0, fresh_depth / _RUT_FLOOR_YIELD_DEPTH)
        length = math.sqrt(diameter * fresh_depth + flat * flat)
        # For a rigid wheel on fresh soil, this gives Bekker's factor of (3 − n) / 3.
        return length - n * fresh_depth / (3 * depth) * diameter * fresh_depth / length

    def bearing_load(depth: float) -> float:
        length = (1 - in_rut) * bearing_length(depth, depth)
        length += in_rut * bearing_length(depth, depth - rut_depth)
        return float(modulus * depth**n * length)

    # No tyre sinks deeper below the rut than Bekker's rigid wheel does, so bisection starts there.
    rigid_sinkage = (3 * load / ((3 - n) * modulus * math.sqrt(diameter))) ** (2 / (2 * n + 1))
    shallow, deep = 0.0, rut_depth + rigid_sinkage
    for _ in range(_BISECTIONS):
        middle = (shallow + deep) / 2
        shallow, deep = (shallow, middle) if bearing_load(middle) > load else (middle, deep)
    # Linear interpolation finds the sinkage inside the last interval.
    too_little, too_much = load - bearing_load(shallow), bearing_load(deep) - load
    sinkage = shallow + (deep - shallow) * too_little / (too_little + too_much)
    return SoilContact(tyre, soil, load, sinkage, sinkage - in_rut * min(rut_depth, sinkage), law)
