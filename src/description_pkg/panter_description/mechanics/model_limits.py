"""What the model cannot do: a step too long for this vehicle, and physics that it leaves out."""

from collections.abc import Iterable, Iterator

from panter_common.errors import InputError, warn
from panter_common.names import DEFAULT_STEP, SMALLEST_STEP, check_surface
from panter_description.mechanics.soil import soil_contacts
from panter_description.mechanics.tyre import tyre_of
from panter_description.vehicle import Vehicle

_STEPS = (0.01, 0.005, 0.0025, 0.002, 0.001, 0.0005, 0.00025, 0.0002, SMALLEST_STEP)
# Forces act on the last step's state, which is stable while k dt² + 2 c dt < 4 m. A strut may use
# this share of that. A tread shares its wheel with the brake, and its load can double.
_STRUT_SHARE, _TREAD_SHARE = 0.8, 0.1
# Rolling resistance over peak friction: where it is worth a warning, and where it is refused.
_SOFT_GROUND, _SOIL = 0.25, 1.0
# No real soil lets a wheel sink so many radii.
_BOTTOMLESS = 4.0
# Warning and refusal, for the false pitching moment of the rotors over the vehicle's true one.
_HEAVY_ROTORS, _DOMINANT_ROTORS = 0.15, 1.0


def longest_stable_step(vehicle: Vehicle, longest: float = DEFAULT_STEP) -> float | None:
    """The longest of the usual steps, up to `longest`, at which this vehicle is stable."""
    steps = (step for step in _STEPS if step <= longest)
    return next((step for step in steps if not any(_too_stiff(vehicle, step))), None)


def check_stability(vehicle: Vehicle, step: float) -> None:
    for cause in _too_stiff(vehicle, step):
        serving = longest_stable_step(vehicle, step)
        fix = (
            f"Change those, or take a smaller step: {serving:g} s." if serving else "Change those."
        )
        raise InputError(f"At a step of {step:g} s {cause}. {fix}")


def check_surfaces(vehicle: Vehicle, names: Iterable[str]) -> None:
    """Rolling resistance costs torque and no grip, which is true of hard ground alone."""
    for name in names:
        surface, key = vehicle.surfaces[check_surface(name, vehicle.surfaces)], f"surfaces.{name}"
        if surface.soil:
            _check_soil(vehicle, name, soil_contacts(vehicle, surface.soil)[0].sinkage)
            continue
        share = surface.rolling_resistance / surface.peak_friction
        message = (
            f"{key}.rolling_resistance ({surface.rolling_resistance:g}) is {share:.0%} of "
            f"{key}.peak_friction ({surface.peak_friction:g}). That is soft ground, where the "
            f"resistance uses up grip, and here it does not. Give it as {key}.soil."
        )
        if share >= _SOIL:
            raise InputError(f"{message} On such ground no vehicle can move. Change one of them.")
        if share > _SOFT_GROUND:
            excess = 100 * surface.rolling_resistance
            warn(f"{message} So a grade that it climbs here may be {excess:.0f} % too steep.")


def _check_soil(vehicle: Vehicle, name: str, sinkage: float) -> None:
    if vehicle.tyres.model == "contact":
        raise InputError(
            f"{name} is a soil, which `contact` tyres (tyres.model) cannot sink in. Use a force "
            "tyre, such as magic_formula, or a hard surface."
        )
    if sinkage > _BOTTOMLESS * vehicle.wheels.radius:
        warn(
            f"A wheel would sink {sinkage:.3g} m in surfaces.{name}.soil. Check that kc, kphi and "
            "cohesion are in N and Pa: most tables give kN and kPa."
        )


def check_rotors(vehicle: Vehicle) -> None:
    """A wheel's link carries its rotor's inertia times the gear ratio squared.

    The wheel then spins up as it should, but the body is pitched by more than the rotor's momentum.
    """
    motors = vehicle.motors
    excess = 4 * motors.rotor_inertia * motors.gear_ratio * (motors.gear_ratio - 1)
    share = excess / (vehicle.mass * vehicle.centre_of_mass[2] * vehicle.wheels.radius)
    message = (
        f"With motors.gear_ratio {motors.gear_ratio:g} and motors.rotor_inertia "
        f"{motors.rotor_inertia:g} kg m², the model overstates by {share:.0%} how much load moves "
        "between the axles as the vehicle speeds up or brakes."
    )
    if share > _DOMINANT_ROTORS:
        raise InputError(f"{message} That is outside the model at any step. Lower one of them.")
    if share > _HEAVY_ROTORS:
        warn(message)


def _too_stiff(vehicle: Vehicle, step: float) -> Iterator[str]:
    """Each cause for which this step is too long, with the keys behind it."""
    tyres, radius = vehicle.tyres, vehicle.rolling_radius
    has_treads = tyres.model != "contact"
    for corner, load, inertia in zip(
        vehicle.corners, vehicle.static_loads, vehicle.wheel_inertias, strict=True
    ):
        strut, axle = corner.strut, corner.axle
        rate = strut.wheel_rate + 2 * strut.anti_roll / vehicle.geometry.track**2
        rate += 2 * strut.stop_force / strut.stop_length
        damping = max(strut.bump_damping, strut.rebound_damping) * strut.motion_ratio**2
        mobility = 1 / corner.unsprung_mass + _body_mobility(vehicle)
        used = (rate * step**2 + 2 * damping * step) * mobility
        if has_treads:
            on_tyre = tyres.vertical_stiffness * step**2 + 2 * tyres.vertical_damping * step
            used += on_tyre / corner.unsprung_mass
        if used > 4 * _STRUT_SHARE:
            yield (
                f"the {axle} springs, dampers and tyres (suspension.{axle}, tyres.vertical_*) are "
                f"too stiff for their masses (wheels.{axle}.mass, chassis.mass, chassis.inertia)"
            )
        light = f"the wheel's inertia (wheels.{axle}.mass, motors.rotor_inertia)"
        if has_treads:
            stiffness = _slip_stiffness(vehicle) * load / tyres.relaxation_length
            mobility = radius**2 / inertia + _body_mobility(vehicle)
            if stiffness * step**2 * mobility > 4 * _TREAD_SHARE:
                yield (
                    f"the {axle} tyres' tread (tyres.relaxation_length, tyres.slip_stiffness) is "
                    f"too stiff for {light}"
                )
        if vehicle.driveline.viscous_friction * step > 0.2 * inertia:
            yield f"driveline.viscous_friction is too great for {light}"


def _slip_stiffness(vehicle: Vehicle) -> float:
    """Over the load, along or across, whichever is greater."""
    tyre = tyre_of(vehicle).coefficients
    along, across = tyre["PKX1"] * tyre.get("LKX", 1), 2 * tyre["PKY1"] / tyre["PKY2"]
    factor = max(vehicle.wheels.front.cornering_factor, vehicle.wheels.rear.cornering_factor)
    return max(abs(along), abs(across * tyre.get("LKY", 1) * factor))


def _body_mobility(vehicle: Vehicle) -> float:
    """The inverse of the mass that each corner feels of the chassis, in its lightest motion."""
    chassis, geometry = vehicle.chassis, vehicle.geometry
    roll, pitch, _ = chassis.inertia
    return max(4 / chassis.mass, geometry.track**2 / roll, geometry.wheelbase**2 / pitch)
