<?xml version="1.0"?>
<!-- The chassis, its collision boxes and the payload. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="box_collision" params="name size centre">
    <collision name="${name}">
      <origin xyz="${centre[0]} ${centre[1]} ${centre[2]}"/>
      <geometry><box size="${size[0]} ${size[1]} ${size[2]}"/></geometry>
    </collision>
  </xacro:macro>

  <!-- base_link is the middle of the rear axle. CH is the chassis, and has the CAD frame. -->
  <xacro:macro name="chassis">
    <link name="base_footprint"/>
    <link name="base_link"/>
    <xacro:fixed_joint parent="base_footprint" child="base_link"
      at="0 0 ${v.wheels.radius - v.footprint_height}"/>
    <xacro:fixed_joint parent="base_link" child="CH" at="0 0 ${-v.wheels.radius}"/>

    <xacro:property name="centre" value="${v.chassis_body.position}"/>
    <link name="CH">
      <xacro:inertial mass="${v.chassis.mass}" at="${centre[0]} ${centre[1]} ${centre[2]}"
        moments="${v.chassis.inertia}"/>
      <!-- Gazebo ignores a collision's friction unless its name contains its link's name. -->
      <xacro:box_collision name="CH_body" size="${v.chassis.size}" centre="${v.chassis.centre}"/>
      <xacro:box_collision name="CH_cage" size="${v.chassis.cage_size}"
        centre="${v.chassis.cage_centre}"/>
      <xacro:if value="${run.visuals}"><xacro:chassis_visuals/></xacro:if>
    </link>
    <gazebo reference="CH">
      <collision>
        <surface>
          <contact><collide_bitmask>${run.collision_mask}</collide_bitmask></contact>
          <friction>
            <ode><mu>${v.chassis.ground_friction}</mu><mu2>${v.chassis.ground_friction}</mu2></ode>
          </friction>
        </surface>
      </collision>
    </gazebo>

    <xacro:if value="${v.payload.mass > 0}">
      <xacro:point_mass name="payload" parent="CH" mass="${v.payload.mass}"
        position="${v.payload.position}"/>
    </xacro:if>
  </xacro:macro>
</robot>
