// A test driver who follows a speed trace. Unlike SpeedControl it has feedforward, and it uses the
// brake as soon as the motors are not enough.
#pragma once

#include "panter_dynamics/control/commands.hh"
#include "panter_dynamics/control/speed.hh"

namespace panter {

struct TraceControl {
  explicit TraceControl(const DriverSettings& settings);

  /// This gives the feedback gains and the limits.
  SpeedControl feedback;
  /// The feedforward torque at a driven wheel is the sum of these three, multiplied by the
  /// acceleration, the sine of the slope and the speed squared.
  double inertia_gain, slope_gain, drag_gain;

  struct State {
    double integral = 0, torque = 0;  // Nm
    /// The greatest brake (0 to 1) that has not locked a wheel.
    double brake_limit = 1;
  };

  struct Slips {
    /// The braking slip ratio of the wheel that is nearest to locking.
    double braking = 0;
    /// The rear axle's lateral speed divided by the forward speed.
    double sideslip = 0;
  };

  SpeedControl::Output Update(State& state, const TraceCommand& command, double speed, Slips slips,
                              double dt) const {
    if (std::abs(command.speed) < kStandstillSpeed && std::abs(speed) < SpeedControl::kHoldSpeed) {
      state = {};
      return {0, 1};
    }
    const double top_speed = feedback.top_speed;
    const double error = std::clamp(command.speed, -top_speed, top_speed) - speed;
    const double acceleration = std::abs(command.speed) < top_speed ? command.acceleration : 0;
    const double wanted = inertia_gain * acceleration + slope_gain * std::sin(command.slope) +
                          drag_gain * speed * std::abs(speed) + feedback.gain * error +
                          state.integral;
    const bool is_braking = wanted * speed < 0;
    const double throttle_factor = std::clamp(
        (kNoThrottleSideslip - slips.sideslip) / (kNoThrottleSideslip - kFullThrottleSideslip), 0.0,
        1.0);
    const double max_torque = feedback.MaxTorque(speed);
    const double limit =
        is_braking ? max_torque : throttle_factor * std::min(max_torque, std::abs(wanted));
    const double limited = std::clamp(wanted, -limit, limit);
    const double shortfall = is_braking ? std::abs(wanted - limited) : 0;
    const auto [torque, brake] =
        feedback.BlendBrakes({limited, shortfall / feedback.full_brake_torque}, speed);

    state.brake_limit = slips.braking > kLockingSlip
                            ? std::min(state.brake_limit, brake) * (1 - dt / kBrakeReleaseTime)
                            : std::min(1.0, state.brake_limit + dt / kBrakeReapplyTime);
    const bool is_saturated = is_braking ? brake > state.brake_limit : torque != wanted;
    if (!is_saturated || wanted * error < 0) {
      state.integral += feedback.gain * feedback.bandwidth / 4 * error * dt;
    }
    const double filter_time = feedback.filter_time;
    state.torque = torque + (state.torque - torque) * filter_time / (filter_time + dt);
    return {state.torque, std::min(brake, state.brake_limit)};
  }

  /// As the rear axle starts to slide, the driver reduces the torque between these two sideslips.
  static constexpr double kFullThrottleSideslip = 0.09, kNoThrottleSideslip = 0.13;
  static constexpr double kStandstillSpeed = 0.005;  // m/s
  /// Above this slip ratio the brake is released. Below it, the brake is applied again.
  static constexpr double kLockingSlip = 0.12;
  static constexpr double kBrakeReleaseTime = 0.1, kBrakeReapplyTime = 1;  // s
};

}  // namespace panter
