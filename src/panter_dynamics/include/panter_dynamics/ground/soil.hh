// A soft soil: how hard it presses back on a wheel, and how much shear it can take.
// panter_description/mechanics/soil.py has the same law for steady motion, and its constants.
#pragma once

#include "panter_dynamics/simd/lanes.hh"

namespace panter {

/// The soil under each wheel.
struct Soil {
  /// This is false for a wheel on a hard surface. The other values have no meaning there.
  Mask is_present;
  /// These are as in SoilSettings.
  Lanes n, kc, kphi, cohesion, friction, shear_modulus, pressure_limit, digging, max_grip;

  /// Returns the greatest shear force divided by the load, by the Mohr-Coulomb criterion.
  /// `pressure` is the mean over the contact (Pa), and `area_per_load` is in m²/N.
  Lanes Grip(const Lanes& pressure, const Lanes& area_per_load) const {
    const Lanes friction_used = friction / sqrt(1 + FourthPower(pressure / pressure_limit));
    const Lanes grip = cohesion * area_per_load + friction_used;
    // This is a smooth minimum. On a strong soil the tread slides before the soil shears.
    return grip / sqrt(sqrt(1 + FourthPower(grip / max_grip)));
  }

  /// Returns the fraction of the shear strength that a wheel uses at a steady slip, by Janosi and
  /// Hanamoto's law. The shear displacement grows along the contact's `length` (m).
  Lanes MobilisedStrength(const Lanes& slip, const Lanes& length) const {
    const Lanes displacement = slip * length / shear_modulus;
    return 1 + expm1(-displacement) / displacement;
  }

 private:
  static Lanes FourthPower(const Lanes& x) { return (x * x) * (x * x); }
};

}  // namespace panter
