// Each wheel's motor with its gearbox. Torques and speeds are at the wheel.
#pragma once

#include "panter_dynamics/powertrain/winding.hh"

namespace panter {

struct TorqueRange {
  Lanes low = -HUGE_VAL, high = HUGE_VAL;
};

struct Motor {
  Motor(const DrivelineSettings& settings, double step);

  Lanes max_torque;             // Nm
  double max_power, max_speed;  // W, rad/s
  double per_rated_voltage;     // 1/V
  double lag;                   // s
  /// The usual time step, and `LagResponse` for it. This saves an exponential at each step.
  double step, step_response;
  Losses losses;
  Winding winding;

  /// The values at the end of the last step (Nm, °C).
  struct State {
    Lanes torque, temperature;
  };

  State InitialState() const { return {0, winding.ambient}; }

  /// Returns the fraction of its error that the first-order lag removes in `dt` seconds.
  double LagResponse(double dt) const { return lag > 0 ? -std::expm1(-dt / lag) : 1.0; }

  /// Returns the fraction of its speed and its power that the motor has at this supply voltage.
  double VoltageFactor(double voltage) const { return std::min(1.0, voltage * per_rated_voltage); }

  /// Returns the torques that the motor can give at this speed and temperature. A low voltage
  /// limits only its driving, because a braking motor is a generator.
  TorqueRange Envelope(const Lanes& speed, const Lanes& temperature, double voltage_factor) const {
    const Lanes derating = winding.Derating(temperature);
    const Lanes power_limit = max_power / max(abs(speed), 1e-9);
    // The torque tapers off above top speed. A joint velocity limit cannot be used, because DART
    // treats it as a brake of unlimited strength.
    const Lanes overspeed = abs(speed) / (max_speed * voltage_factor) - 1;
    const Lanes taper = clamp(1 - overspeed / kTaperSpan, 0, 1);
    const Lanes driving = derating * min(max_torque, power_limit * voltage_factor) * taper;
    const Lanes braking = derating * min(max_torque, power_limit);
    return {-Select(speed > 0, braking, driving), Select(speed > 0, driving, braking)};
  }

  /// Returns the mean torque of the next `dt` seconds. The torque follows `request` with a lag, but
  /// the envelope and `allowed` limit it at once.
  Lanes Step(State& state, const Lanes& request, const Lanes& speed, double dt,
             const TorqueRange& allowed = {}, double voltage_factor = 1) const {
    Lanes& torque = state.torque;
    const TorqueRange envelope = Envelope(speed, state.temperature, voltage_factor);
    const Lanes target = clamp(request, envelope.low, envelope.high);
    const Lanes low = max(envelope.low, allowed.low), high = min(envelope.high, allowed.high);
    const double response = dt == step ? step_response : LagResponse(dt);
    // The value at the end of the step would be half a step early, so the mean is used.
    const Lanes mean = target + (torque - target) * (response * lag / dt);
    torque = clamp(torque + (target - torque) * response, low, high);
    return clamp(mean, low, high);
  }

  /// Returns the power (W) drawn from the battery. It is negative when the motor regenerates.
  Lanes ElectricalPower(const Lanes& torque, const Lanes& speed) const {
    const auto [heat, gears] = losses.At(torque, speed);
    return torque * speed + heat + gears;
  }

  /// Returns the electrical power of a step that has been taken, and heats the winding.
  Lanes DrawPower(State& state, const Lanes& torque, const Lanes& speed, double dt) const {
    const auto [heat, gears] = losses.At(torque, speed);
    winding.Heat(state.temperature, heat, dt);
    return torque * speed + heat + gears;
  }

  /// Returns the largest part of `torque` that draws, or regenerates, no more than `power`. With no
  /// power to draw, a motor can still brake as far as its own losses take up the work.
  [[gnu::noinline]] Lanes TorqueWithinPower(const Lanes& power, const Lanes& torque,
                                            const Lanes& speed) const {
    const Lanes sign = Select(ElectricalPower(torque, speed) < 0, -1, 1);
    Lanes low = 0, high = torque;
    for (int i = 0; i < kBisections; ++i) {
      const Lanes middle = (low + high) / 2;
      const Mask is_within = sign * ElectricalPower(middle, speed) <= sign * power;
      low = Select(is_within, middle, low);
      high = Select(is_within, high, middle);
    }
    return Select(power == 0 && (sign < 0 || torque * speed >= 0), 0, low);
  }

  static constexpr int kBisections = 16;
  /// The torque reaches zero at this fraction above `max_speed`.
  static constexpr double kTaperSpan = 0.05;
};

}  // namespace panter
