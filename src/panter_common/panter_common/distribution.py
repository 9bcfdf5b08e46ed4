"""What differs between the distributions of ROS 2. Each has its own release of Gazebo."""

import os
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Distribution:
    name: str
    ubuntu: str
    has_discovery_range: bool
    """Whether ROS_AUTOMATIC_DISCOVERY_RANGE has replaced ROS_LOCALHOST_ONLY."""

    def install_command(self, *packages: str) -> str:
        """Returns the command that installs these ROS packages, such as "robot_localization"."""
        names = (f"ros-{self.name}-{package.replace('_', '-')}" for package in packages)
        return f"sudo apt install {' '.join(names)}"


DISTRIBUTIONS = {
    "humble": Distribution("humble", ubuntu="22.04", has_discovery_range=False),
    "jazzy": Distribution("jazzy", ubuntu="24.04", has_discovery_range=True),
}


def sourced_distribution(environment: Mapping[str, str] = os.environ) -> Distribution:
    """Returns the distribution that this terminal has sourced, or Humble if it has neither."""
    return DISTRIBUTIONS.get(environment.get("ROS_DISTRO", ""), DISTRIBUTIONS["humble"])
