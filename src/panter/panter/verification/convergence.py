"""The default step is small enough: halving it changes little."""

import numpy as np

from panter.simulation import Simulation
from panter.verification.check import Check, within
from panter_common.names import DEFAULT_STEP
from panter_control.control.commands import Torque, Velocity


def step_checks(engine: str) -> list[Check]:
    measures = (
        ("climb_torque", _climb_torque, "Nm"),
        ("stopping_distance", _stopping_distance, "m"),
        ("turn_radius", _turn_radius, "m"),
    )
    return [
        within(
            f"half_step_{name}",
            measure(DEFAULT_STEP, engine),
            measure(DEFAULT_STEP / 2, engine),
            1,
            unit,
        )
        for name, measure, unit in measures
    ]


def _climb_torque(step: float, engine: str) -> float:
    with Simulation(world="slope:35", step=step, engine=engine) as sim:
        return float(np.mean(sim.run(Velocity(0.5), 8).wheel_torques))


def _stopping_distance(step: float, engine: str) -> float:
    with Simulation(step=step, engine=engine) as sim:
        start = sim.run(Velocity(5), 6)
        end = sim.run(Torque(0, brake=1), 5, until=lambda state: state.speed < 0.01)
        return end.distance - start.distance


def _turn_radius(step: float, engine: str) -> float:
    with Simulation(step=step, engine=engine) as sim:
        state = sim.run(Velocity(6, 0.6), 10)
        return state.speed / state.yaw_rate
