// The last few metres of the rut that one wheel has left.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>

namespace panter {

/// Soil that has been pressed this deep already, under this share of a tyre's width.
struct Pressed {
  double depth = 0, share = 0;
};

class Rut {
 public:
  /// So many marks, this share of a wheelbase apart, reach past the other axle.
  static constexpr int kMarks = 12;
  static constexpr double kSpacing = 1.0 / 8;

  void Leave(const Eigen::Vector2d& place, double depth, double spacing) {
    if (count_ > 0 && (place - At(0).place.cast<double>()).norm() < spacing) return;
    newest_ = (newest_ + 1) % kMarks;
    count_ = std::min(count_ + 1, kMarks);
    marks_[newest_] = {place.cast<float>(), static_cast<float>(depth)};
  }

  /// What a tyre of this `width` finds at a place. The wheel that made the rut finds it only by
  /// going back.
  Pressed Under(const Eigen::Vector2d& place, double width, double own_width, double spacing,
                bool is_own) const {
    Pressed found;
    double nearest = (width + own_width) / 2;
    for (int age = 1; age < count_; ++age) {
      const Mark &from = At(age), &to = At(age - 1);
      const Eigen::Vector2d step = (to.place - from.place).cast<double>();
      const Eigen::Vector2d offset = place - from.place.cast<double>();
      const double squared = step.squaredNorm(), along = offset.dot(step) / squared;
      const double longest = 2 * spacing + kFastestStride;
      if (along < -0.5 || along > (is_own ? 0.95 : 1.5) || squared > longest * longest) continue;
      const double share = std::clamp(along, 0.0, 1.0), aside = (offset - share * step).norm();
      if (!(aside < nearest)) continue;
      nearest = aside;
      found = {from.depth + share * (to.depth - from.depth),
               std::min({width, own_width, (width + own_width) / 2 - aside}) / width};
    }
    return found;
  }

 private:
  /// Marks that are farther apart than a step can take them (m) have no rut between them.
  static constexpr double kFastestStride = 0.2;

  struct Mark {
    Eigen::Vector2f place{0, 0};
    float depth = 0;
  };

  const Mark& At(int age) const { return marks_[(newest_ + kMarks - age) % kMarks]; }

  std::array<Mark, kMarks> marks_;
  int newest_ = 0, count_ = 0;
};

}  // namespace panter
