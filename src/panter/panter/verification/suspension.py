"""The suspension: sag, ride, and how load moves between the wheels."""

import math

import numpy as np
from scipy.signal import find_peaks

from panter import rigs
from panter.manoeuvres.trace import trace_run
from panter.verification.bench import PAVED, Bench
from panter.verification.check import Check, within
from panter.verification.energy import centre_heights
from panter.verification.reference_vehicle import AXLES, SIDES, Array, G, ReferenceVehicle
from panter_control.control.commands import Torque, Velocity


def weight_checks(bench: Bench) -> list[Check]:
    sheet = bench.sheet
    with bench.simulation() as sim:
        loads = sim.state.wheel_loads
    return [
        within("weight", sum(loads), sheet.weight, 1, "N"),
        within("weight_on_front", sum(loads[:2]), sheet.loads[:2].sum(), 1, "N"),
        within("weight_on_left", sum(loads[::2]), sheet.loads[::2].sum(), 1, "N"),
    ]


def sag_checks(bench: Bench) -> list[Check]:
    """A payload over the springs' own centre lowers the body without pitching it."""
    sheet = bench.sheet
    stop, force = sheet.each("suspension", "stop_length"), sheet.each("suspension", "stop_force")
    free = sheet.each("suspension", "travel") - stop
    mass = 0.45 * sheet.rates.sum() * free.min() / G
    # This presses each stop by about a third.
    heavy = (sheet.rates @ (free + stop / 3) + force.sum() / 9) / G
    rates = 1 / (1 / sheet.rates + 1 / sheet["tyres.vertical_stiffness"])
    x = sheet.wheelbase * rates[:2].sum() / rates.sum()
    states = []
    for payload in (0, mass, heavy):
        load = {"payload.mass": payload, "payload.position": (x, 0, sheet.centre[2])}
        with bench.with_keys(load).simulation() as sim:
            states.append(sim.run(Torque(0), 2))
    unladen, laden = (state.position[2] - x * math.sin(state.pitch) for state in states[:2])
    travels = np.array(states[2].suspension_travel)
    stops = force * sheet.stop_squeezes(travels) ** 2
    carried = heavy * G - sheet.rates @ travels
    note = "the most that a strut is off its ride height, unladen"
    return [
        Check("ride_height", 1000 * max(map(abs, states[0].suspension_travel)), 1, "mm", note),
        within("sag", 1000 * (unladen - laden), 1000 * mass * G / rates.sum(), 3, "mm"),
        within("bump_stops", carried, stops.sum(), 3, "N"),
    ]


def wishbone_checks(bench: Bench) -> list[Check]:
    """A small load, over the middle of the vehicle."""
    sheet = bench.sheet
    load = {"payload.mass": sheet.mass / 50, "payload.position": (sheet.wheelbase / 2, 0, 0)}
    states = []
    for keys in ({}, load):
        with bench.with_keys(keys).simulation() as sim:
            states.append(sim.state)
    travels = np.subtract(states[1].suspension_travel, states[0].suspension_travel)
    cambers = np.subtract(states[1].cambers, states[0].cambers)
    gains = sheet.instant_centres()[0]
    miss = np.abs(cambers / travels + gains).reshape(2, 2).mean(axis=1).max()
    note = f"of the {gains.max():.3g} rad/m that the instant centre gives"
    return [Check("camber_gain", 100 * miss / max(np.abs(gains).max(), 0.1), 5, "%", note)]


def drop_checks(bench: Bench) -> list[Check]:
    """Lifted by less than the tyres' deflection, so that they stay on the ground.

    The quarter car's tyre does not scrub, so these wheels slide straight up.
    """
    bench = bench.with_keys({f"suspension.{axle}.linkage": "vertical" for axle in set(AXLES)})
    sheet = bench.sheet
    with bench.simulation() as sim:
        rigs.lift(sim, 0.8 * (sheet["wheels.radius"] - sheet.loaded_radius))
        heave = centre_heights(sheet, trace_run(sim, Torque(0), 4))
    heave -= heave[-1]
    troughs = [_vertex(heave, index) for index in find_peaks(-heave, height=1e-5)[0][:2]]
    if len(troughs) < 2:
        return [Check("drop_damping", math.inf, 10, "%", "the body does not swing twice")]
    # From the first trough to the second is a whole cycle, with bump and rebound in it alike.
    first, second = troughs
    decrement = math.log(first[1] / second[1])
    pole = _quarter_car_pole(sheet)
    return [
        within("drop_frequency", 100 / (second[0] - first[0]), pole.imag / math.tau, 5, "Hz"),
        within(
            "drop_damping", decrement / math.hypot(math.tau, decrement), -pole.real / abs(pole), 10
        ),
    ]


