<?xml version="1.0"?>
<!-- Macros for masses and fixed joints. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="inertial" params="mass at:='0 0 0' moments">
    <inertial>
      <origin xyz="${at}"/>
      <mass value="${mass}"/>
      <inertia ixx="${moments[0]}" iyy="${moments[1]}" izz="${moments[2]}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <!-- Gazebo merges a link that is on a fixed joint into its parent. -->
  <xacro:macro name="fixed_joint" params="parent child at:='0 0 0'">
    <joint name="${child}_joint" type="fixed">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${at}"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="point_mass" params="name parent mass position">
    <link name="${name}"><xacro:inertial mass="${mass}" moments="${[0, 0, 0]}"/></link>
    <xacro:fixed_joint parent="${parent}" child="${name}"
      at="${position[0]} ${position[1]} ${position[2]}"/>
  </xacro:macro>
</robot>
