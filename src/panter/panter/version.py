"""Gives the version number of the installed simulator."""

import importlib.metadata


def version() -> str:
    return importlib.metadata.version("panter-simulator")
