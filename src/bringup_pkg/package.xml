<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>bringup_pkg</name>
  <version>1.2.0</version>
  <description>Launch files that run Panter in Gazebo.</description>
  <maintainer email="maintainers@example.org">Panter simulator maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>control_pkg</exec_depend>
  <exec_depend>controller_manager</exec_depend>
  <exec_depend>description_pkg</exec_depend>
  <exec_depend>forward_command_controller</exec_depend>
  <exec_depend>gz_ros2_control</exec_depend>
  <exec_depend condition="$ROS_DISTRO == jazzy">gz_tools_vendor</exec_depend>
  <exec_depend condition="$ROS_DISTRO == humble">ignition-tools</exec_depend>
  <exec_depend>joint_state_broadcaster</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>panter_common</exec_depend>
  <exec_depend>panter_gazebo</exec_depend>
  <exec_depend>panter_network</exec_depend>
  <exec_depend>panter_planning</exec_depend>
  <exec_depend>panter_worlds</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>ros_gz_bridge</exec_depend>
  <exec_depend>ros_gz_sim</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>rviz_imu_plugin</exec_depend>
  <exec_depend>tf2_ros</exec_depend>
  <exec_depend>util-linux</exec_depend>
  <exec_depend>xdotool</exec_depend>
  <exec_depend>xterm</exec_depend>

  <test_depend>ackermann_msgs</test_depend>
  <test_depend>diagnostic_msgs</test_depend>
  <test_depend>geometry_msgs</test_depend>
  <test_depend>imagemagick</test_depend>
  <test_depend>iproute2</test_depend>
  <test_depend>launch_testing</test_depend>
  <test_depend>launch_testing_ros</test_depend>
  <!-- For the locale sources that it brings. -->
  <test_depend>language-pack-en</test_depend>
  <test_depend>nav_msgs</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pyproj</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-scipy</test_depend>
  <test_depend>rclpy</test_depend>
  <test_depend>ros2bag</test_depend>
  <test_depend>ros2param</test_depend>
  <test_depend>ros2pkg</test_depend>
  <test_depend>rosbag2_interfaces</test_depend>
  <test_depend>rosbag2_storage_mcap</test_depend>
  <test_depend>rosgraph_msgs</test_depend>
  <test_depend>sensor_msgs</test_depend>
  <test_depend>simulation_interfaces</test_depend>
  <test_depend>std_msgs</test_depend>
  <test_depend>tf2_msgs</test_depend>
  <test_depend>tf2_ros_py</test_depend>
  <test_depend>xvfb</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
