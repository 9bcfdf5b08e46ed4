# Panter for navigation work: the stock vehicle, with its lidar and camera on. Both need rendering.
format_version: 2

sensors:
  lidar:
    enabled: true
  camera:
    enabled: true
