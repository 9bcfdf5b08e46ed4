<?xml version="1.0"?>
<!-- The controllers and sensors that the vehicle has under ROS. bringup_pkg sets the members of
     run that are used here. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- Effort is not a state: gz_ros2_control would report zero, or the motor plus the brake.
       Our Gazebo system publishes the public joint states, which have the motors' torques. -->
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
    <hardware><plugin>gz_ros2_control/GazeboSimSystem</plugin></hardware>
    <xacro:corner_joints c="${v.corners[0]}"/>
    <xacro:corner_joints c="${v.corners[1]}"/>
    <xacro:corner_joints c="${v.corners[2]}"/>
    <xacro:corner_joints c="${v.corners[3]}"/>
  </ros2_control>

  <gazebo>
    <!-- Gazebo uses one vehicle's file and remappings for all, so all must have the same. -->
    <plugin filename="gz_ros2_control-system" name="gz_ros2_control::GazeboSimROS2ControlPlugin">
      <parameters>${run.controllers}</parameters>
      <ros>
        <xacro:if value="${run.namespace != ''}"><namespace>/${run.namespace}</namespace></xacro:if>
        <remapping>effort_controller/commands:=_plant/efforts</remapping>
        <remapping>steering_controller/commands:=_plant/steering</remapping>
        <remapping>joint_states:=_plant/joint_states</remapping>
      </ros>
    </plugin>

    <xacro:if value="${run.mode == 'ideal'}">
      <plugin filename="${run.ackermann_system.filename}" name="${run.ackermann_system.name}">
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
        <!-- The plugin's smallest turning radius is the wheelbase / sin(steering_limit). -->
        <xacro:property name="turning_radius"
          value="${v.geometry.wheelbase / tan(v.steering.max_angle) + v.geometry.kingpin_width / 2}"/>
        <steering_limit>${asin(min(v.geometry.wheelbase / turning_radius, 1))}</steering_limit>
      </plugin>
    </xacro:if>
  </gazebo>

  <!-- As in the thesis, each wheel's sensor measures in the frame that spins with the wheel. Our
       Gazebo system passes the readings on to the public topic, at a steady rate. -->
  <xacro:macro name="force_torque" params="link">
    <gazebo reference="${link}_joint">
      <sensor name="force_torque_sensor" type="force_torque">
        <always_on>true</always_on>
        <update_rate>100</update_rate>
        <topic>${run.sensor_prefix}/${link}_joint</topic>
        <force_torque>
          <frame>child</frame>
          <measure_direction>child_to_parent</measure_direction>
        </force_torque>
      </sensor>
    </gazebo>
  </xacro:macro>

  <xacro:force_torque link="${v.corners[0].wheel_link}"/>
  <xacro:force_torque link="${v.corners[1].wheel_link}"/>
  <xacro:force_torque link="${v.corners[2].wheel_link}"/>
  <xacro:force_torque link="${v.corners[3].wheel_link}"/>
</robot>
