# Panter, the University of Málaga's 4x4 rescue vehicle. doc/vehicle-file.md explains each key.
# To add a key, declare it in ../sections.py, and give its stock value here.
#
# Each value names its source: measured (or specified by the maker), cad, or assumed. Measured and
# CAD values are from J. Ávila Orero's thesis (2025). Units are SI unless a key says otherwise.
#
# Points are [x, y, z] in the CAD frame: x forward, y left, z up, from the ground under the middle
# of the rear axle, with the struts at ride height and the tyres undeflected.
format_version: 2

geometry:
  wheelbase: {value: 2.20486, source: measured}
  track: {value: 1.36356, source: measured}
  kingpin_width: {value: 1.166, source: cad}

chassis:
  # This is the frame with the four controllers, gearboxes and their fittings. With the motors it
  # weighs 520.85 kg. With the batteries too it weighs 700.85 kg, which is chassis.mass.
  frame_mass: {value: 440.25, source: measured}
  centre_of_mass:
    behind_front_axle: {value: 1.0449, source: measured}
    left: {value: 0.039, source: measured}
    height: {value: 0.710, source: assumed}
  inertia: {value: [161.5, 431.0, 532.3], source: cad}
  size: {value: [2.62, 1.50, 0.718], source: cad}
  centre: {value: [1.096, 0, 0.710], source: cad}
  cage_size: {value: [1.32, 1.24, 0.83], source: assumed}
  cage_centre: {value: [0.74, 0, 1.484], source: assumed}
  ground_friction: {value: 0.4, source: assumed}
  drag_area: {value: 1.6, source: assumed}
  seat: {value: [0.95, 0.33, 0.80], source: assumed}
  stretcher: {value: [0.38, -0.32, 1.20], source: assumed}
  # Nothing is known of how well the motors and batteries are sealed.
  fording_depth: {value: 0.2, source: assumed}

payload:
  mass: {value: 0, source: assumed}
  position: {value: [0.3, 0, 0.9], source: assumed}

wheels:
  radius: {value: 0.343, source: measured}
  front:
    mass: {value: 20.75, source: measured}
    width: {value: 0.230, source: cad}
    cornering_factor: {value: 1, source: assumed}
    side_grip_factor: {value: 1, source: assumed}
  rear:
    mass: {value: 25.2, source: measured}
    width: {value: 0.285, source: cad}
    cornering_factor: {value: 1, source: assumed}
    side_grip_factor: {value: 1, source: assumed}

