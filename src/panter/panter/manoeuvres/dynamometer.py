"""The drawbar test: measures the pull while the driven wheels are held at one slip ratio."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from panter import rigs
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.failure_detection import stall_cause
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.trace import steered_straight
from panter.manoeuvres.verdict import Ending, Verdict
from panter.simulation.simulation import Simulation
from panter.state.vehicle_state import State
from panter_common.names import CONTROL_PERIOD
from panter_control.control.commands import Command, Torque

# The bandwidths (rad/s) of the wheel-speed controllers and of the drawbar's speed controller.
_WHEEL_BANDWIDTH, _DRAWBAR_BANDWIDTH = 20.0, 6.0
# The slip rises to its target during the ramp, and then the pull has time to settle.
_RAMP_SECONDS, _MAX_SETTLE_SECONDS = 3.0, 40
_PULL_TOLERANCE = 0.0003  # fraction of the weight, from one second to the next
_SLIP_TOLERANCE = 0.004  # fraction of the rim speed


@dataclass(frozen=True)
class DrawbarMeasurement:
    """The mean drawbar pull (N) over the last second, and that second's states."""

    verdict: Verdict
    pull: float
    states: list[State]
    keeps_slip: bool
    """False if a motor cannot turn its wheel fast enough."""


class _SlipController:
    """Holds the slip ratio with PI controllers.

    One controller for each driven wheel holds its rim speed. Another sets the drawbar's force, so
    that the vehicle moves at (1 − slip) times that speed.
    """

    def __init__(self, sim: Simulation, rim_speed: float, slip: float) -> None:
        self.sim, self.rim_speed, self.slip = sim, rim_speed, slip
        self.pulls, self.rim_speed_errors = [0.0], np.zeros(4)
        self._driven = np.array(sim.vehicle.driven)
        # A motor with a long lag needs a slower controller, or it would oscillate.
        bandwidth = min(_WHEEL_BANDWIDTH, 0.4 / max(sim.vehicle.motors.lag, 1e-6))
        self._gains = np.array(sim.vehicle.wheel_inertias) * bandwidth
        self._torque_integrals, self._pull_integral = np.zeros(4), 0.0

    def __call__(self, state: State) -> Command:
        vehicle, max_torque = self.sim.vehicle, self.sim.vehicle.max_wheel_torque
        speed = self.rim_speed * (1 - self.slip * min(1.0, state.time / _RAMP_SECONDS))
        proportional_pull = vehicle.mass * _DRAWBAR_BANDWIDTH * (state.velocity[0] - speed)
        self._pull_integral += proportional_pull * _DRAWBAR_BANDWIDTH / 3 * CONTROL_PERIOD
        self.pulls.append(self._pull_integral + proportional_pull)
        rigs.set_drawbar_pull(self.sim, self.pulls[-1])

        radii = np.array(state.rolling_radii)
        self.rim_speed_errors = self._driven * (1 - radii * state.wheel_speeds / self.rim_speed)
        proportional_torques = self._gains * self.rim_speed_errors * self.rim_speed / radii
        self._torque_integrals = np.clip(
            self._torque_integrals + proportional_torques * _WHEEL_BANDWIDTH / 3 * CONTROL_PERIOD,
            -max_torque,
            max_torque,
        )
        command = Torque(tuple((self._torque_integrals + proportional_torques).tolist()))
        return steered_straight(command, vehicle.geometry.wheelbase)(state)


def pull_at(
    conditions: Conditions, rim_speed: float, slip: float, record: Path | None = None
) -> DrawbarMeasurement:
    """Measures the steady pull at this rim speed (m/s) and slip ratio."""
    with conditions.simulation("flat", record=record) as sim:
        weight = sum(sim.vehicle.static_loads)
        if sim.state.chassis_contact > 0:
            return DrawbarMeasurement(Verdict(stall_cause(sim.state)), 0.0, [sim.state], False)
        rigs.set_motion(sim, rim_speed)
        controller = _SlipController(sim, rim_speed, slip)
        # The drawbar sets the vehicle's speed, so sliding and stalling are not failures here.
        judge = Judge(sim, (Ending.SLID, Ending.STALLED))
        judge.run(controller, _RAMP_SECONDS)
        pull = np.inf
        for _ in range(_MAX_SETTLE_SECONDS):
            states = judge.trace(controller, 1.0)
            previous_pull, pull = pull, float(np.mean(controller.pulls[-len(states) :]))
            keeps_slip = np.abs(controller.rim_speed_errors).max() < _SLIP_TOLERANCE
            is_steady = abs(pull - previous_pull) < _PULL_TOLERANCE * weight
            if judge.is_over or (keeps_slip and is_steady):
                break
        verdict = judge.verdict
    return DrawbarMeasurement(verdict, pull, states, bool(keeps_slip))
