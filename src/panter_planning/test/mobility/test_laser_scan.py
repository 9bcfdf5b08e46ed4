import math

import numpy as np
import pytest

from panter_description.vehicle_file.reader import load_vehicle
from panter_planning.mobility.laser_scan import obstacle_ranges

VEHICLE = load_vehicle()
LIDAR = VEHICLE.sensors["lidar"]
ELEVATIONS = np.linspace(-LIDAR.vertical_fov / 2, LIDAR.vertical_fov / 2, LIDAR.rows)


def range_ahead(height_at, pitch=0.0):
    """Of ground with this profile, from a vehicle whose nose is up by `pitch`."""
    along = np.arange(0.01, LIDAR.max_range, 0.005)
    points = np.full((LIDAR.rows, 1, 3), math.inf)
    for row, elevation in enumerate(ELEVATIONS):
        ray = along * np.exp(1j * (elevation + pitch))
        for hit in along[LIDAR.position[2] + ray.imag < height_at(ray.real)][:1]:
            points[row, 0] = hit * math.cos(elevation), 0, hit * math.sin(elevation)
    up = np.array([math.sin(pitch), 0, math.cos(pitch)])
    return obstacle_ranges(points, LIDAR, VEHICLE, up)[0]


@pytest.mark.parametrize("grade", [0, 0.3, 0.6, -0.4])
@pytest.mark.parametrize("pitch", [0, -0.5, 0.3])
def test_a_slope_is_no_obstacle_however_the_vehicle_stands(grade, pitch):
    assert range_ahead(lambda x: grade * np.maximum(x - 6, 0), pitch) == math.inf


@pytest.mark.parametrize("distance", [5, 10, 14])
def test_a_wall_is_one_at_its_distance(distance):
    assert range_ahead(lambda x: 1.5 * (x > distance)) == pytest.approx(distance, abs=0.02)


def test_a_kerb_is_none():
    assert all(range_ahead(lambda x, at=at: 0.1 * (x > at)) == math.inf for at in range(6, 20))
