// A tyre's thrust and side force on a soil, which shears under it.
// Each pair of numbers is longitudinal and then lateral.
#pragma once

#include "panter_dynamics/tyre/sinkage.hh"

namespace panter {

/// This is Dahl's friction model, which from rest gives Janosi and Hanamoto's curve. It holds a
/// vehicle at rest, and does not spring back. Rolling brings fresh soil under the tyre, so the
/// force settles at the strength that the slip mobilises.
struct SoilShear {
  /// The wheel's spin inertia divided by its radius squared (kg).
  double equivalent_mass;
  double width;  // m

  struct State {
    /// The fraction of the soil's shear strength that is in use.
    Eigen::Array2d mobilised{0, 0};
  };

  struct Output {
    Eigen::Array2d force;
    double grip_used;
  };

  /// `slip_velocity` is the velocity of the ground past the rim. `speed` is the greater of the
  /// rim's speed and the hub's.
  Output Step(State& state, const Soil& soil, const Sinkage::Contact& contact,
              const Eigen::Array2d& slip_velocity, double speed, double dt) const {
    if (contact.load <= 0) {
      state = {};
      return {{0, 0}, 0};
    }
    const double grip = soil.Grip(contact.pressure, width * contact.length / contact.load);
    const double strength = grip * contact.load;
    const double slip_speed = slip_velocity.matrix().norm();
    const double slip = std::clamp(slip_speed / std::max(speed, 1e-9), 1e-4, 1.0);
    const double steady = std::max(1e-9, soil.MobilisedStrength(slip, contact.length));

    // As in TransientSlip, this is a backward Euler step, and the damper acts as a longer step.
    // The shear modulus is raised where the time step could not integrate a stiffer soil.
    const double modulus =
        std::max(soil.shear_modulus, strength * dt * dt / (0.3 * equivalent_mass));
    const double stiffness = std::max(strength / modulus, 1e-9);
    const double damping =
        std::min(std::sqrt(stiffness * equivalent_mass), 0.35 * equivalent_mass / dt);
    const double long_dt = dt + std::min(damping / stiffness, 0.05);
    const double renewal_speed = std::max(slip_speed, 1e-4 * speed) / steady;
    const Eigen::Array2d mobilised =
        (modulus * state.mobilised + long_dt * slip_velocity) / (modulus + long_dt * renewal_speed);
    state.mobilised += (mobilised - state.mobilised) * dt / long_dt;

    const double at_full_slip = soil.MobilisedStrength(1, contact.length);
    return {strength * mobilised, std::min(1.0, mobilised.matrix().norm() / at_full_slip)};
  }
};

}  // namespace panter
