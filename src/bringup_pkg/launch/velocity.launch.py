"""A world, and a Panter that takes a speed and a yaw rate."""

from bringup_pkg import arguments, simulation
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    table = {**arguments.WORLD, **arguments.VEHICLE, **arguments.IDEAL}
    return arguments.description(__file__, table, simulation.velocity)
