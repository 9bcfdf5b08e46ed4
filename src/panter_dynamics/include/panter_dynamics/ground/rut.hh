// The last few metres of the rut that one wheel has left in soil.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>

namespace panter {

/// Soil that is already compacted to `depth` (m), under this `fraction` of a tyre's width.
struct RutOverlap {
  double depth = 0, fraction = 0;
};

/// The rut is a line through samples, which are kept in a ring buffer.
class Rut {
 public:
  /// The samples are `kSpacing` wheelbases apart, so the rut reaches past the other axle.
  static constexpr int kSamples = 12;
  static constexpr double kSpacing = 1.0 / 8;

  /// Adds a sample, if the wheel has moved `spacing` (m) from the last one.
  void Extend(const Eigen::Vector2d& position, double depth, double spacing) {
    if (count_ > 0 && (position - SampleAt(0).position.cast<double>()).norm() < spacing) return;
    newest_ = (newest_ + 1) % kSamples;
    count_ = std::min(count_ + 1, kSamples);
    samples_[newest_] = {position.cast<float>(), static_cast<float>(depth)};
  }

  /// Returns how a tyre of `tyre_width` at `position` overlaps this rut. The wheel that made the
  /// rut (`is_own`) meets it only by reversing.
  RutOverlap OverlapAt(const Eigen::Vector2d& position, double tyre_width, double rut_width,
                       double spacing, bool is_own) const {
    RutOverlap found;
    double nearest = (tyre_width + rut_width) / 2;
    for (int age = 1; age < count_; ++age) {
      const Sample &from = SampleAt(age), &to = SampleAt(age - 1);
      const Eigen::Vector2d segment = (to.position - from.position).cast<double>();
      const Eigen::Vector2d offset = position - from.position.cast<double>();
      const double squared = segment.squaredNorm(), along = offset.dot(segment) / squared;
      const double longest = 2 * spacing + kMaxDistancePerStep;
      if (along < -0.5 || along > (is_own ? 0.95 : 1.5) || squared > longest * longest) continue;
      const double fraction = std::clamp(along, 0.0, 1.0);
      const double distance = (offset - fraction * segment).norm();
      if (!(distance < nearest)) continue;
      nearest = distance;
      const double overlap = (tyre_width + rut_width) / 2 - distance;
      found = {from.depth + fraction * (to.depth - from.depth),
               std::min({tyre_width, rut_width, overlap}) / tyre_width};
    }
    return found;
  }

 private:
  /// A wheel moves at most this far (m) in one step. Between samples that are much farther apart
  /// than their spacing, the wheel was not in soil, so there is no rut.
  static constexpr double kMaxDistancePerStep = 0.2;

  struct Sample {
    Eigen::Vector2f position{0, 0};
    float depth = 0;
  };

  const Sample& SampleAt(int age) const { return samples_[(newest_ + kSamples - age) % kSamples]; }

  std::array<Sample, kSamples> samples_;
  int newest_ = 0, count_ = 0;
};

}  // namespace panter
