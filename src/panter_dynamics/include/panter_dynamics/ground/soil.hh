// A soft soil: Bekker's pressure-sinkage law, Janosi and Hanamoto's shear law, and Wong and Reece's
// distribution of the pressure along a wheel's rim.
#pragma once

#include <array>
#include <cmath>

#include "panter_dynamics/parameters/ground_settings.hh"

namespace panter {

class Soil {
 public:
  explicit Soil(const SoilSettings& settings);

  /// These are as in SoilSettings. `friction` is the tangent of the friction angle.
  double n, kc, kphi, cohesion, friction, shear_modulus;

  /// Returns the load that a slipping wheel can carry, as a fraction of a rolling wheel's. It is
  /// less than 1 because slip moves the peak of the pressure forward.
  double BearingFactor(double slip) const { return 1 - slip * bearing_loss_; }

  /// Returns the fraction of the soil's shear strength that a wheel uses at a steady slip. The
  /// shear displacement grows along the contact `length` (m). `flat_fraction` of that length is
  /// flattened tyre, under which the pressure is uniform.
  double MobilisedStrength(double slip, double length, double flat_fraction) const {
    double decay = std::exp(-slip * length / shear_modulus / (2 * kSections)), unused = 0;
    const double decay_per_section = decay * decay;
    for (int i = 0; i < kSections; ++i, decay *= decay_per_section) {
      const double rigid = rolling_[i] + slip * (spinning_[i] - rolling_[i]);
      unused += decay * (rigid + flat_fraction * (1.0 / kSections - rigid));
    }
    return 1 - unused;
  }

 private:
  static constexpr int kSections = 8;
  /// The fraction of the load on each section of the contact arc, starting from the entry angle.
  using LoadDistribution = std::array<double, kSections>;

  /// Fills `fractions` for a pressure whose peak is at `peak` times the entry angle. Returns the
  /// total load before the fractions are normalised.
  double DistributeLoad(double peak, LoadDistribution& fractions) const;

  /// These are for no slip and for full slip.
  LoadDistribution rolling_{}, spinning_{};
  double bearing_loss_;
};

}  // namespace panter
