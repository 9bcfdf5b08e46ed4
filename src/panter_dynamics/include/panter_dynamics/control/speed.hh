// Speed control: one torque for every driven wheel, and the brake where the motors are not enough.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "panter_dynamics/parameters/driver_settings.hh"

namespace panter {

inline double Sum(const PerWheel<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// A PI controller whose gains follow from the vehicle's inertia. Torques are per driven wheel.
struct SpeedControl {
  explicit SpeedControl(const DriverSettings& settings);

  double bandwidth;  // rad/s
  double gain;       // Proportional, Nm per m/s
  /// The time constant (s) of a filter on the output. With no filter, a light wheel on a quick
  /// motor would respond faster than the control rate, and would chatter.
  double filter_time;
  double max_torque, max_regenerating_torque, full_brake_torque;  // Nm
  /// The motor's power times the rolling radius, which limits the torque times the speed.
  double max_torque_times_speed;
  double top_speed;  // m/s

  struct State {
    double torque = 0, integral = 0;  // Nm
    /// The filtered acceleration, and the last speed of the wheels from which it is found.
    double acceleration = 0, last_speed = 0;
    bool has_last_speed = false;
    /// The brake (0 to 1) that helps on a descent, and the brake that stops a rollback.
    double downhill_brake = 0, rollback_brake = 0;
    /// How long the motors have been at their limit of braking (s).
    double saturated_time = 0;
    /// True while the brake holds the stopped vehicle.
    bool is_holding = false;
    /// Its sign is the direction in which the vehicle last moved on purpose. Slowing down from that
    /// direction is not a rollback.
    double intended_direction = 0;
  };

  struct Output {
    double torque, brake;  // Nm; from 0 to 1
  };

  double MaxTorque(double speed) const {
    return std::min(max_torque, max_torque_times_speed / std::max(std::abs(speed), 1e-6));
  }

  /// Brake blending: the friction brake takes the braking torque above the regeneration limit.
  Output BlendBrakes(Output output, double speed) const {
    const double excess = std::abs(output.torque) - max_regenerating_torque;
    if (excess <= 0 || output.torque * speed >= 0 || std::abs(speed) < kHoldSpeed) return output;
    return {std::copysign(max_regenerating_torque, output.torque),
            std::min(1.0, output.brake + excess / full_brake_torque)};
  }

  /// For a vehicle that is told to stop, returns whether the brake now holds it.
  bool HoldsAtRest(State& state, double speed) const {
    if (!state.is_holding && std::abs(speed) >= kHoldSpeed) return false;
    state = {};
    return state.is_holding = true;
  }

  /// Returns the output that brings `speed` to `target`. `slip` is the estimate of how much faster
  /// the wheels run. It is added back here, so that a change in it does not look like acceleration.
  Output Update(State& state, double target, double speed, double slip, double dt) const {
    state.is_holding = false;
    const double change = state.has_last_speed ? speed + slip - state.last_speed : 0.0;
    state.acceleration += (change - state.acceleration * dt) / (kAccelerationFilterTime + dt);
    state.last_speed = speed + slip;
    state.has_last_speed = true;

    const double error = std::clamp(target, -top_speed, top_speed) - speed;
    const double limit = MaxTorque(speed), wanted = gain * error + state.integral;
    // This controller cannot see traction control cut the torque. So, for anti-windup, the integral
    // also stops while the error is already falling quickly.
    const double closing = state.acceleration * std::copysign(1.0, error) / kEnoughAcceleration;
    const double full_increment = gain * bandwidth / 4 * error * dt;
    const double increment = full_increment * std::clamp(1 - closing, 0.0, 1.0);
    const bool is_saturated =
        std::abs(wanted) >= limit && wanted * speed < 0 && std::abs(speed) > kStandstillSpeed;
    state.saturated_time = is_saturated ? state.saturated_time + dt : 0;
    if (state.downhill_brake > 0 || state.saturated_time > 2 * kAccelerationFilterTime) {
      // The motors cannot hold the vehicle back, so the integral action continues in the brake.
      const double added = error * speed < 0 ? std::abs(increment) : -std::abs(full_increment);
      state.downhill_brake = std::clamp(state.downhill_brake + added / full_brake_torque, 0.0, 1.0);
    } else if (std::abs(wanted) < limit || wanted * error < 0) {
      state.integral += increment;
    }
    UpdateHillHold(state, target, speed, dt);
    const double torque = std::clamp(wanted, -limit, limit);
    state.torque = torque + (state.torque - torque) * filter_time / (filter_time + dt);
    return BlendBrakes({state.torque, std::max(state.downhill_brake, state.rollback_brake)}, speed);
  }

  /// Applies the brake if the vehicle rolls against the command, and then releases it gradually.
  static void UpdateHillHold(State& state, double target, double speed, double dt) {
    if (std::abs(speed) < kRollbackSpeed) {
      state.intended_direction = 0;
    } else if (speed * target > 0 || std::abs(speed) > 1) {
      state.intended_direction = speed;
    }
    const bool rolls_back = speed * target < 0 && std::abs(speed) > kRollbackSpeed &&
                            speed * state.intended_direction <= 0;
    state.rollback_brake = rolls_back ? 1 : std::max(0.0, state.rollback_brake - dt / kReleaseTime);
  }

  /// At this acceleration (m/s²) towards the target, the integral stops. Even ice allows more.
  static constexpr double kEnoughAcceleration = 0.6;
  static constexpr double kAccelerationFilterTime = 0.1;  // s
  /// Below this speed (m/s), the brake finishes a stop.
  static constexpr double kHoldSpeed = 0.15;
  /// A stuck vehicle with spinning wheels seems to move up to this fast (m/s), in either direction.
  static constexpr double kStandstillSpeed = 0.01;
  /// The hill hold acts above this speed (m/s), and releases over this time (s).
  static constexpr double kRollbackSpeed = 0.05, kReleaseTime = 0.6;
};

}  // namespace panter
