name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: bash .ci/run
        env:
          PANTER_TEST_ENGINE: gazebo

  humble:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        dds: [fastrtps, cyclonedds]
    container:
      image: ros:humble-ros-base-jammy
      # The capabilities let the network tests make their namespaces.
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
      RMW_IMPLEMENTATION: rmw_${{ matrix.dds }}_cpp
    steps:
      - uses: actions/checkout@v6
      - name: Install dependencies
        run: |
          apt-get update
          apt-get upgrade --yes
          apt-get install --yes --no-install-recommends libgl1-mesa-dri libglx-mesa0 openbox \
            python3-pip x11-utils ros-humble-navigation2 ros-humble-robot-localization \
            ros-humble-rmw-${{ matrix.dds }}-cpp
          rosdep update --rosdistro humble
          rosdep install --yes --from-paths src --ignore-src
          pip install 'python-can[serial]>=4.6' 'canopen>=2.4' 'cantools>=40'
      - name: Build
        run: |
          source /opt/ros/humble/setup.bash
          colcon build
      - name: Set up the simulator without ROS, which some tests compare with
        run: ./run panter --help
      - name: Test
        run: |
          source install/setup.bash
          colcon test --executor sequential --event-handlers console_direct+
          colcon test-result --verbose
