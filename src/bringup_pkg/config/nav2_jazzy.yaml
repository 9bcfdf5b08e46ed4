# The parameters of Nav2 that are particular to Jazzy. nav2.yaml has the rest.
/**/planner_server:
  ros__parameters:
    GridBased: {plugin: "nav2_smac_planner::SmacPlannerHybrid"}

/**/controller_server:
  ros__parameters:
    # The controller never moves on to the last pose within this distance. If that were the second
    # pose, the vehicle would drive back and forth at the start of its path for ever.
    FollowPath: {max_robot_pose_search_dist: $search_distance_of_three_poses}

/**/behavior_server:
  ros__parameters:
    # This must be the frame of the local costmap.
    local_frame: map
    backup: {plugin: "nav2_behaviors::BackUp"}
    wait: {plugin: "nav2_behaviors::Wait"}
