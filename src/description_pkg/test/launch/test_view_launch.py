import os
import time
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
import rclpy
import yaml
from ament_index_python.packages import get_package_share_path
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from launch import LaunchDescription
from panter_common.networking import environment
from panter_description.export.urdf import RVIZ


@pytest.mark.launch_test
def generate_test_description():
    os.environ.update(ROS_DOMAIN_ID=str(1 + os.getpid() % 50), DISPLAY="", PANTER_NETWORK="0")
    environment.configure()
    source = get_package_share_path("description_pkg") / "launch" / "view.launch.py"
    view = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(source)), launch_arguments=[("vehicle", "rescue")]
    )
    return LaunchDescription([view, ReadyToTest()])


class TestView(unittest.TestCase):
    def test_every_link_hangs_from_the_views_fixed_frame_and_every_mesh_exists(self):
        view = yaml.safe_load((RVIZ / "view.rviz").read_text())["Visualization Manager"]
        (model,) = (d for d in view["Displays"] if d["Class"].endswith("RobotModel"))
        rclpy.init(args=[])
        self.addCleanup(rclpy.shutdown)
        node = rclpy.create_node("probe")
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        descriptions, fixed, moving = [], [], []
        topic = model["Description Topic"]["Value"]
        node.create_subscription(String, topic, descriptions.append, latched)
        node.create_subscription(TFMessage, "/tf_static", fixed.append, latched)
        node.create_subscription(TFMessage, "/tf", moving.append, 10)
        deadline = time.monotonic() + 120
        while not (descriptions and fixed and moving):
            assert time.monotonic() < deadline
            rclpy.spin_once(node, timeout_sec=0.1)

        urdf = ET.fromstring(descriptions[0].data)
        links = {link.get("name") for link in urdf.iter("link")}
        children = {t.child_frame_id for message in fixed + moving for t in message.transforms}
        assert links - children == {view["Global Options"]["Fixed Frame"]}
        assert "lidar_link" in links
        meshes = [mesh.get("filename") for mesh in urdf.iter("mesh")]
        assert meshes and all(Path(uri.removeprefix("file://")).is_file() for uri in meshes)
