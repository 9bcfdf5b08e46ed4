import math

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from sensor_msgs.msg import Imu, NavSatFix
from std_msgs.msg import Bool

from panter_description.vehicle_file.reader import load_vehicle

SENSORS = load_vehicle().sensors
METRES_A_DEGREE = 111_000


def relayed(graph, name, message, rate):
    """200 or more readings out of the sensors node, for one exact reading in, again and again."""
    graph.start("sensors:main", seed=3)
    readings = graph.listen(type(message), name)
    exact = graph.publisher(type(message), f"_plant/sensors/{name}")
    stamps = (Time(sec=n // rate, nanosec=n % rate * 10**9 // rate) for n in range(10**6))

    def send():
        message.header.stamp = next(stamps)
        exact.publish(message)

    graph.until(lambda: len(readings) >= 200, send)
    return readings


def test_imu_readings_scatter_as_their_covariance_says(graph):
    exact = Imu()
    exact.linear_acceleration.z = 9.81
    readings = relayed(graph, "imu", exact, 100)
    upward = [reading.linear_acceleration.z for reading in readings]
    turning = [reading.angular_velocity.z for reading in readings]
    imu = SENSORS["imu"]
    assert np.mean(upward) == pytest.approx(9.81, abs=5 * imu.acceleration_bias)
    assert np.std(upward) == pytest.approx(imu.acceleration_noise, rel=0.25)
    assert np.std(turning) == pytest.approx(imu.gyro_noise, rel=0.25)
    variance = imu.gyro_noise**2 + imu.gyro_bias**2
    assert readings[0].angular_velocity_covariance == pytest.approx(np.eye(3).ravel() * variance)


def test_gnss_noise_is_in_metres_not_degrees(graph):
    fixes = relayed(graph, "gnss", NavSatFix(latitude=60.0, longitude=-4.49, altitude=50.0), 10)
    north = [(fix.latitude - 60.0) * METRES_A_DEGREE for fix in fixes]
    east = [(fix.longitude + 4.49) * METRES_A_DEGREE * math.cos(math.pi / 3) for fix in fixes]
    up = [fix.altitude - 50.0 for fix in fixes]
    gnss = SENSORS["gnss"]
    stated = [gnss.horizontal_noise, gnss.horizontal_noise, gnss.vertical_noise]
    assert np.sqrt(np.mean(np.square([east, north, up]), axis=1)) == pytest.approx(stated, rel=0.25)
    assert np.sqrt(fixes[0].position_covariance[::4]) == pytest.approx(stated)
    assert fixes[0].position_covariance_type == NavSatFix.COVARIANCE_TYPE_DIAGONAL_KNOWN


def test_with_every_sensor_off_it_waits_and_ends_cleanly(graph, tmp_path):
    vehicle = tmp_path / "bare.yaml"
    vehicle.write_text("sensors: {imu: {enabled: false}, gnss: {enabled: false}}")
    process = graph.start("sensors:main", vehicle=vehicle)
    graph.until(lambda: ("sensors", graph.namespace) in graph.node.get_node_names_and_namespaces())
    graph.spin(1.0)
    assert process.poll() is None
    process.terminate()
    assert process.wait(30) == 0


def test_in_an_outage_gnss_says_that_it_has_no_fix(graph):
    fixes = relayed(graph, "gnss", fix := NavSatFix(latitude=60.0), 10)
    exact, outage = (
        graph.publisher(NavSatFix, "_plant/sensors/gnss"),
        graph.publisher(Bool, "gnss/outage"),
    )

    def send():
        fix.header.stamp.sec += 1
        exact.publish(fix)

    for is_out in (True, False):
        outage.publish(Bool(data=is_out))
        graph.until(lambda is_out=is_out: math.isnan(fixes[-1].latitude) == is_out, send)
        assert fixes[-1].status.status == (-1 if is_out else 0)
