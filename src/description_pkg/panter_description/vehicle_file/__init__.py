"""Reads, checks and writes vehicle files."""
