// How the wishbones change a wheel's lateral position, camber and toe as it rises.
//
// In the engine the wheel slides straight up. The tyre's forces act where the wishbones would put
// the tyre. The work of that extra motion loads the strut, and this load is the jacking force.
#pragma once

#include "panter_dynamics/parameters/suspension_settings.hh"
#include "panter_dynamics/simd/vectors.hh"

namespace panter {

struct Wishbones {
  explicit Wishbones(const PerWheel<WishboneSettings>& settings);

  /// The polynomials' coefficients: see WishboneSettings.
  Vector3L linear, quadratic, cubic;
  Lanes max_travel;

  /// The wheel's translation (m) and small rotation (rad) from where the engine has it, and their
  /// derivatives with respect to the travel. All are in the world's axes.
  struct Displacement {
    Vector3L translation, rotation, translation_rate, rotation_rate;
  };

  /// `chassis` is the rotation from the chassis' axes to the world's.
  Displacement At(const Lanes& travel, const Matrix3L& chassis) const {
    const Lanes q = clamp(travel, -max_travel, max_travel);
    const Vector3L value = q * (linear + q * (quadratic + q * cubic));
    const Vector3L rate =
        Select(q == travel, 1, 0) * (linear + q * (2 * quadratic + 3 * q * cubic));
    return {value[0] * chassis.col(1), value[1] * chassis.col(0) + value[2] * chassis.col(2),
            rate[0] * chassis.col(1), rate[1] * chassis.col(0) + rate[2] * chassis.col(2)};
  }
};

}  // namespace panter
