// The losses of a motor with its controller and gearbox. Torques and speeds are at the wheel.
#pragma once

#include "panter_dynamics/parameters/powertrain_settings.hh"
#include "panter_dynamics/simd/lanes.hh"

namespace panter {

/// The maker's efficiencies, on a grid of the motor's own speeds and torques.
struct EfficiencyMap {
  EfficiencyMap() = default;
  EfficiencyMap(const EfficiencyMapSettings& settings, double gear_ratio);

  double gear_ratio = 1;
  std::vector<double> speeds, torques;
  /// There is one row for each torque. Braking torques are negative.
  std::vector<double> efficiencies;
  /// An efficiency cannot give the loss at standstill, so the loss is at least this coefficient
  /// (W/Nm²) times the torque squared.
  double copper = 0;

  /// Returns the loss (W), from a bilinear interpolation of the efficiency.
  double Loss(double torque, double speed) const {
    const double power = torque * speed;
    const auto [column, u] = FindInterval(speeds, std::abs(speed) * gear_ratio);
    const auto [row, v] = FindInterval(torques, std::copysign(torque, power) / gear_ratio);
    const double *low = &efficiencies[row * speeds.size() + column], *high = low + speeds.size();
    const double efficiency =
        (1 - v) * (low[0] + u * (low[1] - low[0])) + v * (high[0] + u * (high[1] - high[0]));
    return std::max(copper * torque * torque,
                    power > 0 ? power * (1 / efficiency - 1) : power * (efficiency - 1));
  }

  /// Returns the index of the interval that has `value`, and the fraction of the way through it.
  /// A value outside the axis is moved to the nearest end.
  static std::pair<std::size_t, double> FindInterval(const std::vector<double>& axis,
                                                     double value) {
    const auto above = std::upper_bound(axis.begin() + 1, axis.end() - 1, value);
    return {above - axis.begin() - 1,
            std::clamp((value - above[-1]) / (above[0] - above[-1]), 0.0, 1.0)};
  }
};

struct Losses {
  explicit Losses(const DrivelineSettings& settings);

  /// The nominal point, at which the motor has the efficiency that the vehicle file gives.
  double nominal_torque, nominal_speed;
  /// The loss is copper T² + hysteresis ω + eddy ω² + gear_friction T ω.
  double copper, hysteresis, eddy, gear_friction;
  /// The inverse of the torque under which the iron loss fades out (1/Nm).
  double per_fade_torque;
  /// If this is not empty, it replaces the formula.
  EfficiencyMap map;

  /// Both are in W. The friction of the gears does not heat the winding.
  struct Loss {
    Lanes winding, gears;
  };

  Loss At(const Lanes& torque, const Lanes& speed) const {
    if (!map.speeds.empty()) {
      return {Lanes::Of([&](int wheel) { return map.Loss(torque[wheel], speed[wheel]); }), 0};
    }
    const Lanes load = abs(torque), rate = abs(speed);
    const Lanes excitation = min(1, load * per_fade_torque);
    return {copper * load * load + excitation * rate * (hysteresis + eddy * rate),
            gear_friction * load * rate};
  }
};

}  // namespace panter
