"""The motors' limits, the driveline and the brakes."""

import math

from scipy.integrate import solve_ivp

from panter import rigs
from panter.manoeuvres.trace import steered_straight, trace_run
from panter.verification.bench import ENDLESS_BATTERY, PAVED, Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque


def spin_up_checks(bench: Bench) -> list[Check]:
    sheet, torque, seconds = bench.sheet, 50 * bench.leverage, 1.0
    with bench.strong().on_stand() as sim:
        speed = sim.run(Torque(torque), seconds).wheel_speeds[0]
    expected = solve_ivp(
        lambda time, spin: (
            (
                torque * -math.expm1(-time / max(sheet["motors.lag"], 1e-9))
                - sheet["driveline.coulomb_friction"]
                - sheet["driveline.viscous_friction"] * spin
            )
            / sheet.spin_inertias[0]
        ),
        (0, seconds),
        [0.0],
        rtol=1e-8,
    ).y[0, -1]
    return [within("wheel_spin_up", speed, expected, 1, "rad/s")]


def motor_checks(bench: Bench) -> list[Check]:
    """Full torque against the brake, from rest, and on a stand against a lighter brake.

    The power is set to run out before the speed does, and there is no air to stop it sooner.
    """
    power = min(bench.sheet.wheel_torque * 0.43 * bench.sheet.top_spin, 1e6)
    powers = {"motors.nominal_power": power, "motors.peak_power": power, "chassis.drag_area": 0}
    bench = bench.with_keys(powers | ENDLESS_BATTERY)
    sheet, full = bench.sheet, Torque(2 * bench.sheet.wheel_torque)
    lag, rated = max(sheet["motors.lag"], 1e-9), sheet.top_spin * sheet.radius
    with bench.simulation(surface=PAVED) as sim:
        held = trace_run(sim, Torque(full.wheels, brake=1), 0.1 + 10 * lag)
        seconds = 5 + 3 * sheet.moving_mass * rated**2 / (4 * power)
        states = trace_run(sim, steered_straight(full, sheet.wheelbase), seconds)
    load = dict.fromkeys(("brakes.front", "brakes.rear"), 0.6 * sheet.wheel_torque)
    with bench.with_keys(load).on_stand() as sim:
        fast = sim.run(Torque(full.wheels, brake=1), 10)
    # A state's torque is the mean over the last step.
    risen = sheet.wheel_torque * -math.expm1(-(held[5].time - bench.step / 2) / lag)
    # The torque tapers to nothing over the 5 % above the motors' limit.
    spare = 1 - sheet.resistance(PAVED, rated) / 4 / (power / rated)
    return [
        within("motor_lag", held[5].wheel_torques[2], risen, 1, "Nm"),
        within("motor_torque", held[-1].wheel_torques[2], sheet.wheel_torque, 0.1, "Nm"),
        within("motor_power", fast.wheel_torques[2] * fast.wheel_speeds[2], power, 1, "W"),
        within("top_speed", states[-1].speed, rated * (1 + 0.05 * spare), 1, "m/s"),
    ]


def coast_down_checks(bench: Bench) -> list[Check]:
    sheet, checks = bench.sheet, []
    full = 2 * (sheet["brakes.front"] + sheet["brakes.rear"]) / sheet.radius
    gentle = 0.23 * sheet.weight / max(full, sheet.weight)
    for name, brake, lasting in (("coast_down", 0.0, 20), ("gentle_braking", gentle, 3)):
        seconds = round(lasting * bench.pace, 2)
        with bench.simulation(surface=PAVED) as sim:
            rigs.set_motion(sim, 14 * bench.pace)
            start, end = (sim.run(Torque(0, brake=brake), time) for time in (bench.pace, seconds))
        expected = solve_ivp(
            lambda _, speed, force: (
                -(sheet.resistance(PAVED, speed[0]) + force) / sheet.moving_mass
            ),
            (0, end.time - start.time),
            [start.speed],
            args=(brake * full,),
            rtol=1e-8,
        ).y[0, -1]
        checks.append(within(name, start.speed - end.speed, start.speed - expected, 3, "m/s lost"))
    return checks
