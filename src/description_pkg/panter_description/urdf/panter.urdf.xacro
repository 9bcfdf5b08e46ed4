<?xml version="1.0"?>
<!-- The vehicle's URDF. export/urdf.py expands this file. It writes the vehicle's values (v) and
     the run's settings (run) to a YAML file, whose path is the argument "inputs". -->
<robot name="panter" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="inputs" default=""/>
  <xacro:property name="inputs" value="${xacro.load_yaml(xacro.arg('inputs'))}" lazy_eval="false"/>
  <xacro:property name="v" value="${inputs.vehicle}" lazy_eval="false"/>
  <xacro:property name="run" value="${inputs.run}" lazy_eval="false"/>

  <xacro:include filename="inertia.xacro"/>
  <xacro:include filename="chassis.xacro"/>
  <xacro:include filename="corner.xacro"/>
  <xacro:if value="${run.visuals}">
    <xacro:include filename="visuals.xacro"/>
  </xacro:if>

  <xacro:chassis/>
  <xacro:corner c="${v.corners[0]}"/>
  <xacro:corner c="${v.corners[1]}"/>
  <xacro:corner c="${v.corners[2]}"/>
  <xacro:corner c="${v.corners[3]}"/>

  <xacro:if value="${run.visuals or run.mode is not None}">
    <xacro:include filename="sensors.xacro"/>
  </xacro:if>
  <xacro:if value="${run.mode is not None}">
    <xacro:include filename="ros.xacro"/>
  </xacro:if>
</robot>
