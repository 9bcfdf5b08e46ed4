"""Refuses, or warns of, a vehicle, surface or step that the model cannot simulate correctly."""

from collections.abc import Iterable, Iterator

from panter_common.errors import InputError, warn
from panter_common.names import DEFAULT_STEP, SMALLEST_STEP, check_surface
from panter_description.mechanics.soil import soil_contacts
from panter_description.mechanics.tyre import tyre_of
from panter_description.vehicle import Vehicle

_STEPS = (0.01, 0.005, 0.0025, 0.002, 0.001, 0.0005, 0.00025, 0.0002, SMALLEST_STEP)
# Forces are computed from the previous step's state. That is stable for a mass m on a spring k and
# a damper c while k dt² + 2 c dt < 4 m. These are the fractions of that limit that may be used.
# The tread's is small because the brake acts on the same wheel, and the tyre's load can double.
_STRUT_MARGIN, _TREAD_MARGIN = 0.8, 0.1
# A hard surface's rolling resistance over its peak friction gets a warning, or is refused, here.
_RESISTANCE_WARNING, _RESISTANCE_LIMIT = 0.25, 1.0
# No real soil lets a wheel sink this many radii.
_MAX_SINKAGE = 4.0
# The soil law was compared with measurements or with Brixius's relation in these ranges (Pa).
# A soil that is given by its six values has no kind, and takes the widest range.
_CHECKED_CONE_INDEX = {"sand": (150e3, 2000e3), "loam": (150e3, 2000e3), "clay": (70e3, 2000e3)}
_CHECKED_PRESSURE = (30e3, 300e3)
# The rotors' reflected inertia over the chassis' own gets a warning, or is refused, here.
_ROTOR_WARNING, _ROTOR_LIMIT = 0.15, 0.75


def longest_stable_step(vehicle: Vehicle, longest: float = DEFAULT_STEP) -> float | None:
    """Returns the longest usual step (s), up to `longest`, at which the vehicle is stable."""
    steps = (step for step in _STEPS if step <= longest)
    return next((step for step in steps if not any(_instabilities(vehicle, step))), None)


def check_stability(vehicle: Vehicle, step: float) -> None:
    """Raises InputError if the vehicle is too stiff to be simulated at this step (s)."""
    for cause in _instabilities(vehicle, step):
        stable = longest_stable_step(vehicle, step)
        fix = f"Change those, or take a smaller step: {stable:g} s." if stable else "Change those."
        raise InputError(f"At a step of {step:g} s {cause}. {fix}")


def check_surfaces(vehicle: Vehicle, names: Iterable[str]) -> None:
    """Checks the surfaces of a run. A hard one must have little rolling resistance.

    On a hard surface the model takes the resistance from the wheel's torque, and not from the
    tyre's grip. That is wrong on soft ground, which must be given as a soil.
    """
    for name in names:
        surface, key = vehicle.surfaces[check_surface(name, vehicle.surfaces)], f"surfaces.{name}"
        if surface.soil:
            _check_soil(vehicle, name, soil_contacts(vehicle, surface.soil)[0].sinkage)
            continue
        ratio = surface.rolling_resistance / surface.peak_friction
        message = (
            f"{key}.rolling_resistance ({surface.rolling_resistance:g}) is {ratio:.0%} of "
            f"{key}.peak_friction ({surface.peak_friction:g}). That is soft ground, where the "
            f"resistance uses up grip, and here it does not. Give it as {key}.soil."
        )
        if ratio >= _RESISTANCE_LIMIT:
            raise InputError(f"{message} On such ground no vehicle can move. Change one of them.")
        if ratio > _RESISTANCE_WARNING:
            excess = 100 * surface.rolling_resistance
            warn(f"{message} So a grade that it climbs here may be {excess:.0f} % too steep.")


def unchecked_soil_values(vehicle: Vehicle, surfaces: Iterable[str]) -> dict[str, str]:
    """Returns a sentence, by its key, for each value that the soil law was not checked for."""
    keys = {
        f"surfaces.{name}.soil.cone_index": (
            f"The cone index of {name}",
            _CHECKED_CONE_INDEX[soil.kind or "clay"],
        )
        for name in surfaces
        if (soil := vehicle.surfaces[name].soil)
    }
    if keys:
        keys["tyres.pressure"] = ("The tyre pressure", _CHECKED_PRESSURE)
    sentences = {}
    for key, (subject, (low, high)) in keys.items():
        parameter = vehicle.parameters[key]
        if not low <= parameter.value <= high:
            about = "about " if parameter.is_derived else ""
            sentences[key] = (
                f"{subject}, {about}{parameter.value / 1000:.4g} kPa, is outside the "
                f"{low / 1000:g} to {high / 1000:g} kPa for which the soil law was checked."
            )
    return sentences


