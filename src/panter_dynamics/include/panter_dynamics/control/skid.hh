// Skid steering: the torques that turn the vehicle by running one side faster than the other.
#pragma once

#include "panter_dynamics/control/speed.hh"

namespace panter {

/// This is a cascade controller. The outer loop on the yaw rate sets the speed difference: how much
/// faster the right side runs than the middle. An inner loop holds each wheel at the speed of its
/// side, so that a lightly loaded wheel does not spin up.
struct SkidControl {
  explicit SkidControl(const DriverSettings& settings);

  /// These are as in DriverSettings.
  PerWheel<double> driven, wheel_inertias;
  double rolling_radius, half_track, half_skid_track;  // m
  double top_speed;                                    // m/s
  double bandwidth;                                    // Of the inner loops, rad/s

  struct State {
    double yaw_integral = 0;             // m/s
    PerWheel<double> wheel_integrals{};  // Nm
  };

  /// All are in rad/s. `steered` is the yaw rate that the front wheels' angles would give.
  struct YawRates {
    double wanted, steered, measured;
  };

  /// Returns the wheel torques. `speeds` are those of the treads along the chassis (m/s), and
  /// `common_torque` comes from the speed control.
  PerWheel<double> Update(State& state, const YawRates& yaw, const PerWheel<double>& speeds,
                          double common_torque, double limit, double dt) const {
    const double max_yaw_rate = top_speed / half_skid_track;
    const double wanted = std::clamp(yaw.wanted, -max_yaw_rate, max_yaw_rate);
    const auto difference_for = [&](double yaw_rate) {
      return yaw.steered * half_track + (yaw_rate - yaw.steered) * half_skid_track;
    };
    const double present = difference_for(yaw.measured);
    const double yaw_error = difference_for(wanted) - present;
    const double max_extra = kMaxExtraSlip + kMaxExtraSlipFraction * std::abs(present);
    const double extra = kYawGain * yaw_error + state.yaw_integral;
    const double difference = present + std::clamp(extra, -max_extra, max_extra);
    double mean_speed = 0;
    for (int i = 0; i < 4; ++i) mean_speed += driven[i] * speeds[i] / Sum(driven);

    PerWheel<double> torques;
    PerWheel<double>& integrals = state.wheel_integrals;
    const double mean_integral = Sum(integrals) / Sum(driven);
    double tracking_error = 0;
    for (int i = 0; i < 4; ++i) {
      const double side = i % 2 ? 1 : -1;
      const double error = driven[i] * (mean_speed + side * difference - speeds[i]);
      const double correction = bandwidth * wheel_inertias[i] / rolling_radius * error;
      // The integrals' mean is removed, because only the speed control may set the total torque.
      const double integral = integrals[i] - mean_integral + correction * bandwidth / 3 * dt;
      integrals[i] = driven[i] * std::clamp(integral, -limit, limit);
      torques[i] = driven[i] * std::clamp(common_torque + correction + integrals[i], -limit, limit);
      tracking_error += side * error / Sum(driven);
    }
    // For anti-windup, the yaw integral stops if the wheels cannot follow, or are at the slip
    // limit.
    const bool wheels_lag =
        yaw_error * tracking_error > 0 && std::abs(tracking_error) > kMaxTrackingError;
    const bool is_at_slip_limit = yaw_error * extra > 0 && std::abs(extra) > max_extra;
    if (!wheels_lag && !is_at_slip_limit) {
      state.yaw_integral += kYawBandwidthFraction * bandwidth * yaw_error * dt;
    }
    return torques;
  }

  /// The yaw loop's integral gain is this fraction of the inner loops' bandwidth.
  static constexpr double kYawBandwidthFraction = 0.06;
  static constexpr double kYawGain = 1.5;
  static constexpr double kMaxTrackingError = 0.1;  // m/s
  /// More slip than this only digs. It is a speed (m/s) plus a fraction of the present difference.
  static constexpr double kMaxExtraSlip = 0.4, kMaxExtraSlipFraction = 0.3;
};

}  // namespace panter
