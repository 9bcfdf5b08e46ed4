"""Every check, in groups that can run side by side."""

from collections.abc import Callable

from panter.engines.choice import GAZEBO
from panter.verification import (
    convergence,
    driveline,
    electrics,
    energy,
    pendulum,
    soil,
    steering,
    suspension,
    tyres,
)
from panter.verification.bench import Bench
from panter.verification.check import Check

GROUPS: dict[str, Callable[[Bench], list[Check]]] = {
    "tyre_curve": tyres.curve_checks,
    "tyre_reference": lambda _: tyres.reference_checks(),
    "traction_control": tyres.traction_control_checks,
    "sliding": tyres.sliding_checks,
    "heading": tyres.heading_checks,
    "standstill": tyres.standstill_checks,
    "smoothness": tyres.smoothness_checks,
    "weight": suspension.weight_checks,
    "sag": suspension.sag_checks,
    "wishbones": suspension.wishbone_checks,
    "soil": soil.soil_checks,
    "drop": suspension.drop_checks,
    "load_transfer": suspension.load_transfer_checks,
    "spin_up": driveline.spin_up_checks,
    "motor": driveline.motor_checks,
    "coast_down": driveline.coast_down_checks,
    "battery": electrics.battery_checks,
    "battery_limits": electrics.limit_checks,
    "heating": electrics.heating_checks,
    "steering": steering.steering_checks,
    "crash": energy.crash_checks,
    "step": convergence.step_checks,
    "pendulum": lambda _: pendulum.pendulum_checks(),
    "pendulum_friction": lambda _: pendulum.pendulum_friction_checks(),
}


def groups_on(engine: str) -> list[str]:
    return [name for name in GROUPS if engine == GAZEBO or not name.startswith("pendulum")]


def run_group(name: str, bench: Bench) -> list[Check]:
    return GROUPS[name](bench)
