"""The simulator against a log: `panter compare` and `panter fit`. See doc/calibration.md."""