# On rigid tyres the springs give 1.4 Hz at the front and 1.5 Hz at the rear, and the mean of bump
# and rebound damping is 0.3 of critical. Hard points are those of the left side, with x from the
# axle; an inner point is midway between the wishbone's two pivots. The wishbones' points are the
# CAD's, but nobody has checked them on the real vehicle at ride height. The CAD has no tie rods.
suspension:
  front:
    spring_rate: {value: 34600, source: assumed}
    bump_damping: {value: 1770, source: assumed}
    rebound_damping: {value: 2950, source: assumed}
    motion_ratio: {value: 0.65, source: cad}
    anti_roll: {value: 12000, source: assumed}
    travel: {value: 0.10, source: assumed}
    stop_length: {value: 0.03, source: assumed}
    stop_force: {value: 6000, source: assumed}
    damper_mass: {value: 3.75, source: measured}
    upper_wishbone_mass: {value: 2.75, source: measured}
    lower_wishbone_mass: {value: 2.55, source: measured}
    knuckle_mass: {value: 2.95, source: measured}
    upper_inner: {value: [0.009, 0.187, 0.551], source: assumed}
    upper_outer: {value: [-0.016, 0.582, 0.437], source: assumed}
    upper_span: {value: 0.181, source: cad}
    lower_inner: {value: [-0.020, 0.151, 0.399], source: assumed}
    lower_outer: {value: [-0.009, 0.587, 0.236], source: assumed}
    lower_span: {value: 0.204, source: cad}
    damper_top: {value: [-0.089, 0.364, 0.889], source: cad}
    damper_bottom: {value: [-0.031, 0.462, 0.491], source: cad}
    linkage: wishbones
    tie_rod_height: {value: 0.5, source: assumed}
    tie_rod_rise: {value: 0, source: assumed}
    steering_arm: {value: -0.12, source: assumed}
  rear:
    spring_rate: {value: 29400, source: assumed}
    bump_damping: {value: 1400, source: assumed}
    rebound_damping: {value: 2340, source: assumed}
    motion_ratio: {value: 0.72, source: cad}
    anti_roll: {value: 8000, source: assumed}
    travel: {value: 0.10, source: assumed}
    stop_length: {value: 0.03, source: assumed}
    stop_force: {value: 6000, source: assumed}
    damper_mass: {value: 5.35, source: measured}
    upper_wishbone_mass: {value: 2.65, source: measured}
    lower_wishbone_mass: {value: 2.70, source: measured}
    knuckle_mass: {value: 2.20, source: measured}
    upper_inner: {value: [0, 0.190, 0.487], source: assumed}
    upper_outer: {value: [0, 0.548, 0.409], source: assumed}
    upper_span: {value: 0.300, source: cad}
    lower_inner: {value: [0, 0.178, 0.377], source: assumed}
    lower_outer: {value: [0, 0.549, 0.275], source: assumed}
    lower_span: {value: 0.300, source: cad}
    damper_top: {value: [0, 0.328, 0.826], source: cad}
    damper_bottom: {value: [0, 0.472, 0.475], source: cad}
    linkage: wishbones
    tie_rod_height: {value: 0.5, source: assumed}
    tie_rod_rise: {value: 0, source: assumed}
    steering_arm: {value: -0.12, source: assumed}

steering:
  mode: ackermann
  max_angle: {value: 0.3927, source: measured}
  max_rate: {value: 0.49, source: measured}
  # The thesis tuned this in its simulator.
  max_torque: {value: 500, source: assumed}
  sensor_offset: {value: 0, source: assumed}

tyres:
  model: magic_formula
  file: null
  # This is 0.5 bar. It gives 83 kN/m, which is tyres.vertical_stiffness.
  pressure: {value: 50000, source: assumed}
  nominal_pressure: {value: 50000, source: assumed}
  vertical_damping: {value: 300, source: assumed}
  sidewall: {value: 0.13, source: assumed}
  rim_stiffness: {value: 500000, source: assumed}
  relaxation_length: {value: 0.25, source: assumed}
  nominal_load: {value: 2100, source: assumed}
  contact_slip: {value: 0.05, source: assumed}
  camber_stiffness: {value: 0.9, source: assumed}
  tread_depth: {value: 0.015, source: assumed}
  rolling_resistance: {value: 0.015, source: assumed}
  # The rest give the Magic Formula coefficients, unless a tyre file is given.
  slip_stiffness: {value: 16, source: assumed}
  cornering_stiffness: {value: 14, source: assumed}
  stiffest_load: {value: 4200, source: assumed}
  load_sensitivity: {value: 0.04, source: assumed}
  shape: {value: 1.5, source: assumed}
  curvature: {value: -0.5, source: assumed}
  combined_slip: {value: 15, source: assumed}

