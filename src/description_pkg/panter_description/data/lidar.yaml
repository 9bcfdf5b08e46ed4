# Panter with its lidar on, for navigation.
format_version: 2
sensors:
  lidar: {enabled: true}
