# A skid-steered Clearpath Warthog, for the validation in doc/validation.md. Its grounds are
# site_sand, site_gravel and site_ice.
#
# The logs, the mass and the track are from Baril, Deschênes, Coupal, Goffin, Lépine, Giguère and
# Pomerleau, "DRIVE" (Université Laval), BSD 3-Clause. The other published values are Clearpath's.
#
# - chassis.mass makes the whole 470 kg, with the researchers' sensors.
# - The real vehicle has one motor on each side, and a rocker in place of springs. Here it has four
#   motors that follow the logged wheel speeds, and stiff springs.
# - The logs do not determine the sand's cone index, so it is that of dry_sand.
# - The sliding frictions are the best fit, but the logs allow others.
# - Only its yaw rate was checked. Its motors, energy and ride are guesses.
format_version: 2
geometry:
  wheelbase: {value: 0.92, source: published}
  track: {value: 1.08, source: published}
  kingpin_width: {value: 0.9235, source: assumed}
chassis:
  mass: {value: 386.0, source: published}
  centre_of_mass:
    behind_front_axle: {value: 0.46, source: assumed}
    left: {value: 0.0, source: assumed}
    height: {value: 0.5, source: assumed}
  inertia: {value: [32.0, 65.0, 80.0], source: assumed}
  size: {value: [1.35, 0.7, 0.3], source: published}
  centre: {value: [0.46, 0.0, 0.404], source: assumed}
  cage_size: {value: [0.9, 0.7, 0.28], source: assumed}
  cage_centre: {value: [0.46, 0.0, 0.694], source: assumed}
  drag_area: {value: 0.8, source: assumed}
  seat: {value: [0.3964, 0.2614, 0.4907], source: assumed}
  stretcher: {value: [0.1586, -0.2535, 0.6576], source: assumed}
payload:
  mass: {value: 0.0, source: assumed}
  position: {value: [0.46, 0.0, 0.7], source: assumed}
wheels:
  radius: {value: 0.3, source: published}
  front:
    mass: {value: 15.0, source: published}
    width: {value: 0.25, source: published}
    side_grip_factor: {value: 1.025, source: identified}
  rear:
    mass: {value: 15.0, source: published}
    width: {value: 0.25, source: published}
    side_grip_factor: {value: 1.075, source: identified}
suspension:
  front:
    spring_rate: {value: 60000.0, source: assumed}
    bump_damping: {value: 2000.0, source: assumed}
    rebound_damping: {value: 2000.0, source: assumed}
    motion_ratio: {value: 1.0, source: assumed}
    anti_roll: {value: 0.0, source: assumed}
    travel: {value: 0.05007, source: assumed}
    stop_length: {value: 0.01502, source: assumed}
    stop_force: {value: 3347.0, source: assumed}
    damper_mass: {value: 1.5, source: assumed}
    upper_wishbone_mass: {value: 1.5, source: assumed}
    lower_wishbone_mass: {value: 1.5, source: assumed}
    knuckle_mass: {value: 1.5, source: assumed}
    upper_inner: {value: [0.003755, 0.1481, 0.4819], source: assumed}
    upper_outer: {value: [-0.006676, 0.461, 0.3822], source: assumed}
    upper_span: {value: 0.07552, source: assumed}
    lower_inner: {value: [-0.008345, 0.1196, 0.349], source: assumed}
    lower_outer: {value: [-0.003755, 0.4649, 0.2064], source: assumed}
    lower_span: {value: 0.08512, source: assumed}
    damper_top: {value: [-0.03714, 0.2883, 0.5278], source: assumed}
    damper_bottom: {value: [-0.01294, 0.3659, 0.3618], source: assumed}
    linkage: vertical
  rear:
    spring_rate: {value: 60000.0, source: assumed}
    bump_damping: {value: 2000.0, source: assumed}
    rebound_damping: {value: 2000.0, source: assumed}
    motion_ratio: {value: 1.0, source: assumed}
    anti_roll: {value: 0.0, source: assumed}
    travel: {value: 0.05007, source: assumed}
    stop_length: {value: 0.01502, source: assumed}
    stop_force: {value: 3347.0, source: assumed}
    damper_mass: {value: 1.5, source: assumed}
    upper_wishbone_mass: {value: 1.5, source: assumed}
    lower_wishbone_mass: {value: 1.5, source: assumed}
    knuckle_mass: {value: 1.5, source: assumed}
    upper_inner: {value: [0.0, 0.1505, 0.4259], source: assumed}
    upper_outer: {value: [0.0, 0.434, 0.3577], source: assumed}
    upper_span: {value: 0.1252, source: assumed}
    lower_inner: {value: [0.0, 0.141, 0.3297], source: assumed}
    lower_outer: {value: [0.0, 0.4348, 0.2405], source: assumed}
    lower_span: {value: 0.1252, source: assumed}
    damper_top: {value: [0.0, 0.2598, 0.5015], source: assumed}
    damper_bottom: {value: [0.0, 0.3738, 0.3551], source: assumed}
    linkage: vertical
steering:
  mode: skid
  max_angle: {value: 0.3927, source: assumed}
  max_rate: {value: 0.49, source: assumed}
  max_torque: {value: 243.9, source: assumed}
tyres:
  vertical_damping: {value: 236.5, source: assumed}
  sidewall: {value: 0.15, source: assumed}
  rim_stiffness: {value: 557000.0, source: assumed}
  relaxation_length: {value: 0.2187, source: assumed}
  nominal_load: {value: 1150.0, source: assumed}
  camber_stiffness: {value: 0.0, source: assumed}
  tread_depth: {value: 0.015, source: assumed}
  stiffest_load: {value: 2300.0, source: assumed}
  pressure: {value: 30000.0, source: assumed}
  nominal_pressure: {value: 30000.0, source: assumed}
motors:
  rating: peak
  nominal_torque: {value: 15.0, source: assumed}
  peak_torque: {value: 25.0, source: assumed}
  gear_ratio: {value: 30.0, source: assumed}
  max_rpm: {value: 4850.0, source: assumed}
  nominal_power: {value: 3000.0, source: assumed}
  peak_power: {value: 4000.0, source: assumed}
  rotor_inertia: {value: 0.001, source: assumed}
driveline:
  viscous_friction: {value: 0.02134, source: assumed}
  coulomb_friction: {value: 0.4879, source: assumed}
brakes:
  front: {value: 585.5, source: assumed}
  rear: {value: 390.3, source: assumed}
battery:
  capacity_kwh: {value: 6.04, source: published}
  voltage: {value: 51.2, source: published}
  max_c_rate: {value: 2.5, source: published}
  max_charge_c_rate: {value: 2.5, source: assumed}
  auxiliary_power: {value: 111.6, source: assumed}
surfaces:
  site_sand:
    soil:
      kind: sand
      cone_index: {value: 250000.0, source: assumed}
  site_gravel:
    peak_friction: {value: 0.838, source: identified}
    sliding_friction: {value: 0.838, source: assumed}
    rolling_resistance: {value: 0.025, source: assumed}
  site_ice:
    peak_friction: {value: 0.106, source: identified}
    sliding_friction: {value: 0.096, source: assumed}
    rolling_resistance: {value: 0.01, source: assumed}
sensors:
  imu:
    position: {value: [0.46, 0.0, 0.5], source: assumed}
  gnss:
    position: {value: [0.25, 0.0, 0.96], source: assumed}
  lidar:
    position: {value: [0.56, 0.0, 1.03], source: assumed}
  camera:
    position: {value: [0.68, 0.0, 0.91], source: assumed}
