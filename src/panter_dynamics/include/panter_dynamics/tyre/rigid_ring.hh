// A tyre against obstacles, which may touch it anywhere on its tread or its sides.
//
// The tyre is a rigid ring on a spring. The ring takes the smallest displacement that clears all
// that it touches. So two triangles in one plane push as one, and the load moves smoothly from the
// ground to the edge of a step.
#pragma once

#include "panter_dynamics/ground/obstacles.hh"
#include "panter_dynamics/parameters/fields.hh"

namespace panter {

/// The ring is the set of points within `crown_radius` of a disc.
struct RigidRing {
  double radius, crown_radius;  // m

  struct Result {
    /// The ring's displacement from the hub (m).
    Eigen::Vector3d displacement;
    /// The triangle that carries the most load. It is null if the terrain does.
    const Triangle* face = nullptr;
    bool touches_obstacle = false;
  };

  /// The terrain presses into the tyre by `terrain_depth` (m), along `terrain_normal`. `last` is
  /// the displacement of the last step, and `sinkage` is the wheel's depth in soil.
  [[gnu::noinline]] Result FindDisplacement(const Obstacles& obstacles, const Eigen::Vector3d& hub,
                                            const Eigen::Vector3d& axle,
                                            const Eigen::Vector3d& terrain_normal,
                                            double terrain_depth, const Eigen::Vector3d& last,
                                            double sinkage) const {
    std::vector<Constraint> constraints;
    if (terrain_depth > 0) constraints.push_back({terrain_normal, terrain_depth, nullptr});
    // The search starts from where the ring was, because the hub may be deep in a corner.
    const double margin = last.norm() + 1e-3;
    const auto region = Obstacles::CubeAround(hub + last, radius + margin + sinkage);
    obstacles.ForEachTriangleIn(region, [&](const Triangle& face) {
      const Eigen::Vector3d centre =
          hub + last + Eigen::Vector3d(0, 0, face.is_rigid ? 0 : sinkage);
      Constraint constraint = TriangleConstraint(face, centre, axle, margin);
      if (constraint.depth < -margin) return true;
      constraint.depth += constraint.normal.dot(last);
      constraints.push_back(constraint);
      return true;
    });
    return SmallestDisplacement(constraints);
  }

 private:
  /// The ring's displacement along `normal` must be at least `depth`.
  struct Constraint {
    Eigen::Vector3d normal;
    double depth;
    const Triangle* face;
  };

  /// If the triangle is farther away than `margin`, the depth is only known to be under -margin.
  Constraint TriangleConstraint(const Triangle& face, const Eigen::Vector3d& centre,
                                const Eigen::Vector3d& axle, double margin) const {
    const double height = face.normal.dot(centre - face.corners[0]);
    const Eigen::Vector3d normal = std::copysign(1.0, height) * face.normal;
    const Eigen::Vector3d lowest =
        (radius - crown_radius) * (normal.dot(axle) * axle - normal).normalized();
    Constraint deepest{normal, crown_radius - std::abs(height) - normal.dot(lowest), &face};
    if (deepest.depth < -margin) return deepest;
    bool is_over_face = true;
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3d &from = face.corners[i], &to = face.corners[(i + 1) % 3];
      is_over_face &= (to - from).cross(centre + lowest - from).dot(face.normal) >= 0;
    }
    if (is_over_face) return deepest;
    deepest.depth = -HUGE_VAL;
    for (int i = 0; i < 3; ++i) {
      const Constraint edge = EdgeConstraint(face.corners[i] - centre,
                                             face.corners[(i + 1) % 3] - centre, axle, margin);
      if (edge.depth > deepest.depth) deepest = {edge.normal, edge.depth, &face};
    }
    return deepest;
  }

  /// Finds the edge's point that is nearest to the disc, by bisection. The edge's ends are given
  /// from the ring's centre.
  Constraint EdgeConstraint(const Eigen::Vector3d& from, const Eigen::Vector3d& to,
                            const Eigen::Vector3d& axle, double margin) const {
    const double length = (to - from).norm(), range = radius + margin;
    const Eigen::Vector3d direction = (to - from) / length;
    const double nearest = -from.dot(direction);
    double low = std::max(0.0, nearest - range), high = std::min(length, nearest + range);
    if (low > high || (from + nearest * direction).norm() > range) {
      return {direction, -HUGE_VAL, nullptr};
    }
    const auto offset_from_disc = [&](double along) {
      const Eigen::Vector3d point = from + along * direction;
      const Eigen::Vector3d radial = point - point.dot(axle) * axle;
      const double scale = std::min(1.0, (radius - crown_radius) / (radial.norm() + 1e-12));
      return (point - radial * scale).eval();
    };
    for (int i = 0; i < kBisections; ++i) {
      const double middle = (low + high) / 2;
      (offset_from_disc(middle).dot(direction) < 0 ? low : high) = middle;
    }
    const Eigen::Vector3d offset = offset_from_disc(low), point = from + low * direction;
    // Only a crash drives an edge through the disc.
    if (offset.norm() < 1e-4) return {-point.normalized(), radius - point.norm(), nullptr};
    return {-offset.normalized(), crown_radius - offset.norm(), nullptr};
  }

  /// This is an active set method with at most two active constraints. Each iteration adds the
  /// constraint that is most violated.
  static Result SmallestDisplacement(const std::vector<Constraint>& constraints) {
    Result result{{0, 0, 0}};
    std::array<const Constraint*, 2> active{};
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      const Constraint* next = nullptr;
      double worst = 1e-7;
      for (const Constraint& constraint : constraints) {
        const double violation = constraint.depth - constraint.normal.dot(result.displacement);
        if (violation > worst && &constraint != active[0] && &constraint != active[1]) {
          next = &constraint;
          worst = violation;
        }
      }
      if (!next) break;
      for (const Constraint* other : std::array(active)) {
        const auto [along_next, along_other] =
            other ? Multipliers(*next, *other) : Pair{next->depth, 0};
        if (along_next <= 0 || along_other < 0) continue;
        const Eigen::Vector3d displacement =
            along_next * next->normal + along_other * (other ? other : next)->normal;
        if (displacement.squaredNorm() <= result.displacement.squaredNorm()) continue;
        active = {next, along_other > 0 ? other : nullptr};
        result = {displacement, (along_next >= along_other ? next : other)->face,
                  next->face || (along_other > 0 && other->face)};
      }
    }
    return result;
  }

  /// Returns the distances along the two normals whose sum just satisfies both constraints.
  static Pair Multipliers(const Constraint& a, const Constraint& b) {
    // Without this limit, opposite faces that pinch the tyre would give an unbounded force.
    const double cos = std::max(a.normal.dot(b.normal), -0.9);
    if (b.depth <= cos * a.depth || cos > 1 - 1e-12) return {a.depth, 0};
    return {(a.depth - cos * b.depth) / (1 - cos * cos),
            (b.depth - cos * a.depth) / (1 - cos * cos)};
  }

  static constexpr int kBisections = 20, kIterations = 4;
};

}  // namespace panter
