// Heading control: the extra steering that makes the path follow the commanded curvature.
#pragma once

#include "panter_dynamics/control/ackermann.hh"
#include "panter_dynamics/control/commands.hh"

namespace panter {

/// Returns the next estimate of how much less the path curves than the wheels steer (1/m). The
/// driver steers that much more. The estimate integrates the error of the yaw rate. It uses the
/// wheels' true angles, so neither the steering's lag nor full lock causes integral windup.
inline double UpdateCurvatureError(const Ackermann& geometry, double error,
                                   const MeasuredMotion& motion, double dt) {
  // The estimate settles over this many wheelbases, or over this time (s) if that is farther.
  constexpr double kSettlingDistance = 0.7, kSettlingTime = 1.0;
  // No more steering (rad) than this is added, because tyres past their peak give no more force.
  constexpr double kMaxCorrection = 0.2;
  // Below this speed (m/s) the vehicle only rocks, so the estimate is hardly updated.
  constexpr double kCreepSpeed = 0.05;

  const auto [left, right] = motion.steering;
  const double expected_yaw_rate = motion.speed * (geometry.CurvatureOfWheels(left, right) - error);
  const double distance =
      std::max(kSettlingDistance * geometry.wheelbase, kSettlingTime * std::abs(motion.speed));
  const double max_error = kMaxCorrection / geometry.wheelbase;
  error +=
      (expected_yaw_rate - motion.yaw_rate) * std::tanh(motion.speed / kCreepSpeed) * dt / distance;
  return std::clamp(error, -max_error, max_error);
}

}  // namespace panter
