"""`panter replay` shows a recording in Gazebo's window or as a film. It simulates nothing."""
