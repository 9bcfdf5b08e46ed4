// A test driver, who keeps to a speed trace. Unlike the speed control it sees what is coming, and
// presses the brake as soon as the motors are not enough.
#pragma once

#include "panter_dynamics/control/commands.hh"
#include "panter_dynamics/control/speed.hh"

namespace panter {

struct TraceControl : Law {
  using Law::Law;

  SpeedControl loop{values};
  /// Each of these gives a torque at a driven wheel.
  double inertia = loop.gain / loop.bandwidth;
  double weight = values.Number("mass") * values.Number("gravity") * loop.radius / loop.driven;
  double drag = values.Number("air_density") * values.Number("chassis.drag_area") / 2 *
                loop.radius / loop.driven;

  struct State {
    double integral = 0, torque = 0;
    /// The most of the brake that locks no wheel.
    double pedal_limit = 1;
  };

  /// `locking` is the most that a tread lags the ground, as a share of the speed.
  SpeedControl::Effort Update(State& state, const TraceCommand& command, double speed,
                              double locking, double dt) const {
    if (std::abs(command.speed) < kStandstill && std::abs(speed) < SpeedControl::kHoldSpeed) {
      state = {};
      return {0, 1};
    }
    const double error = std::clamp(command.speed, -loop.top_speed, loop.top_speed) - speed;
    const double rate = std::abs(command.speed) < loop.top_speed ? command.acceleration : 0;
    const double wanted = inertia * rate + weight * std::sin(command.slope) +
                          drag * speed * std::abs(speed) + loop.gain * error + state.integral;
    const bool slows = wanted * speed < 0;
    const double limit = loop.MostTorque(speed);
    const double torque = std::clamp(wanted, -limit, limit);
    const double pedal = slows ? std::abs(wanted - torque) / loop.full_brake : 0;

    state.pedal_limit = locking > kLocking
                            ? std::min(state.pedal_limit, pedal) * (1 - dt / kEasingTime)
                            : std::min(1.0, state.pedal_limit + dt / kPressingTime);
    const bool is_at_limit = slows ? pedal > state.pedal_limit : torque != wanted;
    if (!is_at_limit || wanted * error < 0) {
      state.integral += loop.gain * loop.bandwidth / 4 * error * dt;
    }
    state.torque = torque + (state.torque - torque) * loop.added_lag / (loop.added_lag + dt);
    return {state.torque, std::min(pedal, state.pedal_limit)};
  }

  static constexpr double kStandstill = 0.005;  // m/s
  /// Past this slip the brake is eased, and after that pressed again, over these times (s).
  static constexpr double kLocking = 0.12, kEasingTime = 0.1, kPressingTime = 1;
};

}  // namespace panter
