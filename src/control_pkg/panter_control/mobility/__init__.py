"""Where on a piece of ground one vehicle can go, and how fast."""
