"""Checks for the CAN libraries. They are optional, because Ubuntu 22.04's apt lacks them."""

import importlib.util

from panter_common.errors import InputError

MODULES = ("can", "canopen", "cantools")
INSTALL_COMMAND = "pip install 'python-can[serial]>=4.6' 'canopen>=2.4' 'cantools>=40'"


def check_libraries() -> None:
    if missing := [name for name in MODULES if importlib.util.find_spec(name) is None]:
        raise InputError(
            f"The CAN bus needs Python modules that are missing: {', '.join(missing)}. "
            f"Run: {INSTALL_COMMAND}"
        )
