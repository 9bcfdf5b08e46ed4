<?xml version="1.0"?>
<!-- Each sensor s of the vehicle file gets a frame, a housing and, under ROS, a Gazebo sensor.
     The IMU and GNSS have no noise here: the sensors node adds their noise and covariances. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="sensor_frame" params="name s">
    <link name="${name}_link">
      <xacro:if value="${run.visuals}">
        <visual>
          <xacro:if value="${s.type == 'imu'}">
            <geometry><box size="0.06 0.06 0.03"/></geometry>
          </xacro:if>
          <xacro:if value="${s.type == 'gnss'}">
            <origin xyz="0 0 -0.025"/>
            <geometry><cylinder radius="0.07" length="0.05"/></geometry>
          </xacro:if>
          <xacro:if value="${s.type == 'lidar'}">
            <geometry><cylinder radius="0.052" length="0.08"/></geometry>
          </xacro:if>
          <xacro:if value="${s.type == 'camera'}">
            <origin xyz="-0.03 0 0"/>
            <geometry><box size="0.06 0.12 0.05"/></geometry>
          </xacro:if>
          <material name="sensor"><color rgba="0.85 0.85 0.82 1"/></material>
        </visual>
        <xacro:if value="${s.type == 'lidar'}">
          <visual>
            <origin xyz="0 0 -0.13"/>
            <geometry><cylinder radius="0.02" length="0.18"/></geometry>
            <material name="sensor"><color rgba="0.85 0.85 0.82 1"/></material>
          </visual>
        </xacro:if>
      </xacro:if>
    </link>
    <joint name="${name}_link_joint" type="fixed">
      <parent link="CH"/>
      <child link="${name}_link"/>
      <origin xyz="${s.position[0]} ${s.position[1]} ${s.position[2]}"
        rpy="${s.rpy[0]} ${s.rpy[1]} ${s.rpy[2]}"/>
    </joint>
    <xacro:if value="${s.type == 'camera'}">
      <link name="${name}_optical_frame"/>
      <joint name="${name}_optical_frame_joint" type="fixed">
        <parent link="${name}_link"/>
        <child link="${name}_optical_frame"/>
        <origin rpy="${-pi / 2} 0 ${-pi / 2}"/>
      </joint>
    </xacro:if>
  </xacro:macro>

  <xacro:macro name="gazebo_sensor" params="name s feed">
    <gazebo reference="${name}_link">
      <sensor name="${name}" type="${feed.gazebo_type}">
        <always_on>true</always_on>
        <update_rate>${s.rate}</update_rate>
        <topic>${feed.gazebo_topic}</topic>
        <gz_frame_id>${feed.frame}</gz_frame_id>
        <xacro:if value="${s.type == 'imu'}">
          <imu>
            <orientation_reference_frame><localization>ENU</localization></orientation_reference_frame>
          </imu>
        </xacro:if>
        <xacro:if value="${s.type == 'lidar'}">
          <lidar>
            <scan>
              <horizontal>
                <samples>${s.columns}</samples>
                <min_angle>${-pi}</min_angle>
                <max_angle>${pi - 2 * pi / s.columns}</max_angle>
              </horizontal>
              <vertical>
                <samples>${s.rows}</samples>
                <min_angle>${-s.vertical_fov / 2 if s.rows > 1 else 0}</min_angle>
                <max_angle>${s.vertical_fov / 2 if s.rows > 1 else 0}</max_angle>
              </vertical>
            </scan>
            <range><min>${s.min_range}</min><max>${s.max_range}</max></range>
            <noise><type>gaussian</type><mean>0</mean><stddev>${s.noise}</stddev></noise>
          </lidar>
        </xacro:if>
        <xacro:if value="${s.type == 'camera'}">
          <camera>
            <horizontal_fov>${s.horizontal_fov}</horizontal_fov>
            <image><width>${s.width}</width><height>${s.height}</height><format>R8G8B8</format></image>
            <clip><near>0.1</near><far>1000</far></clip>
            <noise><type>gaussian</type><mean>0</mean><stddev>${s.noise}</stddev></noise>
            <optical_frame_id>${feed.frame}</optical_frame_id>
          </camera>
        </xacro:if>
      </sensor>
    </gazebo>
    <xacro:if value="${s.type in ('lidar', 'camera')}">
      <gazebo>
        <plugin filename="panter_first_frame" name="panter::FirstFrame">
          <sensor_topic>${feed.gazebo_topic}</sensor_topic>
          <frames_topic>${feed.bridge[0]['gz_topic_name']}</frames_topic>
          <rate>${s.rate}</rate>
        </plugin>
      </gazebo>
    </xacro:if>
  </xacro:macro>

  <!-- xacro has no loops, so this macro calls itself for the rest of the names. -->
  <xacro:macro name="sensors" params="names">
    <xacro:if value="${len(names) > 0}">
      <xacro:property name="name" value="${names[0]}"/>
      <xacro:if value="${v.sensors[names[0]].enabled}">
        <xacro:sensor_frame name="${name}" s="${v.sensors[names[0]]}"/>
      </xacro:if>
      <xacro:if value="${names[0] in run.get('feeds', [])}">
        <xacro:gazebo_sensor name="${name}" s="${v.sensors[names[0]]}" feed="${run.feeds[names[0]]}"/>
      </xacro:if>
      <xacro:sensors names="${names[1:]}"/>
    </xacro:if>
  </xacro:macro>

  <xacro:sensors names="${list(v.sensors)}"/>
</robot>
