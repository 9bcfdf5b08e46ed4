// The thermal model of a motor's winding: one heat capacity, cooled through one resistance.
#pragma once

#include "panter_dynamics/powertrain/losses.hh"

namespace panter {

struct Winding {
  Winding(const DrivelineSettings& settings, const Losses& losses);

  double ambient, cut_off;    // °C
  double derating_slope;      // 1/K
  double thermal_resistance;  // K/W
  double cooling_rate;        // The inverse of the time constant, 1/s

  /// Advances `temperature` by `dt` seconds with this `heat` (W).
  void Heat(Lanes& temperature, const Lanes& heat, double dt) const {
    temperature += (ambient + thermal_resistance * heat - temperature) * cooling_rate * dt;
  }

  /// Returns the fraction of its torque and power limits that the motor still gives.
  Lanes Derating(const Lanes& temperature) const {
    return clamp((cut_off - temperature) * derating_slope, 0, 1);
  }
};

}  // namespace panter
