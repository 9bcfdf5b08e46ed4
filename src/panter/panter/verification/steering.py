"""Checks the steering's rate limit and its Ackermann geometry."""

import math

from panter.verification.bench import PAVED, Bench
from panter.verification.check import Check, within
from panter_control.control.commands import Torque

# The test steers to this angle (rad), or to this fraction of the steering limit if that is less.
# The inner wheel turns further than the commanded angle, and must not reach the limit.
_ANGLE, _MAX_FRACTION_OF_LIMIT = 0.25, 0.64
# The rate is measured after this fraction of the steering movement, while it is still at its limit.
_RAMP_FRACTION = 0.6
# The turn is this slow (m/s, for the stock vehicle), so that the slip angles are nearly zero.
_TURN_SPEED = 1.0
# A proportional controller holds that speed. These are its torque (Nm) at the right speed, and the
# torque that it adds at a standstill.
_FEEDFORWARD_TORQUE, _PROPORTIONAL_TORQUE = 15, 200


def steering_checks(bench: Bench) -> list[Check]:
    """Checks the steering rate, and two formulas for a slow turn to the left.

    The front wheels' angles obey cot(outer) − cot(inner) = kingpin width / wheelbase. The kingpin
    width is the distance between the two steering axes. The radius of the turn is
    wheelbase / tan(commanded angle).
    """
    reference, torque_scale = bench.reference, bench.torque_scale
    angle = min(_ANGLE, _MAX_FRACTION_OF_LIMIT * reference["steering.max_angle"])
    rate, target_speed = reference["steering.max_rate"], _TURN_SPEED * bench.speed_scale

    def torque_at(speed: float) -> float:
        relative_error = 1 - speed / target_speed
        return torque_scale * (_FEEDFORWARD_TORQUE + _PROPORTIONAL_TORQUE * relative_error)

    with bench.with_ideal_drive().simulation(surface=PAVED) as sim:
        turning = sim.run(Torque(0, angle, brake=1), max(0.01, _RAMP_FRACTION * angle / rate))
        sim.run(Torque(0, angle, brake=1), 0.5)
        state = sim.run(lambda now: Torque(torque_at(now.speed), angle), 5)
    cot_inner, cot_outer = (1 / math.tan(wheel_angle) for wheel_angle in state.steering)
    width_ratio = reference["geometry.kingpin_width"] / reference.wheelbase
    return [
        within("steering_rate", turning.steering[0] / turning.time, rate, 1, "rad/s"),
        within("ackermann", cot_outer - cot_inner, width_ratio, 1),
        within(
            "slow_turn", state.speed / state.yaw_rate, reference.wheelbase / math.tan(angle), 1, "m"
        ),
    ]
