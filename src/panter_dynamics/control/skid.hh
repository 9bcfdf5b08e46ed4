// Skid steering: the torques that turn the vehicle by running one side faster than the other.
#pragma once

#include "panter_dynamics/control/speed.hh"

namespace panter {

/// An outer loop on the yaw rate says how much faster the right side is to run than the middle.
/// An inner loop on each wheel holds it to that, so a lightly loaded one does not spin away.
struct SkidControl : Law {
  using Law::Law;

  PerWheel<double> driven = values.Four("driven"), inertias = values.Four("wheel_inertias");
  double radius = values.Number("rolling_radius");
  double half_track = values.Number("geometry.track") / 2;
  double half_skid_track = values.Number("skid_track") / 2;
  double top_speed = values.Number("motors.top_speed");
  double bandwidth = kLoopShare / (values.Number("motors.lag") + kOwnLag);

  struct State {
    double lead = 0;
    PerWheel<double> integrals{};
  };

  /// In rad/s: what is wanted, what the front wheels steer, and what is measured.
  struct YawRates {
    double wanted, steered, measured;
  };

  /// `speeds` are the treads', along the chassis (m/s). `common` is the speed loop's torque.
  PerWheel<double> Update(State& state, const YawRates& yaw, const PerWheel<double>& speeds,
                          double common, double limit, double dt) const {
    const double most = top_speed / half_skid_track, wanted = std::clamp(yaw.wanted, -most, most);
    const auto lead_for = [&](double rate) {
      return yaw.steered * half_track + (rate - yaw.steered) * half_skid_track;
    };
    const double present = lead_for(yaw.measured), missing = lead_for(wanted) - present;
    const double room = kMostSlip + kMostSlipShare * std::abs(present);
    const double extra = kYawGain * missing + state.lead;
    const double lead = present + std::clamp(extra, -room, room);
    double mean = 0;
    for (int i = 0; i < 4; ++i) mean += driven[i] * speeds[i] / Sum(driven);

    PerWheel<double> torques;
    const double bias = Sum(state.integrals) / Sum(driven);
    double lag = 0;
    for (int i = 0; i < 4; ++i) {
      const double side = i % 2 ? 1 : -1, error = driven[i] * (mean + side * lead - speeds[i]);
      const double correction = bandwidth * inertias[i] / radius * error;
      // The integrals only share the torque out. Its sum is the speed loop's business.
      state.integrals[i] =
          driven[i] *
          std::clamp(state.integrals[i] - bias + correction * bandwidth / 3 * dt, -limit, limit);
      torques[i] = driven[i] * std::clamp(common + correction + state.integrals[i], -limit, limit);
      lag += side * error / Sum(driven);
    }
    // Wheels that cannot keep up, or that slip all they may, are asked for no more.
    const bool is_short = missing * lag > 0 && std::abs(lag) > kMostLag;
    const bool is_capped = missing * extra > 0 && std::abs(extra) > room;
    if (!is_short && !is_capped) state.lead += kYawShare * bandwidth * missing * dt;
    return torques;
  }

  /// A wheel's loop has this share of the bandwidth that its motor and its sampling (s) allow, and
  /// the yaw's has this share of that.
  static constexpr double kLoopShare = 0.6, kOwnLag = 0.015, kYawShare = 0.06;
  static constexpr double kYawGain = 1.5;
  /// In m/s, and as a share of what the present turn needs. More slip than this only digs.
  static constexpr double kMostLag = 0.1, kMostSlip = 0.4, kMostSlipShare = 0.3;
};

}  // namespace panter
