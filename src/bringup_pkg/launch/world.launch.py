"""A world with no vehicle. spawn.launch.py adds them."""

from bringup_pkg import arguments, simulation
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    table = arguments.WORLD
    return arguments.description(__file__, table, simulation.world)
