// The last few metres of the rut that each wheel has left in soil.
#pragma once

#include "panter_dynamics/simd/vectors.hh"

namespace panter {

/// Soil that is already compacted to `depth` (m), under this `fraction` of a tyre's width.
struct RutOverlap {
  Lanes depth, fraction;
};

/// A rut is a line through samples, from the newest to the oldest.
class Ruts {
 public:
  /// The samples are `kSpacing` wheelbases apart, so a rut reaches past the other axle.
  static constexpr int kSamples = 12;
  static constexpr double kSpacing = 1.0 / 8;

  /// Adds a sample for each wheel in soil that has moved `spacing` (m) from its last one.
  void Extend(const Mask& is_in_soil, const Vector2L& position, const Lanes& depth,
              double spacing) {
    const Lanes moved_squared = (position - samples_[0].position).squaredNorm();
    const Mask is_due = is_in_soil && moved_squared >= spacing * spacing;
    if (!Any(is_due)) return;
    for (int age = kSamples - 1; age >= 0; --age) {
      const Sample newer = age > 0 ? samples_[age - 1] : Sample{position, depth};
      samples_[age] = {Select(is_due, newer.position, samples_[age].position),
                       Select(is_due, newer.depth, samples_[age].depth)};
    }
  }

  /// Returns how each tyre overlaps its own rut or that of the other wheel on its side, whichever
  /// has compacted more soil under it.
  RutOverlap OverlapAt(const Vector2L& position, const Lanes& width, double spacing) const {
    // A wheel meets its own rut only by reversing, so that rut ends short of its newest sample.
    const RutOverlap own = Search(position, width, width, spacing, 0.95);
    const RutOverlap swapped =
        Search(position.unaryExpr(&SwapAxles), SwapAxles(width), width, spacing, 1.5);
    const RutOverlap other{SwapAxles(swapped.depth), SwapAxles(swapped.fraction)};
    const Mask is_own = own.depth * own.fraction > other.depth * other.fraction;
    return {Select(is_own, own.depth, other.depth), Select(is_own, own.fraction, other.fraction)};
  }

 private:
  /// A wheel moves at most this far (m) in one step. Between samples that are much farther apart
  /// than their spacing, the wheel was not in soil, so there is no rut.
  static constexpr double kMaxDistancePerStep = 0.2;
  /// A sample that has not been taken yet is this far away (m).
  static constexpr double kNowhere = 1e30;

  struct Sample {
    Vector2L position{kNowhere, kNowhere};
    Lanes depth = 0;
  };

  /// Returns the overlap with the nearest segment of each lane's rut. A segment counts from half
  /// its length before its start, to `reach` lengths after its start.
  RutOverlap Search(const Vector2L& position, const Lanes& tyre_width, const Lanes& rut_width,
                    double spacing, double reach) const {
    const double longest = 2 * spacing + kMaxDistancePerStep;
    const Lanes touching = (tyre_width + rut_width) / 2;
    Lanes nearest_squared = touching * touching, depth = 0;
    for (int age = 1; age < kSamples; ++age) {
      const Sample &from = samples_[age], &to = samples_[age - 1];
      const Vector2L segment = to.position - from.position, offset = position - from.position;
      const Lanes squared = segment.squaredNorm(), along = offset.dot(segment);
      const Mask is_beside = along >= -0.5 * squared && along <= reach * squared && squared > 0 &&
                             squared <= longest * longest;
      if (!Any(is_beside)) continue;
      const Lanes fraction = clamp(along / squared, 0, 1);
      const Lanes distance_squared = (offset - fraction * segment).squaredNorm();
      const Mask is_nearest = is_beside && distance_squared < nearest_squared;
      nearest_squared = Select(is_nearest, distance_squared, nearest_squared);
      depth = Select(is_nearest, from.depth + fraction * (to.depth - from.depth), depth);
    }
    const Lanes overlap = clamp(touching - sqrt(nearest_squared), 0, min(tyre_width, rut_width));
    return {depth, overlap / tyre_width};
  }

  std::array<Sample, kSamples> samples_;
};

}  // namespace panter
