// Speed control: one torque for every driven wheel, and the brake where motors are not enough.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "panter_dynamics/values.hh"

namespace panter {

inline double Sum(const PerWheel<double>& each) {
  return std::accumulate(each.begin(), each.end(), 0.0);
}

/// A PI loop whose gains follow from the vehicle's inertia.
struct SpeedControl : Law {
  using Law::Law;

  double radius = values.Number("rolling_radius");
  double driven = Sum(values.Four("driven"));
  double bandwidth =
      std::min(kBandwidth, kMotorShare / std::max(values.Number("motors.lag"), 1e-6));
  double gain = bandwidth *
                (values.Number("mass") * radius + Sum(values.Four("wheel_inertias")) / radius) /
                driven;
  /// A light wheel answers a quick motor faster than the loop can follow, and would chatter.
  double added_lag = std::max(0.0, kLeastLag - values.Number("motors.lag"));
  double max_torque = values.Number("max_wheel_torque");
  double power = values.Number("motors.power") * radius;
  double top_speed = values.Number("motors.top_speed");
  double full_brake =
      std::max(1.0, 2 * (values.Number("brakes.front") + values.Number("brakes.rear")) / driven);
  double most_regenerating = max_torque * values.Number("motors.regeneration");

  struct State {
    double torque = 0, integral = 0, acceleration = 0, retarder = 0, short_for = 0, catching = 0;
    std::optional<double> speed;
    bool is_holding = false;
    /// The way that it last moved because it was told to: slowing from that is no rollback.
    double driven_way = 0;
  };

  /// Nm a wheel, and 0 to 1.
  struct Effort {
    double torque, brake;
  };

  double MostTorque(double speed) const {
    return std::min(max_torque, power / std::max(std::abs(speed), 1e-6));
  }

  /// The brake takes over whatever slowing is beyond the share that the motors may give.
  Effort Blended(Effort effort, double speed) const {
    const double excess = std::abs(effort.torque) - most_regenerating;
    if (excess <= 0 || effort.torque * speed >= 0 || std::abs(speed) < kHoldSpeed) return effort;
    return {std::copysign(most_regenerating, effort.torque),
            std::min(1.0, effort.brake + excess / full_brake)};
  }

  /// Whether a vehicle that is told to stop is now the brake's to hold.
  bool Holds(State& state, double speed) const {
    if (!state.is_holding && std::abs(speed) >= kHoldSpeed) return false;
    state = {};
    return state.is_holding = true;
  }

  /// What brings `speed` to `target`. The wheels run `slip` faster, and learning that must not look
  /// like a loss of acceleration.
  Effort Update(State& state, double target, double speed, double slip, double dt) const {
    state.is_holding = false;
    const double change = state.speed ? speed + slip - *state.speed : 0.0;
    state.acceleration += (change - state.acceleration * dt) / (kSmoothing + dt);
    state.speed = speed + slip;

    const double error = std::clamp(target, -top_speed, top_speed) - speed;
    const double limit = MostTorque(speed), wanted = gain * error + state.integral;
    // Traction control cuts the torque unseen, so the integral also rests while the error is
    // closing anyway.
    const double closing = state.acceleration * std::copysign(1.0, error) / kClosingRate;
    const double more = gain * bandwidth / 4 * error * dt;
    const double needed = more * std::clamp(1 - closing, 0.0, 1.0);
    const bool is_short =
        std::abs(wanted) >= limit && wanted * speed < 0 && std::abs(speed) > kStandstill;
    state.short_for = is_short ? state.short_for + dt : 0;
    if (state.retarder > 0 || state.short_for > 2 * kSmoothing) {
      // The motors cannot hold it back, so the integral goes on in the brake.
      const double share = error * speed < 0 ? std::abs(needed) : -std::abs(more);
      state.retarder = std::clamp(state.retarder + share / full_brake, 0.0, 1.0);
    } else if (std::abs(wanted) < limit || wanted * error < 0) {
      state.integral += needed;
    }
    CatchRollback(state, target, speed, dt);
    const double torque = std::clamp(wanted, -limit, limit);
    state.torque = torque + (state.torque - torque) * added_lag / (added_lag + dt);
    return Blended({state.torque, std::max(state.retarder, state.catching)}, speed);
  }

  static void CatchRollback(State& state, double target, double speed, double dt) {
    if (std::abs(speed) < kRollbackSpeed) {
      state.driven_way = 0;
    } else if (speed * target > 0 || std::abs(speed) > 1) {
      state.driven_way = speed;
    }
    const bool rolls_back =
        speed * target < 0 && std::abs(speed) > kRollbackSpeed && speed * state.driven_way <= 0;
    state.catching = rolls_back ? 1 : std::max(0.0, state.catching - dt / kReleaseTime);
  }

  /// The loop's bandwidth (rad/s), well inside the tyres' wind-up. It also keeps within this share
  /// of the motors' own.
  static constexpr double kBandwidth = 6, kMotorShare = 0.5;
  static constexpr double kLeastLag = 0.02;  // s
  /// An error that closes this fast (m/s²) needs no more effort. Even ice allows more.
  static constexpr double kClosingRate = 0.6;
  /// The measured acceleration is smoothed over this long (s).
  static constexpr double kSmoothing = 0.1;
  /// Below this speed (m/s) a stop is handed to the brake.
  static constexpr double kHoldSpeed = 0.15;
  /// A vehicle that spins its wheels where it stands seems to move this fast (m/s), either way.
  static constexpr double kStandstill = 0.01;
  /// Rolling against the command by this much (m/s) applies the brake, which then lets go over this
  /// long (s) while the torque builds.
  static constexpr double kRollbackSpeed = 0.05, kReleaseTime = 0.6;
};

}  // namespace panter
