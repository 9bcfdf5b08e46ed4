# Format version 1. Every later release must read this file as it is.
format_version: 1
payload:
  mass: 150
  position: [0.4, 0, 1.0]
tyres: {model: hsri}
motors.traction_control: true
driveline:
  viscous_friction: {value: 0.08, source: identified}
  coulomb_friction: 2.5
surfaces:
  gravel: {rolling_resistance: 0.03}
sensors:
  rear_camera: {type: camera, position: [-0.2, 0, 1.2], rpy: [0, 0, 3.14]}
