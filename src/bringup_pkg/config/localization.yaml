# The parameters of robot_localization. The launch fills in $$names.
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
    # On a busy machine a reading arrives late. The filter then goes back to that reading's time, by
    # at most history_length (s). Otherwise it would take an old position for the present one.
    smooth_lagged_data: true
    history_length: 2.0
    # Each queue holds a second of readings.
    odom0_queue_size: 50
    imu0_queue_size: 100
    # The odometry gives the forward speed, and a lateral speed of zero at the rear axle.
    odom0: odom
    odom0_config: [false, false, false, false, false, false, true, true, false, false, false, false, false, false, false]
    # The roll and the pitch let the filter correct for the slope and for the GNSS antenna's tilt.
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
    # This node waits (s) for the filters' first transforms.
    delay: 3.0
    wait_for_datum: true
    datum: $datum
    publish_filtered_gps: false
