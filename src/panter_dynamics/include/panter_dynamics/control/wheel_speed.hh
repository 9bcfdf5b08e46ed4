// Wheel speed control: each motor holds the speed of its own wheel.
#pragma once

#include "panter_dynamics/control/commands.hh"
#include "panter_dynamics/control/speed.hh"

namespace panter {

/// Each wheel has a proportional loop and a disturbance observer, which estimates the torque that
/// the ground takes. The observer uses the torque that the motor really gave, so no limit of the
/// motor or of the battery causes integral windup.
///
/// A wheel may be free, or may grip and move a share of the vehicle, which has many times its
/// inertia. The free wheel limits the proportional gain. With that gain and one fast observer, the
/// vehicle would oscillate. So a part of the estimate is slow, which makes a lag compensator.
struct WheelSpeedControl {
  explicit WheelSpeedControl(const DriverSettings& settings);

  /// These are as in DriverSettings.
  PerWheel<double> driven, wheel_inertias;
  double rolling_radius;  // m
  double max_torque;      // Nm
  double max_speed;       // rad/s
  /// The gain of an inner loop on the torque, which shortens the motor's lag.
  double torque_gain;
  /// The bandwidths of a free wheel's loop, and of the observer's two parts (rad/s).
  double bandwidth, fast_bandwidth;
  PerWheel<double> slow_bandwidths;
  /// The slow part's weight in the estimate, from 0 to 1.
  PerWheel<double> slow_weights;

  struct State {
    /// If this is false, the loops begin at the next update.
    bool is_running = false;
    MeasuredWheels last{};
    /// The two estimates of the load, and the torque that was last wanted (Nm).
    PerWheel<double> fast_loads{}, slow_loads{}, wanted{};
    /// The friction brake (0 to 1), which acts only when all four speeds are to be zero.
    double brake = 0;
  };

  /// Returns the torques and the brakes that bring the wheels to the command's speeds.
  Demand Update(State& state, const WheelSpeedCommand& command, const MeasuredWheels& wheels,
                double dt) const {
    const PerWheel<double>& targets = command.speeds;
    if (!state.is_running) {
      state = {true, wheels, wheels.torques, wheels.torques, wheels.torques, state.brake};
    }
    const bool should_stop = command.uses_brake && targets == PerWheel<double>{};
    state.brake = should_stop ? StoppingBrake(state, wheels, dt) : 0;
    if (state.brake == 1) {
      state.is_running = false;
      return FullBrake();
    }
    Demand demand{};
    demand.brakes.fill(state.brake);
    for (int i = 0; i < 4; ++i) {
      if (!driven[i] || command.is_free[i]) {
        state.fast_loads[i] = state.slow_loads[i] = state.wanted[i] = 0;
        continue;
      }
      const double torque = wheels.torques[i], inertia = wheel_inertias[i];
      const double error = std::clamp(targets[i], -max_speed, max_speed) - wheels.speeds[i];
      const double load = (torque + state.last.torques[i]) / 2 -
                          inertia * (wheels.speeds[i] - state.last.speeds[i]) / dt;
      double &fast = state.fast_loads[i], &slow = state.slow_loads[i], &wanted = state.wanted[i];
      fast += (load - fast) * fast_bandwidth * dt;
      // A motor at its limit accelerates the vehicle. That load ends when the speed is reached.
      const double shortfall = (wanted - torque) * std::copysign(1.0, error);
      if (shortfall < kSaturationFraction * max_torque) {
        slow += (load - slow) * slow_bandwidths[i] * dt;
      }
      wanted = fast + slow_weights[i] * (slow - fast) + inertia * bandwidth * error;
      demand.torques[i] =
          std::clamp(torque + torque_gain * (wanted - torque), -max_torque, max_torque);
    }
    state.last = wheels;
    return demand;
  }

 private:
  /// Returns the brake for a stop. It rises while the motors hardly slow the wheels, and it holds
  /// the vehicle at the end, so that no motor heats up on a slope.
  double StoppingBrake(const State& state, const MeasuredWheels& wheels, double dt) const {
    const double speed = FastestTreadSpeed(wheels);
    if (speed < SpeedControl::kHoldSpeed) return 1;
    const bool is_slowing =
        FastestTreadSpeed(state.last) - speed > SpeedControl::kEnoughAcceleration * dt;
    return is_slowing ? state.brake : std::min(1.0, state.brake + dt / kBrakeRiseTime);
  }

  double FastestTreadSpeed(const MeasuredWheels& wheels) const {
    double fastest = 0;
    for (const double speed : wheels.speeds) fastest = std::max(fastest, std::abs(speed));
    return fastest * rolling_radius;
  }

  /// A motor is at a limit if it gives this fraction of its maximum torque less than was wanted.
  static constexpr double kSaturationFraction = 0.05;
  static constexpr double kBrakeRiseTime = 1;  // s
};

}  // namespace panter
