// Heading control: the steering that gives a path the curvature that was asked for.
#pragma once

#include "panter_dynamics/control/ackermann.hh"
#include "panter_dynamics/control/commands.hh"

namespace panter {

/// It learns how much less the path curves than the wheels steer, so that the driver can steer that
/// much more. That integrates the error of the yaw rate, as one who watches the horizon does. It
/// goes by the wheels' real angles, so neither the steering's lag nor its lock winds it up.
inline double LostCurvature(const Ackermann& geometry, double lost, const Course& course,
                            double dt) {
  // What the tyres lose is learnt over this many wheelbases, or this long (s) if that is further.
  constexpr double kLearningDistance = 0.7, kLearningTime = 1.0;
  // The most steering (rad) that is added. Past their peak the tyres give no more.
  constexpr double kMostCorrection = 0.2;
  // Below this speed (m/s) the vehicle only rocks, and nothing is learnt from that.
  constexpr double kCreepSpeed = 0.05;

  const double expected =
      course.speed * (geometry.CurvatureOfWheels(course.left, course.right) - lost);
  const double distance =
      std::max(kLearningDistance * geometry.wheelbase, kLearningTime * std::abs(course.speed));
  const double most = kMostCorrection / geometry.wheelbase;
  lost += (expected - course.yaw_rate) * std::tanh(course.speed / kCreepSpeed) * dt / distance;
  return std::clamp(lost, -most, most);
}

}  // namespace panter
