// A soft soil: how hard it presses back on a wheel, and how much shear it can take.
// panter_description/mechanics/soil.py has the same law for steady motion, and its constants.
#pragma once

#include <algorithm>
#include <cmath>

#include "panter_dynamics/parameters/ground_settings.hh"

namespace panter {

struct Soil {
  explicit Soil(const SoilSettings& settings);

  /// These are as in SoilSettings. `friction` is the tangent of the friction angle.
  double n, kc, kphi, cohesion, friction, shear_modulus, pressure_limit, digging, max_grip;

  /// Returns the greatest shear force divided by the load, by the Mohr-Coulomb criterion.
  /// `pressure` is the mean over the contact (Pa), and `area_per_load` is in m²/N.
  double Grip(double pressure, double area_per_load) const {
    const double friction_used = friction / std::sqrt(1 + FourthPower(pressure / pressure_limit));
    const double grip = cohesion * area_per_load + friction_used;
    // This is a smooth minimum. On a strong soil the tread slides before the soil shears.
    return grip / std::sqrt(std::sqrt(1 + FourthPower(grip / max_grip)));
  }

  /// Returns the fraction of the shear strength that a wheel uses at a steady slip, by Janosi and
  /// Hanamoto's law. The shear displacement grows along the contact's `length` (m).
  double MobilisedStrength(double slip, double length) const {
    const double displacement = slip * length / shear_modulus;
    return 1 + std::expm1(-displacement) / displacement;
  }

 private:
  static double FourthPower(double x) { return (x * x) * (x * x); }
};

}  // namespace panter
