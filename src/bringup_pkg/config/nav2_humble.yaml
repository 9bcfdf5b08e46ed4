# The parameters of Nav2 that are particular to Humble. nav2.yaml has the rest.
/**/bt_navigator:
  ros__parameters:
    plugin_lib_names:
      - nav2_back_up_action_bt_node
      - nav2_compute_path_through_poses_action_bt_node
      - nav2_compute_path_to_pose_action_bt_node
      - nav2_follow_path_action_bt_node
      - nav2_globally_updated_goal_condition_bt_node
      - nav2_is_path_valid_condition_bt_node
      - nav2_pipeline_sequence_bt_node
      - nav2_rate_controller_bt_node
      - nav2_recovery_node_bt_node
      - nav2_remove_passed_goals_action_bt_node
      - nav2_round_robin_node_bt_node
      - nav2_wait_action_bt_node

/**/planner_server:
  ros__parameters:
    GridBased: {plugin: "nav2_smac_planner/SmacPlannerHybrid"}

/**/controller_server:
  ros__parameters:
    FollowPath: {max_robot_pose_search_dist: $search_distance}

/**/behavior_server:
  ros__parameters:
    backup: {plugin: "nav2_behaviors/BackUp"}
    wait: {plugin: "nav2_behaviors/Wait"}
