import math

import numpy as np
import pytest

from panter_control.control.odometry import WheelOdometry
from panter_description.vehicle_file.reader import load_vehicle

VEHICLE = load_vehicle()
# A tyre's effective radius loses a third of its deflection under a quarter of the weight.
ROLLING_RADIUS = 0.343 - 842.55 * 9.81 / 4 / 83_000 / 3


def drive_arc(odometry, radius, distance):
    """Rolls without slip round a centre that is `radius` to the left of the rear axle."""
    geometry = VEHICLE.geometry
    steering = [
        math.atan(geometry.wheelbase / (radius - side * geometry.kingpin_width / 2))
        for side in (1, -1)
    ]
    rates = [(1 - side * geometry.track / 2 / radius) / ROLLING_RADIUS for side in (1, -1)]
    for driven in np.linspace(0, distance, 500):
        speeds = [0, 0, *(math.copysign(rate, distance) for rate in rates)]
        odometry.update([0, 0, *(driven * rate for rate in rates)], speeds, steering)
    return odometry


@pytest.mark.parametrize("radius", [10, -10])
@pytest.mark.parametrize("direction", [1, -1])
def test_odometry_closes_a_full_circle_forward_and_backward(radius, direction):
    quarter = drive_arc(WheelOdometry(VEHICLE), radius, direction * math.tau * 10 / 4)
    assert (quarter.x, quarter.y) == pytest.approx((10 * direction, radius), abs=1e-3)
    assert (quarter.speed, quarter.yaw_rate) == pytest.approx((direction, direction / radius))
    full = drive_arc(WheelOdometry(VEHICLE), radius, direction * math.tau * 10)
    assert (full.x, full.y, full.yaw) == pytest.approx((0, 0, 0), abs=1e-3)


def test_odometry_starts_from_the_given_pose():
    odometry = drive_arc(WheelOdometry(VEHICLE, (3.0, 4.0, math.pi / 2)), 1e9, 10)
    assert (odometry.x, odometry.y) == pytest.approx((3, 14), abs=1e-6)


def test_uncertainty_grows_with_distance_and_fastest_across_the_track():
    near, far = (drive_arc(WheelOdometry(VEHICLE), 1e9, d).pose_covariance for d in (50, 100))
    assert np.all(np.linalg.eigvalsh(near) > 0)
    assert far[0, 0] == pytest.approx(2 * near[0, 0], rel=1e-3)
    # A random walk in heading spreads the position sideways as the cube of the distance.
    assert far[1, 1] - far[0, 0] == pytest.approx(8 * (near[1, 1] - near[0, 0]), rel=0.01)
