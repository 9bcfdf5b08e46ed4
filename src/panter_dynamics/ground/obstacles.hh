// Whether the vehicle has come up to something that stands on the ground. The fast engine cannot
// collide with those, so its run ends there.
#pragma once

#include <vector>

#include "panter_dynamics/motion.hh"
#include "panter_dynamics/values.hh"

namespace panter {

/// A rectangle on the map.
struct Plot {
  Eigen::Vector2d centre, along, half;

  double ReachAlong(const Eigen::Vector2d& way) const {
    return half.x() * std::abs(along.dot(way)) + half.y() * std::abs(Across().dot(way));
  }

  Eigen::Vector2d Across() const { return {-along.y(), along.x()}; }

  /// Two rectangles are apart only if a side of one parts them.
  bool Overlaps(const Plot& other) const {
    for (const Eigen::Vector2d& way : {along, Across(), other.along, other.Across()}) {
      const double apart = std::abs((other.centre - centre).dot(way));
      if (apart > ReachAlong(way) + other.ReachAlong(way)) return false;
    }
    return true;
  }
};

class Obstacles {
 public:
  Obstacles(const Values& values, std::shared_ptr<const std::vector<Plot>> plots)
      : centre_(values.Vector("outline.centre")),
        half_(values.Number("outline.size", 0) / 2, values.Number("outline.size", 1) / 2),
        plots_(std::move(plots)) {}

  /// No plot is looked at again until the vehicle has moved far enough to reach the nearest.
  struct State {
    Eigen::Vector2d looked_from{0, 0};
    double clearance = 0;
  };

  bool AreReached(State& state, const Motion& chassis) const {
    if (plots_->empty()) return false;
    const Eigen::Vector2d centre = chassis.At(centre_).position.head<2>();
    if ((centre - state.looked_from).norm() < state.clearance) return false;
    const Plot own{centre, chassis.rotation.col(0).head<2>().normalized(), half_};
    state = {centre, HUGE_VAL};
    for (const Plot& plot : *plots_) {
      const double gap = (plot.centre - centre).norm() - plot.half.norm() - half_.norm();
      state.clearance = std::min(state.clearance, gap);
      if (gap < 0 && own.Overlaps(plot)) return true;
    }
    return false;
  }

 private:
  Eigen::Vector3d centre_;
  Eigen::Vector2d half_;
  std::shared_ptr<const std::vector<Plot>> plots_;
};

}  // namespace panter
