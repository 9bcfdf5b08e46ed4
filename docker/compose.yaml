x-panter: &panter
  image: panter:${ROS_DISTRO:-humble}
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      ROS_DISTRO: ${ROS_DISTRO:-humble}
  # `ros2 launch` ends its processes in good order only on SIGINT.
  stop_signal: SIGINT
  init: true
  extends:
    file: network.yaml
    service: network-${PANTER_NETWORK:-0}

services:
  headless:
    <<: *panter
    command: ros2 launch bringup_pkg velocity.launch.py gui:=false rviz:=false teleop:=false

  x11:
    <<: *panter
    environment:
      DISPLAY: ${DISPLAY:-:0}
      QT_X11_NO_MITSHM: "1"
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
