"""RViz on a vehicle that is running already."""

from bringup_pkg import arguments, simulation
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    table = {name: arguments.VEHICLE[name] for name in ("namespace", "rviz_config")}
    return arguments.description(__file__, table, simulation.view)
