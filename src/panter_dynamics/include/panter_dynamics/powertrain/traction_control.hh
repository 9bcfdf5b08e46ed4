// Traction control, which reduces a motor's torque when its wheel spins or locks.
#pragma once

#include "panter_dynamics/powertrain/driveline.hh"

namespace panter {

/// It has only what a real vehicle measures. The motor's drive reads its own speed and torque. The
/// IMU and the GNSS receiver give the chassis' motion, with a delay. It does not know the surface,
/// the wheel's load or the shape of the ground, so it allows the same slip everywhere.
struct TractionControl {
  explicit TractionControl(const TractionSettings& settings)
      : slip(settings.slip), delay(settings.delay), rolling_radius(settings.rolling_radius) {}

  double slip, delay, rolling_radius;  // As in TractionSettings

  struct State {
    /// The speed (m/s) at which the wheel's tread would roll with no slip, as last reported.
    double reference_speed = 0;
    bool has_reference = false;
  };

  /// Returns the torques that keep the wheel's slip within the limit. The range always includes
  /// zero, so it can only reduce a torque.
  ///
  /// `chassis_speed` is the speed of the chassis at this wheel, in the direction of the wheel
  /// (m/s). `wheel_speed` is in rad/s.
  TorqueRange AllowedTorques(State& state, double chassis_speed, const Driveline& driveline,
                             const Driveline::State& shaft, double wheel_speed, double dt) const {
    // The delay is modelled as a first-order lag.
    const double response = state.has_reference ? dt / (delay + dt) : 1;
    state = {state.reference_speed + response * (chassis_speed - state.reference_speed), true};

    const double slip_speed = wheel_speed * rolling_radius - state.reference_speed;
    const double allowed = std::max(slip * std::abs(state.reference_speed), kMinSlipSpeed);
    const double resisting = driveline.ResistingTorque(shaft, wheel_speed, dt);
    const double gain = driveline.inertia / rolling_radius / std::max(kResponseTime, 3 * dt);
    return {std::min(0.0, resisting - gain * (allowed + slip_speed)),
            std::max(0.0, resisting + gain * (allowed - slip_speed))};
  }

  /// This much slip (m/s) is allowed even at rest, or the tyre's force would build up too slowly.
  static constexpr double kMinSlipSpeed = 0.2;
  /// The drive removes an excess of slip with this time constant (s).
  static constexpr double kResponseTime = 0.02;
};

}  // namespace panter
