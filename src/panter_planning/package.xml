<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>panter_planning</name>
  <version>1.2.0</version>
  <description>Mobility maps and route planning for Panter.</description>
  <maintainer email="maintainers@example.org">Panter simulator maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>description_pkg</exec_depend>
  <exec_depend>panter_common</exec_depend>
  <exec_depend>panter_worlds</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
