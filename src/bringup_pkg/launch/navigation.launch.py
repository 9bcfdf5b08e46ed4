"""A world, and a Panter that Nav2 drives to a goal."""

from bringup_pkg import arguments, simulation
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    table = {**arguments.WORLD, **arguments.VEHICLE, **arguments.NAVIGATION}
    return arguments.description(__file__, table, simulation.navigation)
