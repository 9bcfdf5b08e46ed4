"""Which release this is."""

import importlib.metadata


def version() -> str:
    return importlib.metadata.version("panter-simulator")
