// Ackermann geometry. Curvature is that of the middle of the rear axle, positive to the left.
#pragma once

#include <algorithm>
#include <cmath>

#include "panter_dynamics/values.hh"

namespace panter {

struct Ackermann {
  Ackermann(double length, double width, double lock)
      : wheelbase(length), kingpin_width(width), max_angle(lock) {}

  double wheelbase, kingpin_width, max_angle;
  /// The tightest turn (1/m), with the inner wheel on its stop.
  double max_curvature = 1 / (wheelbase / std::tan(max_angle) + kingpin_width / 2);
  double max_centre_angle = std::atan(wheelbase * max_curvature);

  /// The steering angles (rad) that share one turning centre, up to full lock.
  PerSide WheelAngles(double curvature) const {
    curvature = std::clamp(curvature, -max_curvature, max_curvature);
    const double along = wheelbase * curvature, across = kingpin_width / 2 * curvature;
    return {std::atan(along / (1 - across)), std::atan(along / (1 + across))};
  }

  /// The curvature that one wheel midway along the front axle would steer, up to full lock.
  double CurvatureOfAngle(double angle) const {
    return std::tan(std::clamp(angle, -max_centre_angle, max_centre_angle)) / wheelbase;
  }

  /// The mean of the curvatures that the two front wheels steer.
  double CurvatureOfWheels(double left, double right) const {
    const double half = kingpin_width / 2, a = std::tan(left), b = std::tan(right);
    return (a / (wheelbase + half * a) + b / (wheelbase - half * b)) / 2;
  }
};

}  // namespace panter
