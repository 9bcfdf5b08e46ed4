<?xml version="1.0"?>
<!-- What ROS adds to the vehicle. panter_description.launching.files sets these members of run. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- No effort states: gz_ros2_control would report zeros, or the request, and not the torque. -->
  <xacro:macro name="controlled_joint" params="name command:=none">
    <joint name="${name}">
      <xacro:if value="${command != 'none' and run.mode != 'ideal'}">
        <command_interface name="${command}"/>
      </xacro:if>
      <state_interface name="position"/>
      <state_interface name="velocity"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="corner_joints" params="c">
    <xacro:controlled_joint name="${c.wheel_link}_joint" command="effort"/>
    <xacro:controlled_joint name="${c.strut_joint}"/>
    <xacro:if value="${c.axle == 'front'}">
      <xacro:controlled_joint name="${c.knuckle_link}_joint" command="position"/>
    </xacro:if>
  </xacro:macro>

  <ros2_control name="panter" type="system">
    <hardware><plugin>${run.control.hardware}</plugin></hardware>
    <xacro:corner_joints c="${v.corners[0]}"/>
    <xacro:corner_joints c="${v.corners[1]}"/>
    <xacro:corner_joints c="${v.corners[2]}"/>
    <xacro:corner_joints c="${v.corners[3]}"/>
  </ros2_control>

  <gazebo>
    <!-- Only the first vehicle's file and remappings are read, so they are alike for all. -->
    <plugin filename="${run.control.library}" name="${run.control.plugin}">
      <parameters>${run.controllers}</parameters>
      <ros>
        <xacro:if value="${run.namespace != ''}"><namespace>/${run.namespace}</namespace></xacro:if>
        <remapping>effort_controller/commands:=_plant/efforts</remapping>
        <remapping>steering_controller/commands:=_plant/steering</remapping>
      </ros>
    </plugin>

    <xacro:if value="${run.mode == 'ideal'}">
      <plugin filename="ignition-gazebo-ackermann-steering-system"
        name="ignition::gazebo::systems::AckermannSteering">
        <left_joint>${v.corners[2].wheel_link}_joint</left_joint>
        <left_joint>${v.corners[0].wheel_link}_joint</left_joint>
        <right_joint>${v.corners[3].wheel_link}_joint</right_joint>
        <right_joint>${v.corners[1].wheel_link}_joint</right_joint>
        <left_steering_joint>${v.corners[0].knuckle_link}_joint</left_steering_joint>
        <right_steering_joint>${v.corners[1].knuckle_link}_joint</right_steering_joint>
        <wheel_base>${v.geometry.wheelbase}</wheel_base>
        <wheel_separation>${v.geometry.track}</wheel_separation>
        <kingpin_width>${v.geometry.kingpin_width}</kingpin_width>
        <wheel_radius>${v.rolling_radius}</wheel_radius>
        <!-- The plugin takes its tightest radius to be the wheelbase over the sine of this. -->
        <xacro:property name="tightest"
          value="${v.geometry.wheelbase / tan(v.steering.max_angle) + v.geometry.kingpin_width / 2}"/>
        <steering_limit>${asin(min(v.geometry.wheelbase / tightest, 1))}</steering_limit>
      </plugin>
    </xacro:if>
  </gazebo>

  <xacro:macro name="force_torque" params="name frame topic link">
    <sensor name="${name}" type="force_torque">
      <always_on>true</always_on>
      <update_rate>100</update_rate>
      <topic>/model/${run.model}/${topic}</topic>
      <ignition_frame_id>${run.frame_prefix}${link}</ignition_frame_id>
      <force_torque>
        <frame>${frame}</frame>
        <measure_direction>child_to_parent</measure_direction>
      </force_torque>
    </sensor>
  </xacro:macro>

  <!-- The child's frame spins with the wheel. The parent's has the axes of the hub frame. -->
  <xacro:macro name="wheel_sensors" params="c">
    <gazebo reference="${c.wheel_link}_joint">
      <xacro:force_torque name="force_torque_sensor" frame="child" link="${c.wheel_link}"
        topic="${c.wheel_link}_joint/sensor/force_torque_sensor/force_torque"/>
      <xacro:force_torque name="hub_sensor" frame="parent" link="${c.hub_link}"
        topic="wheels/${c.name}/wrench"/>
    </gazebo>
  </xacro:macro>

  <xacro:wheel_sensors c="${v.corners[0]}"/>
  <xacro:wheel_sensors c="${v.corners[1]}"/>
  <xacro:wheel_sensors c="${v.corners[2]}"/>
  <xacro:wheel_sensors c="${v.corners[3]}"/>
</robot>
