// What a user may ask of the vehicle, what the driver sees, and what it then asks of the plant.
#pragma once

#include <optional>

#include "panter_dynamics/values.hh"

namespace panter {

struct VelocityCommand {
  double speed, yaw_rate;
  /// Where the steering should be, which a yaw rate cannot say at a standstill.
  std::optional<double> curvature{};
};

struct TorqueCommand {
  PerWheel<double> torques;
  /// With `is_centre_angle`, the first is that, and the second is not used.
  PerSide steering;
  bool is_centre_angle;
  PerWheel<double> brakes;
};

/// A point of a speed trace, with the road's slope (rad) there.
struct TraceCommand {
  double speed, acceleration, slope;
  /// The wheels' angles. With none it keeps straight.
  std::optional<PerSide> steering;
};

/// How the vehicle really moves over the ground, and where its front wheels point.
struct Course {
  double speed, yaw_rate, left, right;
  /// The rear axle's speed to the left. Only the test driver feels it.
  double sideways = 0;
};

struct Demand {
  PerWheel<double> torques{};
  PerSide steering{};
  PerWheel<double> brakes{1, 1, 1, 1};
};

}  // namespace panter
