// One motor with its gearbox. Torques and speeds are those of the wheel.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "panter_dynamics/powertrain/winding.hh"

namespace panter {

struct TorqueRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

struct Motor : Law {
  using Law::Law;

  double max_torque = values.Number("max_wheel_torque") * values.OwnNumber("driven");
  double max_power = values.Number("motors.power");
  double top_speed = values.Number("max_wheel_speed");
  double lag = values.Number("motors.lag");
  double step = values.Number("step"), closed_in_step = ClosedIn(step);
  Losses losses{values};
  Winding winding{values, losses};

  struct State {
    /// At the end of the last step.
    double torque, temperature;
  };

  State Start() const { return {0, winding.ambient}; }

  /// The share of the way to its target that the torque goes in `dt` seconds.
  double ClosedIn(double dt) const { return lag > 0 ? -std::expm1(-dt / lag) : 1.0; }

  /// What the motor can give at this speed and temperature.
  TorqueRange Envelope(double speed, double temperature) const {
    const double limit = winding.Derating(temperature) *
                         std::min(max_torque, max_power / std::max(std::abs(speed), 1e-9));
    // DART treats a joint velocity limit as a brake of unlimited strength, so top speed is a taper.
    const double taper = std::clamp(1 - (std::abs(speed) / top_speed - 1) / kTaperSpan, 0.0, 1.0);
    return speed > 0 ? TorqueRange{-limit, limit * taper} : TorqueRange{-limit * taper, limit};
  }

  /// The mean torque of the next `dt` seconds. It rises with a lag, but the limits cut it at once.
  double Step(State& state, double request, double speed, double dt,
              TorqueRange allowed = {}) const {
    double& torque = state.torque;
    const TorqueRange envelope = Envelope(speed, state.temperature);
    const double target = std::clamp(request, envelope.least, envelope.most);
    const double least = std::max(envelope.least, allowed.least);
    const double most = std::min(envelope.most, allowed.most);
    const double closed = dt == step ? closed_in_step : ClosedIn(dt);
    // The mean over the step: its last value would lead by half a step.
    const double mean = target + (torque - target) * closed * lag / dt;
    torque = std::clamp(torque + (target - torque) * closed, least, most);
    return std::clamp(mean, least, most);
  }

  /// Drawn from the battery (W); negative when regenerating.
  double ElectricalPower(double torque, double speed) const {
    const auto [heat, gears] = losses.At(torque, speed);
    return torque * speed + heat + gears;
  }

  /// The same for a step that has been taken, which heats the winding.
  double Work(State& state, double torque, double speed, double dt) const {
    const auto [heat, gears] = losses.At(torque, speed);
    winding.Heat(state.temperature, heat, dt);
    return torque * speed + heat + gears;
  }

  /// The part of `torque` that draws, or gives back, no more than `power`.
  [[gnu::noinline]] double Within(double power, double torque, double speed) const {
    if (power == 0) return 0;
    double low = 0, high = torque;
    for (int i = 0; i < kHalvings; ++i) {
      const double middle = (low + high) / 2;
      (ElectricalPower(middle, speed) / power <= 1 ? low : high) = middle;
    }
    return low;
  }

  static constexpr int kHalvings = 16;
  static constexpr double kTaperSpan = 0.05;
};

/// Traction control: the torques that keep a wheel's slip speed (m/s) within `allowed_slip`.
/// `resisting` is the torque that the ground and friction now take. It only ever takes torque away.
inline TorqueRange SlipLimit(double slip, double allowed_slip, double resisting,
                             double inertia_over_radius, double dt) {
  const double gain = inertia_over_radius / std::max(0.02, 3 * dt);
  return {std::min(0.0, resisting - gain * (allowed_slip + slip)),
          std::max(0.0, resisting + gain * (allowed_slip - slip))};
}

}  // namespace panter
