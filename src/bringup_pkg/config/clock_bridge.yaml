# This is Gazebo's clock, except that it never goes back.
- ros_topic_name: /clock
  gz_topic_name: /panter/clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS

# These carry the simulation_interfaces services. simulation_control.cc describes the messages.
- ros_topic_name: /_plant/control/requests
  gz_topic_name: /panter/control/requests
  ros_type_name: std_msgs/msg/String
  gz_type_name: gz.msgs.StringMsg
  direction: ROS_TO_GZ

- ros_topic_name: /_plant/control/replies
  gz_topic_name: /panter/control/replies
  ros_type_name: std_msgs/msg/String
  gz_type_name: gz.msgs.StringMsg
  direction: GZ_TO_ROS

- ros_topic_name: /_plant/control/gazebo_resets
  gz_topic_name: /panter/control/gazebo_resets
  ros_type_name: std_msgs/msg/String
  gz_type_name: gz.msgs.StringMsg
  direction: GZ_TO_ROS
