// The spring, damper, stops and anti-roll bar of one corner, all as the wheel feels them.
// SDF's own joint springs sag by an amount that depends on the step, so they are not used.
#pragma once

#include <algorithm>
#include <cmath>

#include "laws/figures.hh"

namespace panter {

class Strut {
 public:
  Strut(const Figures& figures, int wheel)
      : preload_(figures.Number("strut_preload", wheel)),
        rate_(figures.Number("strut_rate", wheel)),
        bump_damping_(figures.Number("strut_bump_damping", wheel)),
        rebound_damping_(figures.Number("strut_rebound_damping", wheel)),
        anti_roll_rate_(figures.Number("strut_anti_roll_rate", wheel)),
        travel_(figures.Number("strut_travel", wheel)),
        stop_length_(figures.Number("strut_stop_length", wheel)),
        stop_force_(figures.Number("strut_stop_force", wheel)) {}

  /// The force (N) that parts wheel and chassis. Travel and speed are positive in compression.
  double Force(double travel, double speed, double opposite_travel) const {
    const double squeeze = std::clamp((std::abs(travel) - travel_) / stop_length_ + 1, 0.0, 1.0);
    return std::max(0.0, preload_ + rate_ * travel) +
           (speed > 0 ? bump_damping_ : rebound_damping_) * speed +
           anti_roll_rate_ * (travel - opposite_travel) +
           std::copysign(stop_force_ * squeeze * squeeze, travel);
  }

 private:
  double preload_, rate_, bump_damping_, rebound_damping_, anti_roll_rate_;
  double travel_, stop_length_, stop_force_;
};

}  // namespace panter
