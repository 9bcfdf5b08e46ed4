// Viscous and dry friction on a shaft: the driveline's, the brake's and the tyre's rolling.
#pragma once

#include <algorithm>
#include <cmath>

namespace panter {

/// Dry friction as -T sgn(speed) chatters, and stopping the shaft within one step creeps. A spring
/// and damper on a deflection, clamped to the friction torque, holds exactly.
struct ShaftFriction {
  double inertia, viscous;

  struct State {
    double spring_torque = 0, dry = 0, speed = 0;
    bool is_sliding = false;
  };

  struct Torques {
    double viscous, dry;
  };

  /// The torques (Nm) for the next `dt` seconds, when dry friction can give up to `limit`.
  Torques Step(State& state, double speed, double limit, double dt) const {
    if (state.is_sliding) {
      // The spring would notice a reversal a step or two late. The last step shows what else turns
      // the shaft, so it can be stopped in the very step in which it would reverse.
      const double load = state.dry + inertia * (speed - state.speed) / dt;
      state.spring_torque = std::clamp(load, -limit, limit);
      state.dry = std::clamp(load + inertia * speed / dt, -limit, limit);
    } else {
      // As stiff as the step allows, with room left for the tyre's own spring on the same shaft.
      const double stiffness = 0.4 * inertia / (dt * dt);
      const double damping = 0.7 * inertia / dt;
      state.spring_torque = std::clamp(state.spring_torque + stiffness * speed * dt, -limit, limit);
      state.dry = std::clamp(state.spring_torque + damping * speed, -limit, limit);
    }
    state.is_sliding = std::abs(state.dry) == limit;
    state.speed = speed;
    return {-viscous * speed, -state.dry};
  }
};

}  // namespace panter
