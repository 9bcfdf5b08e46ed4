<?xml version="1.0"?>
<package format="3">
  <name>panter_network</name>
  <version>1.2.0</version>
  <description>Keeps ROS and Gazebo traffic on this machine, unless PANTER_NETWORK is 1.</description>
  <maintainer email="maintainers@example.org">Panter simulator maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <exec_depend>panter_common</exec_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
