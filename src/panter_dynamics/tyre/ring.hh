// Where a tyre meets solids, anywhere round its tread or on its sides.
//
// The tyre is a rigid ring on a spring, which gives the least that clears all that it touches. So
// two faces in one plane push as one, and a step's edge takes the load over smoothly.
#pragma once

#include "panter_dynamics/ground/solids.hh"
#include "panter_dynamics/tyre/carcass.hh"

namespace panter {

struct Ring {
  double radius, crown;

  /// `shift` is the ring's, from the hub. `face` bears the most, unless the terrain does.
  struct Fit {
    Eigen::Vector3d shift;
    const Triangle* face = nullptr;
    bool touches_solid = false;
  };

  /// `last` is the last step's shift, and `sunk` how far the wheel is down in the soil.
  [[gnu::noinline]] Fit Clear(const Solids& solids, const Eigen::Vector3d& hub,
                              const Eigen::Vector3d& axle, const std::optional<Dent>& terrain,
                              const Eigen::Vector3d& last, double sunk) const {
    std::vector<Touch> touches;
    if (terrain) touches.push_back({terrain->normal, terrain->depth, nullptr});
    // The ring is sought from where it was, since the hub may be deep in a corner.
    const double margin = last.norm() + 1e-3;
    solids.Each(Solids::Around(hub + last, radius + margin + sunk), [&](const Triangle& face) {
      const Eigen::Vector3d centre = hub + last + Eigen::Vector3d(0, 0, face.is_rigid ? 0 : sunk);
      if (auto touch = Nearest(face, centre, axle, margin)) {
        touch->depth += touch->normal.dot(last);
        touches.push_back(*touch);
      }
      return true;
    });
    return LeastShift(touches);
  }

 private:
  /// The ring's shift along `normal` must be `depth` or more.
  struct Touch {
    Eigen::Vector3d normal;
    double depth;
    const Triangle* face;
  };

  /// The tyre is all that lies within `crown` of a disc.
  std::optional<Touch> Nearest(const Triangle& face, const Eigen::Vector3d& centre,
                               const Eigen::Vector3d& axle, double margin) const {
    const double above = face.normal.dot(centre - face.corners[0]);
    const Eigen::Vector3d normal = std::copysign(1.0, above) * face.normal;
    const Eigen::Vector3d lowest =
        (radius - crown) * (normal.dot(axle) * axle - normal).normalized();
    Touch best{normal, crown - std::abs(above) - normal.dot(lowest), &face};
    if (best.depth < -margin) return std::nullopt;
    bool is_over_face = true;
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3d &from = face.corners[i], &to = face.corners[(i + 1) % 3];
      is_over_face &= (to - from).cross(centre + lowest - from).dot(face.normal) >= 0;
    }
    if (is_over_face) return best;
    best.depth = -HUGE_VAL;
    for (int i = 0; i < 3; ++i) {
      const Touch edge =
          OnEdge(face.corners[i] - centre, face.corners[(i + 1) % 3] - centre, axle, margin);
      if (edge.depth > best.depth) best = {edge.normal, edge.depth, &face};
    }
    return best.depth < -margin ? std::nullopt : std::optional(best);
  }

  Touch OnEdge(const Eigen::Vector3d& from, const Eigen::Vector3d& to, const Eigen::Vector3d& axle,
               double margin) const {
    const double length = (to - from).norm(), reach = radius + margin;
    const Eigen::Vector3d way = (to - from) / length;
    const double abreast = -from.dot(way);
    double low = std::max(0.0, abreast - reach), high = std::min(length, abreast + reach);
    if (low > high || (from + abreast * way).norm() > reach) return {way, -HUGE_VAL, nullptr};
    const auto off_disc = [&](double along) {
      const Eigen::Vector3d point = from + along * way, radial = point - point.dot(axle) * axle;
      return (point - radial * std::min(1.0, (radius - crown) / (radial.norm() + 1e-12))).eval();
    };
    for (int i = 0; i < kHalvings; ++i) {
      const double middle = (low + high) / 2;
      (off_disc(middle).dot(way) < 0 ? low : high) = middle;
    }
    const Eigen::Vector3d off = off_disc(low), point = from + low * way;
    // Only a crash drives an edge through the disc.
    if (off.norm() < 1e-4) return {-point.normalized(), radius - point.norm(), nullptr};
    return {-off.normalized(), crown - off.norm(), nullptr};
  }

  /// At most two touches bear at once. Each round takes in the one that is most pressed into.
  static Fit LeastShift(const std::vector<Touch>& touches) {
    Fit fit{{0, 0, 0}};
    std::array<const Touch*, 2> bearing{};
    for (int round = 0; round < kRounds; ++round) {
      const Touch* next = nullptr;
      double deepest = 1e-7;
      for (const Touch& touch : touches) {
        const double left = touch.depth - touch.normal.dot(fit.shift);
        if (left > deepest && &touch != bearing[0] && &touch != bearing[1]) {
          next = &touch, deepest = left;
        }
      }
      if (!next) break;
      for (const Touch* other : std::array(bearing)) {
        const auto [own, others] = other ? Shares(*next, *other) : PerSide{next->depth, 0};
        if (own <= 0 || others < 0) continue;
        const Eigen::Vector3d shift = own * next->normal + others * (other ? other : next)->normal;
        if (shift.squaredNorm() <= fit.shift.squaredNorm()) continue;
        bearing = {next, others > 0 ? other : nullptr};
        fit = {shift, (own >= others ? next : other)->face,
               next->face || (others > 0 && other->face)};
      }
    }
    return fit;
  }

  static PerSide Shares(const Touch& a, const Touch& b) {
    // Faces that pinch the tyre between them would give a force without bound.
    const double cos = std::max(a.normal.dot(b.normal), -0.9);
    if (b.depth <= cos * a.depth || cos > 1 - 1e-12) return {a.depth, 0};
    return {(a.depth - cos * b.depth) / (1 - cos * cos),
            (b.depth - cos * a.depth) / (1 - cos * cos)};
  }

  static constexpr int kHalvings = 20, kRounds = 4;
};

}  // namespace panter
