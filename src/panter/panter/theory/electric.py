"""The steady-state losses of the motors and the battery."""

import math

import numpy as np
import scipy

from panter_description.vehicle import Vehicle


def motor_loss(vehicle: Vehicle, torque: float, wheel_speed: float) -> float:
    """Returns one motor's loss (W), at its wheel's torque (Nm) and speed (rad/s).

    With no efficiency map, it is the sum of the copper loss (∝ T²), the iron loss (hysteresis ∝ ω,
    eddy currents ∝ ω²) and the gear loss (∝ Tω), scaled to the efficiency at the nominal point.
    """
    motors, power = vehicle.motors, torque * wheel_speed
    # Positive torque drives and negative torque regenerates, in either direction of travel.
    motor_torque = math.copysign(torque, power) / motors.gear_ratio
    motor_speed = abs(wheel_speed) * motors.gear_ratio
    if efficiency_map := vehicle.efficiency_map:
        axes = efficiency_map.torques, efficiency_map.speeds
        point = [
            np.clip(value, axis[0], axis[-1])
            for value, axis in zip((motor_torque, motor_speed), axes, strict=True)
        ]
        efficiency = float(
            scipy.interpolate.interpn(axes, np.array(efficiency_map.efficiencies), point)[0]
        )
        loss = power * (1 / efficiency - 1 if power > 0 else efficiency - 1)
        return max(loss, efficiency_map.copper * motor_torque**2)
    max_speed = vehicle.max_wheel_speed * motors.gear_ratio
    base_speed = min(motors.nominal_power / motors.nominal_torque, max_speed)
    torque_ratio, speed_ratio = abs(motor_torque) / motors.nominal_torque, motor_speed / base_speed
    copper = motors.losses.copper * torque_ratio**2
    iron = motors.losses.iron * (speed_ratio + speed_ratio**2) / 2
    gears = (1 - motors.losses.copper - motors.losses.iron) * torque_ratio * speed_ratio
    nominal_loss = motors.nominal_torque * base_speed * (1 / motors.efficiency - 1)
    return (copper + iron + gears) * nominal_loss


def battery_limited_torque(vehicle: Vehicle, torque: float, wheel_speed: float) -> float:
    """Returns the torque (Nm), reduced until the battery can supply it to every driven wheel."""
    battery = vehicle.battery
    power_per_motor = (battery.peak_power - battery.auxiliary_power) / sum(vehicle.driven)

    def excess_power(trial_torque: float) -> float:
        return (
            trial_torque * wheel_speed
            + motor_loss(vehicle, trial_torque, wheel_speed)
            - power_per_motor
        )

    if excess_power(torque) <= 0:
        return torque
    return float(scipy.optimize.brentq(excess_power, 0, torque)) if excess_power(0) < 0 else 0.0


def cell_power(vehicle: Vehicle, force: float, speed: float) -> float:
    """Returns the power (W) taken from the cells while the wheels give this force at this speed.

    It includes the auxiliary load. The battery is a source of its nominal voltage V behind a
    resistance R (the Rint model), so the current solves P = V I − R I².
    """
    driven, radius, battery = sum(vehicle.driven), vehicle.rolling_radius, vehicle.battery
    power = force * speed + battery.auxiliary_power
    power += driven * motor_loss(vehicle, force * radius / driven, speed / radius)
    open_circuit = battery.voltage
    root = math.sqrt(max(0.0, open_circuit**2 - 4 * battery.series_resistance * power))
    return 2 * power * open_circuit / (open_circuit + root)
