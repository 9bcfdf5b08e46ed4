import numpy as np
import pytest

from panter_description.components.sensor_noise import SensorNoise
from panter_description.vehicle_file.reader import load_vehicle

IMU = load_vehicle().sensors["imu"]


def errors(seed, name="imu", first=0, count=5000):
    noise = SensorNoise.for_imu(IMU, seed, name)
    return np.array([noise.at(index / 100) for index in range(first, count)])


def test_noise_follows_the_seed_and_the_sensors_name():
    assert np.array_equal(errors(1), errors(1))
    assert not np.any(errors(1) == errors(2))
    assert not np.any(errors(1) == errors(1, "other/imu"))


def test_a_late_listener_gets_the_same_errors():
    assert np.array_equal(errors(1)[3000:], errors(1, first=3000))


def test_noise_is_white_with_the_stated_deviation():
    drawn = errors(0)
    stated = [IMU.acceleration_noise] * 3 + [IMU.gyro_noise] * 3
    assert drawn.std(axis=0) == pytest.approx(stated, rel=0.05)
    assert len(np.unique(drawn[:, 0])) == len(drawn)


def test_bias_is_fixed_in_a_run_and_has_the_stated_spread_over_seeds():
    biases = np.array([errors(seed, count=500).mean(axis=0) for seed in range(100)])
    assert biases[:, :3].std() == pytest.approx(IMU.acceleration_bias, rel=0.15)
    assert biases[:, 3:].std() == pytest.approx(IMU.gyro_bias, rel=0.15)
