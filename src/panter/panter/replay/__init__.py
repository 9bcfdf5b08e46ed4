"""Shows a recording in Gazebo's window or as a film, for `panter replay`. It simulates nothing."""
