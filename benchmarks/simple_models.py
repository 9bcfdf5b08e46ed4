"""The simplest models of the real vehicles, fitted to the same logs as ours."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.optimize import least_squares
from scipy.signal import lfilter

from panter.logs.log import Log
from panter_common.arrays import Array


def point_mass(trips: Sequence[Array]) -> Callable[[Array], float]:
    """Fits a point-mass model of the BMW i3, and returns a function for a trip's energy (J).

    The fitted values are the rolling resistance, one efficiency and the auxiliary load. A trip's
    columns are time, speed, elevation and power. Only each trip's total energy is fitted.
    """
    mass, drag = 1275, 1.2 * 0.69 / 2

    def energy(values: Array, trip: Array) -> float:
        (rolling, efficiency, auxiliary), times = values, trip[:, 0]
        speed = uniform_filter1d(trip[:, 1], 10)
        power = mass * (speed * np.gradient(speed, times) + 9.81 * np.gradient(trip[:, 2], times))
        power += (rolling * mass * 9.81 + drag * speed**2) * speed
        battery_power = np.where(power > 0, power / efficiency, power * efficiency) + auxiliary
        return float(np.sum(battery_power[:-1] * np.diff(times)))

    def errors(values: Array) -> list[float]:
        return [energy(values, t) / np.sum(t[:-1, 3] * np.diff(t[:, 0])) - 1 for t in trips]

    start = np.array([0.01, 0.9, 300])
    fitted = least_squares(errors, start, bounds=(0, [0.1, 1, 5000]), x_scale=start).x
    return lambda trip: energy(fitted, trip)


def single_track(log: Log) -> Callable[[Log], Array]:
    """Fits the Ferrari's linear single-track model, and returns a function for its yaw rate.

    The fitted values are the two axles' cornering stiffnesses.
    """
    mass, inertia, front_distance, rear_distance = 982, 1605, 1.33, 1.07

    def yaw_rates(stiffnesses: Array, laps: Log) -> Array:
        (front, rear), times = stiffnesses.tolist(), laps.signals["yaw_rate"].times
        inputs = (laps.signals[name].at(times).tolist() for name in ("speed", "steering"))
        lateral_speed, rates = 0.0, [0.0]
        for step, speed, angle in zip(np.diff(times).tolist(), *inputs, strict=False):
            rate = rates[-1]
            front_force = front * (angle - (lateral_speed + front_distance * rate) / speed)
            rear_force = rear * (rear_distance * rate - lateral_speed) / speed
            lateral_speed += step * ((front_force + rear_force) / mass - speed * rate)
            rates.append(
                rate + step * (front_distance * front_force - rear_distance * rear_force) / inertia
            )
        return np.array(rates)

    start, measured = np.array([5e4, 1.2e5]), log.signals["yaw_rate"].values
    fitted = least_squares(lambda x: yaw_rates(x, log) - measured, start, bounds=(1e4, 5e5)).x
    return lambda laps: yaw_rates(fitted, laps)


def gain_and_lag(stretches: Sequence[Array]) -> Callable[[Array], Array]:
    """Fits the Warthog's simplest model, and returns a function for a stretch's yaw rate.

    The yaw rate follows the difference between the sides' wheel speeds, with a gain and a
    first-order lag. A stretch's columns are time, stretch, four wheel speeds and yaw rate.
    """

    def yaw_rates(values: Array, stretch: Array) -> Array:
        gain, time_constant = values
        decay = np.exp(-np.mean(np.diff(stretch[:, 0])) / time_constant)
        return lfilter([gain * (1 - decay)], [1, -decay], stretch[:, 3] - stretch[:, 2])

    def errors(values: Array) -> Array:
        return np.hstack([yaw_rates(values, stretch) - stretch[:, 6] for stretch in stretches])

    fitted = least_squares(errors, [0.15, 0.2], bounds=(0.001, 5)).x
    return lambda stretch: yaw_rates(fitted, stretch)
