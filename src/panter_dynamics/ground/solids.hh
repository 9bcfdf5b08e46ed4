// What a grid of heights cannot hold: steps, stones, walls, bridges. They are fixed triangles.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <vector>

namespace panter {

struct Triangle {
  std::array<Eigen::Vector3d, 3> corners;
  Eigen::Vector3d normal;
  /// No surface has more friction on it than this.
  double friction;
  /// A stone stays hard where the ground round it is soil.
  bool is_rigid;

  Eigen::AlignedBox3d Bounds() const {
    return Eigen::AlignedBox3d(corners[0]).extend(corners[1]).extend(corners[2]);
  }
};

/// A tree of bounding boxes.
class Solids {
 public:
  /// Three corners, the friction, and 1 if it is rigid.
  static constexpr std::size_t kRow = 11;

  Solids(const double* rows, std::size_t count) {
    triangles_.reserve(count);
    for (const double* row = rows; row < rows + count * kRow; row += kRow) {
      const Eigen::Vector3d a(row), b(row + 3), c(row + 6), area = (b - a).cross(c - a);
      if (area.norm() > 1e-12)
        triangles_.push_back({{a, b, c}, area.normalized(), row[9], row[10] > 0});
    }
    Split(0, triangles_.size());
  }

  /// Shows `visit` each triangle that may lie in the region, until it returns false.
  template <typename Visit>
  bool Each(const Eigen::AlignedBox3d& region, Visit visit) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      const bool meets = node.bounds.intersects(region);
      for (std::size_t t = node.first; meets && t < node.last; ++t) {
        if (triangles_[t].Bounds().intersects(region) && !visit(triangles_[t])) return false;
      }
      i = meets ? i + 1 : node.next;
    }
    return true;
  }

  static Eigen::AlignedBox3d Around(const Eigen::Vector3d& centre, double reach) {
    return {centre.array() - reach, centre.array() + reach};
  }

  /// It spares a vehicle that is far from them all any look but one a stride.
  struct Lookout {
    Eigen::Vector3d from{HUGE_VAL, 0, 0};
    bool saw_some = false;
  };

  [[gnu::noinline]] bool AreNear(Lookout& lookout, const Eigen::Vector3d& place,
                                 double reach) const {
    if (!((place - lookout.from).squaredNorm() < kStride * kStride)) {
      lookout = {place, !Each(Around(place, reach + kStride), [](const auto&) { return false; })};
    }
    return lookout.saw_some;
  }

 private:
  static constexpr std::size_t kLeaf = 4;
  static constexpr double kStride = 0.5;

  /// Only a leaf has triangles. A branch's children follow it, and `next` is what follows them.
  struct Node {
    Eigen::AlignedBox3d bounds;
    std::size_t first, last, next;
  };

  void Split(std::size_t first, std::size_t last) {
    const auto middle_of = [](const Triangle& t) {
      return (t.corners[0] + t.corners[1] + t.corners[2]).eval();
    };
    Eigen::AlignedBox3d bounds, middles;
    for (std::size_t i = first; i < last; ++i) {
      bounds.extend(triangles_[i].Bounds());
      middles.extend(middle_of(triangles_[i]));
    }
    const std::size_t own = nodes_.size(), half = (first + last) / 2;
    const bool is_leaf = last - first <= kLeaf;
    nodes_.push_back({bounds, first, is_leaf ? last : first, 0});
    if (!is_leaf) {
      int axis;
      middles.sizes().maxCoeff(&axis);
      const auto start = triangles_.begin();
      std::nth_element(
          start + first, start + half, start + last,
          [&](const auto& a, const auto& b) { return middle_of(a)[axis] < middle_of(b)[axis]; });
      Split(first, half);
      Split(half, last);
    }
    nodes_[own].next = nodes_.size();
  }

  std::vector<Triangle> triangles_;
  std::vector<Node> nodes_;
};

}  // namespace panter
