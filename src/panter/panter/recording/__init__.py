"""Commands and state at 100 Hz, streamed to CSV or MCAP. See doc/recordings.md."""
