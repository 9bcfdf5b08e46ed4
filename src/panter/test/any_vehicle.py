"""Drives random vehicles on random surfaces, and looks for results that physics forbids.

The tests try a few seeds. For more:

    ./run python src/panter/test/any_vehicle.py FIRST COUNT [ENGINE] [--soil]
"""

import argparse
import dataclasses
import functools
import math
import warnings
from collections import Counter

import numpy as np
from scipy.ndimage import median_filter

from panter import InputError, PanterWarning, Torque, Velocity, load_vehicle
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.hill_start import start_on_slope
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.verdict import Ending, InconclusiveError
from panter.verification.energy import energies
from panter.verification.reference_vehicle import ReferenceVehicle
from panter.workers import Workers
from panter_description.mechanics.model_limits import longest_stable_step
from panter_description.vehicle_file.reader import with_overrides

STOCK, PARAMETERS = ReferenceVehicle(), load_vehicle().parameters
# A key with this unit is scaled by the mass ratio and the length ratio, to these exponents.
SCALING_EXPONENTS = {
    "kg": (1, 0),
    "m": (0, 1),
    "kg m²": (1, 2),
    "N": (1, 0),
    "W": (1, 0),
    "kWh": (1, 0),
}
SCALING_EXPONENTS |= dict.fromkeys(("N/m", "N s/m"), (1, -1)) | {"m²": (0, 2), "Nm s/rad": (1, 2)}
SCALING_EXPONENTS |= dict.fromkeys(("Nm", "Nm/rad"), (1, 1))
# These keys are then multiplied or divided by a random factor of up to this value.
SPREADS = {"spring_rate": 2, "bump_damping": 2.5, "rebound_damping": 2.5, "anti_roll": 4}
SPREADS |= {"relaxation_length": 6, "slip_stiffness": 2, "cornering_stiffness": 2, "lag": 8}
SPREADS |= {"gear_ratio": 2, "rotor_inertia": 4, "vertical_damping": 3, "nominal_torque": 2}
SPREADS |= {"front.mass": 3, "rear.mass": 3, "brakes.front": 2, "brakes.rear": 2, "top_speed": 1.5}
NOT_DRAWN = ("surfaces", "sensors", "can.", "tyres.nominal_pressure", "tyres.vertical_stiffness")
# No tyre has more grip on a soil than this, which is Brixius's value for the firmest.
MAX_SOIL_GRIP = 0.88


def draw_vehicle(random):
    mass_ratio = math.exp(random.uniform(math.log(50), math.log(3000))) / STOCK.mass
    length_ratio = mass_ratio ** (1 / 3) * random.uniform(0.9, 1.1)
    changes = {}
    for key, parameter in PARAMETERS.items():
        if parameter.source and not key.startswith(NOT_DRAWN):
            mass_exponent, length_exponent = SCALING_EXPONENTS.get(parameter.unit, (0, 0))
            spread = next((s for name, s in SPREADS.items() if key.endswith(name)), 1)
            scale = mass_ratio**mass_exponent * length_ratio**length_exponent
            factor = scale * spread ** random.uniform(-1, 1)
            changes[key] = np.multiply(parameter.value, factor).tolist()
    stiffness = STOCK["tyres.vertical_stiffness"] * mass_ratio / length_ratio
    changes["tyres.vertical_stiffness"] = max(stiffness, 10_000)
    changes["tyres.nominal_pressure"] = changes["tyres.pressure"]
    payload_position = length_ratio * random.uniform((0, -0.45, 0.5), (2.1, 0.45, 2.3))
    return changes | {
        "payload.mass": random.choice([0, 0.2, 0.5]) * mass_ratio * STOCK.mass,
        "payload.position": payload_position.tolist(),
        "motors.rotor_inertia": changes["motors.rotor_inertia"] * random.choice([0, 1, 1]),
        "motors.layout": str(random.choice(["all", "front", "rear"])),
        "motors.rating": str(random.choice(["nominal", "nominal", "peak"])),
        "motors.traction_control": str(random.choice(["auto", "auto", "true", "false"])),
        # With an efficiency of 1, no loss in the motors can hide a gain of energy.
        "motors.efficiency": random.choice([0.88, 1.0]),
        "tyres.model": str(random.choice(["magic_formula", "magic_formula", "hsri", "linear"])),
        "battery.state_of_charge": random.choice([0, 1e-5, 0.5, 0.5, 0.5, 0.5, 1]),
    }


