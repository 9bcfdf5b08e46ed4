<?xml version="1.0"?>
<package format="3">
  <name>panter_dynamics</name>
  <version>1.2.0</version>
  <description>Panter's force laws, its driver and its fast engine. They need no Gazebo.</description>
  <maintainer email="maintainers@example.org">Panter simulator maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <build_depend>pybind11-dev</build_depend>
  <build_depend>python3-dev</build_depend>
  <depend>eigen</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
