<?xml version="1.0"?>
<!-- panter_description.bodywork draws the meshes from the vehicle's values and lists them in
     run.parts. There is a mesh for each colour, because a URDF visual has only one. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="part_visuals" params="piece index:=0">
    <xacro:if value="${index &lt; len(run.parts[piece])}">
      <xacro:property name="part" value="${run.parts[piece][index]}"/>
      <visual name="${piece}_${part['colour']}">
        <geometry><mesh filename="${part['uri']}"/></geometry>
        <material name="${part['colour']}"><color rgba="${part['rgba']}"/></material>
      </visual>
      <xacro:part_visuals piece="${piece}" index="${index + 1}"/>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="chassis_visuals">
    <xacro:part_visuals piece="chassis"/>
  </xacro:macro>
  <xacro:macro name="strut_visuals" params="axle side">
    <xacro:part_visuals piece="${axle}_${'left' if side > 0 else 'right'}_strut"/>
  </xacro:macro>
  <xacro:macro name="knuckle_visuals" params="axle side">
    <xacro:part_visuals piece="${axle}_${'left' if side > 0 else 'right'}_knuckle"/>
  </xacro:macro>
  <xacro:macro name="wheel_visuals" params="axle side">
    <xacro:part_visuals piece="${axle}_${'left' if side > 0 else 'right'}_wheel"/>
  </xacro:macro>
</robot>
