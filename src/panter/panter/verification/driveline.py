"""Checks the wheels' inertia, the motors' limits, the road load and the brakes."""

import math

from scipy.integrate import solve_ivp

from panter import rigs
from panter.manoeuvres.trace import steered_straight, trace_run
from panter.verification.bench import IDEAL_BATTERY, PAVED, Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque


def spin_up_checks(bench: Bench) -> list[Check]:
    """Checks a wheel on a stand against J dω/dt = T (1 − exp(−t/τ)) − Coulomb friction − b ω."""
    reference, torque, seconds = bench.reference, 50 * bench.torque_scale, 1.0
    with bench.with_ideal_drive().on_stand() as sim:
        speed = sim.run(Torque(torque), seconds).wheel_speeds[0]

    def angular_acceleration(time: float, wheel_speed: float) -> float:
        drive = torque * -math.expm1(-time / max(reference["motors.lag"], 1e-9))
        coulomb = reference["driveline.coulomb_friction"]
        viscous = reference["driveline.viscous_friction"] * wheel_speed
        net_torque: float = drive - coulomb - viscous
        return net_torque / float(reference.spin_inertias[0])

    expected = solve_ivp(angular_acceleration, (0, seconds), [0.0], rtol=1e-8).y[0, -1]
    return [within("wheel_spin_up", speed, expected, 1, "rad/s")]


def motor_checks(bench: Bench) -> list[Check]:
    """Checks the motor's first-order lag, and its limits of torque, power and speed.

    It asks for full torque three times: against the brake, from rest on the road, and on a stand
    against a lighter brake. The power limit is lowered so that it acts below top speed. Drag is
    removed so that the vehicle still reaches top speed.
    """
    power = min(bench.reference.wheel_torque * 0.43 * bench.reference.max_wheel_speed, 1e6)
    powers = {"motors.nominal_power": power, "motors.peak_power": power, "chassis.drag_area": 0}
    bench = bench.with_keys(powers | IDEAL_BATTERY)
    reference, full_torque = bench.reference, Torque(2 * bench.reference.wheel_torque)
    lag = max(reference["motors.lag"], 1e-9)
    rated_speed = reference.max_wheel_speed * reference.rolling_radius
    with bench.simulation(surface=PAVED) as sim:
        stalled = trace_run(sim, Torque(full_torque.wheels, brake=1), 0.1 + 10 * lag)
        seconds = 5 + 3 * reference.equivalent_mass * rated_speed**2 / (4 * power)
        states = trace_run(sim, steered_straight(full_torque, reference.wheelbase), seconds)
    brakes = dict.fromkeys(("brakes.front", "brakes.rear"), 0.6 * reference.wheel_torque)
    with bench.with_keys(brakes).on_stand() as sim:
        loaded = sim.run(Torque(full_torque.wheels, brake=1), 10)
    # A state's torque is the mean over the last step.
    lagged_torque = reference.wheel_torque * -math.expm1(-(stalled[5].time - bench.step / 2) / lag)
    # The torque tapers to nothing over the 5 % above the motors' limit.
    surplus_fraction = 1 - reference.resistance(PAVED, rated_speed) / 4 / (power / rated_speed)
    return [
        within("motor_lag", stalled[5].wheel_torques[2], lagged_torque, 1, "Nm"),
        within("motor_torque", stalled[-1].wheel_torques[2], reference.wheel_torque, 0.1, "Nm"),
        within("motor_power", loaded.wheel_torques[2] * loaded.wheel_speeds[2], power, 1, "W"),
        within(
            "top_speed", states[-1].speed, rated_speed * (1 + 0.05 * surplus_fraction), 1, "m/s"
        ),
    ]


def coast_down_checks(bench: Bench) -> list[Check]:
    """Checks the speed lost in a coast-down and in a gentle stop, against m dv/dt = −road load."""
    reference, checks = bench.reference, []
    full_brake_force = (
        2 * (reference["brakes.front"] + reference["brakes.rear"]) / reference.rolling_radius
    )
    gentle_brake = 0.23 * reference.weight / max(full_brake_force, reference.weight)
    for name, brake, duration in (("coast_down", 0.0, 20), ("gentle_braking", gentle_brake, 3)):
        seconds = round(duration * bench.speed_scale, 2)
        with bench.simulation(surface=PAVED) as sim:
            rigs.set_motion(sim, 14 * bench.speed_scale)
            start, end = (
                sim.run(Torque(0, brake=brake), time) for time in (bench.speed_scale, seconds)
            )
        expected = solve_ivp(
            lambda _, speed, force: (
                -(reference.resistance(PAVED, speed[0]) + force) / reference.equivalent_mass
            ),
            (0, end.time - start.time),
            [start.speed],
            args=(brake * full_brake_force,),
            rtol=1e-8,
        ).y[0, -1]
        checks.append(within(name, start.speed - end.speed, start.speed - expected, 3, "m/s lost"))
    return checks
