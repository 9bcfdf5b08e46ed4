"""Checks time-step convergence: halving the step must change each result by less than 1 %."""

import numpy as np

from panter.verification.bench import Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque, Velocity


def step_checks(bench: Bench) -> list[Check]:
    bench = bench.with_ideal_drive()
    measures = (
        ("climb_torque", _climb_torque, "Nm"),
        ("stopping_distance", _stopping_distance, "m"),
        ("turn_radius", _turn_radius, "m"),
    )
    return [
        within(
            f"half_step_{name}", measure(bench, bench.step), measure(bench, bench.step / 2), 1, unit
        )
        for name, measure, unit in measures
    ]


def _climb_torque(bench: Bench, step: float) -> float:
    """Returns the mean wheel torque (Nm) at a steady speed up 35 %."""
    with bench.simulation(step, world="slope:35") as sim:
        return float(np.mean(sim.run(Velocity(0.5), 8).wheel_torques))


def _stopping_distance(bench: Bench, step: float) -> float:
    with bench.simulation(step) as sim:
        start = sim.run(Velocity(5), 6)
        end = sim.run(Torque(0, brake=1), 5, until=lambda state: state.speed < 0.01)
        return end.distance - start.distance


def _turn_radius(bench: Bench, step: float) -> float:
    with bench.simulation(step) as sim:
        state = sim.run(Velocity(6 * bench.speed_scale, 0.6 / bench.speed_scale), 10)
        return state.speed / state.yaw_rate
