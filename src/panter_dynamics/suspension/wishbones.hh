// How the wishbones move a wheel sideways, and turn it, as it rises.
//
// The engine's wheel slides straight up. The tyre is put where the wishbones would have it, and the
// strut takes the work of that motion, which is the jacking force.
#pragma once

#include <algorithm>

#include "panter_dynamics/motion.hh"
#include "panter_dynamics/values.hh"

namespace panter {

struct Wishbones : Law {
  using Law::Law;

  /// The hub's shift along the chassis' y, and the wheel's turn about x and about z, are cubics in
  /// the travel. These are their coefficients.
  Eigen::Vector3d linear = values.OwnVector("wishbones.linear");
  Eigen::Vector3d square = values.OwnVector("wishbones.square");
  Eigen::Vector3d cube = values.OwnVector("wishbones.cube");
  double reach = values.OwnNumber("wishbones.reach");

  /// In the world's axes. `slide` and `swing` are the rates of `shift` and `turn` with the travel.
  struct Pose {
    Eigen::Vector3d shift, turn, slide, swing;
  };

  Pose At(double travel, const Eigen::Matrix3d& chassis) const {
    const double q = std::clamp(travel, -reach, reach);
    const Eigen::Vector3d at = q * (linear + q * (square + q * cube));
    const Eigen::Vector3d rate = (q == travel) * (linear + q * (2 * square + 3 * q * cube));
    return {at[0] * chassis.col(1), at[1] * chassis.col(0) + at[2] * chassis.col(2),
            rate[0] * chassis.col(1), rate[1] * chassis.col(0) + rate[2] * chassis.col(2)};
  }
};

}  // namespace panter
