<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="inertial" params="mass at:='0 0 0' xx yy zz">
    <inertial>
      <origin xyz="${at}"/>
      <mass value="${mass}"/>
      <inertia ixx="${xx}" iyy="${yy}" izz="${zz}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <xacro:macro name="prism_inertial" params="mass at:='0 0 0' x y z">
    <xacro:inertial mass="${mass}" at="${at}" xx="${mass * (y*y + z*z) / 12}"
      yy="${mass * (x*x + z*z) / 12}" zz="${mass * (x*x + y*y) / 12}"/>
  </xacro:macro>

  <!-- A link on a fixed joint, which Gazebo merges into its parent. -->
  <xacro:macro name="fixed_joint" params="parent child at:='0 0 0'">
    <joint name="${child}_joint" type="fixed">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${at}"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="point_mass" params="name parent mass p">
    <link name="${name}"><xacro:inertial mass="${mass}" xx="0" yy="0" zz="0"/></link>
    <xacro:fixed_joint parent="${parent}" child="${name}" at="${p[0]} ${p[1]} ${p[2]}"/>
  </xacro:macro>
</robot>
