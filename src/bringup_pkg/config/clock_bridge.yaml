# This is Gazebo's clock, except that it never goes back.
- ros_topic_name: /clock
  gz_topic_name: /panter/clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: ignition.msgs.Clock
  direction: GZ_TO_ROS

# For the simulation_interfaces services. panter_gazebo's director.cc has the words.
- ros_topic_name: /_plant/director/requests
  gz_topic_name: /panter/director/requests
  ros_type_name: std_msgs/msg/String
  gz_type_name: ignition.msgs.StringMsg
  direction: ROS_TO_GZ

- ros_topic_name: /_plant/director/replies
  gz_topic_name: /panter/director/replies
  ros_type_name: std_msgs/msg/String
  gz_type_name: ignition.msgs.StringMsg
  direction: GZ_TO_ROS

- ros_topic_name: /_plant/director/rewinds
  gz_topic_name: /panter/director/rewinds
  ros_type_name: std_msgs/msg/String
  gz_type_name: ignition.msgs.StringMsg
  direction: GZ_TO_ROS
