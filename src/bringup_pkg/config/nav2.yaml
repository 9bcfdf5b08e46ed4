# The parameters of Nav2 for a car that can reverse. The launch fills in $$names.
# The file of each ROS distribution, such as nav2_humble.yaml, adds to them.
/**/lifecycle_manager:
  ros__parameters:
    autostart: true
    node_names: [controller_server, planner_server, behavior_server, bt_navigator]
    # The launch watches the processes itself, so a slow simulation is not taken for a crash.
    bond_timeout: 0.0

/**/bt_navigator:
  ros__parameters:
    use_sim_time: true
    global_frame: map
    robot_base_frame: $planar_frame
    odom_topic: odometry/filtered
    transform_tolerance: 0.5
    bt_loop_duration: 50
    default_server_timeout: 2000
    wait_for_service_timeout: 10000
    default_nav_to_pose_bt_xml: $to_pose_tree
    default_nav_through_poses_bt_xml: $through_poses_tree

/**/planner_server:
  ros__parameters:
    use_sim_time: true
    expected_planner_frequency: 0.0
    planner_plugins: [GridBased]
    GridBased:
      motion_model_for_search: REEDS_SHEPP
      minimum_turning_radius: $planned_radius
      allow_unknown: false
      tolerance: 0.0
      max_planning_time: 15.0
      angle_quantization_bins: $angle_bins
      analytic_expansion_max_length: $max_expansion_length
      lookup_table_size: $lookup_size
      # Each change of direction costs a stop, and the steering takes time to turn.
      reverse_penalty: 2.5
      change_penalty: 0.3
      non_straight_penalty: 1.1
      cost_penalty: 2.5
      # The smoother would make turns tighter than the minimum turning radius.
      smooth_path: false

/**/controller_server:
  ros__parameters:
    use_sim_time: true
    controller_frequency: 20.0
    odom_topic: odometry/filtered
    failure_tolerance: 1.5
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: $goal_tolerance
      movement_time_allowance: 8.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      stateful: false
      xy_goal_tolerance: $goal_tolerance
      yaw_goal_tolerance: 0.6
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: $speed
      allow_reversing: true
      use_rotate_to_heading: false
      lookahead_dist: $look_ahead
      regulated_linear_scaling_min_radius: $slowing_radius
      regulated_linear_scaling_min_speed: $slow_speed
      use_cost_regulated_linear_velocity_scaling: false
      approach_velocity_scaling_dist: $approach
      min_approach_linear_velocity: $approach_speed
      max_allowed_time_to_collision_up_to_carrot: 1.5
      transform_tolerance: 0.5

/**/behavior_server:
  ros__parameters:
    use_sim_time: true
    global_frame: map
    robot_base_frame: $planar_frame
    transform_tolerance: 0.5
    behavior_plugins: [backup, wait]

/**/global_costmap:
  ros__parameters: &costmap
    use_sim_time: true
    global_frame: map
    robot_base_frame: $planar_frame
    transform_tolerance: 0.5
    update_frequency: 2.0
    publish_frequency: 1.0
    footprint: $footprint
    footprint_padding: $global_padding
    resolution: $resolution
    plugins: [static_layer, obstacle_layer, inflation_layer]
    static_layer:
      plugin: nav2_costmap_2d::StaticLayer
      map_topic: $map
      map_subscribe_transient_local: true
      transform_tolerance: 0.5
    obstacle_layer:
      plugin: nav2_costmap_2d::ObstacleLayer
      enabled: $has_lidar
      # The scan holds only obstacles, and the ground may be at any height, so no height is excluded.
      min_obstacle_height: -10000.0
      max_obstacle_height: 10000.0
      observation_sources: scan
      scan:
        topic: $scan
        data_type: LaserScan
        marking: true
        clearing: true
        inf_is_valid: true
        min_obstacle_height: -10000.0
        max_obstacle_height: 10000.0
        obstacle_max_range: $lidar_range
        raytrace_max_range: $lidar_range
        # The beams pass over a low obstacle that is nearer than this, so they must not clear it.
        raytrace_min_range: $blind_range
    inflation_layer:
      plugin: nav2_costmap_2d::InflationLayer
      inflation_radius: $inflation
      cost_scaling_factor: $cost_scaling

/**/local_costmap:
  ros__parameters:
    <<: *costmap
    update_frequency: 5.0
    rolling_window: true
    width: $local_size
    height: $local_size
    footprint_padding: $local_padding
