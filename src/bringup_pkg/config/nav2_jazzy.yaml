# The parameters of Nav2 that are particular to Jazzy. nav2.yaml has the rest.
/**/planner_server:
  ros__parameters:
    GridBased: {plugin: "nav2_smac_planner::SmacPlannerHybrid"}

/**/behavior_server:
  ros__parameters:
    # This must be the frame of the local costmap.
    local_frame: map
    backup: {plugin: "nav2_behaviors::BackUp"}
    wait: {plugin: "nav2_behaviors::Wait"}