def draw_soil(random):
    """Returns the keys of a random soil and tyre pressure, and the soil's name."""
    soil = {
        "surfaces.site.soil.kind": str(random.choice(["sand", "loam", "clay"])),
        "surfaces.site.soil.cone_index": math.exp(random.uniform(math.log(40e3), math.log(3e6))),
        "tyres.pressure": math.exp(random.uniform(math.log(15e3), math.log(400e3))),
    }
    return soil, "soft_snow" if random.random() < 0.1 else "site"


def draw_command(random, vehicle):
    if random.random() < 0.6:
        speed = vehicle.motors.top_speed * random.choice([0.01, 0.1, 0.3, 1, -0.2, 0])
        return Velocity(speed, speed * random.choice([0, 0, 0.03, -0.3]))
    torque = vehicle.max_wheel_torque * random.choice([0, 0.3, 1, -1])
    wheels = torque * (random.uniform(-1, 1, 4) if random.random() < 0.2 else np.ones(4))
    return Torque(wheels, random.choice([0, 0.1, -0.5]), random.choice([0, 0, 0, 0.3, 1]))


def check_seed(seed, engine=None, on_soil=False):
    """Returns how the drive of this seed ended, and a list of the faults that it shows."""
    random = np.random.default_rng(seed)
    changes, surface = draw_vehicle(random), str(random.choice(STOCK.surfaces))
    if on_soil:
        soil, surface = draw_soil(random)
        changes |= soil
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PanterWarning)
            vehicle = load_vehicle(overrides=changes)
            # The longest step that it accepts is the likeliest to be unstable.
            step = longest_stable_step(vehicle, random.choice([0.01, 0.005]))
            conditions = Conditions(vehicle, surface, step=step, engine=engine)
            reference = ReferenceVehicle(changes)
            outcome, faults = _drive(random, conditions, reference)
            return outcome, faults + _climb(random, conditions, reference) + _cruise(
                random, conditions
            )
    except InputError:
        return "refused", []


def _drive(random, conditions, reference):
    """Checks that three random commands give no NaN, no gain of energy and no unnamed failure."""
    grade = random.choice([0, 0, 10, 30, 60])
    world = "rough" if random.random() < 0.15 else f"slope:{grade}%"
    with conditions.simulation(world, (0, 0, random.uniform(-math.pi, math.pi))) as sim:
        # The judge allows crashes, so that they are checked too.
        judge = Judge(sim, allowed=set(Ending) - {Ending.DIVERGED, Ending.LEFT_THE_MAP})
        states = [sim.state]
        for _ in range(3):
            states += judge.trace(draw_command(random, conditions.vehicle), 2.5)[1:]
        verdict = judge.verdict
    names = [field.name for field in dataclasses.fields(states[0]) if field.repr]
    numbers = np.hstack([getattr(state, name) for state in states[::10] for name in names])
    if verdict.ending is Ending.DIVERGED or not np.isfinite(numbers).all():
        return "diverged", ["it diverged, or gave NaN"]

    faults, energy = [], energies(reference, states)
    # A state's energy from the battery is one step older than its speeds.
    energy -= conditions.step * median_filter([s.power for s in states], size=11, mode="nearest")
    # The sum leaves out the treads' own springs, so it may rise by what those held before.
    gain = (
        energy - np.minimum.accumulate(energy + _tread_energy(reference, conditions, states))
    ).max()
    if gain > 0.01 * (energy[0] - energy.min()) + 0.002 * reference.wheelbase * reference.weight:
        faults.append(f"{gain:.0f} J from nowhere, beside {energy[0] - energy.min():.0f} J lost")
    occurred = {
        Ending.OVERTURNED: any(math.cos(s.roll) * math.cos(s.pitch) < 0 for s in states),
        Ending.AGROUND: any(state.chassis_contact for state in states[1:]),
        Ending.WHEEL_LIFTED: any(
            not np.all(np.any([s.wheel_loads for s in states[i : i + 50]], axis=0))
            for i in range(0, len(states) - 50, 25)
        ),
    }
    named = [ending for ending in (verdict.ending, *verdict.incidents) if ending]
    faults += [
        f"{e.value} is not named"
        for e, has_occurred in occurred.items()
        if has_occurred and e not in named
    ]
    return named[0].value if named else "ended well", faults