def load_transfer_checks(bench: Bench) -> list[Check]:
    bench = bench.with_keys({"chassis.drag_area": 0}).strong()
    sheet, push = bench.sheet, Torque(250 * bench.leverage)
    with bench.simulation(surface=PAVED) as sim:
        level = sim.state
        before, after = sim.run(push, 2.5), sim.run(push, 0.1)
    with bench.simulation(surface=PAVED, world="slope:30") as sim:
        parked = sim.run(Torque(0, brake=1), 2)
    with bench.simulation(surface=PAVED) as sim:
        turning = sim.run(Velocity(6 * bench.pace, _gentle_turn(sheet) / 6 / bench.pace), 10)

    mass, weight, height, slope = sheet.mass, sheet.weight, sheet.height, math.atan(0.30)
    # A pitched body moves its weight about the hubs, since a wheel touches right under its hub.
    lean = weight * (height - sheet.loaded_radius)

    moment = weight * math.sin(slope) * height
    moment += lean * math.cos(slope) * (level.pitch - parked.pitch - slope)
    moved = sum(parked.wheel_loads[2:]) - sum(level.wheel_loads[2:]) * math.cos(slope)
    checks = [within("load_transfer_slope", moved, moment / sheet.wheelbase, 3, "N")]

    spin_up = np.subtract(after.wheel_speeds, before.wheel_speeds) / 0.1
    moment = mass * (after.speed - before.speed) / 0.1 * height + spin_up @ sheet.spin_inertias
    moment += lean * (level.pitch - after.pitch)
    moment += sheet[f"surfaces.{PAVED}.rolling_resistance"] * weight * sheet.radius
    moved = sum(after.wheel_loads[2:]) - sum(level.wheel_loads[2:])
    checks.append(within("load_transfer_accelerating", moved, moment / sheet.wheelbase, 3, "N"))

    roll, sideways = turning.roll - level.roll, turning.speed * turning.yaw_rate
    rotor = sheet["motors.rotor_inertia"] * sheet["motors.gear_ratio"]
    gyroscopic = (sheet.discs + rotor) @ turning.wheel_speeds * turning.yaw_rate
    # The wishbones move both tyres of an axle towards the outside of the turn.
    slopes = sheet.instant_centres()[1]
    travels = np.subtract(turning.suspension_travel, level.suspension_travel)
    moment = mass * sideways * height + weight * height * roll + gyroscopic
    moment += (slopes * travels * SIDES) @ sheet.loads
    moved = sum(turning.wheel_loads[1::2]) - sum(level.wheel_loads[1::2])
    checks.append(within("load_transfer_turning", moved, moment / sheet.track, 3, "N"))

    expected = _roll(sheet, sideways, gyroscopic)
    return [*checks, within("body_roll", roll, expected, 3, "rad")]


def _roll(sheet: ReferenceVehicle, sideways: float, gyroscopic: float = 0.0) -> float:
    """Each axle's springs and bar are in series with its tyres. Its side force acts at its roll
    centre, and so passes the springs by."""
    arm_squared = sheet.track**2 / 2
    springs = (sheet.rates * arm_squared + sheet.each("suspension", "anti_roll"))[::2]
    tyres = sheet["tyres.vertical_stiffness"] * arm_squared
    jacking = (
        sheet.loads.reshape(2, 2).sum(axis=1) * sheet.instant_centres()[1, ::2] * sheet.track / 2
    )

    def excess(roll: float) -> float:
        direct = jacking * (sideways / G + roll)
        on_springs = (roll - direct / tyres) / (1 + springs / tyres)
        held = (springs + jacking) @ on_springs + direct.sum()
        return float(sheet.weight * sheet.height * (sideways / G + roll) + gyroscopic - held)

    return excess(0) / (excess(0) - excess(1))


def _gentle_turn(sheet: ReferenceVehicle) -> float:
    """A lateral acceleration that keeps the struts well off their stops."""
    free = (sheet.each("suspension", "travel") - sheet.each("suspension", "stop_length")).min()
    roll = 0.5 * free / (sheet.track / 2)
    return float(min(2.4, roll / _roll(sheet, 1.0)))


def _quarter_car_pole(sheet: ReferenceVehicle) -> complex:
    """The body mode of the mean corner: its sprung mass, on its strut, on its wheel and tyre."""
    wheel = sheet.unsprung.mean()
    body = sheet.mass / 4 - wheel
    strut = np.poly1d([sheet.mean_dampings.mean(), sheet.rates.mean()])
    tyre = np.poly1d([wheel, sheet["tyres.vertical_damping"], sheet["tyres.vertical_stiffness"]])
    poles = ((np.poly1d([body, 0, 0]) + strut) * (tyre + strut) - strut * strut).roots
    return complex(min((pole for pole in poles if pole.imag > 0), key=abs))


def _vertex(values: Array, index: int) -> tuple[float, float]:
    """The place and value of the extreme near a sample, from a parabola through three."""
    before, at, after = values[index - 1 : index + 2]
    shift = (before - after) / (2 * (before - 2 * at + after))
    return index + shift, at - (before - after) * shift / 4
