# What navigation.launch.py adds to drive.rviz.
Displays:
  - Class: rviz_default_plugins/Map
    Name: Map
    Topic: {Value: map, Depth: 1, Durability Policy: Transient Local, Reliability Policy: Reliable}
    Update Topic: {Value: map_updates}
    Color Scheme: map
    Alpha: 1
    Draw Behind: true
  - Class: rviz_default_plugins/Map
    Name: Costmap
    Topic: {Value: global_costmap/costmap, Depth: 1, Durability Policy: Transient Local, Reliability Policy: Reliable}
    Update Topic: {Value: global_costmap/costmap_updates}
    Color Scheme: costmap
    Alpha: 0.3
    Draw Behind: true
  - Class: rviz_default_plugins/Path
    Name: Plan
    Topic: {Value: plan, Depth: 1, Durability Policy: Volatile, Reliability Policy: Reliable}
    Color: 0; 70; 255
    Line Style: Billboards
    Line Width: 0.25
    Offset: {X: 0, Y: 0, Z: 0.3}
  - Class: rviz_default_plugins/LaserScan
    Name: Scan
    Topic: {Value: scan, Depth: 1, Durability Policy: Volatile, Reliability Policy: Reliable}
    Color Transformer: FlatColor
    Color: 255; 0; 0
    Style: Points
    Size (Pixels): 3
Tools:
  - Class: rviz_default_plugins/SetGoal
    Topic: {Value: goal_pose, Depth: 5, Durability Policy: Volatile, Reliability Policy: Reliable}
View:
  Class: rviz_default_plugins/TopDownOrtho
  Target Frame: <Fixed Frame>
  Angle: 0
