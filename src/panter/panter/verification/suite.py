"""Every check, in groups that can run side by side."""

from collections.abc import Callable

from panter.verification import (
    convergence,
    driveline,
    energy,
    pendulum,
    steering,
    suspension,
    tyres,
)
from panter.verification.check import Check

GROUPS: dict[str, Callable[[], list[Check]]] = {
    "tyre_curve": tyres.curve_checks,
    "tyre_reference": tyres.reference_checks,
    "traction_control": tyres.traction_control_checks,
    "sliding": tyres.sliding_checks,
    "heading": tyres.heading_checks,
    "standstill": tyres.standstill_checks,
    "smoothness": tyres.smoothness_checks,
    "weight": suspension.weight_checks,
    "sag": suspension.sag_checks,
    "drop": suspension.drop_checks,
    "load_transfer": suspension.load_transfer_checks,
    "spin_up": driveline.spin_up_checks,
    "motor": driveline.motor_checks,
    "coast_down": driveline.coast_down_checks,
    "battery": driveline.battery_checks,
    "steering": steering.steering_checks,
    "crash": energy.crash_checks,
    "step": convergence.step_checks,
    "pendulum": pendulum.pendulum_checks,
    "pendulum_friction": pendulum.pendulum_friction_checks,
}


def run_group(name: str) -> list[Check]:
    return GROUPS[name]()
