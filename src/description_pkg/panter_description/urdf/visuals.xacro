<?xml version="1.0"?>
<!-- panter_description.bodywork draws the meshes from the vehicle's values and lists them in
     run.parts: one a colour, because a URDF visual has a single colour. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="painted" params="piece index:=0">
    <xacro:if value="${index &lt; len(run.parts[piece])}">
      <xacro:property name="part" value="${run.parts[piece][index]}"/>
      <visual name="${piece}_${part['colour']}">
        <geometry><mesh filename="${part['uri']}"/></geometry>
        <material name="${part['colour']}"><color rgba="${part['rgba']}"/></material>
      </visual>
      <xacro:painted piece="${piece}" index="${index + 1}"/>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="chassis_visuals">
    <xacro:painted piece="chassis"/>
  </xacro:macro>
  <xacro:macro name="strut_visuals" params="axle side">
    <xacro:painted piece="${axle}_${'left' if side > 0 else 'right'}_strut"/>
  </xacro:macro>
  <xacro:macro name="knuckle_visuals" params="axle side">
    <xacro:painted piece="${axle}_${'left' if side > 0 else 'right'}_knuckle"/>
  </xacro:macro>
  <xacro:macro name="wheel_visuals" params="axle side">
    <xacro:painted piece="${axle}_${'left' if side > 0 else 'right'}_wheel"/>
  </xacro:macro>
</robot>
