name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  humble:
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    container:
      image: ros:humble-ros-base-jammy
      options: --init
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v4
      - name: Install dependencies
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends libgl1-mesa-dri libglx-mesa0
          rosdep update --rosdistro humble
          rosdep install --yes --from-paths src --ignore-src
      - name: Build
        run: |
          source /opt/ros/humble/setup.bash
          colcon build
      - name: Test
        run: |
          source install/setup.bash
          colcon test --executor sequential --event-handlers console_direct+
          colcon test-result --verbose
