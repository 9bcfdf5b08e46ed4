// Where a triangle meets a box, in the box's own axes and from its centre.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <optional>
#include <vector>

namespace panter {

struct BoxContact {
  /// The way that the box is pushed, and how far apart the two are that way.
  Eigen::Vector3d normal;
  double gap;
  std::vector<Eigen::Vector3d> points;

  /// Nothing if they are more than `margin` apart.
  static std::optional<BoxContact> Of(const Eigen::Vector3d& half,
                                      const std::array<Eigen::Vector3d, 3>& corners,
                                      const Eigen::Vector3d& up, double margin) {
    BoxContact best{up, -HUGE_VAL, {}};
    const auto gap_along = [&](const Eigen::Vector3d& way) {
      return -half.dot(way.cwiseAbs()) -
             std::max({way.dot(corners[0]), way.dot(corners[1]), way.dot(corners[2])});
    };
    const auto parts = [&](const Eigen::Vector3d& axis) {
      if (axis.squaredNorm() < 1e-12) return false;
      for (const double sign : {1.0, -1.0}) {
        const Eigen::Vector3d way = sign * axis.normalized();
        if (const double gap = gap_along(way); gap > best.gap + 1e-6) best = {way, gap, {}};
      }
      return best.gap > margin;
    };
    Eigen::Vector3d face = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
    if (parts(face)) return std::nullopt;
    for (int i = 0; i < 12; ++i) {
      const Eigen::Vector3d axis = Eigen::Vector3d::Unit(2 - i % 3);
      const int edge = i / 3 - 1;
      if (parts(i < 3 ? axis
                      : axis.cross((corners[(edge + 1) % 3] - corners[edge]).normalized()))) {
        return std::nullopt;
      }
    }
    // A box that slides over a mesh must not catch on the seams between its faces.
    face *= std::copysign(1.0, face.dot(up));
    if (face.dot(up) > 0.5 && gap_along(face) > best.gap - kSeam) best.normal = face;

    best.points = {corners.begin(), corners.end()};
    const double slack = std::max(best.gap, 0.0) + kSlack;
    for (int side = 0; side < 6; ++side) {
      best.Keep((side < 3 ? 1 : -1) * Eigen::Vector3d::Unit(side % 3), half[side % 3] + slack);
    }
    return best;
  }

 private:
  static constexpr double kSeam = 0.02, kSlack = 0.002;  // m

  /// Cuts off what lies beyond a plane.
  void Keep(const Eigen::Vector3d& outward, double reach) {
    std::vector<Eigen::Vector3d> kept;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Eigen::Vector3d &from = points[i], &to = points[(i + 1) % points.size()];
      const double a = outward.dot(from) - reach, b = outward.dot(to) - reach;
      if (a <= 0) kept.push_back(from);
      if (a * b < 0) kept.push_back(from + a / (a - b) * (to - from));
    }
    points = std::move(kept);
  }
};

}  // namespace panter
