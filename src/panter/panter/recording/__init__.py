"""Records a run's commands and states at 100 Hz, as CSV or MCAP. See doc/recordings.md."""
