// The spring, damper, stops and anti-roll bar of one corner, all as the wheel feels them.
// SDF's own joint springs sag by an amount that depends on the step, so they are not used.
#pragma once

#include <algorithm>
#include <cmath>

#include "panter_dynamics/values.hh"

namespace panter {

struct Strut : Law {
  using Law::Law;

  double leverage = std::pow(values.Number("suspension.*.motion_ratio"), 2);
  double preload = values.OwnNumber("preloads");
  double rate = values.Number("suspension.*.spring_rate") * leverage;
  double bump_damping = values.Number("suspension.*.bump_damping") * leverage;
  double rebound_damping = values.Number("suspension.*.rebound_damping") * leverage;
  double anti_roll_rate =
      values.Number("suspension.*.anti_roll") / std::pow(values.Number("geometry.track"), 2);
  double max_travel = values.Number("suspension.*.travel");
  double stop_length = values.Number("suspension.*.stop_length");
  double stop_force = values.Number("suspension.*.stop_force");

  /// The force (N) that parts wheel and chassis. Travel and speed are positive in compression.
  double Force(double travel, double speed, double opposite_travel) const {
    const double squeeze = std::clamp((std::abs(travel) - max_travel) / stop_length + 1, 0.0, 1.0);
    return std::max(0.0, preload + rate * travel) +
           (speed > 0 ? bump_damping : rebound_damping) * speed +
           anti_roll_rate * (travel - opposite_travel) +
           std::copysign(stop_force * squeeze * squeeze, travel);
  }
};

}  // namespace panter
