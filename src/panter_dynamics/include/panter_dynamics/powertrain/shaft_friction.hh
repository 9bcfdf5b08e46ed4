// Viscous and dry friction on a shaft: the driveline's friction, the brake and rolling resistance.
#pragma once

#include <algorithm>
#include <cmath>

namespace panter {

/// Dry friction is a spring and damper on a small deflection, limited to the friction torque. This
/// holds a shaft exactly. The simpler law -T sgn(speed) chatters, and a law that stops the shaft
/// within one step lets it creep.
struct ShaftFriction {
  double inertia, viscous;  // kg m², Nm s/rad

  struct State {
    double spring_torque = 0, dry = 0, speed = 0;
    bool is_sliding = false;
  };

  struct Torques {
    double viscous, dry;
  };

  /// Returns the torques (Nm) for the next `dt` seconds. Dry friction can give up to `limit`.
  Torques Step(State& state, double speed, double limit, double dt) const {
    if (state.is_sliding) {
      // The spring would react to a reversal one or two steps late. The other torques on the shaft
      // are known from the last step, so it can be stopped in the step in which it would reverse.
      const double load = state.dry + inertia * (speed - state.speed) / dt;
      state.spring_torque = std::clamp(load, -limit, limit);
      state.dry = std::clamp(load + inertia * speed / dt, -limit, limit);
    } else {
      // These are as stiff as the step allows, with a margin for the tyre's spring on this shaft.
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
