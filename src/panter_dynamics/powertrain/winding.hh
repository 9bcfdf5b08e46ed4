// A motor's winding: one heat capacity, cooled through one resistance, and the derating.
#pragma once

#include "panter_dynamics/powertrain/losses.hh"

namespace panter {

struct Winding : Law {
  Winding(const Values& given, const Losses& losses) : Law(given), lasting(Lasting(losses)) {}

  /// The heat (W) that it sheds for good.
  double lasting;
  double ambient = values.Number("motors.thermal.ambient");
  double derate_from = values.Number("motors.thermal.derate_from");
  double cut_off = values.Number("motors.thermal.cut_off");
  double per_span = 1 / (cut_off - derate_from);
  /// In K/W. The nominal rating just does not derate in air at the rated temperature.
  double resistance = lasting > 0
                          ? (derate_from - values.Number("motors.thermal.rated_ambient")) / lasting
                          : 0;
  double rate = 1 / values.Number("motors.thermal.time_constant");

  void Heat(double& temperature, double heat, double dt) const {
    temperature += (ambient + resistance * heat - temperature) * rate * dt;
  }

  /// The share of its limits that the motor still gives.
  double Derating(double temperature) const {
    return std::clamp((cut_off - temperature) * per_span, 0.0, 1.0);
  }

  /// The most along the nominal torque and power, driving or braking, from rest to top speed.
  double Lasting(const Losses& losses) const {
    const double top = values.Number("max_wheel_speed"), power = losses.torque * losses.speed;
    double most = 0;
    for (int i = 0; i <= kPoints; ++i) {
      const double slow = losses.speed * i / kPoints;
      const double fast = losses.speed + (top - losses.speed) * i / kPoints;
      for (const double way : {-1, 1}) {
        most = std::max({most, losses.At(way * losses.torque, slow).winding,
                         losses.At(way * power / fast, fast).winding});
      }
    }
    return most;
  }

  static constexpr int kPoints = 32;
};

}  // namespace panter
