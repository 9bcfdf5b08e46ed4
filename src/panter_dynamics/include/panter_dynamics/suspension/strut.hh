// The spring, damper, bump stops and anti-roll bar of each corner. All rates are at the wheel.
// SDF's own joint springs are not used, because their sag depends on the time step.
#pragma once

#include "panter_dynamics/parameters/suspension_settings.hh"
#include "panter_dynamics/simd/lanes.hh"

namespace panter {

struct Struts {
  Struts(const PerWheel<StrutSettings>& settings, const Lanes& preload, double track);

  Lanes preload;                        // N
  Lanes wheel_rate, anti_roll_rate;     // N/m
  Lanes bump_damping, rebound_damping;  // N s/m
  Lanes max_travel, stop_length;        // m
  Lanes stop_force;                     // N

  /// Returns the force (N) that pushes the wheel away from the chassis. Travel and speed are
  /// positive in compression.
  Lanes Force(const Lanes& travel, const Lanes& speed) const {
    const Lanes stop_compression = clamp((abs(travel) - max_travel) / stop_length + 1, 0, 1);
    return max(0, preload + wheel_rate * travel) +
           Select(speed > 0, bump_damping, rebound_damping) * speed +
           anti_roll_rate * (travel - SwapSides(travel)) +
           copysign(stop_force * stop_compression * stop_compression, travel);
  }
};

}  // namespace panter
