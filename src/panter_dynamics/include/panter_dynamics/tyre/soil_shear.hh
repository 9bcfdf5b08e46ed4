// A tyre's thrust and side force on a soil, which shears under it.
// Each pair of numbers is longitudinal and then lateral.
#pragma once

#include "panter_dynamics/tyre/sinkage.hh"
#include "panter_dynamics/tyre/tread_force.hh"

namespace panter {

/// This is Dahl's friction model, which from rest gives Janosi and Hanamoto's curve. It holds a
/// vehicle at rest, and does not spring back. Rolling brings fresh soil under the tyre, so the
/// force settles at the strength that the slip mobilises.
struct SoilShear {
  /// The wheel's spin inertia divided by its radius squared (kg).
  Lanes equivalent_mass;
  Lanes width;  // m

  struct State {
    /// The fraction of the soil's shear strength that is in use.
    Array2L mobilised{0, 0};
  };

  /// `slip_velocity` is the velocity of the ground past the rim. `speed` is the greater of the
  /// rim's speed and the hub's. A wheel that is not on soil gets no force.
  TreadForce Step(State& state, const Soil& soil, const Sinkage::Contact& contact,
                  const Array2L& slip_velocity, const Lanes& speed, double dt) const {
    const Lanes grip = soil.Grip(contact.pressure, width * contact.length / contact.load);
    const Lanes strength = grip * contact.load;
    const Lanes slip_speed = slip_velocity.matrix().norm();
    const Lanes slip = clamp(slip_speed / max(speed, 1e-9), 1e-4, 1);
    const Lanes steady = max(1e-9, soil.MobilisedStrength(slip, contact.length));

    // As in TransientSlip, this is a backward Euler step, and the damper acts as a longer step.
    // The shear modulus is raised where the time step could not integrate a stiffer soil.
    const Lanes modulus = max(soil.shear_modulus, strength * dt * dt / (0.3 * equivalent_mass));
    const Lanes stiffness = max(strength / modulus, 1e-9);
    const Lanes damping = min(sqrt(stiffness * equivalent_mass), 0.35 / dt * equivalent_mass);
    const Lanes long_dt = dt + min(damping / stiffness, 0.05);
    const Lanes renewal_speed = max(slip_speed, 1e-4 * speed) / steady;
    const Array2L mobilised =
        (modulus * state.mobilised + long_dt * slip_velocity) / (modulus + long_dt * renewal_speed);

    const Mask shears = soil.is_present && contact.load > 0;
    const Array2L change = (mobilised - state.mobilised) * (dt / long_dt);
    state.mobilised = Select(shears, state.mobilised + change, Array2L::Zero());
    const Lanes at_full_slip = soil.MobilisedStrength(1, contact.length);
    return {Select(shears, strength * mobilised, Array2L::Zero()),
            Select(shears, min(1, mobilised.matrix().norm() / at_full_slip), 0)};
  }
};

}  // namespace panter
