// Viscous and dry friction on a shaft: the driveline's, the brake's and the tyre's rolling.
#pragma once

#include <algorithm>

namespace panter {

/// Dry friction as -T sgn(speed) chatters, and stopping the shaft within one step creeps. A spring
/// and damper on a deflection, clamped to the friction torque, holds exactly.
class ShaftFriction {
 public:
  ShaftFriction(double inertia, double viscous) : inertia_(inertia), viscous_(viscous) {}

  struct Torques {
    double viscous, dry;
  };

  /// The torques (Nm) for the next `dt` seconds, when dry friction can give up to `limit`.
  Torques Step(double speed, double limit, double dt) {
    // As stiff as the step allows, with room left for the tyre's own spring on the same shaft.
    const double stiffness = 0.4 * inertia_ / (dt * dt);
    const double damping = 0.7 * inertia_ / dt;
    spring_torque_ = std::clamp(spring_torque_ + stiffness * speed * dt, -limit, limit);
    return {-viscous_ * speed, -std::clamp(spring_torque_ + damping * speed, -limit, limit)};
  }

 private:
  double inertia_, viscous_;
  double spring_torque_ = 0;
};

}  // namespace panter
