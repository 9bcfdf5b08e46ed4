"""Upgrades a recording of an older format as it is loaded. No other module knows those formats."""

import re
from dataclasses import replace

import numpy as np

from panter.logs.log import Log
from panter.recording.signals import per_side, per_wheel

_VELOCITY_COMMANDS = frozenset({"command_speed", "command_yaw_rate"})
_TORQUE_COMMANDS = frozenset({*per_wheel("command_torque"), *per_side("command_steering")})


def upgrade_recording(log: Log) -> Log:
    """Returns the log with the meaning that it has in today's format. No signal is removed.

    Version 1 was written by releases 1.0 and 1.1. It has no vehicle and no digest of its ground.
    """
    if log.setup.format_version != 1:
        return log

    # Version 1 gives the grade of a slope in percent, and does not write the unit.
    world = log.setup.world and re.sub(r"^(slope:.*\d)$", r"\1%", log.setup.world)
    log = replace(log, setup=replace(log.setup, world=world))

    # Release 1.0 did not name its engine. It had another speed controller, so its speed commands
    # would give other torques today. A replay must use the torques that were recorded.
    speed = log.signals.get("command_speed")
    if log.setup.engine is not None or speed is None:
        return log
    torque = log.signals.get("command_torque_front_left")
    if torque is not None and np.isin(speed.times, torque.times).all():
        # A CSV file has the torques and the steering angles that the controller asked for.
        return replace(log, obsolete_commands=_VELOCITY_COMMANDS)
    if "wheel_torque_front_left" in log.signals:
        # An MCAP file has only the measured ones, which then take the place of all commands.
        return replace(log, obsolete_commands=_VELOCITY_COMMANDS | _TORQUE_COMMANDS)
    return log
