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
      - uses: actions/checkout@v4
      - run: bash .ci/run
        env:
          PANTER_TEST_ENGINE: gazebo

  humble:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        dds: [fastrtps, cyclonedds]
    container:
      image: ros:humble-ros-base-jammy
      options: --init
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
      RMW_IMPLEMENTATION: rmw_${{ matrix.dds }}_cpp
    steps:
      - uses: actions/checkout@v4
      - name: Install dependencies
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends libgl1-mesa-dri libglx-mesa0 \
            python3-pip ros-humble-rmw-${{ matrix.dds }}-cpp
          rosdep update --rosdistro humble
          rosdep install --yes --from-paths src --ignore-src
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
