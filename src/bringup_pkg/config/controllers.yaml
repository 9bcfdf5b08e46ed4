# Gazebo reads this file once, for its first vehicle, so it must fit every namespace and mode.
# The launch fills in $$names.
/**/controller_manager:
  ros__parameters:
    update_rate: 100
    use_sim_time: true
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    effort_controller:
      type: forward_command_controller/ForwardCommandController
    steering_controller:
      type: forward_command_controller/ForwardCommandController

/**/effort_controller:
  ros__parameters:
    joints: $wheel_joints
    interface_name: effort

/**/steering_controller:
  ros__parameters:
    joints: $steering_joints
    interface_name: position
