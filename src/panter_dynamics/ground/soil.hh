// A soft soil: Bekker's pressure, Janosi and Hanamoto's shear, and Wong and Reece's spread of the
// pressure round a wheel's rim.
#pragma once

#include <array>
#include <cmath>
#include <string>

#include "panter_dynamics/values.hh"

namespace panter {

struct Soil {
  Soil(const Values& values, const std::string& key)
      : n(values.Number(key + ".n")),
        kc(values.Number(key + ".kc")),
        kphi(values.Number(key + ".kphi")),
        cohesion(values.Number(key + ".cohesion")),
        friction(std::tan(values.Number(key + ".friction_angle"))),
        shear_modulus(values.Number(key + ".shear_modulus")) {
    const double rolling = Spread(kPeak, rolling_),
                 spinning = Spread(kPeak + kPeakShift, spinning_);
    lost_bearing_ = 1 - spinning / rolling;
  }

  double n, kc, kphi, cohesion, friction, shear_modulus;

  /// The share of its load that a wheel can still bear when it slips, and the pressure moves
  /// forward.
  double Bearing(double slip) const { return 1 - slip * lost_bearing_; }

  /// The share of the soil's strength that a wheel uses at a steady slip, from 0 to 1. The shear
  /// grows along the contact's `length`. `flat` is the share of that which presses evenly.
  double Mobilised(double slip, double length, double flat) const {
    double left = std::exp(-slip * length / shear_modulus / (2 * kPlaces)), unused = 0;
    const double stride = left * left;
    for (int i = 0; i < kPlaces; ++i, left *= stride) {
      const double round = rolling_[i] + slip * (spinning_[i] - rolling_[i]);
      unused += left * (round + flat * (1.0 / kPlaces - round));
    }
    return 1 - unused;
  }

 private:
  static constexpr int kPlaces = 8;
  /// The pressure is greatest at this share of the entry angle, plus that much times the slip.
  static constexpr double kPeak = 0.4, kPeakShift = 0.15;
  using Shares = std::array<double, kPlaces>;

  /// The load's shares, from where the soil meets the rim. Returns their sum before it is made 1.
  /// Behind its peak the pressure is that ahead of it, stretched.
  double Spread(double peak, Shares& shares) const {
    constexpr int kFiner = 16;
    double sum = 0;
    for (int i = 0; i < kPlaces * kFiner; ++i) {
      const double angle = 1 - (i + 0.5) / (kPlaces * kFiner);
      const double ahead = angle > peak ? angle : 1 - angle / peak * (1 - peak);
      const double pressure = std::pow(1 - ahead * ahead, n);
      shares[i / kFiner] += pressure;
      sum += pressure;
    }
    for (double& share : shares) share /= sum;
    return sum;
  }

  Shares rolling_{}, spinning_{};
  double lost_bearing_;
};

}  // namespace panter
