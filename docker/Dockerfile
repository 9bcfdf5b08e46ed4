# ROS 2 Humble, Gazebo Fortress and this workspace, built. doc/docker.md has the commands.
FROM ros:humble-ros-base-jammy

SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /panter

# The manifests come first, so that a change to the code does not install everything again.
COPY src/bringup_pkg/package.xml src/bringup_pkg/
COPY src/control_pkg/package.xml src/control_pkg/
COPY src/description_pkg/package.xml src/description_pkg/
COPY src/panter_common/package.xml src/panter_common/
COPY src/panter_dynamics/package.xml src/panter_dynamics/
COPY src/panter_gazebo/package.xml src/panter_gazebo/
COPY src/panter_worlds/package.xml src/panter_worlds/
# Ubuntu's archive keeps only the latest version of a package, so a pinned one would vanish.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgl1-mesa-dri libglx-mesa0 xauth \
    && rosdep update --rosdistro humble \
    && DEBIAN_FRONTEND=noninteractive rosdep install --yes --from-paths src --ignore-src \
    && rm -rf /var/lib/apt/lists/*

COPY colcon.meta ./
COPY src src
# hadolint ignore=SC1091
RUN source /opt/ros/humble/setup.bash && colcon build

COPY docker/entrypoint.sh /entrypoint.sh
ENV ROS_LOCALHOST_ONLY=1
ENTRYPOINT ["/entrypoint.sh"]
CMD ["ros2", "launch", "bringup_pkg", "velocity.launch.py"]
