"""What a ROS launch reads, checks and writes before it starts any process."""
