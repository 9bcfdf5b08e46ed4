// Sets up the chassis' collision shape, and finds where one of its boxes touches a triangle.
#include "panter_dynamics/ground/chassis_contact.hh"

namespace panter {
namespace {

void AddBox(ChassisShape& shape, const Eigen::Vector3d& centre, const Eigen::Vector3d& size) {
  constexpr double kMaxPointSpacing = 0.2;  // m
  shape.boxes.push_back({centre, size / 2});
  const Eigen::Array3i cells = (size.array() / kMaxPointSpacing).ceil().cast<int>();
  for (int i = 0; i <= cells.x(); ++i) {
    for (int j = 0; j <= cells.y(); ++j) {
      for (int k = 0; k <= cells.z(); ++k) {
        const Eigen::Array3i index(i, j, k);
        const bool is_inside = (index > 0 && index < cells).all();
        if (is_inside) continue;
        const Eigen::Array3d fraction = index.cast<double>() / cells.cast<double>() - 0.5;
        shape.points.push_back(centre + (fraction * size.array()).matrix());
      }
    }
  }
}

/// Removes the part of a polygon that is beyond a plane (the Sutherland-Hodgman algorithm).
void ClipPolygon(std::vector<Eigen::Vector3d>& points, const Eigen::Vector3d& outward,
                 double distance) {
  std::vector<Eigen::Vector3d> kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Eigen::Vector3d &from = points[i], &to = points[(i + 1) % points.size()];
    const double a = outward.dot(from) - distance, b = outward.dot(to) - distance;
    if (a <= 0) kept.push_back(from);
    if (a * b < 0) kept.push_back(from + a / (a - b) * (to - from));
  }
  points = std::move(kept);
}

}  // namespace

ChassisShape::ChassisShape(const ChassisSettings& settings, double footprint_height) {
  const Eigen::Vector3d origin(0, 0, footprint_height);
  AddBox(*this, ToVector(settings.centre) - origin, ToVector(settings.size));
  AddBox(*this, ToVector(settings.cage_centre) - origin, ToVector(settings.cage_size));
  std::stable_sort(points.begin(), points.end(),
                   [](const auto& a, const auto& b) { return a.z() < b.z(); });
}

ChassisContact::ChassisContact(const ChassisShape& shape, const MassProperties& body,
                               double friction)
    : body_(body), friction_(friction), shape_(&shape) {
  for (const Eigen::Vector3d& point : shape.points) {
    radius_ = std::max(radius_, (point - body.centre).norm());
  }
}

BoxContact CollideBoxWithTriangle(const Eigen::Vector3d& half,
                                  const std::array<Eigen::Vector3d, 3>& corners,
                                  const Eigen::Vector3d& up, double margin) {
  constexpr double kFaceNormalPreference = 0.02, kClipTolerance = 0.002;  // m
  BoxContact best{up, -HUGE_VAL, {}};
  const auto gap_along = [&](const Eigen::Vector3d& axis) {
    return -half.dot(axis.cwiseAbs()) -
           std::max({axis.dot(corners[0]), axis.dot(corners[1]), axis.dot(corners[2])});
  };
  // This keeps the axis with the greatest gap in `best`.
  const auto separates = [&](const Eigen::Vector3d& axis) {
    if (axis.squaredNorm() < 1e-12) return false;
    for (const double sign : {1.0, -1.0}) {
      const Eigen::Vector3d unit = sign * axis.normalized();
      if (const double gap = gap_along(unit); gap > best.gap + 1e-6) best = {unit, gap, {}};
    }
    return best.gap > margin;
  };
  Eigen::Vector3d face = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
  if (separates(face)) return best;
  // The other axes are the box's three, and their cross products with the triangle's edges.
  for (int i = 0; i < 12; ++i) {
    Eigen::Vector3d axis = Eigen::Vector3d::Unit(2 - i % 3);
    if (const int edge = i / 3 - 1; edge >= 0) {
      axis = axis.cross((corners[(edge + 1) % 3] - corners[edge]).normalized());
    }
    if (separates(axis)) return best;
  }
  // A box that slides over a mesh must not catch on the edges between its triangles.
  face *= std::copysign(1.0, face.dot(up));
  if (face.dot(up) > 0.5 && gap_along(face) > best.gap - kFaceNormalPreference) best.normal = face;

  best.points = {corners.begin(), corners.end()};
  const double tolerance = std::max(best.gap, 0.0) + kClipTolerance;
  for (int side = 0; side < 6; ++side) {
    const Eigen::Vector3d outward = (side < 3 ? 1 : -1) * Eigen::Vector3d::Unit(side % 3);
    ClipPolygon(best.points, outward, half[side % 3] + tolerance);
  }
  return best;
}

}  // namespace panter
