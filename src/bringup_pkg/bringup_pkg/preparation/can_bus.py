"""Checks the launch's CAN arguments, before any process starts."""

from typing import Any

from bringup_pkg.preparation.settings import Arguments, flag, number
from panter_common.errors import InputError
from panter_control.can.libraries import check_libraries


def can_parameters(arguments: Arguments) -> dict[str, Any]:
    """Returns the drive node's parameters for the bus."""
    check_libraries()
    # This needs the libraries, which the other launch files do not.
    from panter_control.can.interfaces import BusSettings, check_settings

    if number(arguments, "command_timeout", minimum=0.0):
        raise InputError(
            "command_timeout would do nothing: a drive holds its last demand, as the real ones do. "
            "Leave it out."
        )
    bus = BusSettings(
        arguments["interface"], arguments["channel"], flag(arguments, "allow_hardware")
    )
    check_settings(bus, "allow_hardware:=true")
    return {
        "can_interface": bus.interface,
        "can_channel": bus.channel,
        "can_allow_hardware": bus.allow_hardware,
    }