motors:
  rating: nominal
  layout: all
  traction_control: auto
  # More slip would pull better in soft soil, but would cost side grip on hard ground.
  traction_slip: {value: 0.15, source: assumed}
  # This is one period of the IMU and one of the control loop.
  traction_delay: {value: 0.02, source: assumed}
  nominal_torque: {value: 32, source: measured}
  # This is only a limit in the thesis's code, and not a figure of the maker's.
  peak_torque: {value: 120, source: assumed}
  gear_ratio: {value: 15, source: measured}
  # This gives the specified 55 km/h, which is motors.top_speed.
  max_rpm: {value: 6541.9, source: assumed}
  nominal_power: {value: 15000, source: assumed}
  peak_power: {value: 30000, source: assumed}
  lag: {value: 0.02, source: assumed}
  rotor_inertia: {value: 0.01, source: assumed}
  efficiency: {value: 0.88, source: assumed}
  efficiency_map: null
  regeneration: {value: 1, source: assumed}
  rated_voltage: {value: 48, source: assumed}
  # This gives each motor its measured 20.15 kg, which is motors.mass.
  mass_factor: {value: 1, source: measured}
  # With another layout, a wheel that is not driven keeps Panter's own motor.
  undriven_mass: {value: 20.15, source: measured}
  losses:
    copper: {value: 0.6, source: assumed}
    iron: {value: 0.1, source: assumed}
  thermal:
    ambient: {value: 25, source: assumed}
    rated_ambient: {value: 40, source: assumed}
    derate_from: {value: 130, source: assumed}
    cut_off: {value: 150, source: assumed}
    time_constant: {value: 300, source: assumed}

driveline:
  viscous_friction: {value: 0.05, source: assumed}
  coulomb_friction: {value: 1.0, source: assumed}

brakes:
  front: {value: 1200, source: assumed}
  rear: {value: 800, source: assumed}

battery:
  capacity_kwh: {value: 15, source: assumed}
  state_of_charge: {value: 0.9, source: assumed}
  voltage: {value: 48, source: assumed}
  voltage_swing: {value: 0.25, source: assumed}
  sag: {value: 0.015, source: assumed}
  # This is enough for the four motors at their nominal power.
  max_c_rate: {value: 6, source: assumed}
  max_charge_c_rate: {value: 3, source: assumed}
  # This supplies a computer and four motor controllers.
  auxiliary_power: {value: 200, source: assumed}
  # The four batteries were weighed, at 45 kg each, but their capacity is not known.
  mass_per_kwh: {value: 12, source: assumed}
  health: {value: 1, source: assumed}

# doc/can.md says what to measure on the vehicle to settle each of these.
can:
  drives: {value: per_side, source: assumed}
  demand: {value: speed, source: assumed}
  full_demand: {value: 1, source: assumed}
  neutral: {value: coast, source: assumed}
  steering: {value: turn_stick, source: assumed}
  parking_brake: {value: true, source: assumed}
  needs_login: {value: true, source: assumed}

# This is the density at sea level and 15 °C.
air:
  density: {value: 1.225, source: assumed}

