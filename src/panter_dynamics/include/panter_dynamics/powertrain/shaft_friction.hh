// Viscous and dry friction on a shaft: the driveline's friction, the brake and rolling resistance.
#pragma once

#include "panter_dynamics/simd/lanes.hh"

namespace panter {

/// Dry friction is a spring and damper on a small deflection, limited to the friction torque. This
/// holds a shaft exactly. The simpler law -T sgn(speed) chatters, and a law that stops the shaft
/// within one step lets it creep.
struct ShaftFriction {
  Lanes inertia;   // kg m²
  double viscous;  // Nm s/rad

  /// The values of the last step. The shaft was sliding if the dry friction was at its limit.
  struct State {
    Lanes spring_torque = 0, dry = 0, limit = HUGE_VAL, speed = 0;
  };

  struct Torques {
    Lanes viscous, dry;
  };

  /// Returns the torques (Nm) for the next `dt` seconds. Dry friction can give up to `limit`.
  Torques Step(State& state, const Lanes& speed, const Lanes& limit, double dt) const {
    const Mask is_sliding = abs(state.dry) == state.limit;
    // When the shaft slides, the spring would react to a reversal one or two steps late. The other
    // torques are known from the last step, so it can be stopped in the step in which it reverses.
    const Lanes load = state.dry + inertia * (speed - state.speed) / dt;
    const Lanes stopping = load + inertia * speed / dt;
    // These are as stiff as the step allows, with a margin for the tyre's spring on this shaft.
    const Lanes stiffness = 0.4 * inertia / (dt * dt), damping = 0.7 * inertia / dt;
    const Lanes spring = clamp(
        Select(is_sliding, load, state.spring_torque + stiffness * speed * dt), -limit, limit);
    const Lanes dry = clamp(Select(is_sliding, stopping, spring + damping * speed), -limit, limit);
    state = {spring, dry, limit, speed};
    return {-viscous * speed, -dry};
  }
};

}  // namespace panter
