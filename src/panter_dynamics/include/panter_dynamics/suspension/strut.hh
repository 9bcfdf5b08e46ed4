// The spring, damper, bump stops and anti-roll bar of one corner. All rates are at the wheel.
// SDF's own joint springs are not used, because their sag depends on the time step.
#pragma once

#include <algorithm>
#include <cmath>

#include "panter_dynamics/parameters/suspension_settings.hh"

namespace panter {

struct Strut {
  Strut(const StrutSettings& settings, double preload, double track);

  double preload;                        // N
  double wheel_rate, anti_roll_rate;     // N/m
  double bump_damping, rebound_damping;  // N s/m
  double max_travel, stop_length;        // m
  double stop_force;                     // N

  /// Returns the force (N) that pushes the wheel away from the chassis. Travel and speed are
  /// positive in compression. `opposite_travel` is that of the other wheel on the axle.
  double Force(double travel, double speed, double opposite_travel) const {
    const double stop_compression =
        std::clamp((std::abs(travel) - max_travel) / stop_length + 1, 0.0, 1.0);
    return std::max(0.0, preload + wheel_rate * travel) +
           (speed > 0 ? bump_damping : rebound_damping) * speed +
           anti_roll_rate * (travel - opposite_travel) +
           std::copysign(stop_force * stop_compression * stop_compression, travel);
  }
};

}  // namespace panter
