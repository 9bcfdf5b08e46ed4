"""Converts a lidar's point cloud into a laser scan that holds only the obstacles."""

import array
import math

import numpy as np
from sensor_msgs.msg import LaserScan, PointCloud2

from panter_control.nodes.process import NodeProcess
from panter_description.components.sensors import Lidar
from panter_description.vehicle import Vehicle
from panter_planning.mobility.laser_scan import obstacle_ranges


class ScanPublisher:
    def __init__(self, process: NodeProcess, vehicle: Vehicle, name: str, lidar: Lidar) -> None:
        self._vehicle, self._lidar = vehicle, lidar
        self.up = np.array([0.0, 0.0, 1.0])
        """The upward direction in the vehicle's axes. With no IMU, the vehicle counts as level."""
        prefix = "" if name == "lidar" else f"{name}/"
        self._publisher = process.node.create_publisher(LaserScan, f"{prefix}scan", 10)
        process.node.create_subscription(PointCloud2, f"{prefix}points", self._on_cloud, 1)

    def _on_cloud(self, cloud: PointCloud2) -> None:
        lidar, increment = self._lidar, math.tau / cloud.width
        points = np.frombuffer(cloud.data, np.float32).reshape(cloud.height, cloud.width, -1)
        ranges = obstacle_ranges(points[..., :3], lidar, self._vehicle, self.up)
        scan = LaserScan(header=cloud.header, scan_time=1 / lidar.rate)
        scan.angle_min, scan.angle_increment, scan.angle_max = (
            -math.pi,
            increment,
            math.pi - increment,
        )
        # The scan holds horizontal distances, which are shorter than those along a tilted beam.
        scan.range_min = lidar.min_range * math.cos(lidar.vertical_fov / 2)
        scan.range_max = lidar.max_range
        scan.ranges = array.array("f", ranges.tolist())
        self._publisher.publish(scan)
