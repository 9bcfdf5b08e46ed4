"""The one reader of tables, for routes and logs. It needs only NumPy, so a ROS node can use it."""
