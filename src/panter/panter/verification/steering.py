"""Checks the steering's rate limit and its Ackermann geometry."""

import math

from panter.verification.bench import PAVED, Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque


def steering_checks(bench: Bench) -> list[Check]:
    """Checks the rate, cot(outer) − cot(inner) = width / wheelbase, and the radius L / tan δ."""
    reference, torque_scale, speed_scale = bench.reference, bench.torque_scale, bench.speed_scale
    angle, rate = min(0.25, 0.64 * reference["steering.max_angle"]), reference["steering.max_rate"]
    with bench.with_ideal_drive().simulation(surface=PAVED) as sim:
        turning = sim.run(Torque(0, angle, brake=1), max(0.01, 0.6 * angle / rate))
        sim.run(Torque(0, angle, brake=1), 0.5)
        # The turn is slow, so that the slip angles are nearly zero.
        state = sim.run(
            lambda now: Torque(torque_scale * (15 + 200 * (1 - now.speed / speed_scale)), angle), 5
        )
    inner, outer = (1 / math.tan(wheel_angle) for wheel_angle in state.steering)
    return [
        within("steering_rate", turning.steering[0] / turning.time, rate, 1, "rad/s"),
        within(
            "ackermann", outer - inner, reference["geometry.kingpin_width"] / reference.wheelbase, 1
        ),
        within(
            "slow_turn", state.speed / state.yaw_rate, reference.wheelbase / math.tan(angle), 1, "m"
        ),
    ]
