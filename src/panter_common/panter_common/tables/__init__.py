"""Reads tables (CSV and Excel) as people save them. Start at `table.py`."""
