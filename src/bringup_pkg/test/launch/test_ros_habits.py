"""What ROS engineers expect of any node: parameters, and commands of either reliability."""

import subprocess
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import ListParameters
from rclpy.qos import qos_profile_sensor_data
from rig import PATIENCE, twist
from std_msgs.msg import Float64

from panter_common.gazebo import GAZEBO


def ros2_param(*words):
    command = ["ros2", "param", *words, "--no-daemon", "--spin-time", "2"]
    # On a busy machine, the command may not discover the node in that time.
    for _ in range(20):
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        if "Node not found" not in done.stderr:
            break
    return done.stdout + done.stderr


def test_ros2_param_reads_every_node_and_says_why_it_cannot_set(start, watch):
    start("velocity", command_timeout=0.7).ready()
    probe = watch()
    for node, name in (("drive", "mode"), ("sensors", "seed"), ("simulation", "spawn_command")):
        assert name in probe.call(ListParameters, f"/{node}/list_parameters").result.names
    assert "0.7" in ros2_param("get", "/drive", "command_timeout")
    assert "read-only" in ros2_param("set", "/drive", "command_timeout", "2.0")


def test_no_process_receives_through_shared_memory(start):
    launch = start("velocity", {"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp"}).ready()
    # Fast DDS maps a file with this name for each port that it opens in shared memory.
    for name in (" ".join(GAZEBO.command[:2]), "parameter_bridge", "robot_state_publisher"):
        mapped = Path(f"/proc/{launch.find(name).pid}/maps").read_text()
        assert "libfastrtps" in mapped and "/dev/shm/fastrtps_port" not in mapped


@pytest.mark.parametrize("timeout", [0.5, 0])
def test_best_effort_publishers_drive_and_brake_it(start, watch, timeout):
    start("velocity", command_timeout=timeout).ready()
    probe = watch()
    probe.advertise(Twist, "cmd_vel", qos_profile_sensor_data)
    probe.advertise(Float64, "brake", qos_profile_sensor_data)
    probe.until(lambda: probe.speed > 1.5, {"cmd_vel": twist(2)})
    probe.run(3.0, {"cmd_vel": twist(2), "brake": Float64(data=1.0)})
    assert abs(probe.speed) < 0.01
