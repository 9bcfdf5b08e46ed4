# robot_localization. The launch fills in $$names.
#
# Each list of fifteen is x, y, z; roll, pitch, yaw; their six rates; and three accelerations.
/**/odom_filter:
  ros__parameters: &filter
    use_sim_time: true
    frequency: 30.0
    map_frame: map
    odom_frame: $odom_frame
    base_link_frame: $base_frame
    world_frame: $odom_frame
    initial_state: $initial_state
    # The speed, and that the rear axle does not move sideways.
    odom0: odom
    odom0_config: [false, false, false, false, false, false, true, true, false, false, false, false, false, false, false]
    # The attitude lets it take out the slope, and the lean of the GNSS antenna.
    imu0: $imu
    imu0_config: [false, false, false, true, true, true, false, false, false, true, true, true, false, false, false]
    process_noise_covariance: $process_noise

/**/map_filter:
  ros__parameters:
    <<: *filter
    world_frame: map
    odom1: odometry/gps
    odom1_config: [true, true, true, false, false, false, false, false, false, false, false, false, false, false, false]

/**/navsat_transform:
  ros__parameters:
    use_sim_time: true
    frequency: 30.0
    # It needs the filters' first transforms.
    delay: 3.0
    wait_for_datum: true
    datum: $datum
    publish_filtered_gps: false
