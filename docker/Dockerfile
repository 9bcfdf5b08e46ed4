# ROS 2, Gazebo, Nav2 and this workspace, built. doc/install.md has the commands.
# The distribution is humble or jazzy. The base image sets the same name as a variable.
ARG ROS_DISTRO=humble
FROM ros:${ROS_DISTRO}-ros-base

SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /panter

# The manifests come first, so that a change to the code does not install everything again.
COPY src/bringup_pkg/package.xml src/bringup_pkg/
COPY src/control_pkg/package.xml src/control_pkg/
COPY src/description_pkg/package.xml src/description_pkg/
COPY src/panter_common/package.xml src/panter_common/
COPY src/panter_dynamics/package.xml src/panter_dynamics/
COPY src/panter_gazebo/package.xml src/panter_gazebo/
COPY src/panter_network/package.xml src/panter_network/
COPY src/panter_planning/package.xml src/panter_planning/
COPY src/panter_worlds/package.xml src/panter_worlds/
# Ubuntu's archive keeps only the latest version of a package, so a pinned one would vanish.
# The base image is upgraded, because new ROS packages may not load with its older libraries.
ARG DEBIAN_FRONTEND=noninteractive
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get upgrade --yes \
    && apt-get install --yes --no-install-recommends libgl1-mesa-dri libglx-mesa0 xauth \
        python3-pip "ros-${ROS_DISTRO}-navigation2" "ros-${ROS_DISTRO}-robot-localization" \
    && rosdep update --rosdistro "${ROS_DISTRO}" \
    && rosdep install --yes --from-paths src --ignore-src \
    && rm -rf /var/lib/apt/lists/*

# can.launch.py needs these, which apt does not have at these versions.
# Ubuntu 24.04 lets pip add to the system's Python only with this variable.
ARG PIP_BREAK_SYSTEM_PACKAGES=1
RUN pip install --no-cache-dir 'python-can[serial]==4.6.1' canopen==2.4.1 cantools==45.1.0

COPY colcon.meta ./
COPY src src
# hadolint ignore=SC1091
RUN . "/opt/ros/${ROS_DISTRO}/setup.bash" && colcon build

COPY docker/entrypoint.sh /entrypoint.sh
ENTRYPOINT ["/entrypoint.sh"]
CMD ["ros2", "launch", "bringup_pkg", "velocity.launch.py"]
