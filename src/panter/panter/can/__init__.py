"""The real vehicle's motor drives and radio remote, on a python-can bus. See doc/can.md."""

from panter_control.can.libraries import INSTALL_COMMAND

try:
    from panter_control.can.drives import Drives
    from panter_control.can.frames import DBC_FILE
    from panter_control.can.remote import Remote
except ImportError as error:
    raise ImportError(
        f"panter.can needs the `can` extra ({error}). Run: {INSTALL_COMMAND}"
    ) from error

__all__ = ["DBC_FILE", "Drives", "Remote"]
