// What a motor with its controller and gearbox loses. Torques and speeds are those of the wheel.
#pragma once

#include <algorithm>
#include <cmath>

#include "panter_dynamics/values.hh"

namespace panter {

/// The maker's efficiencies, on a grid of the motor's own speeds and torques.
struct EfficiencyMap : Law {
  using Law::Law;

  double gear_ratio = values.Number("motors.gear_ratio");
  std::vector<double> speeds = values.Numbers("map.speeds"),
                      torques = values.Numbers("map.torques");
  /// A row for each torque. Braking torques are negative.
  std::vector<double> efficiencies = values.Numbers("map.efficiencies");
  /// An efficiency says nothing at a standstill, so the loss is at least this times torque squared.
  double copper = values.Number("map.copper") / (gear_ratio * gear_ratio);

  double Loss(double torque, double speed) const {
    const double power = torque * speed;
    const auto [column, u] = Locate(speeds, std::abs(speed) * gear_ratio);
    const auto [row, v] = Locate(torques, std::copysign(torque, power) / gear_ratio);
    const double *low = &efficiencies[row * speeds.size() + column], *high = low + speeds.size();
    const double efficiency =
        (1 - v) * (low[0] + u * (low[1] - low[0])) + v * (high[0] + u * (high[1] - high[0]));
    return std::max(copper * torque * torque,
                    power > 0 ? power * (1 / efficiency - 1) : power * (efficiency - 1));
  }

  /// The interval, and the share of the way through it. Beyond an end the value stays.
  static std::pair<std::size_t, double> Locate(const std::vector<double>& axis, double value) {
    const auto above = std::upper_bound(axis.begin() + 1, axis.end() - 1, value);
    return {above - axis.begin() - 1,
            std::clamp((value - above[-1]) / (above[0] - above[-1]), 0.0, 1.0)};
  }
};

struct Losses : Law {
  using Law::Law;

  /// The nominal point, at which the efficiency is the vehicle file's.
  double torque = values.Number("motors.nominal_torque") * values.Number("motors.gear_ratio");
  double speed =
      std::min(values.Number("motors.nominal_power") / torque, values.Number("max_wheel_speed"));
  double nominal = torque * speed * (1 / values.Number("motors.efficiency") - 1);

  double copper = nominal * values.Number("motors.losses.copper") / (torque * torque);
  double iron = nominal * values.Number("motors.losses.iron");
  double hysteresis = iron / 2 / speed, eddy = hysteresis / speed;
  double friction = (nominal - copper * torque * torque - iron) / (torque * speed);
  double per_resting_torque = 1 / (kRestingShare * torque);
  std::shared_ptr<const EfficiencyMap> map =
      values.Has("map.speeds") ? std::make_shared<EfficiencyMap>(values) : nullptr;

  /// In W. The gears' friction does not heat the winding.
  struct Loss {
    double winding, gears;
  };

  Loss At(double given, double spin) const {
    if (map) return {map->Loss(given, spin), 0};
    const double load = std::abs(given), rate = std::abs(spin);
    const double excited = std::min(1.0, load * per_resting_torque);
    return {copper * load * load + excited * rate * (hysteresis + eddy * rate),
            friction * load * rate};
  }

  /// Under this share of its nominal torque a motor's iron loss fades out. With no current, its
  /// drag is part of the driveline's friction.
  static constexpr double kRestingShare = 0.01;
};

}  // namespace panter
