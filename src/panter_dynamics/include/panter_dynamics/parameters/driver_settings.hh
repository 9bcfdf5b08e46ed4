// The settings of the driver, which turns a command into torques, steering angles and braking.
#pragma once

#include "panter_dynamics/parameters/powertrain_settings.hh"

namespace panter {

enum class SteeringMode { kAckermann, kSkid, kHybrid };
constexpr auto NamesOf(SteeringMode) { return std::array{"ackermann", "skid", "hybrid"}; }

// clang-format off
/// The vehicle file's section `geometry`.
#define PANTER_GEOMETRY_FIELDS(X)   \
  X(double, wheelbase)     /* m */  \
  X(double, track)         /* m */  \
  X(double, kingpin_width) /* m */
PANTER_STRUCT(GeometrySettings, PANTER_GEOMETRY_FIELDS);

/// The vehicle file's section `steering`. The limits are at each road wheel.
#define PANTER_STEERING_FIELDS(X)     \
  X(SteeringMode, mode)               \
  X(double, max_angle)  /* rad */     \
  X(double, max_rate)   /* rad/s */   \
  X(double, max_torque) /* Nm */
PANTER_STRUCT(SteeringSettings, PANTER_STEERING_FIELDS);

#define PANTER_DRIVER_FIELDS(X)                                                               \
  X(GeometrySettings, geometry)                                                               \
  X(SteeringSettings, steering)                                                               \
  X(MotorSettings, motor)                                                                     \
  X(PerWheel<double>, driven)         /* 1 for a driven wheel, and 0 for another */           \
  X(PerWheel<double>, wheel_inertias) /* With the rotors, kg m² */                            \
  X(double, mass)                     /* With the payload, kg */                              \
  X(double, gravity)                  /* m/s² */                                              \
  X(double, drag_factor)              /* The drag divided by the speed squared, N s²/m² */    \
  X(double, rolling_radius)           /* Effective, at the mean static load, m */             \
  X(double, max_wheel_torque)         /* Nm */                                                \
  X(double, max_motor_power)          /* W */                                                 \
  X(double, total_brake_torque)       /* Of the four wheels at full brake, Nm */              \
  X(double, skid_track)               /* The effective track in a skid turn, m */
PANTER_STRUCT(DriverSettings, PANTER_DRIVER_FIELDS);
// clang-format on

}  // namespace panter
