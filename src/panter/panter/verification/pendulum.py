"""Checks a driven pendulum with friction in Gazebo against its equation of motion.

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
from panter_common.gazebo import GAZEBO
from panter_common.names import DEFAULT_STEP

Drive = Callable[[float, float, float], float]
"""A function that returns the torque (Nm) for a time, an angle and an angular speed."""

MASS, ARM, OWN_INERTIA = 10.909762, 0.243926, 0.437764
INERTIA = MASS * ARM**2 + OWN_INERTIA
WEIGHT_MOMENT = MASS * G * ARM
START, SECONDS, STEP = math.pi / 2, 20.0, 0.001

# The integrator is of first order, so the allowed error (rad) is this times the step (s).
_ERROR_PER_STEP = 1.0
_TARGETS, _TARGET_SECONDS = (0.0, -math.pi / 4, 0.0, math.pi / 4), 5.0

_PHYSICS = GAZEBO.system("physics", "Physics")
# The joint's zero is the start, with the arm level.
_WORLD = f"""<sdf version="1.8"><world name="pendulum">
  <gravity>0 0 {-G}</gravity>
  <physics name="lockstep" type="dart">
    <max_step_size>{{step}}</max_step_size><real_time_factor>0</real_time_factor>
  </physics>
  <plugin filename="{_PHYSICS["filename"]}" name="{_PHYSICS["name"]}"/>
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
    """One case of the study. The viscous friction b is 10 × `friction`, and f is 100 × it.

    `simscape` and `adams` are the errors (rad) that the study found for those programs.
    """

    friction: float
    drive: Drive
    simscape: float
    adams: float
    remark: str = ""


def _sine_drive(slow: float, fast: float, middle: float = 0) -> Drive:
    """Returns an open-loop drive: three sine waves with these amplitudes (Nm)."""
    return lambda time, *_: (
        slow * math.sin(math.tau * time / 3)
        + fast * math.sin(math.tau * time + math.radians(45))
        + middle * math.sin(math.pi * time - math.radians(55))
    )


def _position_controller(gain: float) -> Drive:
    """Returns a saturated PD controller with gravity compensation, which follows the targets."""

    def drive(time: float, angle: float, speed: float) -> float:
        target = _TARGETS[min(int(time / _TARGET_SECONDS), len(_TARGETS) - 1)]
        feedback = gain * math.tanh(6 * (target - angle)) - 4 * math.tanh(speed)
        return feedback + WEIGHT_MOMENT * math.sin(angle)

    return drive


CASES = {
    "pendulum_open_1": Case(0.03, _sine_drive(5, 3), 0.0022, 0.0163),
    "pendulum_open_2": Case(0.03, _sine_drive(8, 5, 3), 0.0044, 0.0187),
    "pendulum_open_3": Case(0.05, _sine_drive(10, 6, 4), 0.0036, 0.0326),
    "pendulum_closed_1": Case(0.01, _position_controller(7), 0.0043, 0.0143),
    "pendulum_closed_2": Case(0.03, _position_controller(15), 0.0022, 0.0073),
    "pendulum_closed_3": Case(
        0.05, _position_controller(15), 0.0047, 0.0208, "; Kp = 15 here, since the study gives none"
    ),
}


def pendulum_checks() -> list[Check]:
    """Checks the angle's root mean square error over 20 s, at 1 ms and at the default step."""
    checks = []
    for name, case in CASES.items():
        run = (case.drive, 10 * case.friction, 100 * case.friction, SECONDS)
        exact = reference_solution(*run)
        published = f"published: Simscape {case.simscape}, ADAMS {case.adams}{case.remark}"
        for suffix, step in (("", STEP), ("_default_step", DEFAULT_STEP)):
            stride = round(step / STEP)
            error = math.sqrt(
                np.mean((simulated_angles(*run, step) - exact[stride - 1 :: stride]) ** 2)
            )
            note = f"at a step of {1000 * step:g} ms; {published}"
            checks.append(Check(name + suffix, error, _ERROR_PER_STEP * step, "rad", note))
    return checks