def _check_soil(vehicle: Vehicle, name: str, sinkage: float) -> None:
    if vehicle.tyres.model == "contact":
        raise InputError(
            f"{name} is a soil, which `contact` tyres (tyres.model) cannot sink in. Use a force "
            "tyre, such as magic_formula, or a hard surface."
        )
    for key, sentence in unchecked_soil_values(vehicle, [name]).items():
        if not vehicle.parameters[key].is_derived:
            warn(sentence)
    if sinkage > _MAX_SINKAGE * vehicle.wheels.radius:
        warn(
            f"A wheel would sink {sinkage:.3g} m in surfaces.{name}.soil. Check that kc, kphi and "
            "cohesion are in N and Pa: most tables give kN and kPa."
        )


def check_rotors(vehicle: Vehicle) -> None:
    """Checks that the error of lumping each motor's rotor into its wheel is small.

    A wheel's body has its rotor's inertia times the gear ratio squared about its axle, and half of
    that about its other axes. Those inertias also resist the rotation of the whole vehicle.
    """
    motors, (roll_inertia, pitch_inertia, _) = vehicle.motors, vehicle.chassis.inertia
    reflected = 4 * motors.rotor_inertia * motors.gear_ratio**2
    unsprung = sum(corner.unsprung_mass for corner in vehicle.corners)
    roll_inertia += unsprung * vehicle.geometry.track**2 / 4
    pitch_inertia += unsprung * vehicle.geometry.wheelbase**2 / 4
    ratio = max(reflected / 2 / roll_inertia, reflected / pitch_inertia)
    message = (
        f"With motors.gear_ratio {motors.gear_ratio:g} and motors.rotor_inertia "
        f"{motors.rotor_inertia:g} kg m², the model overstates the vehicle's inertia in roll or "
        f"pitch by {ratio:.0%}."
    )
    if ratio > _ROTOR_LIMIT:
        raise InputError(f"{message} That is outside the model at any step. Lower one of them.")
    if ratio > _ROTOR_WARNING:
        warn(message)


def _instabilities(vehicle: Vehicle, step: float) -> Iterator[str]:
    """Yields each reason why this step is too long, with the keys that cause it."""
    tyres, radius = vehicle.tyres, vehicle.rolling_radius
    has_force_tyres = tyres.model != "contact"
    for corner, load, inertia in zip(
        vehicle.corners, vehicle.static_loads, vehicle.wheel_inertias, strict=True
    ):
        strut, axle = corner.strut, corner.axle
        rate = strut.wheel_rate + 2 * strut.anti_roll / vehicle.geometry.track**2
        # The bump stop is progressive. This is its rate when it is fully compressed.
        rate += 2 * strut.stop_force / strut.stop_length
        damping = max(strut.bump_damping, strut.rebound_damping) * strut.motion_ratio**2
        inverse_mass = 1 / corner.unsprung_mass + _inverse_chassis_mass(vehicle)
        stability_number = (rate * step**2 + 2 * damping * step) * inverse_mass
        if has_force_tyres:
            on_tyre = tyres.vertical_stiffness * step**2 + 2 * tyres.vertical_damping * step
            stability_number += on_tyre / corner.unsprung_mass
        if stability_number > 4 * _STRUT_MARGIN:
            yield (
                f"the {axle} springs, dampers and tyres (suspension.{axle}, tyres.vertical_*) are "
                f"too stiff for their masses (wheels.{axle}.mass, chassis.mass, chassis.inertia)"
            )
        wheel_inertia = f"the wheel's inertia (wheels.{axle}.mass, motors.rotor_inertia)"
        if has_force_tyres:
            # The tread is a spring whose rate is the slip stiffness over the relaxation length.
            stiffness = _slip_stiffness(vehicle) * load / tyres.relaxation_length
            inverse_mass = radius**2 / inertia + _inverse_chassis_mass(vehicle)
            if stiffness * step**2 * inverse_mass > 4 * _TREAD_MARGIN:
                yield (
                    f"the {axle} tyres' tread (tyres.relaxation_length, tyres.slip_stiffness) is "
                    f"too stiff for {wheel_inertia}"
                )
        if vehicle.driveline.viscous_friction * step > 0.2 * inertia:
            yield f"driveline.viscous_friction is too great for {wheel_inertia}"


def _slip_stiffness(vehicle: Vehicle) -> float:
    """Returns the greater of the longitudinal and the cornering stiffness, per unit of load."""
    tyre = tyre_of(vehicle).coefficients
    longitudinal, lateral = tyre["PKX1"] * tyre.get("LKX", 1), 2 * tyre["PKY1"] / tyre["PKY2"]
    factor = max(vehicle.wheels.front.cornering_factor, vehicle.wheels.rear.cornering_factor)
    return max(abs(longitudinal), abs(lateral * tyre.get("LKY", 1) * factor))


def _inverse_chassis_mass(vehicle: Vehicle) -> float:
    """Returns 1 / the chassis' effective mass at one corner, in heave, roll or pitch (1/kg).

    The motion with the smallest effective mass is taken, because it is the least stable.
    """
    chassis, geometry = vehicle.chassis, vehicle.geometry
    roll, pitch, _ = chassis.inertia
    return max(4 / chassis.mass, geometry.track**2 / roll, geometry.wheelbase**2 / pitch)
