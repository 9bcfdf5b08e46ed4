// Fixed shapes that a grid of heights cannot represent, such as steps, stones, walls and bridges.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <vector>

namespace panter {

struct Triangle {
  std::array<Eigen::Vector3d, 3> corners;
  Eigen::Vector3d normal;
  /// This limits the friction of whatever surface the triangle has.
  double max_friction;
  /// A rigid triangle, such as a stone's, stays hard where the ground around it is soil.
  bool is_rigid;

  Eigen::AlignedBox3d Bounds() const {
    return Eigen::AlignedBox3d(corners[0]).extend(corners[1]).extend(corners[2]);
  }
};

/// All the obstacles' triangles, in a bounding volume hierarchy.
class Obstacles {
 public:
  /// A row of the input has three corners, the maximum friction, and 1 if the triangle is rigid.
  static constexpr std::size_t kRowSize = 11;

  Obstacles(const double* rows, std::size_t count);

  /// Calls `visit` for each triangle whose bounding box meets the region, until it returns false.
  /// Returns false if it did.
  template <typename Visit>
  bool ForEachTriangleIn(const Eigen::AlignedBox3d& region, Visit visit) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      const bool intersects = node.bounds.intersects(region);
      for (std::size_t t = node.first; intersects && t < node.last; ++t) {
        if (triangles_[t].Bounds().intersects(region) && !visit(triangles_[t])) return false;
      }
      i = intersects ? i + 1 : node.next;
    }
    return true;
  }

  static Eigen::AlignedBox3d CubeAround(const Eigen::Vector3d& centre, double half_side) {
    return {centre.array() - half_side, centre.array() + half_side};
  }

  /// The last result of `AreNear`, and where it was found.
  struct BroadPhaseCache {
    Eigen::Vector3d position{HUGE_VAL, 0, 0};
    bool are_near = false;
  };

  /// Returns whether any triangle may be within `radius` of `position`. The tree is searched again
  /// only when the position has moved by `kCacheDistance`.
  [[gnu::noinline]] bool AreNear(BroadPhaseCache& cache, const Eigen::Vector3d& position,
                                 double radius) const {
    if (!((position - cache.position).squaredNorm() < kCacheDistance * kCacheDistance)) {
      const auto stop_at_first = [](const Triangle&) { return false; };
      const Eigen::AlignedBox3d region = CubeAround(position, radius + kCacheDistance);
      cache = {position, !ForEachTriangleIn(region, stop_at_first)};
    }
    return cache.are_near;
  }

 private:
  static constexpr double kCacheDistance = 0.5;  // m

  /// The nodes are stored in depth-first order. Only a leaf has triangles, from `first` up to
  /// `last`. `next` is the node that comes after this one's descendants.
  struct Node {
    Eigen::AlignedBox3d bounds;
    std::size_t first, last, next;
  };

  void BuildTree(std::size_t first, std::size_t last);

  std::vector<Triangle> triangles_;
  std::vector<Node> nodes_;
};

}  // namespace panter
