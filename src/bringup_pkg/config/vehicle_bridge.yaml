# The launch fills in $$model, and adds an entry for each wheel's and each sensor's topic.
# ROS names are relative to the vehicle's namespace. Those under _plant are private.
- ros_topic_name: _plant/brake
  gz_topic_name: /model/$model/brake
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ

- ros_topic_name: _plant/cmd_vel
  gz_topic_name: /model/$model/cmd_vel
  ros_type_name: geometry_msgs/msg/Twist
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ

# panter_gazebo's wheel_speed_loops.hh describes this text.
- ros_topic_name: _plant/wheel_speeds
  gz_topic_name: /model/$model/wheel_speeds
  ros_type_name: std_msgs/msg/String
  gz_type_name: gz.msgs.StringMsg
  direction: ROS_TO_GZ

- ros_topic_name: _plant/course
  gz_topic_name: /model/$model/course
  ros_type_name: geometry_msgs/msg/Twist
  gz_type_name: gz.msgs.Twist
  direction: GZ_TO_ROS

- ros_topic_name: ground_truth/odom
  gz_topic_name: /model/$model/ground_truth
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS

- ros_topic_name: joint_states
  gz_topic_name: /model/$model/joint_states
  ros_type_name: sensor_msgs/msg/JointState
  gz_type_name: gz.msgs.Model
  direction: GZ_TO_ROS

- ros_topic_name: _plant/battery
  gz_topic_name: /model/$model/battery
  ros_type_name: sensor_msgs/msg/BatteryState
  gz_type_name: gz.msgs.BatteryState
  direction: GZ_TO_ROS

# The bridge cannot carry an array, so the four temperatures travel in a quaternion.
- ros_topic_name: _plant/motor_temperatures
  gz_topic_name: /model/$model/motor_temperatures
  ros_type_name: geometry_msgs/msg/Quaternion
  gz_type_name: gz.msgs.Quaternion
  direction: GZ_TO_ROS