def pendulum_friction_checks() -> list[Check]:
    """Checks that a least-squares fit in Gazebo finds the friction, from a start 50 % off."""
    viscous, coulomb, seconds = 0.278421, 2.978608, 10.0
    drive = CASES["pendulum_open_1"].drive
    trace = reference_solution(drive, viscous, coulomb, seconds)
    fitted = least_squares(
        lambda friction: simulated_angles(drive, friction[0], friction[1], seconds) - trace,
        (1.5 * viscous, 0.5 * coulomb),
        bounds=(0, np.inf),
        diff_step=1e-2,
        xtol=1e-3,
    ).x
    return [
        within("pendulum_viscous_friction", fitted[0], viscous, 1, "Nm s/rad"),
        within("pendulum_coulomb_friction", fitted[1], coulomb, 1, "Nm"),
    ]


def simulated_angles(
    drive: Drive, viscous: float, coulomb: float, seconds: float, step: float = STEP
) -> Array:
    """Returns Gazebo's angle (rad) after each step."""
    # Gazebo is imported here, because the other checks must run without it.
    from panter.simulation.engines.gazebo import engine

    friction = ShaftFriction(INERTIA, viscous)

    def torque(time: float, joint_angle: float, speed: float) -> float:
        return drive(time, START + joint_angle, speed) + friction.step(speed, coulomb, step)

    steps = round(seconds / step)
    joint_angles = engine.swing_joint(_WORLD.format(step=step), "pendulum", "pivot", steps, torque)
    return np.asarray(np.add(START, joint_angles))


def reference_solution(drive: Drive, viscous: float, coulomb: float, seconds: float) -> Array:
    """Returns the equation's angle (rad) at each multiple of STEP, by Runge-Kutta integration.

    Coulomb friction is discontinuous, so each swing and each rest is a separate segment.
    """
    times = STEP * np.arange(1, round(seconds / STEP) + 1)
    angles = np.full(len(times), math.nan)
    state = np.array([START, 0.0])

    def net_torque(time: float, angle: float, speed: float = 0.0) -> float:
        return drive(time, angle, speed) - WEIGHT_MOMENT * math.sin(angle) - viscous * speed

    # The controller's target jumps at these times, so no segment may cross them.
    jumps = [*np.arange(0, seconds, _TARGET_SECONDS), seconds]
    for time, end in itertools.pairwise(jumps):
        end -= 1e-9
        while time < end:
            static_torque = net_torque(time, state[0])
            direction = np.sign(state[1] or (static_torque if abs(static_torque) > coulomb else 0))

            def derivatives(
                now: float, y: Array, direction: float = direction
            ) -> tuple[float, float]:
                return y[1], abs(direction) * (net_torque(now, *y) - direction * coulomb) / INERTIA

            def switching_event(now: float, y: Array, direction: float = direction) -> float:
                # This crosses zero when the arm stops or breaks free. The small margins put the
                # event just past its threshold, so that the next segment starts in the new mode.
                return float(
                    direction * y[1] + 1e-12
                    if direction
                    else coulomb + 1e-7 - abs(net_torque(now, *y))
                )

            vars(switching_event).update(terminal=True, direction=-1)
            segment = solve_ivp(
                derivatives,
                (time, end),
                state,
                "DOP853",
                events=switching_event,
                dense_output=True,
                rtol=1e-10,
                atol=1e-12,
                max_step=0.01,
            )
            inside = (times >= time) & (times <= segment.t[-1] + 1e-8)
            if inside.any():
                angles[inside] = segment.sol(times[inside])[0]
            # After an event the arm is at rest.
            has_event = segment.status != 0
            time, state = segment.t[-1], segment.y[:, -1] * (1, 0 if has_event else 1)
    return angles
