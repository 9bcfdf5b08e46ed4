<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- Corner c has a vertical strut, a knuckle that steers at the front, and a wheel. The springs,
       dampers, motors and brakes are forces of the Gazebo system, not properties of the joints. -->
  <xacro:macro name="corner" params="c">
    <xacro:property name="kingpin" value="${c.knuckle.position}"/>
    <xacro:property name="outer" value="${c.outer_links.position}"/>
    <xacro:property name="offset" value="0 ${c.wheel.position[1] - kingpin[1]} 0"/>
    <xacro:property name="r" value="${v.wheels.radius}"/>

    <xacro:point_mass name="${c.name}_mount" parent="CH" mass="${c.inner_links.mass}"
      position="${c.inner_links.position}"/>

    <joint name="${c.strut_joint}" type="prismatic">
      <parent link="CH"/>
      <child link="${c.name}_strut"/>
      <origin xyz="${kingpin[0]} ${kingpin[1]} ${kingpin[2]}"/>
      <axis xyz="0 0 1"/>
      <!-- URDF requires effort and velocity limits. These are too high to have any effect. -->
      <limit lower="${-c.strut.travel}" upper="${c.strut.travel}" effort="1e9" velocity="1e9"/>
    </joint>
    <link name="${c.name}_strut">
      <xacro:inertial mass="${c.outer_links.mass}"
        at="${outer[0] - kingpin[0]} ${outer[1] - kingpin[1]} ${outer[2] - kingpin[2]}"
        moments="${c.links_inertia}"/>
      <xacro:if value="${run.visuals}">
        <xacro:strut_visuals axle="${c.axle}" side="${c.side}"/>
      </xacro:if>
    </link>

    <xacro:if value="${c.axle == 'front'}">
      <joint name="${c.knuckle_link}_joint" type="revolute">
        <parent link="${c.name}_strut"/>
        <child link="${c.knuckle_link}"/>
        <axis xyz="0 0 1"/>
        <!-- DART would enforce a velocity limit with unlimited torque, so our Gazebo system
             limits the steering rate instead. -->
        <limit lower="${-v.steering.max_angle}" upper="${v.steering.max_angle}"
          effort="${v.steering.max_torque}" velocity="1e9"/>
      </joint>
    </xacro:if>
    <xacro:unless value="${c.axle == 'front'}">
      <xacro:fixed_joint parent="${c.name}_strut" child="${c.knuckle_link}"/>
    </xacro:unless>
    <link name="${c.knuckle_link}">
      <xacro:inertial mass="${c.knuckle.mass}" moments="${c.knuckle_inertia}"/>
      <xacro:if value="${run.visuals}">
        <xacro:knuckle_visuals axle="${c.axle}" side="${c.side}"/>
      </xacro:if>
    </link>

    <link name="${c.hub_link}"/>
    <xacro:fixed_joint parent="${c.knuckle_link}" child="${c.hub_link}" at="${offset}"/>

    <joint name="${c.wheel_link}_joint" type="continuous">
      <parent link="${c.knuckle_link}"/>
      <child link="${c.wheel_link}"/>
      <origin xyz="${offset}"/>
      <axis xyz="0 1 0"/>
    </joint>
    <link name="${c.wheel_link}">
      <xacro:inertial mass="${c.wheel.mass}" moments="${c.wheel_inertia}"/>
      <collision name="${c.wheel_link}_tyre">
        <origin rpy="${pi / 2} 0 0"/>
        <geometry>
          <!-- A cylinder vibrates on a mesh, so a shape that carries the load is a sphere. -->
          <xacro:if value="${v.tyres.model == 'contact'}"><sphere radius="${r}"/></xacro:if>
          <xacro:unless value="${v.tyres.model == 'contact'}">
            <cylinder radius="${r}" length="${c.width}"/>
          </xacro:unless>
        </geometry>
      </collision>
      <xacro:if value="${run.visuals}">
        <xacro:wheel_visuals axle="${c.axle}" side="${c.side}"/>
      </xacro:if>
    </link>
    <gazebo reference="${c.wheel_link}">
      <collision>
        <surface>
          <contact><collide_bitmask>${run.collision_mask}</collide_bitmask></contact>
          <friction>
            <!-- DART's friction limit is a pyramid and not a cone. fdir1 fixes one of its axes to
                 the axle, so that the grip is the same at every heading. -->
            <ode><mu>${run.friction}</mu><mu2>${run.friction}</mu2><fdir1>0 0 1</fdir1></ode>
          </friction>
        </surface>
      </collision>
    </gazebo>
  </xacro:macro>
</robot>
