"""The steering: its geometry and its speed."""

import math

from panter.verification.bench import PAVED, Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque


def steering_checks(bench: Bench) -> list[Check]:
    sheet, push, pace = bench.sheet, bench.leverage, bench.pace
    angle, rate = min(0.25, 0.64 * sheet["steering.max_angle"]), sheet["steering.max_rate"]
    with bench.strong().simulation(surface=PAVED) as sim:
        turning = sim.run(Torque(0, angle, brake=1), max(0.01, 0.6 * angle / rate))
        sim.run(Torque(0, angle, brake=1), 0.5)
        # Slowly, where the tyres hardly slip.
        state = sim.run(lambda now: Torque(push * (15 + 200 * (1 - now.speed / pace)), angle), 5)
    inner, outer = (1 / math.tan(each) for each in state.steering)
    return [
        within("steering_rate", turning.steering[0] / turning.time, rate, 1, "rad/s"),
        within("ackermann", outer - inner, sheet["geometry.kingpin_width"] / sheet.wheelbase, 1),
        within(
            "slow_turn", state.speed / state.yaw_rate, sheet.wheelbase / math.tan(angle), 1, "m"
        ),
    ]
