// A tyre's force in the plane of a soil, which shears under it.
#pragma once

#include "panter_dynamics/tyre/sinkage.hh"

namespace panter {

/// Dahl's law, which from rest is Janosi and Hanamoto's. It holds a vehicle that stands, and does
/// not spring back. Rolling brings fresh soil, so it levels off at what the slip mobilises.
struct SoilShear : Law {
  SoilShear(const Values& given, double felt) : Law(given), mass(felt) {}

  /// The wheel's spin inertia as felt at the tread.
  double mass;
  double width = values.Number("wheels.*.width");

  struct State {
    /// The share of the soil's strength that is in use, along and across.
    Eigen::Array2d used{0, 0};
  };

  struct Shear {
    Eigen::Array2d force;
    double grip_used, peak_slip;
  };

  /// `sliding` is the velocity of the ground past the rim, and `speed` the greater of the rim's and
  /// the hub's.
  Shear Step(State& state, const Soil& soil, const Sinkage::Contact& contact,
             const Eigen::Array2d& sliding, double speed, double dt) const {
    if (contact.load <= 0) {
      state = {};
      return {{0, 0}, 0, 1};
    }
    const double strength = soil.cohesion * width * contact.length + soil.friction * contact.load;
    const double slide = sliding.matrix().norm();
    const double slip = std::clamp(slide / std::max(speed, 1e-9), 1e-4, 1.0);
    const double steady = std::max(1e-9, soil.Mobilised(slip, contact.length, contact.flat));

    // As in Tread: backward Euler, with the damper as a longer step. No stiffer than the step
    // allows.
    const double give = std::max(soil.shear_modulus, strength * dt * dt / (0.3 * mass));
    const double stiffness = std::max(strength / give, 1e-9);
    const double damping = std::min(std::sqrt(stiffness * mass), 0.35 * mass / dt);
    const double span = dt + std::min(damping / stiffness, 0.05);
    const double renewal = std::max(slide, 1e-4 * speed) / steady;
    const Eigen::Array2d used = (give * state.used + span * sliding) / (give + span * renewal);
    state.used += (used - state.used) * dt / span;

    // More slip than this digs, and pulls little more.
    const double best = std::clamp(4 * soil.shear_modulus / contact.length, 0.1, 0.5);
    const double most = soil.Mobilised(1, contact.length, contact.flat);
    return {strength * used, std::min(1.0, used.matrix().norm() / most), best / (1 - best)};
  }
};

}  // namespace panter
