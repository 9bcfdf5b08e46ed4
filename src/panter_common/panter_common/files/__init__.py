"""Reads and writes users' files: text, YAML, archives and atomic writes."""
