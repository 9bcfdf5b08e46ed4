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

  /// How the tyres are doing, each as a share of the speed: the most that a tread lags the ground,
  /// and the rear axle's sideways speed.
  struct Feel {
    double locking = 0, drifting = 0;
  };

  SpeedControl::Effort Update(State& state, const TraceCommand& command, double speed, Feel feel,
                              double dt) const {
    if (std::abs(command.speed) < kStandstill && std::abs(speed) < SpeedControl::kHoldSpeed) {
      state = {};
      return {0, 1};
    }
    const double error = std::clamp(command.speed, -loop.top_speed, loop.top_speed) - speed;
    const double rate = std::abs(command.speed) < loop.top_speed ? command.acceleration : 0;
    const double wanted = inertia * rate + weight * std::sin(command.slope) +
                          drag * speed * std::abs(speed) + loop.gain * error + state.integral;
    const bool slows = wanted * speed < 0;
    const double nerve =
        std::clamp((kSpinning - feel.drifting) / (kSpinning - kDrifting), 0.0, 1.0);
    const double most = loop.MostTorque(speed);
    const double limit = slows ? most : nerve * std::min(most, std::abs(wanted));
    const double able = std::clamp(wanted, -limit, limit);
    const auto [torque, pedal] =
        loop.Blended({able, slows ? std::abs(wanted - able) / loop.full_brake : 0}, speed);

    state.pedal_limit = feel.locking > kLocking
                            ? std::min(state.pedal_limit, pedal) * (1 - dt / kEasingTime)
                            : std::min(1.0, state.pedal_limit + dt / kPressingTime);
    const bool is_at_limit = slows ? pedal > state.pedal_limit : torque != wanted;
    if (!is_at_limit || wanted * error < 0) {
      state.integral += loop.gain * loop.bandwidth / 4 * error * dt;
    }
    state.torque = torque + (state.torque - torque) * loop.added_lag / (loop.added_lag + dt);
    return {state.torque, std::min(pedal, state.pedal_limit)};
  }

  /// Between these the driver lifts off, as the tail steps out.
  static constexpr double kDrifting = 0.09, kSpinning = 0.13;
  static constexpr double kStandstill = 0.005;  // m/s
  /// Past this slip the brake is eased, and after that pressed again, over these times (s).
  static constexpr double kLocking = 0.12, kEasingTime = 0.1, kPressingTime = 1;
};

}  // namespace panter
