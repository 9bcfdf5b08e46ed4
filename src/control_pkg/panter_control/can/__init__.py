"""The real vehicle's CAN bus: its motor drives and its radio remote. See doc/can.md."""
