// The settings of a whole vehicle. No value of a vehicle is written in the C++.
//
// panter_description/export/model_settings.py gives their values, by the same names.
#pragma once

#include "panter_dynamics/parameters/driver_settings.hh"
#include "panter_dynamics/parameters/ground_settings.hh"
#include "panter_dynamics/parameters/powertrain_settings.hh"
#include "panter_dynamics/parameters/suspension_settings.hh"
#include "panter_dynamics/parameters/wheel_settings.hh"

namespace panter {

// clang-format off
/// The vehicle file's section `chassis`. Points are in the CAD frame.
#define PANTER_CHASSIS_FIELDS(X)                          \
  X(Triple, size)            /* Of the body's box, m */   \
  X(Triple, centre)          /* m */                      \
  X(Triple, cage_size)       /* Of the roll cage, m */    \
  X(Triple, cage_centre)     /* m */                      \
  X(double, ground_friction) /* Of both boxes */
PANTER_STRUCT(ChassisSettings, PANTER_CHASSIS_FIELDS);

#define PANTER_TIMING_FIELDS(X)                                                             \
  X(double, step)               /* Of the physics, s */                                     \
  X(int, steps_per_period)      /* Physics steps in one control period */                   \
  X(double, periods_per_second) /* The control rate, Hz */                                  \
  X(double, steering_gain)      /* The steering rate for each radian of error, 1/s */
PANTER_STRUCT(TimingSettings, PANTER_TIMING_FIELDS);

#define PANTER_VEHICLE_FIELDS(X)                                                             \
  X(WheelSettings, wheels)                                                                   \
  X(DrivelineSettings, driveline)                                                            \
  X(SuspensionSettings, suspension)                                                          \
  X(ChassisSettings, chassis)                                                                \
  X(BatterySettings, battery)                                                                \
  X(TractionSettings, traction)                                                              \
  X(DriverSettings, driver)                                                                  \
  X(ByName<SurfaceSettings>, surfaces)                                                       \
  X(TimingSettings, timing)                                                                  \
  X(double, footprint_height) /* Of base_footprint above the CAD origin, m */                \
  X(bool, traction_control_in_torque_mode)                                                   \
  X(bool, traction_control_in_velocity_mode)
PANTER_STRUCT(VehicleSettings, PANTER_VEHICLE_FIELDS);

/// A rigid body whose principal axes are along those of the chassis.
#define PANTER_PART_FIELDS(X)                             \
  X(double, mass)    /* kg */                             \
  X(Triple, centre)  /* From base_footprint, m */         \
  X(Triple, inertia) /* About its centre, kg m² */
PANTER_STRUCT(PartSettings, PANTER_PART_FIELDS);

/// The masses, for the fast engine. Gazebo takes the same from the URDF.
#define PANTER_MASS_FIELDS(X)                                                                 \
  X(std::vector<PartSettings>, chassis)            /* All that is fixed to the chassis */     \
  X(PerWheel<std::vector<PartSettings>>, carriers) /* All that rises with each wheel */       \
  X(PerWheel<Triple>, wheel_inertias)              /* kg m² */                                \
  X(PerWheel<Triple>, knuckle_inertias)            /* kg m² */
PANTER_STRUCT(MassSettings, PANTER_MASS_FIELDS);
// clang-format on

}  // namespace panter
