<?xml version="1.0"?>
<package format="3">
  <name>panter_gazebo</name>
  <version>1.2.0</version>
  <description>The Gazebo systems: Panter's forces on its model, and the world's pace.</description>
  <maintainer email="maintainers@example.org">Panter simulator maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <build_depend>eigen</build_depend>
  <build_depend>panter_dynamics</build_depend>
  <depend condition="$ROS_DISTRO == humble">ignition-gazebo6</depend>
  <depend condition="$ROS_DISTRO == humble">ignition-math6-eigen3</depend>
  <depend condition="$ROS_DISTRO == humble">ignition-plugin</depend>
  <exec_depend condition="$ROS_DISTRO == humble">ignition-gazebo6-plugins</exec_depend>
  <depend condition="$ROS_DISTRO == jazzy">gz_math_vendor</depend>
  <depend condition="$ROS_DISTRO == jazzy">gz_plugin_vendor</depend>
  <depend condition="$ROS_DISTRO == jazzy">gz_sim_vendor</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
