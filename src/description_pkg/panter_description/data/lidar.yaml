# Panter with its lidar on, for navigation.
format_version: 1
sensors:
  lidar: {enabled: true}
