"""One more vehicle in the world that is running."""

from bringup_pkg import arguments, simulation
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    table = {**arguments.VEHICLE, **arguments.MODE}
    return arguments.description(__file__, table, simulation.spawn)
