"""A world, and a Panter whose motor drives and radio remote are on a CAN bus."""

from bringup_pkg import arguments, simulation
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    table = {**arguments.WORLD, **arguments.VEHICLE, **arguments.CAN}
    return arguments.description(__file__, table, simulation.can_bus)
