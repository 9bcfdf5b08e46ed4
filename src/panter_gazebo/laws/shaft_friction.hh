// Viscous and dry friction on a shaft: the driveline's, the brake's and the tyre's rolling.
#pragma once

#include <algorithm>
#include <cmath>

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
    if (sliding_) {
      // The spring would notice a reversal a step or two late. The last step shows what else turns
      // the shaft, so it can be stopped in the very step in which it would reverse.
      const double load = dry_ + inertia_ * (speed - speed_) / dt;
      spring_torque_ = std::clamp(load, -limit, limit);
      dry_ = std::clamp(load + inertia_ * speed / dt, -limit, limit);
    } else {
      // As stiff as the step allows, with room left for the tyre's own spring on the same shaft.
      const double stiffness = 0.4 * inertia_ / (dt * dt);
      const double damping = 0.7 * inertia_ / dt;
      spring_torque_ = std::clamp(spring_torque_ + stiffness * speed * dt, -limit, limit);
      dry_ = std::clamp(spring_torque_ + damping * speed, -limit, limit);
    }
    sliding_ = std::abs(dry_) == limit;
    speed_ = speed;
    return {-viscous_ * speed, -dry_};
  }

 private:
  double inertia_, viscous_;
  double spring_torque_ = 0, dry_ = 0, speed_ = 0;
  bool sliding_ = false;
};

}  // namespace panter
