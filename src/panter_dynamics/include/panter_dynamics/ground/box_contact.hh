// The contact between a triangle and a box, in the box's own axes and from its centre.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <vector>

namespace panter {

struct BoxContact {
  /// The direction in which the box is pushed, and the distance between the two along it (m).
  Eigen::Vector3d normal;
  double gap;
  /// The corners of the contact area. There are none if the two do not touch.
  std::vector<Eigen::Vector3d> points;
};

/// Finds the contact by the separating axis test. `half` is half of the box's size, and `up` is the
/// world's z. The two do not touch if they are more than `margin` apart.
BoxContact CollideBoxWithTriangle(const Eigen::Vector3d& half,
                                  const std::array<Eigen::Vector3d, 3>& corners,
                                  const Eigen::Vector3d& up, double margin);

}  // namespace panter
