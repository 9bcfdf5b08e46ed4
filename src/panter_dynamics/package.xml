<?xml version="1.0"?>
<package format="3">
  <name>panter_dynamics</name>
  <version>1.1.0</version>
  <description>Panter's force laws: tyres, springs, motors, brakes and battery. They know no engine.</description>
  <maintainer email="maintainers@example.org">Panter simulator maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <depend>eigen</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
