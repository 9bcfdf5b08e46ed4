"""Checks for the CAN libraries. They are optional, because Ubuntu 22.04's apt lacks them."""

import importlib.util

from panter_common.errors import InputError

MODULES = ("can", "canopen", "cantools")
# Without this variable, Ubuntu 24.04 refuses to install into the user's own folder too.
INSTALL_COMMAND = (
    "PIP_BREAK_SYSTEM_PACKAGES=1 "
    "pip install 'python-can[serial]>=4.6' 'canopen>=2.4' 'cantools>=40'"
)


def check_libraries() -> None:
    if missing := [name for name in MODULES if importlib.util.find_spec(name) is None]:
        raise InputError(
            f"The CAN bus needs Python modules that are missing: {', '.join(missing)}. "
            f"Run: {INSTALL_COMMAND}"
        )
