"""The test drives that experiments are built from, and the `Judge` that detects how a run fails."""
