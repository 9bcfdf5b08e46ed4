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

  harmonic:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      PANTER_GAZEBO: harmonic
    steps:
      - uses: actions/checkout@v6
      - run: ./run panter verify

  ros:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        distribution: [humble, jazzy]
        dds: [fastrtps, cyclonedds]
    container:
      image: ros:${{ matrix.distribution }}-ros-base
      # The capabilities let the network tests make their namespaces.
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
      PIP_BREAK_SYSTEM_PACKAGES: "1"
      RMW_IMPLEMENTATION: rmw_${{ matrix.dds }}_cpp
    steps:
      - uses: actions/checkout@v6
      - name: Install dependencies
        run: |
          apt-get update
          apt-get upgrade --yes
          apt-get install --yes --no-install-recommends libgl1-mesa-dri libglx-mesa0 openbox \
            python3-pip x11-utils \
            ros-${{ matrix.distribution }}-{navigation2,robot-localization,rmw-${{ matrix.dds }}-cpp}
          rosdep update --rosdistro ${{ matrix.distribution }}
          rosdep install --yes --from-paths src --ignore-src
          pip install 'python-can[serial]>=4.6' 'canopen>=2.4' 'cantools>=40'
      - name: Build
        run: |
          source /opt/ros/${{ matrix.distribution }}/setup.bash
          colcon build
      - name: Set up the simulator without ROS, which some tests compare with
        run: ./run panter --help
      - name: Test
        run: |
          source install/setup.bash
          colcon test --executor sequential --event-handlers console_direct+
          colcon test-result --verbose
