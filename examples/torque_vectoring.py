"""A controller of your own: move torque between the sides until the yaw rate is as wanted.

The steering stays straight, so only the motors turn the vehicle.
"""

from dataclasses import dataclass

import panter

SPEED = 5.0  # m/s
YAW_RATE = 0.05  # rad/s


@dataclass
class TorqueVectoring:
    """A controller is any callable that returns a command for a State. It runs at 100 Hz."""

    shift: float = 0.0  # Nm, from each left wheel to each right wheel

    def __call__(self, state: panter.State) -> panter.Torque:
        # The speed has a proportional controller, and the yaw rate an integral one.
        drive = min(300 * (SPEED - state.speed), 200)
        self.shift = max(-200, min(self.shift + 40 * (YAW_RATE - state.yaw_rate), 200))
        left, right = drive - self.shift, drive + self.shift
        return panter.Torque(wheels=(left, right, left, right))


with panter.Simulation(surface="dry_asphalt") as sim:
    state = sim.run(TorqueVectoring(), seconds=12)

print(f"turns at {state.yaw_rate:.3f} rad/s")
print(f"with {state.wheel_torques[0]:.0f} Nm on the left")
print(f"and {state.wheel_torques[1]:.0f} Nm on the right")
