"""The steering: its geometry and its speed."""

import math

from panter.simulation import Simulation
from panter.verification.check import Check, within
from panter.verification.sheet import Sheet
from panter_control.control.commands import Torque


def steering_checks(engine: str) -> list[Check]:
    sheet, angle = Sheet(), 0.25
    with Simulation(surface="dry_asphalt", engine=engine) as sim:
        turning = sim.run(Torque(0, angle, brake=1), 0.3)
        sim.run(Torque(0, angle, brake=1), 0.5)
        # Slowly, where the tyres hardly slip.
        state = sim.run(lambda now: Torque(15 + 200 * (1 - now.speed), angle), 5)
    inner, outer = (1 / math.tan(each) for each in state.steering)
    return [
        within("steering_rate", turning.steering[0] / 0.3, sheet["steering.max_rate"], 1, "rad/s"),
        within("ackermann", outer - inner, sheet["geometry.kingpin_width"] / sheet.wheelbase, 1),
        within(
            "slow_turn", state.speed / state.yaw_rate, sheet.wheelbase / math.tan(angle), 1, "m"
        ),
    ]
