"""A driven pendulum with friction, in Gazebo, against its equation.

J q'' + m g r sin q + b q' + f sgn q' = torque. The values and the cases are those of a published
study that compared Simscape Multibody and ADAMS in the same way. The joint's friction is the code
that a wheel's driveline has.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from panter_dynamics import ShaftFriction
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares

from panter.verification.check import Check, within
from panter.verification.reference_vehicle import Array, G
from panter_common.names import DEFAULT_STEP

Drive = Callable[[float, float, float], float]
"""The torque (Nm) at a time, an angle and a speed."""

MASS, ARM, OWN_INERTIA = 10.909762, 0.243926, 0.437764
INERTIA = MASS * ARM**2 + OWN_INERTIA
WEIGHT_MOMENT = MASS * G * ARM
START, SECONDS, STEP = math.pi / 2, 20.0, 0.001

# The error grows with the step, as a first-order method's does: so many radians a second of it.
_LIMIT = 1.0
_TARGETS, _TARGET_SECONDS = (0.0, -math.pi / 4, 0.0, math.pi / 4), 5.0

# The joint's zero is the start, with the arm level.
_WORLD = f"""<sdf version="1.8"><world name="pendulum">
  <gravity>0 0 {-G}</gravity>
  <physics name="lockstep" type="dart">
    <max_step_size>{{step}}</max_step_size><real_time_factor>0</real_time_factor>
  </physics>
  <plugin filename="ignition-gazebo-physics-system" name="ignition::gazebo::systems::Physics"/>
  <model name="pendulum">
    <link name="arm"><inertial>
      <pose>{-ARM} 0 0 0 0 0</pose><mass>{MASS}</mass>
      <inertia><ixx>{OWN_INERTIA}</ixx><iyy>{OWN_INERTIA}</iyy><izz>{OWN_INERTIA}</izz></inertia>
    </inertial></link>
    <joint name="pivot" type="revolute">
      <parent>world</parent><child>arm</child><axis><xyz>0 1 0</xyz></axis>
    </joint>
  </model>
</world></sdf>"""


@dataclass(frozen=True)
class Case:
    """b is 10 `friction`, and f is 100. `simscape` and `adams` are the study's errors (rad)."""

    friction: float
    drive: Drive
    simscape: float
    adams: float
    remark: str = ""


def _waves(slow: float, fast: float, middle: float = 0) -> Drive:
    return lambda time, *_: (
        slow * math.sin(math.tau * time / 3)
        + fast * math.sin(math.tau * time + math.radians(45))
        + middle * math.sin(math.pi * time - math.radians(55))
    )


def _servo(gain: float) -> Drive:
    def drive(time: float, angle: float, speed: float) -> float:
        target = _TARGETS[min(int(time / _TARGET_SECONDS), len(_TARGETS) - 1)]
        feedback = gain * math.tanh(6 * (target - angle)) - 4 * math.tanh(speed)
        return feedback + WEIGHT_MOMENT * math.sin(angle)

    return drive


CASES = {
    "pendulum_open_1": Case(0.03, _waves(5, 3), 0.0022, 0.0163),
    "pendulum_open_2": Case(0.03, _waves(8, 5, 3), 0.0044, 0.0187),
    "pendulum_open_3": Case(0.05, _waves(10, 6, 4), 0.0036, 0.0326),
    "pendulum_closed_1": Case(0.01, _servo(7), 0.0043, 0.0143),
    "pendulum_closed_2": Case(0.03, _servo(15), 0.0022, 0.0073),
    "pendulum_closed_3": Case(
        0.05, _servo(15), 0.0047, 0.0208, "; Kp = 15 here, since the study gives none"
    ),
}


def pendulum_checks() -> list[Check]:
    """The L2 (root mean square) error of the angle over 20 s, at 1 ms and at the default step."""
    checks = []
    for name, case in CASES.items():
        run = (case.drive, 10 * case.friction, 100 * case.friction, SECONDS)
        exact = reference(*run)
        published = f"published: Simscape {case.simscape}, ADAMS {case.adams}{case.remark}"
        for suffix, step in (("", STEP), ("_default_step", DEFAULT_STEP)):
            stride = round(step / STEP)
            error = math.sqrt(np.mean((simulated(*run, step) - exact[stride - 1 :: stride]) ** 2))
            note = f"at a step of {1000 * step:g} ms; {published}"
            checks.append(Check(name + suffix, error, _LIMIT * step, "rad", note))
    return checks


def pendulum_friction_checks() -> list[Check]:
    """Fit the rig to a trace that the equation made, starting 50 % off."""
    viscous, coulomb, seconds = 0.278421, 2.978608, 10.0
    drive = CASES["pendulum_open_1"].drive
    trace = reference(drive, viscous, coulomb, seconds)
    found = least_squares(
        lambda friction: simulated(drive, friction[0], friction[1], seconds) - trace,
        (1.5 * viscous, 0.5 * coulomb),
        bounds=(0, np.inf),
        diff_step=1e-2,
        xtol=1e-3,
    ).x
    return [
        within("pendulum_viscous_friction", found[0], viscous, 1, "Nm s/rad"),
        within("pendulum_coulomb_friction", found[1], coulomb, 1, "Nm"),
    ]


def simulated(
    drive: Drive, viscous: float, coulomb: float, seconds: float, step: float = STEP
) -> Array:
    """Gazebo's angle after each step."""
    from panter.simulation.engines.gazebo import engine  # The other checks do without it.

    friction = ShaftFriction(INERTIA, viscous)

    def torque(time: float, turned: float, speed: float) -> float:
        return drive(time, START + turned, speed) + friction.step(speed, coulomb, step)

    steps = round(seconds / step)
    turns = engine.swing_joint(_WORLD.format(step=step), "pendulum", "pivot", steps, torque)
    return np.asarray(np.add(START, turns))


def reference(drive: Drive, viscous: float, coulomb: float, seconds: float) -> Array:
    """The equation's angle at the same times. Each swing and each rest is solved on its own."""
    times = STEP * np.arange(1, round(seconds / STEP) + 1)
    angles = np.full(len(times), math.nan)
    state = np.array([START, 0.0])

    def surplus(time: float, angle: float, speed: float = 0.0) -> float:
        return drive(time, angle, speed) - WEIGHT_MOMENT * math.sin(angle) - viscous * speed

    # The servo's target jumps, so no piece may cross such a time.
    jumps = [*np.arange(0, seconds, _TARGET_SECONDS), seconds]
    for time, end in itertools.pairwise(jumps):
        end -= 1e-9
        while time < end:
            push = surplus(time, state[0])
            way = np.sign(state[1] or (push if abs(push) > coulomb else 0))

            def rates(now: float, y: Array, way: float = way) -> tuple[float, float]:
                return y[1], abs(way) * (surplus(now, *y) - way * coulomb) / INERTIA

            def goes_on(now: float, y: Array, way: float = way) -> float:
                # The margins put each change just past its threshold, so the next piece begins.
                return float(way * y[1] + 1e-12 if way else coulomb + 1e-7 - abs(surplus(now, *y)))

            vars(goes_on).update(terminal=True, direction=-1)
            piece = solve_ivp(
                rates,
                (time, end),
                state,
                "DOP853",
                events=goes_on,
                dense_output=True,
                rtol=1e-10,
                atol=1e-12,
                max_step=0.01,
            )
            inside = (times >= time) & (times <= piece.t[-1] + 1e-8)
            if inside.any():
                angles[inside] = piece.sol(times[inside])[0]
            time, state = piece.t[-1], piece.y[:, -1] * (1, piece.status == 0)
    return angles
