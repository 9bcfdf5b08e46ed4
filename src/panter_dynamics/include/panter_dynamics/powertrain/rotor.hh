// Corrects the wheel's angular momentum for the gears between the wheel and its motor's rotor.
//
// A rotor of inertia J behind a gear ratio n resists the wheel's acceleration with J n², so the
// wheel's body in the physics engine has that reflected inertia. But the rotor's angular momentum
// is only J n ω. Without this correction, the excess would pitch and roll the chassis too much.
#pragma once

#include "panter_dynamics/vehicle/motion.hh"

namespace panter {

struct RotorCorrection {
  /// This is J n (n - 1), in kg m².
  double excess_inertia;

  /// The speeds (rad/s) about the axle in the last step: the wheel's relative to its knuckle, and
  /// the knuckle's own. They are not valid at the start, or after the speeds were set from outside.
  struct State {
    Lanes wheel_speed = 0, knuckle_speed = 0;
    bool is_valid = false;
  };

  struct Torques {
    Vector3L on_wheel, on_chassis;
  };

  /// Returns the torques (Nm) that cancel the excess. The accelerations are those of the last step.
  Torques Step(State& state, const Motions& knuckle, const Lanes& wheel_speed, double dt) const {
    const Vector3L axle = knuckle.rotation.col(1);
    const Lanes knuckle_speed = knuckle.angular_velocity.dot(axle);
    const double gain = state.is_valid ? excess_inertia / dt : 0;
    const Lanes from_wheel = gain * (wheel_speed - state.wheel_speed);
    const Lanes from_knuckle = gain * (knuckle_speed - state.knuckle_speed);
    state = {wheel_speed, knuckle_speed, true};
    const Vector3L gyroscopic = excess_inertia * wheel_speed * knuckle.angular_velocity.cross(axle);
    return {gyroscopic + from_knuckle * axle, (from_wheel - from_knuckle) * axle};
  }
};

}  // namespace panter
