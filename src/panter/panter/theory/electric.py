"""What the battery gives up for a steady torque and speed."""

import math

import numpy as np
from scipy.interpolate import interpn
from scipy.optimize import brentq

from panter_description.vehicle import Vehicle


def motor_loss(vehicle: Vehicle, torque: float, spin: float) -> float:
    """One motor's (W), at its wheel's torque and speed."""
    motors, power = vehicle.motors, torque * spin
    torque, spin = math.copysign(torque, power) / motors.gear_ratio, abs(spin) * motors.gear_ratio
    if grid := vehicle.efficiency_map:
        axes = grid.torques, grid.speeds
        at = [np.clip(x, axis[0], axis[-1]) for x, axis in zip((torque, spin), axes, strict=True)]
        efficiency = float(interpn(axes, np.array(grid.efficiencies), at)[0])
        loss = power * (1 / efficiency - 1 if power > 0 else efficiency - 1)
        return max(loss, grid.copper * torque**2)
    top = vehicle.max_wheel_speed * motors.gear_ratio
    base = min(motors.nominal_power / motors.nominal_torque, top)
    load, rate, shares = abs(torque) / motors.nominal_torque, spin / base, motors.losses
    gears = (1 - shares.copper - shares.iron) * load * rate
    share = shares.copper * load**2 + shares.iron * (rate + rate**2) / 2 + gears
    return share * motors.nominal_torque * base * (1 / motors.efficiency - 1)


def within_battery(vehicle: Vehicle, torque: float, spin: float) -> float:
    """The part of this driving torque that the battery can give to every driven wheel."""
    battery = vehicle.battery
    spare = (battery.peak_power - battery.auxiliary_power) / sum(vehicle.driven)

    def excess(part: float) -> float:
        return part * spin + motor_loss(vehicle, part, spin) - spare

    if excess(torque) <= 0:
        return torque
    return float(brentq(excess, 0, torque)) if excess(0) < 0 else 0.0


def cell_power(vehicle: Vehicle, force: float, speed: float) -> float:
    """What leaves the cells (W), at their nominal voltage, while the wheels give this force."""
    driven, radius, battery = sum(vehicle.driven), vehicle.rolling_radius, vehicle.battery
    power = force * speed + battery.auxiliary_power
    power += driven * motor_loss(vehicle, force * radius / driven, speed / radius)
    open_circuit = battery.voltage
    root = math.sqrt(max(0.0, open_circuit**2 - 4 * battery.resistance * power))
    return 2 * power * open_circuit / (open_circuit + root)
