"""Closes or opens the network for a launch, and tells the user which it is."""

from launch.logging import get_logger

from panter_common.networking import environment

_CLOSED = (
    "ROS and Gazebo stay on this machine (PANTER_NETWORK=1 opens them). In other terminals, "
    "source install/setup.bash. If topics are missing there, run `ros2 daemon stop`."
)
_OPEN = (
    "PANTER_NETWORK=1: anyone on the network can drive the vehicle, and /cmd_vel reaches other "
    "robots. In other terminals, set it too and then source install/setup.bash."
)


def configure() -> None:
    """Changes the launch's own environment, which every process that it starts inherits."""
    logger = get_logger("panter")
    for warning in environment.configure():
        logger.warning(warning)
    logger.info(_OPEN if environment.is_open() else _CLOSED)
