"""Hold the driven wheels at one slip, against a drawbar that keeps the vehicle's speed."""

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

# The bandwidths (rad/s) of the wheels' loops and of the drawbar's.
_WHEELS, _DRAWBAR = 20.0, 6.0
# The slip comes on over this long (s), and is then given so many seconds to settle.
_ONSET, _MOST_SECONDS = 3.0, 40
_STEADY = 0.0003  # of the weight, from one second to the next
_SLIP_TOLERANCE = 0.004


@dataclass(frozen=True)
class Pulling:
    """Means over the last second."""

    verdict: Verdict
    pull: float
    states: list[State]
    keeps_slip: bool
    """If not, the motors cannot turn a wheel fast enough."""


class _Rig:
    def __init__(self, sim: Simulation, rim_speed: float, slip: float) -> None:
        self.sim, self.rim_speed, self.slip = sim, rim_speed, slip
        self.pulls, self.lag = [0.0], np.zeros(4)
        self._driven = np.array(sim.vehicle.driven)
        self._gains = np.array(sim.vehicle.wheel_inertias) * min(
            _WHEELS, 0.4 / max(sim.vehicle.motors.lag, 1e-6)
        )
        self._torques, self._held = np.zeros(4), 0.0

    def __call__(self, state: State) -> Command:
        vehicle, most = self.sim.vehicle, self.sim.vehicle.max_wheel_torque
        speed = self.rim_speed * (1 - self.slip * min(1.0, state.time / _ONSET))
        excess = vehicle.mass * _DRAWBAR * (state.velocity[0] - speed)
        self._held += excess * _DRAWBAR / 3 * CONTROL_PERIOD
        self.pulls.append(self._held + excess)
        rigs.hold_back(self.sim, self.pulls[-1])

        radii = np.array(state.rolling_radii)
        self.lag = self._driven * (1 - radii * state.wheel_speeds / self.rim_speed)
        short = self._gains * self.lag * self.rim_speed / radii
        self._torques = np.clip(self._torques + short * _WHEELS / 3 * CONTROL_PERIOD, -most, most)
        command = Torque(tuple((self._torques + short).tolist()))
        return steered_straight(command, vehicle.geometry.wheelbase)(state)


def pull_at(
    conditions: Conditions, rim_speed: float, slip: float, record: Path | None = None
) -> Pulling:
    with conditions.simulation("flat", record=record) as sim:
        weight = sum(sim.vehicle.static_loads)
        if sim.state.chassis_contact > 0:
            return Pulling(Verdict(stall_cause(sim.state)), 0.0, [sim.state], False)
        rigs.set_motion(sim, rim_speed)
        # The drawbar moves it whatever its wheels do, so it neither slides nor stalls.
        rig, judge = _Rig(sim, rim_speed, slip), Judge(sim, (Ending.SLID, Ending.STALLED))
        judge.run(rig, _ONSET)
        pull = np.inf
        for _ in range(_MOST_SECONDS):
            states = judge.trace(rig, 1.0)
            before, pull = pull, float(np.mean(rig.pulls[-len(states) :]))
            keeps_slip = np.abs(rig.lag).max() < _SLIP_TOLERANCE
            if judge.is_over or (keeps_slip and abs(pull - before) < _STEADY * weight):
                break
        verdict = judge.verdict
    return Pulling(verdict, pull, states, bool(keeps_slip))