# The surfaces: first the hard grounds, and then the soils. To add one to the simulator:
#   1. Add its values here.
#   2. Add its name at the end of SURFACES, in panter_common/names.py.
#   3. Add its look to APPEARANCES, in panter_worlds/sdf/textures.py.
# To add one for your own runs, step 1 in your own vehicle file is enough.
#
# The friction values are the middle of the thesis's ranges, which come from tables for road
# tyres: nobody has measured Panter's own tyres on these surfaces.
surfaces:
  dry_asphalt:
    peak_friction: {value: 0.85, source: assumed}
    sliding_friction: {value: 0.75, source: assumed}
    rolling_resistance: {value: 0.015, source: assumed}
  wet_asphalt:
    peak_friction: {value: 0.6, source: assumed}
    sliding_friction: {value: 0.525, source: assumed}
    rolling_resistance: {value: 0.015, source: assumed}
  dry_concrete:
    peak_friction: {value: 0.85, source: assumed}
    sliding_friction: {value: 0.75, source: assumed}
    rolling_resistance: {value: 0.015, source: assumed}
  wet_concrete:
    peak_friction: {value: 0.8, source: assumed}
    sliding_friction: {value: 0.7, source: assumed}
    rolling_resistance: {value: 0.015, source: assumed}
  gravel:
    peak_friction: {value: 0.6, source: assumed}
    sliding_friction: {value: 0.55, source: assumed}
    rolling_resistance: {value: 0.025, source: assumed}
  dry_dirt:
    peak_friction: {value: 0.68, source: assumed}
    sliding_friction: {value: 0.65, source: assumed}
    rolling_resistance: {value: 0.035, source: assumed}
  wet_dirt:
    peak_friction: {value: 0.55, source: assumed}
    sliding_friction: {value: 0.45, source: assumed}
    rolling_resistance: {value: 0.06, source: assumed}
  hard_snow:
    peak_friction: {value: 0.2, source: assumed}
    sliding_friction: {value: 0.15, source: assumed}
    rolling_resistance: {value: 0.03, source: assumed}
  ice:
    peak_friction: {value: 0.1, source: assumed}
    sliding_friction: {value: 0.07, source: assumed}
    rolling_resistance: {value: 0.01, source: assumed}
  # The sand is loose, the loam is a soft field, the clay is moist, and the mud is a very soft clay.
  dry_sand:
    soil: {kind: sand, cone_index: {value: 250000, source: assumed}}
  sandy_loam:
    soil: {kind: loam, cone_index: {value: 450000, source: assumed}}
  clay:
    soil: {kind: clay, cone_index: {value: 300000, source: assumed}}
  mud:
    soil: {kind: clay, cone_index: {value: 75000, source: assumed}}
  # This is the snow of the table in Wong's Theory of Ground Vehicles, in SI units. That table has
  # no shear modulus, so this is a typical one.
  soft_snow:
    soil:
      n: {value: 1.6, source: assumed}
      kc: {value: 4370, source: assumed}
      kphi: {value: 196720, source: assumed}
      cohesion: {value: 1030, source: assumed}
      friction_angle: {value: 0.34383, source: assumed}
      shear_modulus: {value: 0.04, source: assumed}
  # These two are gravel and the loam after rain. The loam has lost half of its strength.
  wet_gravel:
    peak_friction: {value: 0.55, source: assumed}
    sliding_friction: {value: 0.5, source: assumed}
    rolling_resistance: {value: 0.035, source: assumed}
  wet_loam:
    soil: {kind: loam, cone_index: {value: 225000, source: assumed}}

# A sensor with a new name starts with the values of the sensor below that has its type.
sensors:
  imu:
    type: imu
    enabled: true
    position: {value: [1.10, 0, 0.71], source: assumed}
    rpy: {value: [0, 0, 0], source: assumed}
    rate: {value: 100, source: assumed}
    acceleration_noise: {value: 0.01, source: assumed}
    acceleration_bias: {value: 0.005, source: assumed}
    gyro_noise: {value: 0.001, source: assumed}
    gyro_bias: {value: 0.0005, source: assumed}
  gnss:
    type: gnss
    enabled: true
    position: {value: [0.60, 0, 1.92], source: assumed}
    rpy: {value: [0, 0, 0], source: assumed}
    rate: {value: 10, source: assumed}
    horizontal_noise: {value: 0.3, source: assumed}
    vertical_noise: {value: 0.6, source: assumed}
  lidar:
    type: lidar
    enabled: false
    position: {value: [1.35, 0, 2.10], source: assumed}
    rpy: {value: [0, 0, 0], source: assumed}
    rate: {value: 10, source: assumed}
    noise: {value: 0.01, source: assumed}
    columns: {value: 512, source: assumed}
    rows: {value: 16, source: assumed}
    vertical_fov: {value: 0.5236, source: assumed}
    min_range: {value: 1.6, source: assumed}
    max_range: {value: 80, source: assumed}
  camera:
    type: camera
    enabled: false
    position: {value: [1.62, 0, 1.80], source: assumed}
    rpy: {value: [0, 0.1, 0], source: assumed}
    rate: {value: 10, source: assumed}
    noise: {value: 0.005, source: assumed}
    width: {value: 640, source: assumed}
    height: {value: 480, source: assumed}
    horizontal_fov: {value: 1.4, source: assumed}