def _tread_energy(reference, conditions, states):
    """Returns an upper bound on the elastic energy (J) in the tyres' treads, in each state.

    It is half the force times the deflection, which is up to three times a linear tyre's. Dugoff's
    curve is flatter, and is integrated exactly.
    """
    if soil := conditions.soil:
        # The soil's shear is a spring that is as long as its shear modulus.
        loads = np.array([state.wheel_loads for state in states]).sum(axis=1)
        return MAX_SOIL_GRIP * soil.shear_modulus * loads
    friction = reference[f"surfaces.{conditions.surface}.peak_friction"]
    stiffness = min(reference["tyres.slip_stiffness"], reference["tyres.cornering_stiffness"])
    used = np.array([state.grip_used for state in states])
    stored = 3 * used**2 / 2
    if conditions.vehicle.tyres.model == "hsri":
        # In units of the peak force and of a linear tyre's deflection at it. The peak is at 5.
        limit = 10 * (1 - math.sqrt(0.8))
        x = limit**2 / 4 / (limit - np.maximum(used, limit / 2))
        stored = np.minimum(used, limit / 2) ** 2 / 2 + limit * (x - limit / 2)
        stored -= limit**2 / 4 * np.log(2 * x / limit)
    unit = friction**2 * reference["tyres.relaxation_length"] / stiffness
    return (unit * stored * [state.wheel_loads for state in states]).sum(axis=1)


def _climb(random, conditions, reference):
    """Checks that it cannot climb with less than the static torque, or above the friction."""
    surface = conditions.surface
    friction = MAX_SOIL_GRIP if conditions.soil else reference[f"surfaces.{surface}.peak_friction"]
    grade, driven = 100 * friction * random.uniform(0.1, 0.6), sum(conditions.vehicle.driven)
    # This is the smallest effective rolling radius: that of a tyre that carries half the weight.
    deflection = 0.5 * reference.weight / reference["tyres.vertical_stiffness"]
    radius = reference["wheels.radius"] - deflection / 3
    # On a soil, the slope alone is the lower bound.
    slope_force = reference.weight * math.sin(math.atan(grade / 100))
    force = slope_force if conditions.soil else reference.resistance(surface, 0, grade)
    torque = force * radius / driven
    if random.random() < 0.3:
        grade, torque = 105 * friction, conditions.vehicle.max_wheel_torque * random.uniform(0.2, 1)
    try:
        trial = start_on_slope(conditions, grade, torque)
    except InconclusiveError as error:
        return ["the climb diverged"] if error.ending is Ending.DIVERGED else []
    return [f"it climbs {grade:.1f} % on {torque:.0f} Nm"] if trial.climbs else []


def _cruise(random, conditions):
    """Checks that velocity mode holds its speed and heading on asphalt, without chatter."""
    vehicle = with_overrides(conditions.vehicle, {"battery.state_of_charge": 0.5})
    speed = vehicle.motors.top_speed * random.choice([0.01, 0.1, 0.3])
    with dataclasses.replace(
        conditions, vehicle=vehicle, surface="dry_asphalt"
    ).simulation() as sim:
        judge = Judge(sim)
        judge.run(lambda state: Velocity(min(speed, 0.1 + 0.8 * state.time)), speed / 0.8 + 6)
        states = judge.trace(Velocity(speed), 2)
    if judge.verdict.ending in (Ending.WHEEL_LIFTED, Ending.OVERTURNED, Ending.AGROUND):
        return []  # Its load is too far off centre for it to stand on four wheels.
    error = max(abs(state.speed / speed - 1) for state in states)
    chatter = np.ptp([state.wheel_speeds for state in states], axis=0).max() * vehicle.wheels.radius
    if judge.verdict.ending or max(error, chatter / speed / 2, abs(states[-1].yaw)) > 0.05:
        return [f"{error:.0%} off {speed:.2f} m/s, chatter {chatter:.2f}: {judge.verdict.ending}"]
    return []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("engine", nargs="?")
    parser.add_argument("--soil", action="store_true")
    arguments = parser.parse_args()
    job = functools.partial(check_seed, engine=arguments.engine, on_soil=arguments.soil)
    seeds, outcomes = range(arguments.first, arguments.first + arguments.count), Counter()
    with Workers(None) as workers:
        for seed, (outcome, faults) in zip(seeds, workers.map(job, seeds), strict=True):
            outcomes.update([outcome, *["with a fault"] * bool(faults)])
            if faults:
                print(seed, outcome, faults)
    print(dict(outcomes))
