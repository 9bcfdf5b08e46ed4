"""The generated worlds, one a module."""
