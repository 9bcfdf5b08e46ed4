// The driver's inputs and outputs: the user's commands, the measured motion, and its demand.
#pragma once

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

struct VelocityCommand {
  double speed, yaw_rate;  // m/s, rad/s
  /// A yaw rate cannot set the steering at a standstill, so a command may give a curvature (1/m).
  bool has_curvature = false;
  double curvature = 0;
};

struct TorqueCommand {
  PerWheel<double> torques;  // Nm
  /// If `is_centre_angle`, the first is the centre angle, and the second is not used.
  PerSide steering;
  bool is_centre_angle;
  PerWheel<double> brakes;  // From 0 to 1
};

struct WheelSpeedCommand {
  PerWheel<double> speeds;  // rad/s
  /// These are as in TorqueCommand.
  PerSide steering;
  bool is_centre_angle;
  /// A free wheel's motor gives no torque, and its speed above is not used.
  PerWheel<bool> is_free{};
  /// Whether the friction brake finishes a stop, and then holds the vehicle.
  bool uses_brake = true;
};

/// One point of a speed trace, with the road's slope there.
struct TraceCommand {
  double speed, acceleration, slope;  // m/s, m/s², rad
  /// With no steering angles, the driver keeps the vehicle straight.
  bool has_steering = false;
  PerSide steering{};
};

/// The vehicle's true motion over the ground, and the true angles of its front wheels.
struct MeasuredMotion {
  /// If this is false there is no measurement, and the tyres are assumed not to slip.
  bool is_valid = false;
  double speed = 0, yaw_rate = 0;
  PerSide steering{};
  /// The rear axle's speed to the left. Only the driver of a speed trace uses it.
  double lateral_speed = 0;
};

/// What each motor's controller measures at its wheel.
struct MeasuredWheels {
  PerWheel<double> speeds, torques;  // rad/s, Nm
};

// clang-format off
/// What the driver asks of the motors, the steering and the brakes.
#define PANTER_DEMAND_FIELDS(X)                  \
  X(PerWheel<double>, torques) /* Nm */          \
  X(PerSide, steering)         /* rad */         \
  X(PerWheel<double>, brakes)  /* From 0 to 1 */
PANTER_STRUCT(Demand, PANTER_DEMAND_FIELDS);
// clang-format on

inline Demand FullBrake(const PerSide& steering = {}) { return {{}, steering, {1, 1, 1, 1}}; }

}  // namespace panter
