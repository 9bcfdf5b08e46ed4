// Traction control, which reduces a motor's torque when its wheel spins or locks.
#pragma once

#include <utility>

#include "panter_dynamics/powertrain/driveline.hh"

namespace panter {

/// It has only what a real vehicle measures. The motor's drive reads its own speed and torque. The
/// IMU and the GNSS receiver give the chassis' motion, with a delay. It does not know the surface,
/// the wheel's load or the shape of the ground.
struct TractionControl {
  TractionSettings settings;

  struct State {
    /// The speed (m/s) at which the wheel's tread would roll with no slip, as last reported.
    Lanes reference_speed = 0;
    /// The torque (Nm) that the ground took in the last step, and the filtered size of that torque.
    Lanes last_resisting = 0, ground_torque = 0;
    bool has_started = false;
  };

  /// Returns the torques that keep the wheel's slip within the limit. The range always includes
  /// zero, so it can only reduce a torque.
  ///
  /// `chassis_speed` is the speed of the chassis at this wheel, in the direction of the wheel
  /// (m/s). `wheel_speed` is in rad/s.
  TorqueRange AllowedTorques(State& state, const Lanes& chassis_speed, const Driveline& driveline,
                             const Driveline::State& shaft, const Lanes& wheel_speed,
                             double dt) const {
    const Lanes resisting = driveline.ResistingTorque(shaft, wheel_speed, dt);
    if (!state.has_started) state = {chassis_speed, resisting, 0, true};
    const Lanes last_resisting = std::exchange(state.last_resisting, resisting);
    state.ground_torque += (abs(resisting) - state.ground_torque) * dt / (kFilterTime + dt);
    // The delay is modelled as a first-order lag.
    const Lanes acceleration = (chassis_speed - state.reference_speed) / (settings.delay + dt);
    state.reference_speed += acceleration * dt;

    // On slippery ground a tyre's force peaks at a small slip. More slip would only cost side grip.
    const Lanes slip = clamp(settings.slip * state.ground_torque / settings.full_torque,
                             settings.min_slip, settings.slip);
    const Lanes allowed = max(slip * abs(state.reference_speed), kMinSlipSpeed);
    const Lanes radius = settings.rolling_radii, inertia = driveline.inertia / radius;
    const Lanes slip_speed = wheel_speed * radius - state.reference_speed;

    // Each limit is the torque that keeps the present slip, plus a proportional term. It uses the
    // wider of two steps' values, because with a heavy rotor they can alternate.
    const Lanes gain = inertia / std::max(kResponseTime, 3 * dt);
    const Lanes low = min(resisting, last_resisting) + inertia * acceleration;
    const Lanes high = max(resisting, last_resisting) + inertia * acceleration;
    return {min(0, low - gain * (allowed + slip_speed)),
            max(0, high + gain * (allowed - slip_speed))};
  }

  /// This much slip (m/s) is allowed even at rest, or the tyre's force would build up too slowly.
  static constexpr double kMinSlipSpeed = 0.2;
  /// The drive removes an excess of slip with this time constant (s).
  static constexpr double kResponseTime = 0.02;
  /// The time constant (s) of the filter on the ground's torque.
  static constexpr double kFilterTime = 0.05;
};

}  // namespace panter
