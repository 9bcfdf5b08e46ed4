// Ackermann geometry. A curvature (1/m) is that of the path of the middle of the rear axle, and is
// positive to the left.
#pragma once

#include <algorithm>
#include <cmath>

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

struct Ackermann {
  Ackermann(double wheelbase, double kingpin_width, double max_angle);

  double wheelbase, kingpin_width, max_angle;  // m, m, rad
  /// The tightest turn, with the inner wheel at full lock.
  double max_curvature;
  /// The centre angle is that of an imaginary wheel in the middle of the front axle (rad).
  double max_centre_angle;

  /// Returns the two steering angles (rad) that give this curvature, up to full lock.
  PerSide WheelAngles(double curvature) const {
    curvature = std::clamp(curvature, -max_curvature, max_curvature);
    const double along = wheelbase * curvature, across = kingpin_width / 2 * curvature;
    return {std::atan(along / (1 - across)), std::atan(along / (1 + across))};
  }

  /// Returns the curvature for a centre angle, up to full lock.
  double CurvatureOfAngle(double angle) const {
    return std::tan(std::clamp(angle, -max_centre_angle, max_centre_angle)) / wheelbase;
  }

  /// Returns the mean of the curvatures that the two front wheels steer.
  double CurvatureOfWheels(double left, double right) const {
    const double half = kingpin_width / 2, a = std::tan(left), b = std::tan(right);
    return (a / (wheelbase + half * a) + b / (wheelbase - half * b)) / 2;
  }
};

}  // namespace panter
