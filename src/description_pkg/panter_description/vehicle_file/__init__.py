"""Reads, checks and writes vehicle files. Start at `load_vehicle`, in `reader.py`."""
