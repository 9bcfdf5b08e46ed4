"""The simplest models of the two real vehicles, fitted to the same logs as ours."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.optimize import least_squares

from panter.logs.log import Log
from panter_common.arrays import Array


def point_mass(trips: Sequence[Array]) -> Callable[[Array], float]:
    """The i3's energy (J), from its rolling resistance, one efficiency and an auxiliary load.

    A trip's columns are time, speed, elevation and power. It is fitted to each trip's whole energy.
    """
    mass, drag = 1275, 1.2 * 0.69 / 2

    def energy(values: Array, trip: Array) -> float:
        (rolling, efficiency, auxiliary), times = values, trip[:, 0]
        speed = uniform_filter1d(trip[:, 1], 10)
        power = mass * (speed * np.gradient(speed, times) + 9.81 * np.gradient(trip[:, 2], times))
        power += (rolling * mass * 9.81 + drag * speed**2) * speed
        drawn = np.where(power > 0, power / efficiency, power * efficiency) + auxiliary
        return float(np.sum(drawn[:-1] * np.diff(times)))

    def errors(values: Array) -> list[float]:
        return [energy(values, t) / np.sum(t[:-1, 3] * np.diff(t[:, 0])) - 1 for t in trips]

    start = np.array([0.01, 0.9, 300])
    found = least_squares(errors, start, bounds=(0, [0.1, 1, 5000]), x_scale=start).x
    return lambda trip: energy(found, trip)


def single_track(log: Log) -> Callable[[Log], Array]:
    """The Ferrari's yaw rate on linear tyres, from each axle's cornering stiffness."""
    mass, inertia, ahead, behind = 982, 1605, 1.33, 1.07

    def yaw_rates(stiffnesses: Array, laps: Log) -> Array:
        (front, rear), times = stiffnesses.tolist(), laps.signals["yaw_rate"].times
        inputs = (laps.signals[name].at(times).tolist() for name in ("speed", "steering"))
        sideways, rates = 0.0, [0.0]
        for step, speed, angle in zip(np.diff(times).tolist(), *inputs, strict=False):
            rate = rates[-1]
            on_front = front * (angle - (sideways + ahead * rate) / speed)
            on_rear = rear * (behind * rate - sideways) / speed
            sideways += step * ((on_front + on_rear) / mass - speed * rate)
            rates.append(rate + step * (ahead * on_front - behind * on_rear) / inertia)
        return np.array(rates)

    start, measured = np.array([5e4, 1.2e5]), log.signals["yaw_rate"].values
    found = least_squares(lambda x: yaw_rates(x, log) - measured, start, bounds=(1e4, 5e5)).x
    return lambda laps: yaw_rates(found, laps)
